// What hovering tells.

import { byId, fill, html } from "./dom.js";
import { count } from "./format.js";
import { DATASET_KINDS, PROCESS_KINDS } from "./icons.js";
import { code, facts, lastRun, lastRunTitle } from "./parts.js";

const LISTED = 6;
const GAP = 12;

export function hideTip() {
  byId("tip").hidden = true;
}

export function showTip(app, thing, event) {
  const tip = fill(byId("tip"), content(thing, app.scene));
  tip.hidden = false;
  const pointer = { left: event.clientX, top: event.clientY, bottom: event.clientY, width: 0 };
  const element = thing.action ? event.target : (thing.row ?? thing.node)?.element;
  const near = element?.getBoundingClientRect() ?? pointer;
  tip.style.left = "0";
  const { width, height } = tip.getBoundingClientRect();
  const above = near.top - GAP - height;
  const [x, y] = thing.row
    ? [near.right + GAP + width < innerWidth ? near.right + GAP : near.left - GAP - width, near.top - GAP - height]
    : [near.left + (near.width - width) / 2, above > app.camera.size.top ? above : near.bottom + GAP];
  tip.style.left = `${Math.max(GAP, Math.min(innerWidth - width - GAP, x))}px`;
  tip.style.top = `${Math.max(GAP, Math.min(innerHeight - height - GAP, y))}px`;
  tip.hidden = thing.hint === null;
}

function some(names) {
  const rest = names.length > LISTED ? [`and ${count(names.length - LISTED, "more", "more")}`] : [];
  return [...names.slice(0, LISTED), ...rest].join("\n");
}

function content({ node, row, finding, hint, flow }, scene) {
  const title = (words) => html("strong", {}, words);
  if (hint !== undefined) return hint;
  if (flow) {
    const lines = flow.parts.map(({ fromColumn, toColumn, kind }) => {
      return `${fromColumn} → ${toColumn ?? "the rows"}: ${kind.replace("_", " ")}`;
    });
    const { expression } = flow.parts[0];
    const about = facts([["Columns", some(lines)], ["By", flow.by.process?.name]]);
    return [title(flow.direct ? "Direct" : "Indirect"), about, expression && code(expression)];
  }
  if (row) return [title(row.name), facts([["Type", row.type], ["Sensitive", finding?.why.join("\n")]])];
  if (node.type === "dataset") {
    const { id, kind } = node.dataset;
    const found = [...(scene.sensitive.get(id) ?? [])].map(([column, { why }]) => `${column ?? "Its contents"}, ${why[0]}`);
    return [title(id), facts([["Kind", DATASET_KINDS[kind]], ["Sensitive", some(found)]])];
  }
  if (node.type !== "process") return "Click to list and search them";
  const { name, kind, inputs, outputs } = node.process;
  const ends = [["Reads", some(inputs)], ["Writes", some(outputs)]];
  const about = html("div", { class: "muted" }, `${PROCESS_KINDS[kind]} · ${lastRunTitle(node.process).toLowerCase()}`);
  return [title(name), about, facts([...lastRun(node.process), ...ends])];
}
