// The view, and its form in the address after the "#".

export const ALL = Infinity;
export const SIDES = ["up", "down"];
const DEPTH = 3;
const TEXTS = ["dataset", "of", "column", "select"];
const SETS = ["open", "show", "more-up", "more-down", "less-up", "less-down", "all-up", "all-down"];

/**
 * dataset       the centre, or null for the whole graph
 * up, down      how many steps are drawn from it
 * of, column    the picked column and its dataset
 * select        the id of the node in the side panel
 * open          datasets with their columns unfolded; `pages` says which page of them
 * more-, less-  datasets that were expanded or collapsed on one side
 * all-, show    hubs that are not folded, and datasets that were taken out of a fold
 * at            the middle of the picture, and the zoom
 */
export function readView(hash) {
  const given = new URLSearchParams(hash.replace(/^#/, ""));
  const view = { sensitive: given.has("sensitive"), indirect: !given.has("direct") };
  for (const key of TEXTS) view[key] = given.get(key);
  for (const key of SETS) view[key] = new Set(given.getAll(key));
  for (const side of SIDES) {
    const depth = given.get(side) ?? "";
    view[side] = depth === "all" ? ALL : /^\d+$/.test(depth) ? Number(depth) : DEPTH;
  }
  view.of = view.column === null ? null : (view.of ?? view.dataset);
  const pages = given.getAll("page").map((page) => /^(\d+) (.*)$/s.exec(page));
  view.pages = new Map(pages.filter(Boolean).map(([, page, name]) => [name, Number(page)]));
  const at = (given.get("at") ?? "").split("_").map(Number);
  view.at = at.length === 3 && at.every(Number.isFinite) && at[2] > 0 ? at : null;
  return view;
}

export function writeView(view) {
  const pairs = new URLSearchParams();
  for (const key of TEXTS) {
    if (view[key] !== null && !(key === "of" && view.of === view.dataset)) pairs.set(key, view[key]);
  }
  for (const side of SIDES) if (view[side] !== DEPTH) pairs.set(side, view[side] === ALL ? "all" : view[side]);
  for (const key of SETS) for (const name of view[key]) pairs.append(key, name);
  for (const [name, page] of view.pages) if (page) pairs.append("page", `${page} ${name}`);
  if (view.sensitive) pairs.set("sensitive", "1");
  if (!view.indirect) pairs.set("direct", "1");
  if (view.at) pairs.set("at", view.at.join("_"));
  return `#${pairs}`;
}
