// Doing everything without a mouse.

import { byId } from "./dom.js";
import { thingAt } from "./drawing.js";
import { activate } from "./pointing.js";

const PAN = 90;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ON_A_DATASET = {
  c: (app, node) => node.dataset.columns && app.toggleColumns(node),
  o: (app, node) => app.centre(node.dataset.id),
  "[": (app, node) => app.toggleSide(node, "up"),
  "]": (app, node) => app.toggleSide(node, "down"),
  PageUp: (app, node) => app.turnPage(node, -1),
  PageDown: (app, node) => app.turnPage(node, 1),
};

/** `shortcuts` maps a key to the button that it presses. */
export function startKeyboard(app, shortcuts) {
  const graph = byId("graph");
  keepFocus(app, graph);
  addEventListener("keydown", (event) => {
    const altGraph = event.getModifierState("AltGraph");
    if (event.metaKey || ((event.ctrlKey || event.altKey) && !altGraph) || byId("help").open || !app.scene) return;
    const { key, target } = event;
    const thing = thingAt(target);
    const inGraph = graph.contains(target) || target === document.body;
    if (key === "Escape") escape(app, graph, target);
    else if (target.matches("input, select")) return;
    else if (key === "/") byId("search").focus();
    else if (shortcuts.has(key)) shortcuts.get(key).click();
    else if (key in ARROWS && inGraph && event.shiftKey) app.camera.pan(...ARROWS[key].map((sign) => -sign * PAN));
    else if (key in ARROWS && inGraph) focus(app, thing?.node ? next(app.scene, thing, ...ARROWS[key]) : first(app));
    else if ((key === "Enter" || key === " ") && thing) activate(app, thing);
    else if (key in ON_A_DATASET && inGraph) {
      const { node } = thing ?? first(app) ?? {};
      if (node?.type === "dataset") ON_A_DATASET[key](app, node);
    } else return;
    event.preventDefault();
  });
}

function escape(app, graph, target) {
  if (target.matches("input")) (app.scene.nodes.get(app.view.select)?.element ?? graph).focus({ preventScroll: true });
  else if (app.view.select !== null) app.select(null);
  else if (app.view.column !== null) app.pick();
}

function keepFocus(app, graph) {
  let held = null;
  app.addEventListener("leaving", () => (held = thingAt(document.activeElement)));
  app.addEventListener("scene", () => {
    if (!held) return;
    const node = app.scene.nodes.get(held.node.id);
    const row = held.row && node?.rows.find(({ name }) => name === held.row.name);
    ((row ?? node)?.element ?? graph).focus({ preventScroll: true });
  });
}

function focus(app, thing) {
  if (!thing) return;
  app.reveal(thing.node, thing.row);
  (thing.row ?? thing.node).element.focus({ preventScroll: true });
}

function first({ scene: { nodes }, view }) {
  const node = nodes.get(view.select) ?? nodes.get(`d:${view.dataset}`) ?? nodes.values().next().value;
  return node && { node };
}

// Up and down go through a layer and its columns. Left and right follow an edge, or else go to the next layer.
function next(scene, { node, row }, dx, dy) {
  const nodes = [...scene.nodes.values()];
  if (dy) {
    const layer = nodes.filter(({ rank }) => rank === node.rank).sort((a, b) => a.y - b.y);
    const stops = layer.flatMap((other) => [{ node: other }, ...(other.rows ?? []).map((its) => ({ node: other, row: its }))]);
    return stops[stops.findIndex((stop) => stop.node === node && stop.row === row) + dy];
  }
  const [near, far] = dx > 0 ? ["from", "to"] : ["to", "from"];
  const joined = [...scene.edges.values()].filter((edge) => edge[near] === node && !edge.back).map((edge) => edge[far]);
  const choices = joined.length ? joined : nodes.filter(({ rank }) => (rank - node.rank) * dx > 0);
  const cost = (other) => [-Boolean(node.lit && other.lit), Math.abs(other.rank - node.rank), Math.abs(other.y - node.y)];
  const [best] = choices.sort((a, b) => cost(a).map((value, n) => value - cost(b)[n]).find(Boolean) ?? 0);
  return best && { node: best };
}
