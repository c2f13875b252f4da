// Which datasets a view shows.

import { SIDES } from "./address.js";

export const MOST_DATASETS = 600;
const HUB = { over: 20, shown: 8 };

export function neighbours(dataset, side) {
  return [...new Set(dataset[side].map(([, name]) => name))].filter((name) => name !== dataset.id);
}

/**
 * Returns the `shown` datasets by name, the sides that are `expanded` (as "up name"), and whether it is `full`.
 * `seeds` are shown in any case. The walk goes on from the centre in each direction, and from any dataset that
 * was expanded.
 */
export async function neighbourhood(source, view, seeds) {
  const [shown, expanded] = [new Map(), new Map()];
  let full = false;
  let level = [
    ...(view.dataset === null ? [] : [{ name: view.dataset, up: view.up, down: view.down }]),
    ...seeds.map((name) => ({ name, up: 0, down: 0 })),
  ];
  while (level.length) {
    const fresh = [...new Set(level.map(({ name }) => name))].filter((name) => !shown.has(name));
    const taken = fresh.slice(0, MOST_DATASETS - shown.size);
    full ||= taken.length < fresh.length;
    const further = (side) => Math.min(MOST_DATASETS, level.reduce((most, step) => Math.max(most, step[side]), 0));
    await source.loadDatasets(taken, Object.fromEntries(SIDES.map((side) => [side, further(side)])));
    for (const name of taken) if (source.datasets.get(name)) shown.set(name, source.datasets.get(name));

    level = level.flatMap((step) => {
      return SIDES.flatMap((side) => {
        const { name } = step;
        const steps = view[`less-${side}`].has(name) ? 0 : Math.max(step[side], +view[`more-${side}`].has(name));
        if (!shown.has(name) || steps <= (expanded.get(`${side} ${name}`) ?? 0)) return [];
        expanded.set(`${side} ${name}`, steps);
        return unfolded(view, shown.get(name), side).map((next) => ({ name: next, up: 0, down: 0, [side]: steps - 1 }));
      });
    });
  }
  return { shown, expanded, full };
}

function unfolded(view, dataset, side) {
  const names = neighbours(dataset, side);
  if (names.length <= HUB.over || view[`all-${side}`].has(dataset.id)) return names;
  return names.filter((name, place) => place < HUB.shown || view.show.has(name));
}
