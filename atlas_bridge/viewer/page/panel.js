// The side panel: all that is known of the selected node.

import { SIDES } from "./address.js";
import { byId, fill, html } from "./dom.js";
import { count, duration, number, time } from "./format.js";
import { DATASET_KINDS, PROCESS_KINDS, icon } from "./icons.js";
import { neighbours } from "./neighbourhood.js";
import { action, code, facts, lastRun, lastRunTitle, later, list, muted, outcome, section, sheet } from "./parts.js";

const AT_ONCE = 20;
const PROCESSES = 1000; // of one dataset, that are listed

export function startPanel(app) {
  const panel = byId("panel");
  let shown = null;
  app.addEventListener("view", () => {
    const id = app.view.select;
    const same = id === shown;
    const before = { typed: panel.querySelector("input")?.value, scrolled: panel.scrollTop };
    const focused = panel.contains(document.activeElement);
    const node = app.scene.nodes.get(id) ?? unseenProcess(app, id);
    shown = id;
    panel.hidden = !node;
    if (!node) return focused && byId("graph").focus();
    panel.className = node.type;
    fill(panel, CONTENT[node.type](app, node));
    const input = panel.querySelector("input");
    if (same && input && before.typed) {
      input.value = before.typed;
      input.dispatchEvent(new Event("input"));
    }
    panel.scrollTop = 0;
    if (same) requestAnimationFrame(() => (panel.scrollTop = before.scrolled)); // once what is known has been filled in
    return focused && ((same && input) || panel).focus({ preventScroll: true });
  });
}

function unseenProcess(app, id) {
  const process = id?.startsWith("p:") && app.source.processes.get(id.slice(2));
  return process ? { type: "process", process } : null;
}

function heading(app, shape, kind, title) {
  const close = html("button", { class: "action", "aria-label": "Close", onclick: () => app.select(null) }, icon("close"));
  return [html("div", { class: "top" }, icon(shape), kind, close), html("h2", {}, title)];
}

function atlasLink(address) {
  const attributes = { class: "action", href: address, target: "_blank", rel: "noopener noreferrer" };
  return /^https?:\/\//.test(address ?? "") && html("a", attributes, "Open in Atlas");
}

function datasetList(app, title, names) {
  const entries = names.map((name) => ({ name, shape: app.source.datasets.get(name)?.kind, choose: () => app.visit(name) }));
  return names.length > 0 && section(`${title} (${number(names.length)})`, list(entries, "datasets"));
}

function processList(app, keys) {
  return later(async () => {
    await app.source.loadProcesses(keys.slice(0, PROCESSES));
    const processes = keys.slice(0, PROCESSES).map((key) => app.source.processes.get(key));
    const entries = processes.filter(Boolean).map(({ id, name, kind, last }) => {
      return { name, shape: kind, note: time(last?.started)?.slice(0, 16), choose: () => app.select(`p:${id}`) };
    });
    return [list(entries, "processes"), keys.length > PROCESSES && muted(`Only ${number(PROCESSES)} are listed.`)];
  });
}

function columnList(app, { id, columns }) {
  const listed = () => {
    const entries = (app.source.columns.get(id)?.columns ?? []).map(([name, type]) => {
      const current = app.view.of === id && app.view.column === name;
      return { name, note: type?.toLowerCase(), current, choose: () => app.pick(id, name) };
    });
    return list(entries, "columns");
  };
  const content = app.source.columns.has(id) ? listed() : later(() => app.source.loadColumns([id]).then(listed));
  return columns > 0 && section(`Columns (${number(columns)})`, content);
}

function pickedColumn(app) {
  const flows = app.scene.path.made;
  const rows = flows.map(({ from, fromColumn, kind }) => {
    return [`${app.source.datasets.get(from)?.label ?? from}.${fromColumn}`, kind.replace("_", " ")];
  });
  const expressions = [...new Set(flows.filter((flow) => flow.toColumn !== null).map((flow) => flow.expression))];
  return section("The picked column", html("p", {}, html("strong", {}, app.view.column)), [
    expressions.filter(Boolean).slice(0, 3).map(code),
    rows.length ? sheet(["Made from", "How"], rows) : muted("No source of it is known."),
  ]);
}

