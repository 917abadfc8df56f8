// A plot with logarithmic axes, as SVG.
import {el, svg} from "./dom.js";

/**
 * @typedef {{title: string, least: number, most: number, base: number,
 *            label: (value: number) => string}} Axis
 * @typedef {{name: string, kind: string, line?: number[][], marks?: number[][]}} Series
 */

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [440, 280, 62, 26, 12, 46];
const MOST_TICKS = 8;

/**
 * Widens the axis to whole powers.
 * @param {Axis} axis
 * @param {number} start
 * @param {number} end
 */
function scale(axis, start, end) {
  const power = (/** @type {number} */ value) => Math.log(value) / Math.log(axis.base);
  const low = Math.floor(power(axis.least) + 1e-9);
  const high = Math.max(low + 1, Math.ceil(power(axis.most) - 1e-9));
  const stride = Math.ceil((high - low + 1) / MOST_TICKS);
  return {
    ticks: Array.from(
      {length: Math.floor((high - low) / stride) + 1},
      (_, i) => axis.base ** (low + i * stride),
    ),
    place: (/** @type {number} */ value) =>
      start + ((power(value) - low) / (high - low)) * (end - start),
  };
}

/**
 * @param {string} summary What the plot shows, for whoever cannot see it.
 * @param {Axis} across
 * @param {Axis} up
 * @param {Series[]} series Their points must be above 0.
 */
export function plot(summary, across, up, series) {
  const [x, y] = [scale(across, LEFT, WIDTH - RIGHT), scale(up, HEIGHT - BOTTOM, TOP)];
  const grid = svg(
    "g",
    {class: "grid"},
    x.ticks.map((tick) => [
      svg("path", {d: `M${x.place(tick)} ${TOP}V${HEIGHT - BOTTOM}`}),
      svg("text", {x: x.place(tick), y: HEIGHT - BOTTOM + 16}, across.label(tick)),
    ]),
    y.ticks.map((tick) => [
      svg("path", {d: `M${LEFT} ${y.place(tick)}H${WIDTH - RIGHT}`}),
      svg("text", {class: "end", x: LEFT - 6, y: y.place(tick) + 4}, up.label(tick)),
    ]),
    svg("text", {x: (LEFT + WIDTH - RIGHT) / 2, y: HEIGHT - 6}, across.title),
    svg("text", {transform: `translate(12 ${(HEIGHT - BOTTOM) / 2}) rotate(-90)`}, up.title),
  );
  const drawn = series.map(({name, kind, line, marks = []}) =>
    svg(
      "g",
      {class: `series ${kind}`},
      line &&
        svg(
          "polyline",
          {points: line.map(([a, b]) => `${x.place(a)},${y.place(b)}`).join(" ")},
          svg("title", {}, name),
        ),
      marks.map(([a, b]) =>
        svg(
          "circle",
          {cx: x.place(a), cy: y.place(b), r: 5},
          svg("title", {}, `${name}: ${up.label(b)} at ${across.label(a)}`),
        ),
      ),
    ),
  );
  return el(
    "figure",
    {class: "plot"},
    svg(
      "svg",
      {viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": summary},
      grid,
      drawn,
    ),
    el(
      "figcaption",
      {class: "legend"},
      series.map(({name, kind, line}) =>
        el("span", {}, el("i", {class: `${line ? "stroke" : "dot"} ${kind}`}), name),
      ),
    ),
  );
}
