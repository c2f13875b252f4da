// What clicking and hovering do in the picture.

import { byId } from "./dom.js";
import { thingAt } from "./drawing.js";
import { hideTip, showTip } from "./tips.js";

export function activate(app, { node, row, action, flow }) {
  if (flow) return app.select(flow.by.id);
  if (row) {
    if (app.view.select !== null) app.view.select = node.id;
    return app.pick(node.dataset.id, row.name);
  }
  if (action === "columns") return app.toggleColumns(node);
  if (action === "up" || action === "down") return app.toggleSide(node, action);
  if (action === "previous" || action === "next") return app.turnPage(node, action === "next" ? 1 : -1);
  app.select(node.id);
  if (action === "find" || node.type === "fold") byId("panel").querySelector("input")?.focus();
  return null;
}

export function startPointing(app) {
  const graph = byId("graph");
  let pressed = null; // the first click of two may open the panel, and so move the picture
  graph.addEventListener("click", (event) => {
    if (graph.classList.contains("dragged")) return;
    const thing = thingAt(event.target);
    const plain = (found) => found?.node?.type === "dataset" && !found.row && !found.action;
    if (event.detail === 2 && plain(pressed)) app.centre(pressed.node.dataset.id);
    else if (thing) activate(app, thing);
    else app.select(null);
    pressed = thing;
  });
  const selected = () => app.scene?.nodes.get(app.view.select);
  const attend = (event) => {
    const thing = graph.classList.contains("dragged") ? null : thingAt(event.target);
    stress(app.scene, thing?.node ?? selected());
    if (thing) showTip(app, thing, event);
    else hideTip();
  };
  graph.addEventListener("pointerover", attend);
  graph.addEventListener("focusin", (event) => event.target.matches(":focus-visible") && attend(event));
  graph.addEventListener("pointerleave", () => stress(app.scene, selected()));
  for (const name of ["pointerleave", "pointerdown", "focusout", "wheel"]) graph.addEventListener(name, hideTip);
  app.addEventListener("view", () => {
    hideTip();
    stress(app.scene, selected());
  });
}

// Marks the edges from a node to the datasets next to it, and draws them over the others.
function stress(scene, node) {
  if (!scene || scene.stressed === node) return;
  scene.stressed = node;
  const edges = [...scene.edges.values()];
  const writers = new Set(edges.filter((edge) => edge.to === node && edge.from.small).map((edge) => edge.from));
  const readers = new Set(edges.filter((edge) => edge.from === node && edge.to.small).map((edge) => edge.to));
  for (const { from, to, element } of edges) {
    const near = from === node || to === node || writers.has(to) || readers.has(from);
    if (element?.classList.toggle("near", near)) element.parentNode.append(element);
  }
}
