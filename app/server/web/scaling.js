// What more devices gain: the laws' bounds, and what recorded runs measured.
import {el, groupBy} from "./dom.js";
import {count, duration, figure, known} from "./format.js";
import {plot} from "./plot.js";
import {bullets, card, orUnknown, table} from "./widgets.js";

/** @typedef {import("./types").Workload} Workload */

const STEPS = 40;

/** @param {Workload} job */
function drawCurves({gpus, serial_fraction: serial, amdahl_speedup_max: amdahl, scaling = []}) {
  const points = scaling.flatMap(({speedup, ...run}) => (speedup ? [{...run, speedup}] : []));
  const most =
    2 ** Math.ceil(Math.log2(Math.max(16, gpus * 2, ...points.map(({devices}) => devices))));
  const curve = (/** @type {(devices: number) => number} */ law) =>
    Array.from({length: STEPS + 1}, (_, i) => most ** (i / STEPS)).map((n) => [n, law(n)]);
  /** @type {import("./plot.js").Series[]} */
  const series = [{name: "Proportional", kind: "hue5 dashed", line: curve((n) => n)}];
  if (known(serial)) {
    series.push(
      {
        name: "Amdahl: a fixed problem",
        kind: "hue0",
        line: curve((n) => 1 / (serial + (1 - serial) / n)),
      },
      {
        name: "Gustafson: a growing one",
        kind: "hue2",
        line: curve((n) => serial + (1 - serial) * n),
      },
    );
  }
  if (amdahl) {
    series.push({name: "This job, at most", kind: "ink", marks: [[gpus, amdahl]]});
  }
  [...groupBy(points, ({configuration}) => configuration).values()].forEach((own, i) =>
    series.push({
      name: `Measured on ${own[0].model ?? "an unnamed device"}`,
      kind: `hue${[1, 3, 4][i % 3]}`,
      marks: own.map(({devices, speedup}) => [devices, speedup]),
    }),
  );
  const speedups = [1, most, ...points.map(({speedup}) => speedup)];
  return plot(
    "Speedup by number of devices. The figures follow.",
    {title: "Devices", least: 1, most, base: 2, label: figure},
    {
      title: "Speedup over one device",
      least: Math.min(...speedups),
      most: Math.max(...speedups),
      base: 2,
      label: (value) => `${figure(value)}×`,
    },
    series,
  );
}

/**
 * @param {Workload} job
 * @param {import("./types").Assessment[]} placed
 */
export function drawScaling(job, placed) {
  const runs = job.scaling ?? [];
  const hasCurves = known(job.serial_fraction) || runs.length > 0;
  const bottlenecks = [...new Set(placed.flatMap((device) => device.bottlenecks ?? []))];
  return (
    (hasCurves || bottlenecks.length > 0) &&
    card(
      "Scaling",
      hasCurves && drawCurves(job),
      known(job.amdahl_speedup_max) &&
        el(
          "p",
          {},
          `On ${count(job.gpus, "device")}, a fixed problem runs at most `,
          el("strong", {}, `${figure(job.amdahl_speedup_max)}×`),
          " as fast as on one",
          known(job.amdahl_limit) && `, and on any number at most ${figure(job.amdahl_limit)}×`,
          `. A problem that grows with them gains ${figure(job.gustafson_speedup)}×.`,
        ),
      runs.length > 0 &&
        table(
          "Recorded runs",
          ["Measured on", ">Devices", ">Time", ">Speedup"],
          runs.map((run) => [
            run.model ?? "unnamed device",
            run.devices,
            duration(run.seconds),
            orUnknown(figure(run.speedup)),
          ]),
        ),
      bottlenecks.length > 0 && bullets(bottlenecks.map((text) => `Bottleneck: ${text}`)),
    )
  );
}
