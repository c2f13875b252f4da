// The whole scene in small, while the stage shows only a part.

import { byId, fill, svg } from "./dom.js";

export function startMinimap(app) {
  const [map, { camera }] = [byId("map"), app];
  const window = svg("rect", { class: "window" });
  const follow = () => {
    map.toggleAttribute("hidden", !app.scene?.nodes.size || camera.shows(app.box));
    const { width, height } = camera.size;
    for (const [name, value] of Object.entries({ x: -camera.x, y: -camera.y, width, height })) {
      window.setAttribute(name, value / camera.zoom);
    }
  };
  app.addEventListener("scene", () => {
    const { left, top, width, height } = app.box;
    const margin = Math.max(width, height) / 20;
    map.setAttribute("viewBox", `${left - margin} ${top - margin} ${width + 2 * margin} ${height + 2 * margin}`);
    const cards = [...app.scene.nodes.values()].filter((node) => node.dataset);
    const spot = ({ dataset, x, y, width, above, below }) => {
      return svg("rect", { class: `spot kind-${dataset.kind}`, x, y: y - above, width, height: above + below });
    };
    fill(map, cards.map(spot), window);
    follow();
  });
  camera.addEventListener("move", follow);
  const go = (event) => {
    if (event.buttons !== 1) return;
    map.setPointerCapture(event.pointerId);
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
    camera.lookAt(x, y);
  };
  map.addEventListener("pointerdown", go);
  map.addEventListener("pointermove", go);
}
