// Places a small graph's nodes so that distances on the page follow distances in the graph.

/** @typedef {{x: number, y: number}} Point */

const ROUNDS = 300;

/**
 * Steps between each two nodes.
 * @param {number} size
 * @param {number[][]} edges
 */
function distances(size, edges) {
  const steps = Array.from({length: size}, (_, i) =>
    Array.from({length: size}, (__, j) => (i === j ? 0 : size)),
  );
  for (const [from, to] of edges) {
    steps[from][to] = steps[to][from] = 1;
  }
  steps.forEach((through, k) =>
    steps.forEach((row) =>
      row.forEach((_, j) => {
        row[j] = Math.min(row[j], row[k] + through[j]);
      }),
    ),
  );
  return steps;
}

/**
 * Stress majorisation, from a circle so that the result is always the same. The graph must
 * be connected. Its longer extent comes out vertical, and both run from 0 to 1.
 * @param {number} size
 * @param {number[][]} edges Pairs of node numbers.
 * @returns {Point[]}
 */
export function arrange(size, edges) {
  const steps = distances(size, edges);
  const points = steps.map((_, i) => ({
    x: Math.cos((2 * Math.PI * i) / size),
    y: Math.sin((2 * Math.PI * i) / size),
  }));
  for (let round = 0; round < ROUNDS; round += 1) {
    points.forEach((point, i) => {
      const sum = {x: 0, y: 0, weight: 0};
      points.forEach((other, j) => {
        const weight = i === j ? 0 : steps[i][j] ** -2;
        const stretch = steps[i][j] / (Math.hypot(point.x - other.x, point.y - other.y) || 1);
        sum.x += weight * (other.x + (point.x - other.x) * stretch);
        sum.y += weight * (other.y + (point.y - other.y) * stretch);
        sum.weight += weight;
      });
      point.x = sum.x / (sum.weight || 1);
      point.y = sum.y / (sum.weight || 1);
    });
  }
  return spread(upright(points));
}

/**
 * Turns the points so that their principal axis is vertical, where boxes of text need least room.
 * @param {Point[]} points
 */
function upright(points) {
  const mean = (/** @type {(point: Point) => number} */ of) =>
    points.reduce((sum, point) => sum + of(point), 0) / points.length;
  const [x, y] = [mean((p) => p.x), mean((p) => p.y)];
  const angle =
    Math.atan2(
      2 * mean((p) => (p.x - x) * (p.y - y)),
      mean((p) => (p.x - x) ** 2 - (p.y - y) ** 2),
    ) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return points.map((p) => ({x: p.y * cos - p.x * sin, y: -p.x * cos - p.y * sin}));
}

/** @param {Point[]} points */
function spread(points) {
  const [across, down] = [points.map((p) => p.x), points.map((p) => p.y)].map((values) => {
    const least = Math.min(...values);
    const extent = Math.max(...values) - least;
    return values.map((value) => (extent ? (value - least) / extent : 0.5));
  });
  return across.map((x, i) => ({x, y: down[i]}));
}
