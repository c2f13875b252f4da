// Which layer each node stands in. Datasets take the even layers and processes the odd ones.

const TIGHTENING_ROUNDS = 4;

/** Sets `rank` on every node, and `back` on the edges that close a cycle. */
export function rank(nodes, edges) {
  markBackEdges(nodes, edges);
  const before = new Map(nodes.map((node) => [node, []]));
  const after = new Map(nodes.map((node) => [node, []]));
  for (const edge of edges) {
    const [left, right] = edge.back ? [edge.to, edge.from] : [edge.from, edge.to];
    before.get(right).push(left);
    after.get(left).push(right);
  }
  const span = (a, b) => (a.small === b.small ? 2 : 1);
  const earliest = (node) => Math.max(...before.get(node).map((other) => other.rank + span(node, other)));
  const latest = (node) => Math.min(...after.get(node).map((other) => other.rank - span(node, other)));
  const pull = (node) => after.get(node).length - before.get(node).length;

  const sorted = inFlowOrder(nodes, before, after);
  for (const node of sorted) node.rank = before.get(node).length ? earliest(node) : Number(node.small);
  // Each node moves to the side where it has more edges, so that a side input stands next to its reader.
  for (let round = 0; round < TIGHTENING_ROUNDS; round++) {
    for (const node of sorted.toReversed()) if (after.get(node).length && pull(node) >= 0) node.rank = latest(node);
    for (const node of sorted) if (pull(node) < 0) node.rank = earliest(node);
  }
}

function markBackEdges(nodes, edges) {
  const leaving = new Map(nodes.map((node) => [node, []]));
  const entering = new Map(nodes.map((node) => [node, 0]));
  for (const edge of edges) {
    leaving.get(edge.from).push(edge);
    entering.set(edge.to, entering.get(edge.to) + 1);
  }
  // A process that merges into a table stands before that table, though it reads it too.
  for (const edge of edges) {
    const { from, to } = edge;
    edge.back = to.small && entering.get(to) > 1 && leaving.get(to).some((other) => other.to === from);
  }
  const finished = new Map();
  const visit = (node) => {
    if (finished.has(node)) return;
    finished.set(node, false);
    for (const edge of leaving.get(node)) {
      if (edge.back) continue;
      if (finished.get(edge.to) === false) edge.back = true;
      else visit(edge.to);
    }
    finished.set(node, true);
  };
  nodes.filter((node) => !entering.get(node)).forEach(visit);
  nodes.forEach(visit);
  // Where the other half of such a pair was turned round after all, this half runs forwards.
  for (const edge of edges) {
    if (edge.back && edge.to.small && leaving.get(edge.to).some((other) => other.to === edge.from && other.back)) {
      edge.back = false;
    }
  }
}

function inFlowOrder(nodes, before, after) {
  const waiting = new Map(nodes.map((node) => [node, before.get(node).length]));
  const sorted = nodes.filter((node) => !waiting.get(node));
  for (const node of sorted) {
    for (const next of after.get(node)) {
      waiting.set(next, waiting.get(next) - 1);
      if (!waiting.get(next)) sorted.push(next);
    }
  }
  return sorted;
}
