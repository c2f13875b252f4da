// A scene as SVG. `things` tells which node, column, line or button an element stands for.

import { CARD, DISC, FONT } from "./cards.js";
import { along, pathData } from "./curves.js";
import { classes, svg } from "./dom.js";
import { count, fitted, number, textWidth } from "./format.js";
import { DATASET_KINDS, PROCESS_KINDS, glyph } from "./icons.js";
import { columnKey } from "./path.js";

const ARROW = 7;
const LANE = 5;
const things = new WeakMap();

/** What was pointed at: `node`, with a `row` or an `action`; or a `flow`. */
export function thingAt(element) {
  for (let at = element; at; at = at.parentNode) if (things.has(at)) return things.get(at);
  return null;
}

/** Sets `element` on the scene's nodes, rows and edges. */
export function draw(scene, view) {
  const plain = [...scene.edges.values()].filter((edge) => !edge.lit);
  const byProcess = Map.groupBy(scene.flows, (flow) => flow.by);
  const flows = [...byProcess.values()].flatMap(flowLines);
  const nodes = [...scene.nodes.values()].map((node) => {
    const { kind, label, parts } = SHAPES[node.type](node, scene, view);
    const when = { lit: node.lit || (node.type === "dataset" && node.dataset.id === view.of) };
    when.centre = node.type === "dataset" && node.dataset.id === view.dataset;
    const attributes = { class: classes(`node ${node.type} kind-${kind}`, when), "aria-label": label, role: "button" };
    const transform = `translate(${node.x.toFixed(1)} ${node.y.toFixed(1)})`;
    return (node.element = standingFor({ node }, svg("g", { ...attributes, transform, tabindex: -1 }, parts)));
  });
  return svg("g", { class: classes("scene", { tracing: scene.path }) }, [
    svg("g", { class: "edges" }, plain.map(edgeLine)),
    svg("g", { class: "flows" }, flows),
    svg("g", { class: "nodes" }, nodes),
  ]);
}

function standingFor(thing, element) {
  things.set(element, thing);
  return element;
}

function side(node, right, offset) {
  const reach = node.small ? DISC.radius - 1 : node.width / 2;
  return { x: node.x + node.width / 2 + (right ? reach : -reach), y: node.y + offset };
}

function line(points, withHead) {
  const head = ({ x, y }, way) => svg("path", { class: "head", d: `M${x.toFixed(1)} ${y.toFixed(1)}l${-way * ARROW} -3.8v7.6z` });
  // Where a line runs from right to left, it says so.
  const back = points.findIndex((point, n) => n && point.y === points[n - 1].y && point.x < points[n - 1].x - 8 * ARROW);
  return [
    svg("path", { class: "line", d: pathData(points) }),
    withHead && head(points.at(-1), 1),
    back > 0 && head({ x: (points[back].x + points[back - 1].x) / 2, y: points[back].y }, -1),
  ];
}

function edgeLine(edge) {
  const points = along(edge, side(edge.from, true, 0), side(edge.to, false, 0));
  const when = { back: edge.back, folded: edge.from.type === "fold" || edge.to.type === "fold" };
  return (edge.element = svg("g", { class: classes("edge", when) }, line(points, !edge.to.small)));
}

// Lines that end alike join at their process. The others pass it side by side.
function flowLines(flows) {
  const end = (flow) => `${flow.to.y + flow.toPort} ${flow.direct}`;
  flows.sort((a, b) => a.to.y + a.toPort - b.to.y - b.toPort || a.direct - b.direct);
  const lanes = [...new Set(flows.map(end))];
  const main = lanes.indexOf(end(flows.find((flow) => flow.direct) ?? flows[0]));
  const pitch = Math.min(LANE, (DISC.radius - 4) / Math.max(1, main, lanes.length - 1 - main));
  const drawn = new Set();
  return flows.map((flow) => {
    const offset = (lanes.indexOf(end(flow)) - main) * pitch;
    const into = along(flow.halves[0], side(flow.from, true, flow.fromPort), side(flow.by, false, offset), offset);
    const out = along(flow.halves[1], side(flow.by, true, offset), side(flow.to, false, flow.toPort), offset);
    const shared = `${flow.to.id} ${end(flow)}`; // dashes drawn over dashes would look solid
    const lines = [line(into, false), !drawn.has(shared) && line(out, true)];
    drawn.add(shared);
    const parts = [svg("path", { class: "reach", d: pathData([...into, ...out]) }), lines];
    return standingFor({ flow }, svg("g", { class: `flow ${flow.direct ? "direct" : "indirect"}` }, parts));
  });
}

