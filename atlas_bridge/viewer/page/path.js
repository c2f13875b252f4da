// A column's whole path: all that it is made from, and all that is made from it.

const DIRECT = new Set(["identity", "transformation", "aggregation"]);

export const columnKey = (dataset, column) => JSON.stringify([dataset, column]);

/**
 * Returns the `flows` on the path, and the lit `columns` by dataset, nearest first. A flow with no target column
 * decides which rows a dataset gets. It is shown, and not followed. `carrying` has the columns that direct flows reach.
 */
export async function trace(source, { of, column, indirect }) {
  const found = await source.flows(of, column);
  const [into, outOf] = [new Map(), new Map()];
  const file = (index, key, flow) => (index.get(key) ?? index.set(key, []).get(key)).push(flow);
  for (const [process, from, fromColumn, to, toColumn, kind, expression] of found.flows) {
    const flow = { process, from, fromColumn, to, toColumn, kind, expression, direct: DIRECT.has(kind) };
    if (!flow.direct && !indirect) continue;
    file(into, columnKey(to, toColumn), flow);
    file(outOf, columnKey(from, fromColumn), flow);
  }
  const walk = (index, end, directOnly = false) => {
    const [keys, flows] = [new Set([columnKey(of, column)]), []];
    for (const key of keys) {
      for (const flow of index.get(key) ?? []) {
        if (directOnly && !flow.direct) continue;
        flows.push(flow);
        if (flow[`${end}Column`] !== null) keys.add(columnKey(flow[end], flow[`${end}Column`]));
      }
    }
    return flows;
  };
  const [made, makes] = [into.get(columnKey(of, column)) ?? [], outOf.get(columnKey(of, column)) ?? []];
  const rows = (into.get(columnKey(of, null)) ?? []).filter((flow) => made.some((by) => by.process === flow.process));
  const [upstream, downstream] = [walk(into, "from"), walk(outOf, "to")];
  const flows = [...new Set([...made, ...makes, ...rows, ...upstream, ...downstream])];

  const columns = new Map([[of, new Set([column])]]);
  const light = (dataset, name) => {
    if (!columns.has(dataset)) columns.set(dataset, new Set());
    if (name !== null) columns.get(dataset).add(name);
  };
  for (const flow of flows) {
    light(flow.from, flow.fromColumn);
    light(flow.to, flow.toColumn);
  }
  const carrying = new Set([columnKey(of, column)]);
  for (const flow of [...walk(into, "from", true), ...walk(outOf, "to", true)]) {
    carrying.add(columnKey(flow.from, flow.fromColumn)).add(columnKey(flow.to, flow.toColumn));
  }
  return { flows, columns, carrying, made: [...made, ...rows], makes, cut: found.cut };
}
