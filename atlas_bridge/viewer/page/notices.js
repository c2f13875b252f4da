// What the page says about the picture: its title, its limits, its legend and the help.

import { byId, fill, html, svg, visible } from "./dom.js";
import { count, number } from "./format.js";
import { DATASET_KINDS, PROCESS_KINDS, icon } from "./icons.js";
import { MOST_DATASETS } from "./neighbourhood.js";

const KEYS = [
  ["/", "Search"],
  ["Arrows", "Move between nodes and columns"],
  ["Enter", "Show details, or pick the column"],
  ["Esc", "Close the panel, then drop the column"],
  ["[ ]", "Expand or collapse upstream, downstream"],
  ["o", "Centre on this dataset"],
  ["c", "Unfold this dataset's columns"],
  ["a", "Unfold all columns"],
  ["PgUp PgDn", "Turn a page of columns"],
  ["Shift+Arrows", "Pan"],
  ["+ -", "Zoom"],
  ["f", "Fit"],
  ["i", "Follow indirect edges"],
  ["s", "Highlight sensitive columns"],
  ["d", "Save as SVG"],
  ["t", "Switch the theme"],
];

export function startNotices(app) {
  const notice = (name, ...content) => html("div", { class: `notice ${name}` }, content);
  app.addEventListener("fault", ({ detail }) => fill(byId("notices"), notice("error", detail)));
  app.addEventListener("scene", () => {
    const { scene, view, source } = app;
    const centre = source.datasets.get(view.dataset);
    document.title = visible(centre ? `${centre.label} · atlas-bridge` : "atlas-bridge");
    const drop = html("button", { "aria-label": "Drop the column", onclick: () => app.pick() }, icon("close"));
    fill(byId("notices"), [
      scene.path && notice("path", html("span", {}, pathSummary(app)), drop),
      limits(app).map((words) => notice("limit", words)),
    ]);
    fill(byId("legend"), legend(scene));
    fill(byId("empty"), emptiness(app)).hidden = scene.nodes.size > 0;
    if (view.dataset === null && scene.stored && !scene.nodes.size) byId("search").focus();
  });
  fill(byId("help"), [
    html("h3", {}, "Keys"),
    html("dl", {}, KEYS.map(([keys, words]) => [html("dt", {}, html("kbd", {}, keys)), html("dd", {}, words)])),
    Object.entries({ Datasets: DATASET_KINDS, Processes: PROCESS_KINDS }).map(([title, kinds]) => {
      return [html("h3", {}, title), html("div", { class: "keys" }, Object.keys(kinds).map(kindKey))];
    }),
    html("form", { method: "dialog", class: "actions" }, html("button", { class: "action" }, "Close")),
  ]);
}

function pathSummary({ scene, view, source }) {
  const { columns, flows } = scene.path;
  const name = html("strong", {}, `${source.datasets.get(view.of)?.label ?? view.of}.${view.column}`);
  if (!flows.length) return [name, " has no known lineage."];
  const total = [...columns.values()].reduce((sum, names) => sum + names.size, 0);
  const hidden = [...columns.keys()].filter((dataset) => !scene.nodes.has(`d:${dataset}`)).length;
  const rest = hidden ? `, ${number(hidden)} of them not drawn` : "";
  return [name, `: ${count(total, "column")} in ${count(columns.size, "dataset")}${rest}`];
}

function limits({ scene, view }) {
  return [
    scene.full && `Only the nearest ${number(MOST_DATASETS)} datasets are drawn. Lower the depth, or centre on another.`,
    scene.path?.cut && "This path is too large to follow to its ends. Pick a column further along it.",
    view.sensitive && !scene.sensitive.size && "No column is known as sensitive. Tag some, or add `sensitive` to atlas-bridge.yml.",
  ].filter(Boolean);
}

function emptiness({ scene, view, source }) {
  const said = (title, words) => [html("h2", {}, title), words];
  if (view.dataset !== null) return said("Not found", `${source.about.saved ? "This file" : "The store"} has no ${view.dataset}.`);
  if (!scene.stored) return said("The store is empty", "Fill it with `atlas-bridge run`, and load this page again.");
  return said(count(scene.stored, "dataset"), "Search for one to see what feeds it, and what it feeds.");
}

function kindKey(kind) {
  return html("span", { class: "key" }, icon(kind), DATASET_KINDS[kind] ?? PROCESS_KINDS[kind]);
}

function legend(scene) {
  const nodes = [...scene.nodes.values()];
  const present = new Set(nodes.map((node) => (node.type === "dataset" ? node.dataset : node.process)?.kind));
  const line = (style) => {
    const sample = svg("svg", { class: `flow ${style.toLowerCase()}` }, svg("path", { class: "line", d: "M1 8h24" }));
    return html("span", { class: "key" }, sample, style);
  };
  const mark = (name, words) => html("span", { class: `key ${name}` }, icon("shield"), words);
  return [
    Object.keys({ ...DATASET_KINDS, ...PROCESS_KINDS }).filter((kind) => present.has(kind)).map(kindKey),
    scene.path && ["Direct", "Indirect"].map(line),
    scene.sensitive.size > 0 && [mark("sensitive", "Sensitive"), mark("copy", "Copy")],
  ];
}