const text = (name, x, y, words) => svg("text", { class: name, x, y }, words);
const box = (name, x, y, width, height, rx) => svg("rect", { class: name, x, y, width, height, rx });

function heading(node, shape, title, place) {
  const room = node.width - CARD.inset - 8;
  return [
    box("tile", 9, -14, 28, 28, 7),
    svg("g", { class: "badge" }, glyph(shape, 23, 0)),
    text("title", CARD.inset, place ? -2 : 4.5, fitted(title, FONT.title, room)),
    text("place", CARD.inset, 12.5, fitted(place, FONT.small, room)),
    farTitle(node, title),
  ];
}

// As large as it can be and stay whole, in the middle of the card unless columns are drawn there.
function farTitle(node, title) {
  const room = node.width - 12;
  const size = textWidth(title, FONT.far) <= room ? "far" : "farLong";
  const y = (node.rows?.length ? 0 : (node.below - node.above) / 2) + (size === "far" ? 8.5 : 6.5);
  return text(classes("far-title", { long: size !== "far" }), node.width / 2, y, fitted(title, FONT[size], room));
}

function button(node, action, hint, name, ...parts) {
  return standingFor({ node, action, hint }, svg("g", { class: `button ${name}` }, parts));
}

function columnRow(node, row, scene, view) {
  const { id } = node.dataset;
  const finding = scene.sensitive.get(id)?.get(row.name);
  const when = { lit: scene.path?.columns.get(id)?.has(row.name), picked: id === view.of && row.name === view.column };
  when.aside = when.lit && !scene.path.carrying.has(columnKey(id, row.name));
  const indent = finding ? 27 : 12;
  const name = fitted(row.name, FONT.row, node.width - indent - 12);
  const room = node.width - indent - 22 - textWidth(name, FONT.row);
  const attributes = { class: classes("row", { ...when, [finding?.copy ? "copy" : "sensitive"]: finding }) };
  const parts = [
    box("band", 1, row.y - CARD.row / 2, node.width - 2, CARD.row),
    finding && glyph("shield", 17, row.y, 12),
    text("name", indent, row.y + 4, name),
    row.type && room > 24 && text("type", node.width - 10, row.y + 3.7, fitted(row.type.toLowerCase(), FONT.small, room)),
  ];
  const element = svg("g", { ...attributes, role: "button", "aria-label": `Column ${row.name}`, tabindex: -1 }, parts);
  return (row.element = standingFor({ node, row, finding }, element));
}

function foot(node) {
  const { y, page, pages, first, listed } = node.foot;
  const total = node.dataset.columns;
  let words = count(total, "column");
  if (pages > 1) words = `${number(first)}–${number(first + node.rows.length - 1)} of ${number(listed)}`;
  else if (!node.open && node.rows.length) words = `${number(total - node.rows.length)} more`;
  const area = (x, width) => box("band", x, y - CARD.foot / 2, width, CARD.foot - 1, 7);
  const small = (action, hint, shape, right) => {
    return button(node, action, hint, action, area(node.width - right, 22), glyph(shape, node.width - right + 11, y, 12));
  };
  return [
    svg("path", { class: "rule", d: `M0 ${y - CARD.foot / 2}h${node.width}` }),
    button(node, "columns", null, "columns", area(1, node.width - 2), [
      glyph(node.open ? "up" : "down", 17, y, 12),
      text("words", 27, y + 3.5, words),
    ]),
    pages > 1 && small("find", "Find a column", "search", 71),
    page > 0 && small("previous", "Previous columns", "left", 48),
    page < pages - 1 && small("next", "Next columns", "right", 25),
  ];
}

