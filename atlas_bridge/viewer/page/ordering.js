// The order within each layer, chosen for few crossings: sweeps by barycentre, then swaps of neighbours.

const EFFORT = 60000; // slots times sweeps, from each start
const PORT_SCALE = 1 / 2000; // a port orders the links of one node, and never outweighs a position

/** Reorders the layers in place and sets each slot's `index`. */
export function order(layers) {
  const slots = layers.flat();
  const sweeps = Math.max(2, Math.min(12, Math.floor(EFFORT / slots.length / 4)));
  let best = { crossings: Infinity };
  for (const forwards of [true, false]) {
    startDepthFirst(layers, slots, forwards);
    for (let sweep = 0; sweep <= sweeps && best.crossings; sweep++) {
      if (sweep) {
        sortByNeighbours(layers, forwards === (sweep % 2 === 1));
        swapNeighbours(layers, sweep % 4 > 1);
      }
      const found = crossings(layers);
      if (found < best.crossings) best = { crossings: found, layers: layers.map((layer) => [...layer]) };
    }
  }
  best.layers.forEach((layer, rank) => number((layers[rank] = layer)));
}

const leftEnd = (link) => link.left.index + link.leftPort * PORT_SCALE;
const rightEnd = (link) => link.right.index + link.rightPort * PORT_SCALE;

function number(layer) {
  layer.forEach((slot, index) => (slot.index = index));
}

// A tree comes out of this with no crossing, and parts that do not touch stay apart.
function startDepthFirst(layers, slots, forwards) {
  const seen = new Set();
  for (const layer of layers) layer.length = 0;
  const stack = forwards ? slots.toReversed() : slots.toSorted((a, b) => a.rank - b.rank || b.born - a.born);
  while (stack.length) {
    const slot = stack.pop();
    if (seen.has(slot)) continue;
    seen.add(slot);
    layers[slot.rank].push(slot);
    const [lefts, rights] = [slot.ins.map((link) => link.left), slot.outs.map((link) => link.right)];
    stack.push(...(forwards ? [...rights, ...lefts] : [...lefts, ...rights]).reverse());
  }
  layers.forEach(number);
}

function sortByNeighbours(layers, forwards) {
  const [side, end] = forwards ? ["ins", leftEnd] : ["outs", rightEnd];
  for (const layer of forwards ? layers : layers.toReversed()) {
    const moving = layer.filter((slot) => slot[side].length);
    for (const slot of moving) slot.centre = slot[side].reduce((sum, link) => sum + end(link), 0) / slot[side].length;
    moving.sort((a, b) => a.centre - b.centre || a.index - b.index).reverse();
    layer.forEach((slot, index) => {
      if (slot[side].length) layer[index] = moving.pop();
    });
    number(layer);
  }
}

// Swapping on a tie now and then gets out of a dead end.
function swapNeighbours(layers, onTies) {
  for (let round = 0, improved = true; improved && round < 6; round++) {
    improved = false;
    for (const layer of layers) {
      for (let index = 1; index < layer.length; index++) {
        const [upper, lower] = [layer[index - 1], layer[index]];
        const [now, swapped] = [tangles(upper, lower), tangles(lower, upper)];
        if (swapped < now || (onTies && now && swapped === now)) {
          [layer[index - 1], layer[index], lower.index, upper.index] = [lower, upper, index - 1, index];
          improved ||= swapped < now;
        }
      }
    }
  }
}

function tangles(upper, lower) {
  let count = 0;
  for (const a of upper.ins) for (const b of lower.ins) count += leftEnd(a) > leftEnd(b);
  for (const a of upper.outs) for (const b of lower.outs) count += rightEnd(a) > rightEnd(b);
  return count;
}

// Counts inversions with a binary indexed tree.
function crossings(layers) {
  let count = 0;
  for (const layer of layers) {
    const links = layer.flatMap((slot) => slot.outs);
    links.sort((a, b) => leftEnd(a) - leftEnd(b) || rightEnd(a) - rightEnd(b));
    const ends = [...new Set(links.map(rightEnd))].sort((a, b) => b - a);
    const places = new Map(ends.map((end, index) => [end, index + 1]));
    const tree = new Uint32Array(ends.length + 1);
    for (const link of links) {
      const place = places.get(rightEnd(link));
      for (let at = place - 1; at > 0; at -= at & -at) count += tree[at];
      for (let at = place; at < tree.length; at += at & -at) tree[at]++;
    }
  }
  return count;
}
