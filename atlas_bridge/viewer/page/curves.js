// Turning a route into a line.

const RADIUS = 11;

/** The points of a line from `start` to `end` along an edge's route, moved down by `offset` on the way. */
export function along(edge, start, end, offset = 0) {
  const tied = { start: start.y, end: end.y };
  const points = [start, ...edge.via.map((point) => ({ ...point, y: tied[point.tied] ?? point.y + offset })), end];
  const level = (a, b) => Math.abs(a.y - b.y) < 0.01;
  return points.filter((point, n) => {
    return !n || point === end || point.corner || !level(point, points[n - 1]) || !level(point, points[n + 1]);
  });
}

/** SVG path data: level runs, joined by S-curves and round corners. */
export function pathData(points) {
  const at = ({ x, y }) => `${+x.toFixed(1)} ${+y.toFixed(1)}`;
  const steps = points.slice(1).map((point, n) => {
    const [last, next] = [points[n], points[n + 2]];
    if (point.corner) return `L${at(towards(point, last))}Q${at(point)} ${at(towards(point, next))}`;
    if (last.corner || last.y === point.y) return `L${at(point)}`;
    const x = (last.x + point.x) / 2;
    return `C${at({ x, y: last.y })} ${at({ x, y: point.y })} ${at(point)}`;
  });
  return `M${at(points[0])}${steps.join("")}`;
}

function towards(from, to) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const share = length && Math.min(RADIUS, length / 2) / length;
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}