function usage({ tables, notes }) {
  return [
    tables.map(({ title, heads, rows, more }) => section(title, sheet(heads, rows), more > 0 && muted(`and ${number(more)} more`))),
    notes.length > 0 && html("details", {}, html("summary", {}, "What this rests on"), notes.map(muted)),
  ];
}

function runs(found) {
  const rows = found.map((run) => {
    const started = run.runs > 1 ? `${time(run.started).slice(0, 10)}, ${count(run.runs, "run")}` : time(run.started);
    return [started?.replace(" UTC", "") ?? "not known", duration(run.duration), run.user, outcome(run.outcome)];
  });
  return rows.length ? sheet(["Started (UTC)", "Took", "User", "Outcome"], rows) : muted("No run is recorded.");
}

const CONTENT = {
  dataset(app, { dataset }) {
    const { id, kind, label } = dataset;
    const answer = Promise.resolve(app.source.profile(id));
    const actions = html("div", { class: "actions" }, action("Centre here", () => app.centre(id)));
    answer.then(({ atlas }) => actions.append(atlasLink(atlas) || ""), () => null); // the profile shows the fault
    return [
      heading(app, kind, DATASET_KINDS[kind], label),
      html("p", { class: "name muted" }, id),
      actions,
      app.view.of === id && app.scene.path && pickedColumn(app),
      later(() => answer.then(({ facts: pairs }) => section("Profile", facts(pairs)))),
      columnList(app, dataset),
      SIDES.map((side) => {
        const keys = [...new Set(dataset[side].map(([key]) => key))];
        const title = `${side === "up" ? "Written" : "Read"} by (${number(keys.length)})`;
        return keys.length > 0 && section(title, processList(app, keys));
      }),
      later(() => answer.then(usage, () => null)),
    ];
  },
  process(app, { process }) {
    const { id, kind, name, inputs, outputs } = process;
    const totals = process.runs && `${number(process.runs)}${process.failed ? `, ${number(process.failed)} failed` : ""}`;
    return [
      heading(app, kind, PROCESS_KINDS[kind], name),
      section(lastRunTitle(process), facts([...lastRun(process), ["Runs", totals || null], ["Source", process.source]]), [
        kind === "link" && muted("Both ends hold the same data, as a table and its location do, or a file and its folder."),
      ]),
      later(async () => {
        const work = await app.source.work(id);
        const failedSince = work.runs[0]?.outcome === "failed" && process.last?.outcome !== "failed";
        return [
          failedSince && html("p", { class: "outcome-failed" }, "It has failed since."),
          work.text && section("SQL", code(work.text)),
          work.details.length > 0 && section("Details", facts(work.details)),
          kind !== "link" && section("Recent runs", runs(work.runs)),
        ];
      }),
      datasetList(app, "Reads", inputs),
      datasetList(app, "Writes", outputs),
    ];
  },
  bundle(app, { keys }) {
    const title = count(keys.length, "more process", "more processes");
    return [heading(app, "link", "Between the same datasets", title), section("Processes", processList(app, keys))];
  },
  fold(app, fold) {
    const { dataset, side, hidden } = fold;
    const entries = hidden.map((name) => ({ name, note: "show", choose: () => app.unfold(fold, [name]) }));
    return [
      heading(app, "search", side === "up" ? "Upstream of" : "Downstream of", dataset.label),
      muted(`${number(hidden.length)} of ${count(neighbours(dataset, side).length, "dataset")} are not drawn.`),
      html("div", { class: "actions" }, [
        hidden.length > AT_ONCE && action(`Show ${AT_ONCE} more`, () => app.unfold(fold, hidden.slice(0, AT_ONCE))),
        action("Show all", () => app.unfold(fold)),
      ]),
      list(entries, "datasets", true),
    ];
  },
};
