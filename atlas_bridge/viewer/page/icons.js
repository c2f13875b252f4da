// Line drawings on a grid of 16, and what each kind of dataset and process is called.

import { svg } from "./dom.js";

const FRAME = "M3.5 2.5h9a1.5 1.5 0 0 1 1.5 1.5v8a1.5 1.5 0 0 1-1.5 1.5h-9A1.5 1.5 0 0 1 2 12V4a1.5 1.5 0 0 1 1.5-1.5z";
const PAGE = "M4 1.75h5l3.5 3.5v9H4a.5.5 0 0 1-.5-.5V2.25a.5.5 0 0 1 .5-.5z";
const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const SHAPES = {
  table: `${FRAME}M2 6.2h12M2 9.8h12M6.3 6.2v7.3`,
  view: `M1.3 8Q4 3.4 8 3.4T14.7 8Q12 12.6 8 12.6T1.3 8z${ring(8, 8, 2)}`,
  directory: "M1.8 4a1 1 0 0 1 1-1h3.1l1.6 1.8h5.7a1 1 0 0 1 1 1V12a1 1 0 0 1-1 1H2.8a1 1 0 0 1-1-1z",
  file: `${PAGE}M9 1.75v3.5h3.5`,
  topic: "M2 4q1.5-1.6 3 0t3 0t3 0t3 0M2 8q1.5-1.6 3 0t3 0t3 0t3 0M2 12q1.5-1.6 3 0t3 0t3 0t3 0",
  other: "M8 1.8l5.5 3v6.4l-5.5 3l-5.5-3V4.8zM2.5 4.8L8 8l5.5-3.2M8 8v6.2",
  dashboard: `${FRAME}M5.2 10.8V8.3M8 10.8V5.2M10.8 10.8V7`,
  report: `${PAGE}M6 8h4M6 11h4M6 5h1.5`,
  notebook: "M4 2h9v12H4zM2.3 5h3M2.3 8h3M2.3 11h3M8 5.5h2.5",
  model: `${ring(3.5, 8, 1.7)}${ring(12, 3.7, 1.7)}${ring(12, 12.3, 1.7)}M5 7.2l5.5-2.7M5 8.8l5.5 2.7M12 5.4v5.2`,
  application: `${FRAME}M2 6h12M4.3 4.3h.1M6.3 4.3h.1`,
  api: "M5 4.5L1.7 8L5 11.5M11 4.5L14.3 8L11 11.5M9.1 3L6.9 13",
  query: "M3 4.5L6.7 8L3 11.5M8.7 11.8H13",
  spark: "M9 1.5L3.5 9h4L7 14.5L12.5 7h-4z",
  movement: "M2.5 5.3h11M10.8 2.6l2.7 2.7L10.8 8M2.5 10.7h7M6.8 8l2.7 2.7l-2.7 2.7",
  declared: "M2.8 13.2l.7-3.2l7.4-7.4l2.5 2.5L6 12.5zM9.3 4.2l2.5 2.5",
  link: "M6.3 9.7l3.4-3.4M7.2 4.4l1-1a3.1 3.1 0 0 1 4.4 4.4l-1 1M8.8 11.6l-1 1a3.1 3.1 0 0 1-4.4-4.4l1-1",
  pulled: `${ring(8, 8, 6)}M2 8h12M8 2q-4.6 6 0 12M8 2q4.6 6 0 12`,
  search: `${ring(7, 7, 4.5)}M10.4 10.4L14 14`,
  shield: "M8 1.8l5.2 1.9v4.1q0 4.3-5.2 6.4Q2.8 12.1 2.8 7.8V3.7z",
  theme: "M13.6 9.6A6 6 0 1 1 6.4 2.4a5 5 0 0 0 7.2 7.2z",
  save: "M8 2v8M4.8 7L8 10.2L11.2 7M2.5 11v2.5h11V11",
  help: `${ring(8, 8, 6.3)}M6.2 6.4a1.85 1.85 0 1 1 2.6 1.7q-.8.4-.8 1.1M8 11.4v.1`,
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  close: "M4 4l8 8M12 4l-8 8",
  columns: `${FRAME}M5 6h6M5 10h6`,
  indirect: "M1.5 8h2M6 8h2M10.5 8h4M12 5.5L14.5 8L12 10.5",
  up: "M4.5 10L8 6.5l3.5 3.5",
  down: "M4.5 6.5L8 10l3.5-3.5",
  left: "M9.7 4.5L6.2 8l3.5 3.5",
  right: "M6.3 4.5L9.8 8l-3.5 3.5",
};

export const DATASET_KINDS = {
  table: "Table",
  view: "View",
  directory: "Folder",
  file: "File",
  topic: "Topic",
  dashboard: "Dashboard",
  report: "Report",
  notebook: "Notebook",
  model: "Model",
  application: "Application",
  api: "API",
  other: "Other dataset",
};

export const PROCESS_KINDS = {
  query: "Query",
  spark: "Spark job",
  movement: "Transfer",
  declared: "Declared job",
  link: "Same data",
  pulled: "From Atlas",
};

/** For use inside the graph, centred on a point. */
export function glyph(name, x, y, size = 16) {
  const transform = `translate(${x - size / 2} ${y - size / 2}) scale(${size / 16})`;
  return svg("path", { class: "glyph", d: SHAPES[name] ?? SHAPES.other, transform });
}

export function icon(name) {
  return svg("svg", { class: `icon kind-${name}`, viewBox: "0 0 16 16", "aria-hidden": "true" }, glyph(name, 8, 8));
}
