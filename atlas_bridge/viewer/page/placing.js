// The height at which each slot stands, after Brandes and Köpf: line slots up in blocks, pack the blocks towards
// each of the four corners, and take the middle. Ports are lined up, not centres, so a lit path runs straight.

const NODE_GAP = 26;
const LINE_GAP = 15;

/** Sets each slot's `y`. */
export function place(layers) {
  const slots = layers.flat();
  const packings = [true, false].flatMap((forwards) => [1, -1].map((sign) => packed(layers, forwards, sign)));
  const extent = ({ heights }) => {
    let [low, high] = [Infinity, -Infinity];
    for (const y of heights.values()) [low, high] = [Math.min(low, y), Math.max(high, y)];
    return { low, high };
  };
  const extents = packings.map(extent);
  const tightest = extents.reduce((a, b) => (b.high - b.low < a.high - a.low ? b : a));
  const moves = extents.map(({ low, high }, n) => (packings[n].sign > 0 ? tightest.low - low : tightest.high - high));
  for (const slot of slots) {
    const found = packings.map(({ heights }, n) => heights.get(slot) + moves[n]).sort((a, b) => a - b);
    slot.y = (found[1] + found[2]) / 2;
  }
}

function packed(layers, forwards, sign) {
  const members = align(layers, forwards, sign);
  for (const layer of layers) {
    for (let index = 1; index < layer.length; index++) {
      const [upper, lower] = [layer[index - 1], layer[index]];
      const [a, b] = [members.get(upper), members.get(lower)];
      const room = upper.below + lower.above + (upper.node && lower.node ? NODE_GAP : LINE_GAP) + a.shift - b.shift;
      const [first, second] = sign > 0 ? [a.block, b.block] : [b.block, a.block];
      first.next.push({ block: second, room });
      second.waiting++;
    }
  }
  const blocks = [...new Set([...members.values()].map(({ block }) => block))].filter((block) => !block.waiting);
  for (const { at, next } of blocks) {
    for (const { block, room } of next) {
      block.at = Math.max(block.at, at + room);
      if (!--block.waiting) blocks.push(block);
    }
  }
  for (const block of blocks.toReversed()) {
    if (block.next.length) block.at = Math.min(...block.next.map((next) => next.block.at - next.room));
  }
  return { sign, heights: new Map([...members].map(([slot, { block, shift }]) => [slot, sign * block.at + shift])) };
}

// Each slot joins the block of its middle neighbour, unless that crosses a join already made. Weighty links go first.
function align(layers, forwards, sign) {
  const [side, far] = forwards ? ["ins", "left"] : ["outs", "right"];
  const members = new Map();
  for (const layer of forwards ? layers : layers.toReversed()) {
    const joined = new Array(layer.length);
    const wishes = (sign > 0 ? layer : layer.toReversed()).map((slot) => {
      const weight = Math.max(0, ...slot[side].map((link) => link.weight));
      const links = slot[side].filter((link) => weight && link.weight === weight);
      links.sort((a, b) => sign * (a[far].index - b[far].index));
      return { slot, weight, links: links.slice((links.length - 1) >> 1, (links.length >> 1) + 1) };
    });
    for (const { slot, links } of wishes.sort((a, b) => b.weight - a.weight)) {
      const link = links.find((candidate) => isFree(joined, slot.index, candidate[far].index));
      if (link) {
        const { block, shift } = members.get(link[far]);
        members.set(slot, { block, shift: shift + (forwards ? 1 : -1) * (link.leftPort - link.rightPort) });
        joined[slot.index] = link[far].index;
      } else {
        members.set(slot, { block: { at: 0, next: [], waiting: 0 }, shift: 0 });
      }
    }
  }
  return members;
}

function isFree(joined, index, target) {
  let [above, below] = [index - 1, index + 1];
  while (above >= 0 && joined[above] === undefined) above--;
  while (below < joined.length && joined[below] === undefined) below++;
  return (joined[above] ?? -1) < target && target < (joined[below] ?? Infinity);
}
