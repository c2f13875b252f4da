// Finding a dataset by any words of its name, or a column as `table.column`.

import { byId, fill, html } from "./dom.js";
import { matcher, number } from "./format.js";
import { DATASET_KINDS, icon } from "./icons.js";
import { muted } from "./parts.js";

const LISTED = 40;
const OWNERS = 5; // datasets whose columns are searched

export function startSearch(app) {
  const [input, results] = [byId("search"), byId("results")];
  let [found, active, latest] = [[], 0, null];

  const close = () => {
    latest = null;
    results.hidden = true;
    input.setAttribute("aria-expanded", "false");
  };
  const choose = (result) => {
    if (!result) return;
    input.value = "";
    byId("graph").focus();
    app.centre(result.name, result.column);
  };
  const mark = (place) => {
    active = (place + found.length) % found.length || 0;
    results.querySelectorAll(".item").forEach((item, n) => item.setAttribute("aria-selected", n === active));
    input.setAttribute("aria-activedescendant", `result-${active}`);
    byId(`result-${active}`)?.scrollIntoView({ block: "nearest" });
  };
  const show = (all) => {
    found = all.slice(0, LISTED);
    const items = found.map((result, n) => {
      const { name, kind, column } = result;
      const attributes = { id: `result-${n}`, class: "item", role: "option", title: name, onclick: () => choose(result) };
      const [words, note] = column === undefined ? [name, DATASET_KINDS[kind]] : [`${column}, in ${name}`, "Column"];
      return html("div", attributes, icon(kind), html("span", {}, words), html("span", { class: "muted" }, note));
    });
    const rest = all.length > LISTED && muted(`and ${number(all.length - LISTED)} more`);
    fill(results, items, rest, !all.length && muted("Nothing has that name."));
    results.hidden = false;
    input.setAttribute("aria-expanded", "true");
    mark(0);
  };
  const update = () => {
    const asked = search(app.source, input.value.trim()).then((all) => asked === latest && show(all));
    latest = asked;
    asked.catch((error) => app.fail(error));
  };

  input.addEventListener("input", update);
  input.addEventListener("click", update);
  input.addEventListener("focus", () => input.value && update());
  input.addEventListener("blur", close);
  results.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter") latest?.then(() => choose(found[active]));
    else if (event.key === "ArrowDown" && results.hidden) update();
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") mark(active + (event.key === "ArrowUp" ? -1 : 1));
    else return;
    event.preventDefault();
  });
}

async function search(source, typed) {
  const index = await source.index();
  const datasets = ranked(index, typed);
  const [, owner, start, connection = ""] = /^(.+)[.#]([^.#@/]*)(@.*)?$/s.exec(typed) ?? [];
  if (!owner || datasets.length > OWNERS) return datasets;
  const owners = ranked(index, `${owner} ${connection}`.trim()).slice(0, OWNERS);
  await source.loadColumns(owners.map(({ name }) => name));
  const fits = matcher(start);
  const columns = owners.flatMap((dataset) => {
    const names = (source.columns.get(dataset.name)?.columns ?? []).map(([name]) => name).filter(fits);
    if (start) names.sort((a, b) => a.length - b.length);
    return names.map((column) => ({ ...dataset, column }));
  });
  return [...datasets, ...columns];
}

// First the names that end in what was typed, then those with a part that starts so; shorter ones before longer.
function ranked(index, typed) {
  const [fits, word] = [matcher(typed), typed.toLowerCase().split(/\s+/)[0]];
  const found = index.filter(([name]) => fits(name)).map(([name, kind]) => {
    const lower = name.toLowerCase();
    const at = lower.lastIndexOf(word);
    const starts = at === 0 || /[./" ]/.test(lower[at - 1]);
    const ends = /^"?(?:\/|@[^@]*)?$/.test(lower.slice(at + word.length));
    return { name, kind, rank: starts ? (ends ? 0 : 1) : 2 };
  });
  return word ? found.sort((a, b) => a.rank - b.rank || a.name.length - b.name.length) : found;
}
