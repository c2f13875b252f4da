// A layered layout. Every edge gets a slot in each layer that it passes, so it never runs through a node.

import { order } from "./ordering.js";
import { place } from "./placing.js";
import { rank } from "./ranking.js";
import { arrange } from "./rows.js";

const TURN = 13; // how far an edge that runs backwards swings out
const WEIGHT = { none: 0, plain: 1, long: 2, lit: 3 };

/**
 * A node has a `width`, reaches `above` and `below` its anchor line, and may be `small`. It gets `x` and `y`.
 * An edge has the nodes `from` and `to`, the offsets `fromPort` and `toPort`, and may be `lit`. It gets `via`:
 * the points between the layers of its two ends.
 */
export function layout(nodes, edges) {
  if (!nodes.length) return;
  rank(nodes, edges);
  const grid = new Grid(nodes);
  const routes = edges.map((edge) => (edge.back ? grid.backwards(edge) : grid.forwards(edge)));
  edges.forEach((edge, index) => makeRoom(edge, routes[index], grid.slots));
  order(grid.layers);
  place(grid.layers);
  const spans = arrange(grid.layers);
  for (const node of nodes) {
    const { left, right } = (node.span = spans[node.rank]);
    if (!node.small) node.width = right - left;
    node.x = (left + right - node.width) / 2;
    node.y = grid.slots.get(node).y;
  }
  edges.forEach((edge, index) => (edge.via = points(edge, routes[index], spans)));
}

class Grid {
  constructor(nodes) {
    const first = nodes.reduce((least, node) => Math.min(least, node.rank), Infinity) & ~1;
    for (const node of nodes) node.rank -= first;
    this.layers = Array.from({ length: nodes.reduce((most, node) => Math.max(most, node.rank), 0) + 1 }, () => []);
    this.slots = new Map(nodes.map((node) => [node, this.#slot(node.rank, node)]));
  }

  // The long edges of one node share a trunk.
  forwards({ from, to, fromPort, toPort, lit }) {
    const start = this.slots.get(from);
    const trunk = (start.trunks[lit ? `lit ${fromPort}` : "plain"] ??= []);
    const weight = (usual) => (lit ? WEIGHT.lit : usual);
    const passed = to.rank - from.rank - 1;
    while (trunk.length < passed) {
      const last = trunk.at(-1)?.right;
      const next = this.#slot(from.rank + trunk.length + 1);
      trunk.push(link(last ?? start, next, weight(last ? WEIGHT.long : WEIGHT.plain), last ? 0 : fromPort));
    }
    const links = trunk.slice(0, passed);
    const last = links.at(-1)?.right ?? start;
    return [...links, link(last, this.slots.get(to), weight(WEIGHT.plain), passed ? 0 : fromPort, toPort)];
  }

  // It passes its own ends too. Links of no weight keep it near them, and are not drawn.
  backwards({ from, to }) {
    const chain = Array.from({ length: from.rank - to.rank + 1 }, (_, step) => this.#slot(to.rank + step));
    link(this.slots.get(to), chain[1], WEIGHT.none);
    link(chain.at(-2), this.slots.get(from), WEIGHT.none);
    return chain.slice(1).map((slot, step) => link(chain[step], slot, WEIGHT.long));
  }

  #slot(rank, node = null) {
    const [above, below] = node ? [node.above, node.below] : [0, 0];
    const slot = { node, rank, above, below, ins: [], outs: [], trunks: {}, born: this.layers[rank].length };
    this.layers[rank].push(slot);
    return slot;
  }
}

// Lines that fan out to several columns, or turn back, need a wider gap than a straight one.
function makeRoom({ from, to, back, flows, fromPort, toPort }, links, slots) {
  const [link, end, port] = to.small ? [links[0], "fromPort", fromPort] : [links.at(-1), "toPort", toPort];
  if (back) slots.get(from).turnsAfter = slots.get(to).turnsBefore = true;
  else link.fan = flows.reduce((most, flow) => Math.max(most, Math.abs(flow[end] - port)), link.fan);
}

function link(left, right, weight, leftPort = 0, rightPort = 0) {
  const made = { left, right, weight, leftPort, rightPort, fan: 0 };
  left.outs.push(made);
  right.ins.push(made);
  return made;
}

// A point with `tied` takes its height from that end of the line, so that lines to several columns share a route.
function points(edge, links, spans) {
  const via = links.flatMap(({ left, right, detour }, step) => {
    const from = { y: left.y, tied: !edge.back && step === 0 && "start" };
    const to = { y: right.y, tied: !edge.back && step === links.length - 1 && "end" };
    const corners = detour
      ? [
          { ...from, x: detour.right, corner: true },
          { x: detour.right, y: detour.y, corner: true },
          { x: detour.left, y: detour.y, corner: true },
          { ...to, x: detour.left, corner: true },
        ]
      : [];
    return [{ ...from, x: spans[left.rank].right }, ...corners, { ...to, x: spans[right.rank].left }];
  });
  if (!edge.back) return via;
  const [out, home] = [edge.from.span.right + TURN, edge.to.span.left - TURN];
  return [
    { x: out, tied: "start", corner: true },
    { x: out, y: links.at(-1).right.y, corner: true },
    ...via.reverse(),
    { x: home, y: links[0].left.y, corner: true },
    { x: home, tied: "end", corner: true },
  ];
}
