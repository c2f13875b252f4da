// The buttons, the depths and the theme.

import { ALL, SIDES } from "./address.js";
import { byId, fill, html } from "./dom.js";
import { icon } from "./icons.js";
import { savePicture } from "./saving.js";

const DEPTHS = [0, 1, 2, 3, 5, 10, ALL];
const THEME = "atlas-bridge-theme";

/** Returns the buttons by the keys that press them. */
export function startToolbar(app) {
  const shortcuts = new Map();
  const button = (shape, words, key, act, label) => {
    const onclick = () => app.scene && act();
    const attributes = { title: `${words} (${key})`, "aria-label": words, "aria-keyshortcuts": key, onclick };
    shortcuts.set(key, html("button", attributes, icon(shape), label && html("span", {}, label)));
    return shortcuts.get(key);
  };
  const toggle = (setting) => () => app.set({ [setting]: !app.view[setting] });
  const columns = button("columns", "Unfold all columns", "a", () => app.toggleAllColumns(), "Columns");
  const indirect = button("indirect", "Follow indirect edges", "i", toggle("indirect"), "Indirect");
  const sensitive = button("shield", "Highlight sensitive columns", "s", toggle("sensitive"), "Sensitive");
  fill(byId("tools"), columns, indirect, sensitive, [
    button("save", "Save as SVG", "d", () => savePicture(app), "SVG"),
    button("theme", "Switch the theme", "t", switchTheme),
    button("help", "Keys and symbols", "?", () => byId("help").showModal()),
  ]);
  fill(byId("zoom"), [
    button("plus", "Zoom in", "+", () => app.camera.zoomBy(1.3)),
    button("minus", "Zoom out", "-", () => app.camera.zoomBy(1 / 1.3)),
    button("fit", "Fit", "f", () => app.fit()),
  ]);
  shortcuts.set("=", shortcuts.get("+"));
  for (const side of SIDES) byId(side).addEventListener("change", ({ target }) => app.set({ [side]: +target.value }));

  app.addEventListener("view", () => {
    const { view } = app;
    columns.setAttribute("aria-pressed", view.open.size > 0);
    indirect.setAttribute("aria-pressed", view.indirect);
    sensitive.setAttribute("aria-pressed", view.sensitive);
    for (const side of SIDES) {
      const depths = [...new Set([...DEPTHS, view[side]])].sort((a, b) => a - b);
      fill(byId(side), depths.map((value) => html("option", { value }, value === ALL ? "all" : value)));
      Object.assign(byId(side), { value: view[side], disabled: view.dataset === null });
    }
  });
  document.documentElement.dataset.theme = withStorage((storage) => storage.getItem(THEME)) ?? "";
  return shortcuts;
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME, dataset.theme));
}

// A browser may deny storage to a file. The theme then lasts as long as the page.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
