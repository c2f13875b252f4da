// Where each layer stands from left to right. A long, thin graph is broken into rows, like lines of text.

const GAP = { least: 26, most: 170, perRise: 0.16, perFan: 0.5, turn: 18 };
const WRAP = { layers: 27, aspect: 7, links: 8, page: 2, shortest: 10 };
const LANE = 7;
const MARGIN = 30;

/** Returns each layer's `left` and `right`. It moves the slots of later rows down, and gives `detour`s to links. */
export function arrange(layers) {
  const widths = layers.map((layer) => layer.reduce((most, slot) => Math.max(most, slot.node?.width ?? 0), 0));
  const gaps = layers.map(gapAfter);
  const spans = [];
  let top = 0;
  for (const [first, end] of breaks(layers, widths.map((width, rank) => width + gaps[rank]))) {
    let x = 0;
    for (let rank = first; rank < end; rank++) {
      spans.push({ left: x, right: x + widths[rank] });
      x += widths[rank] + gaps[rank];
    }
    const slots = layers.slice(first, end).flat();
    const { low, high } = extent(slots);
    for (const slot of slots) slot.y += top - low;
    top += high - low + MARGIN;
    const cut = leaving(layers[end - 1]).sort((a, b) => a.left.y - b.left.y || a.right.y - b.right.y);
    cut.forEach((link, lane) => {
      const outward = (cut.length - 1 - lane) * LANE;
      link.detour = { right: spans.at(-1).right + MARGIN + outward, y: top + outward, left: -MARGIN - lane * LANE };
    });
    top += (cut.length - 1) * LANE + MARGIN;
  }
  return spans;
}

const leaving = (layer) => layer.flatMap((slot) => slot.outs).filter((link) => link.weight);

function gapAfter(layer, rank, layers) {
  const rise = (link) => Math.abs(link.left.y + link.leftPort - link.right.y - link.rightPort);
  const needed = leaving(layer).reduce((most, link) => Math.max(most, rise(link) * GAP.perRise + link.fan * GAP.perFan), 0);
  const turns = layer.some((slot) => slot.turnsAfter) + Boolean(layers[rank + 1]?.some((slot) => slot.turnsBefore));
  return Math.round(Math.min(GAP.most, GAP.least + needed) + turns * GAP.turn);
}

function extent(slots) {
  let [low, high] = [Infinity, -Infinity];
  for (const { y, above, below } of slots) [low, high] = [Math.min(low, y - above), Math.max(high, y + below)];
  return slots.length ? { low, high } : { low: 0, high: 0 };
}

// The first layer of each row, and the one after its last. Of all lengths of a row, it takes the one that fits a
// screen best. A row starts with datasets, where few links are cut.
function breaks(layers, widths) {
  const [extents, cuts] = [layers.map(extent), layers.map((layer) => leaving(layer).length)];
  const size = (rows) => {
    let [width, height] = [0, 0];
    for (const [first, end] of rows) {
      const own = extents.slice(first, end);
      width = Math.max(width, widths.slice(first, end).reduce((a, b) => a + b, 0));
      height += Math.max(...own.map(({ high }) => high)) - Math.min(...own.map(({ low }) => low)) + 2 * MARGIN;
    }
    return { rows, width, height, span: Math.max(width, height * WRAP.page) };
  };
  let best = size([[0, layers.length]]);
  if (layers.length < WRAP.layers || best.width < WRAP.aspect * best.height) return best.rows;
  for (let length = WRAP.shortest; length < layers.length; length += 2) {
    const rows = [];
    let first = 0;
    for (let end = length; end < layers.length - 2; end += 2) {
      if (end - first >= length && cuts[end - 1] <= WRAP.links) {
        rows.push([first, end]);
        first = end;
      }
    }
    const tried = size([...rows, [first, layers.length]]);
    if (tried.span < best.span) best = tried;
  }
  return best.rows;
}
