// The pieces that the panel and the tips are made of.

import { fill, html } from "./dom.js";
import { duration, matcher, number, time } from "./format.js";
import { icon } from "./icons.js";

const LISTED = 100;
const SEARCHED = 8; // a longer list gets a search box
const CLAUSES = "select|from|where|group by|order by|having|qualify|union all|union|values|when(?: not)? matched";
const JOINS = "(?:(?:left|right|full|inner|cross) (?:outer )?)?join";
const WORDS = "insert|into|overwrite|update|set|delete|merge|create|or|replace|table|view|as|on|and|not|null|is|in|case";
const MORE_WORDS = "when|then|else|end|with|distinct|over|partition by|copy|unload|to|limit|between|like|exists|using|temporary";
const TOKEN = new RegExp(`'[^']*'|"[^"]*"|(?<![\\w.$@])(?:(${CLAUSES}|${JOINS})|(${WORDS}|${MORE_WORDS}))(?![\\w.])|[()]`, "gi");
const COLOURED = 30000; // characters

export function facts(pairs) {
  const given = pairs.filter(([, value]) => value !== null && value !== undefined && value !== "");
  return given.length ? html("dl", {}, given.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)])) : null;
}

/** A statement that failed gave no lineage, so only the panel, which reads the history, knows of it. */
export const lastRunTitle = ({ kind }) => ({ link: "Derived", query: "Last good run" })[kind] ?? "Last run";

export function lastRun({ kind, last }) {
  if (!last && kind === "link") return [];
  const known = (value) => value ?? "not known";
  return [
    ["Started", known(time(last?.started))],
    ["Run time", known(duration(last?.duration))],
    ["User", known(last?.user)],
    ["Outcome", last && last.outcome !== "unknown" ? outcome(last.outcome) : null],
  ];
}

export const outcome = (value) => html("span", { class: `outcome-${value}` }, value);
export const muted = (words) => html("p", { class: "muted" }, words);
export const section = (title, ...content) => html("section", {}, html("h3", {}, title), content);
export const action = (words, onclick) => html("button", { class: "action", onclick }, words);

export function sheet(heads, rows) {
  const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, { title: cell?.length > 30 && cell }, cell)));
  const table = html("table", {}, row("th", heads), rows.map((cells) => row("td", cells)));
  return html("div", { class: "sheet", tabindex: 0 }, table);
}

/** SQL with its keywords marked. If its statements came on one line each, a clause starts a new one. */
export function code(sql) {
  const [parts, oneLine] = [[], !/[^;]\n/.test(sql)];
  let [done, depth] = [0, 0];
  for (const { 0: token, 1: clause, 2: word, index } of sql.slice(0, COLOURED).matchAll(TOKEN)) {
    depth = Math.max(0, depth + (token === "(") - (token === ")"));
    if (!clause && !word) continue;
    const between = sql.slice(done, index);
    const breaks = clause && oneLine && between.endsWith(" ");
    parts.push(breaks ? `${between.slice(0, -1)}\n${"  ".repeat(Math.min(depth, 6))}` : between, html("b", {}, token));
    done = index + token.length;
  }
  return html("pre", { tabindex: 0 }, parts, sql.slice(done));
}

/** Entries are `{ name, note, shape, current, choose }`. Enter in the search box chooses the first that fits. */
export function list(entries, what, always = false) {
  const body = html("div", { class: "list" });
  let found = entries;
  const show = () => {
    const items = found.slice(0, LISTED).map(({ name, note, shape, current, choose }) => {
      const attributes = { class: "item", title: name, "aria-current": current && "true", onclick: choose };
      return html("button", attributes, shape && icon(shape), html("span", {}, name), html("span", { class: "muted" }, note));
    });
    const rest = found.length > LISTED && muted(`and ${number(found.length - LISTED)} more. Type to narrow them down.`);
    fill(body, items, rest, !found.length && muted("Nothing fits."));
  };
  const oninput = (event) => {
    const fits = matcher(event.target.value);
    found = entries.filter(({ name }) => fits(name));
    show();
  };
  const onkeydown = (event) => event.key === "Enter" && found[0]?.choose();
  const words = `Search ${what}`;
  show();
  const searched = always || entries.length > SEARCHED;
  return [searched && html("input", { type: "search", placeholder: words, "aria-label": words, oninput, onkeydown }), body];
}

/** Content that comes when it is ready. */
export function later(make) {
  const holder = html("div", { "aria-busy": "true" }, muted("Loading…"));
  make()
    .catch((error) => muted(error.message))
    .then((content) => fill(holder, content).removeAttribute("aria-busy"));
  return holder;
}
