// From a view to nodes and edges with their places.

import { SIDES } from "./address.js";
import { datasetCard, disc, foldCard, port } from "./cards.js";
import { count } from "./format.js";
import { layout } from "./layout.js";
import { neighbourhood, neighbours } from "./neighbourhood.js";
import { trace } from "./path.js";

const WHOLE_GRAPH = 80; // with no centre, a store of up to this many datasets is drawn whole
const PARALLEL = 4; // processes drawn between the same two datasets
const PATH_FAN = 20; // datasets that a path brings into view from one dataset

export async function buildScene(source, view) {
  const path = view.column === null ? null : await trace(source, view);
  const sensitive = new Map(view.sensitive ? (await source.sensitive()).map(([id, found]) => [id, new Map(found)]) : []);
  const all = view.dataset === null ? await source.index() : [];
  const seeds = [...(all.length <= WHOLE_GRAPH ? all.map(([name]) => name) : []), ...(path ? reach(path, view) : [])];
  const { shown, expanded, full } = await neighbourhood(source, view, seeds);

  const marked = (name) => new Set([...(path?.columns.get(name) ?? []), ...(sensitive.get(name)?.keys() ?? [])]);
  const { ends, bundles } = processesBetween(shown, new Set(path?.flows.map((flow) => flow.process)));
  await Promise.all([
    source.loadColumns([...shown.keys()].filter((name) => view.open.has(name) || marked(name).size)),
    source.loadProcesses([...ends.keys()]),
  ]);

  const scene = { nodes: new Map(), edges: new Map(), flows: [], path, sensitive, full, stored: all.length };
  const add = (node) => scene.nodes.set(node.id, node).get(node.id);
  const join = (from, to) => scene.edges.set(edgeKey(from, to), { from, to, fromPort: 0, toPort: 0, flows: [] });
  const card = (name) => scene.nodes.get(`d:${name}`);
  for (const [name, dataset] of shown) {
    add(datasetCard(dataset, source.columns.get(name)?.columns ?? [], marked(name), view));
  }
  for (const [key, { inputs, outputs }] of ends) {
    const process = source.processes.get(key);
    if (!process) continue; // it left the store a moment ago
    const node = add(disc(process.label, { id: `p:${key}`, type: "process", process }));
    for (const name of inputs) join(card(name), node);
    for (const name of outputs) join(node, card(name));
  }
  for (const { from, to, keys } of bundles) {
    const label = count(keys.length, "more", "more");
    const node = add(disc(label, { id: `b:${JSON.stringify([from, to])}`, type: "bundle", keys }));
    join(card(from), node);
    join(node, card(to));
  }
  for (const [name, dataset] of shown) {
    card(name).sides = SIDES.map((side) => {
      const hidden = neighbours(dataset, side).filter((other) => !shown.has(other));
      const isExpanded = expanded.has(`${side} ${name}`);
      if (isExpanded && hidden.length) {
        const fold = add(foldCard({ id: `f:${side} ${name}`, dataset, side, hidden }));
        fold.lit = hidden.some((other) => path?.columns.has(other));
        join(...(side === "up" ? [fold, card(name)] : [card(name), fold]));
      }
      return { side, hidden: isExpanded ? 0 : hidden.length, expanded: isExpanded && dataset[side].length > 0 };
    });
  }
  if (path) threadPath(scene);
  layout([...scene.nodes.values()], [...scene.edges.values()]);
  return scene;
}

const edgeKey = (from, to) => JSON.stringify([from.id, to.id]);

// The datasets on a path. Where it fans out at a hub, the rest stay behind the hub's count.
function reach(path, view) {
  const next = new Map([...path.columns.keys()].map((name) => [name, new Set()]));
  for (const { from, to } of path.flows) {
    next.get(from).add(to);
    next.get(to).add(from);
  }
  const reached = new Set([view.of]);
  for (const name of reached) {
    const fresh = [...next.get(name)].filter((other) => !reached.has(other));
    for (const other of fresh.slice(0, PATH_FAN)) reached.add(other);
  }
  return [...reached];
}

function processesBetween(shown, lit) {
  const [ends, bundles] = [new Map(), []];
  for (const [to, dataset] of shown) {
    const steps = dataset.up.filter(([, from]) => shown.has(from));
    for (const [from, parallel] of Map.groupBy(steps, ([, name]) => name)) {
      const keys = parallel.map(([key]) => key).sort((a, b) => lit.has(b) - lit.has(a));
      const rest = keys.length > PARALLEL + 1 ? keys.splice(PARALLEL) : [];
      if (rest.length) bundles.push({ from, to, keys: rest });
      for (const key of keys) {
        if (!ends.has(key)) ends.set(key, { inputs: new Set(), outputs: new Set() });
        ends.get(key).inputs.add(from);
        ends.get(key).outputs.add(to);
      }
    }
  }
  return { ends, bundles };
}

// A column edge runs along the two edges of its process. Those that would be drawn alike are drawn once.
function threadPath(scene) {
  const drawn = new Map();
  for (const flow of scene.path.flows) {
    const [from, to] = [scene.nodes.get(`d:${flow.from}`), scene.nodes.get(`d:${flow.to}`)];
    const by = scene.nodes.get(`p:${flow.process}`) ?? scene.nodes.get(`b:${JSON.stringify([flow.from, flow.to])}`);
    const halves = from && to && by && [scene.edges.get(edgeKey(from, by)), scene.edges.get(edgeKey(by, to))];
    if (!halves?.every(Boolean)) continue;
    const [fromPort, toPort] = [port(from, flow.fromColumn), port(to, flow.toColumn)];
    const key = JSON.stringify([from.id, by.id, to.id, fromPort, toPort]);
    if (!drawn.has(key)) {
      drawn.set(key, { from, by, to, halves, fromPort, toPort, direct: false, parts: [] });
      for (const half of halves) half.flows.push(drawn.get(key));
    }
    drawn.get(key).parts.push(flow);
    drawn.get(key).direct ||= flow.direct;
    from.lit = by.lit = to.lit = true;
  }
  scene.flows = [...drawn.values()];
  for (const edge of scene.edges.values()) {
    const end = edge.to.small ? "fromPort" : "toPort";
    const main = edge.flows.find((flow) => flow.direct) ?? edge.flows[0];
    if (main) Object.assign(edge, { lit: true, [end]: main[end] });
  }
}
