// The picture as a file that stands alone: no script, no style sheet, and the colours of the moment.

import { byId, html, svg } from "./dom.js";

const MARGIN = 44;
const PAINT = ["fill", "fill-opacity", "stroke", "stroke-opacity"];
const STROKE = ["stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin"];
const TEXT = ["font-size", "font-weight", "text-anchor"];
const UNSAID = new Set(["fill-opacity 1", "stroke-opacity 1", "opacity 1", "stroke none", "stroke-dasharray none"]);
const LEFT_OUT = ".halo, .reach, .handle.less";
const PAGE_ONLY = ["role", "tabindex", "aria-label"];

export function savePicture({ box, view, source }) {
  const world = byId("world");
  const far = world.classList.contains("far");
  world.classList.remove("far");
  const scene = copied(world.firstElementChild);
  world.classList.toggle("far", far);

  const [x, y] = [Math.floor(box.left - MARGIN), Math.floor(box.top - MARGIN)];
  const [width, height] = [Math.ceil(box.width + 2 * MARGIN), Math.ceil(box.height + 2 * MARGIN)];
  const { backgroundColor, fontFamily } = getComputedStyle(document.body);
  const picture = svg("svg", { viewBox: `${x} ${y} ${width} ${height}`, width, height, "font-family": fontFamily }, [
    svg("title", {}, view.dataset === null ? "Lineage" : `Lineage of ${view.dataset}`),
    svg("rect", { x, y, width, height, fill: backgroundColor }),
    scene,
  ]);
  const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" }));
  const name = source.datasets.get(view.dataset)?.label.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(0, 60);
  html("a", { href, download: name ? `lineage-${name}.svg` : "lineage.svg" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function copied(element) {
  const style = getComputedStyle(element);
  if (style.display === "none" || element.matches(LEFT_OUT)) return null;
  const copy = element.cloneNode(element.tagName === "text");
  const names = { g: [], text: ["fill", ...TEXT] }[element.tagName] ?? [...PAINT, ...(style.stroke === "none" ? [] : STROKE)];
  for (const name of ["opacity", ...names]) {
    const value = style.getPropertyValue(name).replaceAll("px", "").replace("rgba(0, 0, 0, 0)", "none");
    if (!UNSAID.has(`${name} ${value}`)) copy.setAttribute(name, value);
  }
  for (const name of PAGE_ONLY) copy.removeAttribute(name);
  if (element.matches(".node")) copy.append(svg("title", {}, element.getAttribute("aria-label")));
  for (const child of [...element.children].map(copied)) if (child) copy.append(child);
  return copy;
}
