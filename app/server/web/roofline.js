// The bounds on a job's speed: its place under each device's roofline, and its least times.
import {el, groupBy} from "./dom.js";
import {duration, figure, known, rate, sentence} from "./format.js";
import {plot} from "./plot.js";
import {bullets, card, orUnknown, table} from "./widgets.js";

/**
 * @typedef {import("./types").Assessment} Assessment
 * @typedef {import("./types").Performance & {name: string}} Bounds
 */

const MOST_MODELS = 5;

/**
 * One device of each model, the earliest given.
 * @param {Assessment[]} devices
 */
function samples(devices) {
  return [
    ...groupBy(
      devices,
      ({name, kind}) => `${name ?? "unnamed device"}${kind === "mig" ? " (MIG)" : ""}`,
    ),
  ].map(([name, [device]]) => ({...device, name}));
}

/** @param {Bounds[]} bounds */
function drawRoofs(bounds) {
  const roofs = bounds.flatMap(
    ({name, intensity, peak_flops: top, peak_bytes_per_second: slope}) =>
      intensity && top && slope ? [{name, intensity, top, slope, ridge: top / slope}] : [],
  );
  if (!roofs.length) {
    return el(
      "p",
      {class: "muted"},
      "A roofline needs the job's operations and memory traffic, and a device's peak rates.",
    );
  }
  const {intensity} = roofs[0];
  const corners = [intensity, ...roofs.map(({ridge}) => ridge)];
  const least = 10 ** Math.floor(Math.log10(Math.min(...corners) / 3));
  const most = 10 ** Math.ceil(Math.log10(Math.max(...corners) * 3));
  return plot(
    `Roofline. The job does ${figure(intensity)} operations a byte. The limits follow.`,
    {title: "Operations per byte of memory traffic", least, most, base: 10, label: figure},
    {
      title: "Operations a second, at most",
      base: 10,
      label: (value) => rate(value, ""),
      least: Math.min(...roofs.map(({slope}) => slope * least)),
      most: Math.max(...roofs.map(({top}) => top * 1.1)),
    },
    [
      ...roofs.map(({name, top, slope, ridge}, i) => ({
        name,
        kind: `hue${i}`,
        line: [
          [least, slope * least],
          [ridge, top],
          [most, top],
        ],
      })),
      {
        name: "This job",
        kind: "ink",
        marks: roofs.map(({top, slope}) => [intensity, Math.min(top, slope * intensity)]),
      },
    ],
  );
}

/** @param {Bounds} bounds */
function remarksOf({name, assumptions, missing, cpu, ...peaks}) {
  const rates = [
    known(peaks.peak_flops) &&
      `${rate(peaks.peak_flops, "FLOP/s")} (${peaks.precision}, ${peaks.peak_flops_source})`,
    known(peaks.peak_bytes_per_second) &&
      `${rate(peaks.peak_bytes_per_second, "B/s")} (${peaks.peak_bytes_source})`,
  ].filter(Boolean);
  return [
    ...(rates.length ? [`${name}: ${rates.join(" and ")}`] : []),
    ...(cpu ? [`${name}: the host's CPU needs at least ${duration(cpu.seconds_min)}`] : []),
    ...missing.map((text) => `${name} lacks ${text}`),
    ...assumptions.map(sentence),
  ];
}

/**
 * @param {Assessment[]} devices The most suitable first.
 */
export function drawRoofline(devices) {
  const all = samples(devices).flatMap(({name, performance}) =>
    performance ? [{...performance, name}] : [],
  );
  const bounds = all.slice(0, MOST_MODELS);
  const hasDeadline = bounds.some(({deadline}) => deadline);
  return (
    bounds.length > 0 &&
    card(
      "Roofline",
      drawRoofs(bounds),
      table(
        "Least times",
        ["Device", "Limit", ">Kernels", ">End to end", ...(hasDeadline ? ["Deadline"] : [])],
        all.map((each) => [
          each.name,
          orUnknown(each.bound),
          orUnknown(duration(each.kernel_seconds_min)),
          orUnknown(duration(each.end_to_end_seconds_min)),
          ...(hasDeadline ? [orUnknown(each.deadline?.replace("-", " "))] : []),
        ]),
      ),
      el(
        "small",
        {},
        "These are least times, for one device of each model. A real run takes longer.",
      ),
      el(
        "details",
        {},
        el("summary", {}, "Rates and assumptions"),
        bullets([...new Set(all.flatMap(remarksOf))]),
      ),
    )
  );
}

/**
 * @param {Assessment[]} devices The most suitable first.
 */
export function drawDecoding(devices) {
  const rows = samples(devices).flatMap(({name, decode}) =>
    !decode
      ? []
      : [
          [
            name,
            orUnknown(figure(decode.tokens_per_second_max)),
            orUnknown(figure(decode.full_context_tokens_per_second_max)),
          ],
        ],
  );
  return (
    rows.length > 0 &&
    card(
      "Tokens a second, at most",
      table("Decoding ceilings", ["Device", ">At the start", ">At full context"], rows),
      el(
        "small",
        {},
        "For one sequence. Memory bandwidth sets this ceiling, and a real engine stays below it.",
      ),
    )
  );
}