function handle(node, { side: direction, hidden, expanded }) {
  const beyond = node.dataset.beyond?.[direction];
  if (!hidden && !expanded && !beyond) return null;
  const words = hidden ? `+${number(hidden)}` : beyond ? "…" : "−";
  const width = Math.max(17, textWidth(words, FONT.label) + 10);
  const x = direction === "up" ? 5 - width : node.width - 5;
  const where = `${direction}stream`;
  let hint = hidden ? `Show ${count(hidden, "dataset")} ${where}` : `Hide what is ${where}`;
  if (!hidden && beyond) hint = `This file leaves out ${count(beyond, "dataset")} ${where}`;
  const name = `handle ${direction} ${hidden || beyond ? "more" : "less"}`;
  const y = direction === "up" && node.dataset.up.length > hidden ? -14 : 0; // clear of an arrow's head
  return button(node, direction, hint, name, box("pill", x, y - 8.5, width, 17, 8.5), text("words", x + width / 2, y + 3.5, words));
}

function alarm(node, findings) {
  const [x, y] = [node.width - 4, 2 - node.above];
  const name = classes("alarm", { copy: findings.every((finding) => finding.copy) });
  return svg("g", { class: name }, svg("circle", { cx: x, cy: y, r: 9 }), glyph("shield", x, y, 11));
}

function round(node, shape) {
  const x = node.width / 2;
  return [
    svg("circle", { class: "halo", cx: x, r: DISC.radius + 4 }),
    svg("circle", { class: "disc", cx: x, r: DISC.radius }),
    glyph(shape, x, 0, 15),
    node.process?.last?.outcome === "failed" && svg("circle", { class: "failed", cx: x + 11, cy: -11, r: 4.5 }),
    text("label", x, DISC.radius + 12.5, fitted(node.label, FONT.label, DISC.label, 0)),
  ];
}

const SHAPES = {
  dataset(node, scene, view) {
    const { id, kind, label, place } = node.dataset;
    const height = node.above + node.below;
    const parts = [
      box("halo", -4, -node.above - 4, node.width + 8, height + 8, 12),
      box("shade", 0, 2 - node.above, node.width, height, 8),
      box("card", 0, -node.above, node.width, height, 8),
      heading(node, kind, label, place),
      node.rows.length > 0 && svg("path", { class: "rule", d: `M0 ${CARD.head / 2}h${node.width}` }),
      node.rows.map((row) => columnRow(node, row, scene, view)),
      node.foot && foot(node),
      scene.sensitive.has(id) && alarm(node, [...scene.sensitive.get(id).values()]),
      node.sides.map((state) => handle(node, state)),
    ];
    return { kind, label: `${DATASET_KINDS[kind]} ${id}`, parts };
  },
  process(node) {
    const { kind, name } = node.process;
    return { kind, label: `${PROCESS_KINDS[kind]} ${name}`, parts: round(node, kind) };
  },
  bundle(node) {
    return { kind: "link", label: count(node.keys.length, "more process", "more processes"), parts: round(node, "plus") };
  },
  fold(node) {
    const title = `${number(node.hidden.length)} more`;
    const parts = [
      box("halo", -4, -node.above - 4, node.width + 8, CARD.head + 8, 12),
      [6, 3, 0].map((step) => box(step ? "card" : "card top", step, step - node.above, node.width - 2 * step, CARD.head, 8)),
      heading(node, "search", title, `${node.side}stream`),
    ];
    return { kind: "other", label: `${title} ${node.side}stream of ${node.dataset.id}`, parts };
  },
};
