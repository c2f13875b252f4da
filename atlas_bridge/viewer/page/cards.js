// What a node holds, and so how large it is.

import { textWidth } from "./format.js";

export const CARD = { head: 46, row: 21, foot: 21, inset: 44, narrowest: 140, widest: 250 };
export const DISC = { radius: 14, label: 92 };
export const FONT = {
  title: "600 13px",
  far: "600 25px",
  farLong: "600 19px",
  small: "400 10.5px",
  row: "400 12px",
  label: "500 10px",
};
const PAGE = 12;
const FEW = 8; // a dataset with no more columns shows them all as soon as one is marked

const within = (least, value, most) => Math.ceil(Math.max(least, Math.min(most, value)));

/** `marked` are the names of the columns that are lit or sensitive. They show even where the rest is folded. */
export function datasetCard(dataset, columns, marked, view) {
  const open = view.open.has(dataset.id);
  const chosen = columns.filter(([name]) => marked.has(name));
  let listed = chosen;
  if (open || (chosen.length && columns.length <= FEW)) {
    listed = columns.length > PAGE ? [...chosen, ...columns.filter(([name]) => !marked.has(name))] : columns;
  }
  const pages = Math.ceil(listed.length / PAGE);
  const page = Math.max(0, Math.min(view.pages.get(dataset.id) ?? 0, pages - 1));
  const rows = listed.slice(page * PAGE, (page + 1) * PAGE).map(([name, type], place) => {
    return { name, type, y: CARD.head / 2 + (place + 0.5) * CARD.row };
  });
  const whole = !open && rows.length === dataset.columns;
  const foot = whole ? null : { y: CARD.head / 2 + rows.length * CARD.row + CARD.foot / 2, page, pages };
  const widths = [
    CARD.inset + 14 + textWidth(dataset.label, FONT.title),
    CARD.inset + 10 + Math.min(165, textWidth(dataset.place, FONT.small)),
    pages > 1 ? 210 : 0,
    ...rows.map(({ name, type }) => 48 + textWidth(name, FONT.row) + Math.min(60, textWidth(type ?? "", FONT.small))),
  ];
  return {
    id: `d:${dataset.id}`,
    type: "dataset",
    dataset,
    open,
    rows,
    foot: foot && { ...foot, first: page * PAGE + 1, listed: listed.length },
    small: false,
    width: within(CARD.narrowest, Math.max(...widths), CARD.widest),
    above: CARD.head / 2,
    below: CARD.head / 2 + rows.length * CARD.row + (foot ? CARD.foot : rows.length ? 3 : 0),
  };
}

/** Where a column's lines meet its card: at its row, or at the foot if it is on another page. */
export function port(card, column) {
  return column === null ? 0 : (card.rows.find(({ name }) => name === column)?.y ?? card.foot?.y ?? 0);
}

export function disc(label, facts) {
  const width = within(2 * DISC.radius, textWidth(label, FONT.label), DISC.label);
  return { ...facts, label, small: true, width, above: DISC.radius, below: DISC.radius + 15 };
}

export function foldCard(facts) {
  return { ...facts, type: "fold", small: false, width: 160, above: CARD.head / 2, below: CARD.head / 2 + 6 };
}
