// A check's report: the verdict, and what it rests on.
import {link} from "./address.js";
import {announce, el, groupBy} from "./dom.js";
import {count, known, rate, sentence, size, whole, words} from "./format.js";
import {drawDecoding, drawRoofline} from "./roofline.js";
import {drawScaling} from "./scaling.js";
import {quoted} from "./terms.js";
import {badge, bar, bullets, card, chunks, orUnknown, paged, some, table, tone} from "./widgets.js";

/**
 * @typedef {import("./types").Report} Report
 * @typedef {import("./types").Assessment} Assessment
 * @typedef {(fact: string, label: string) => HTMLElement} Why Makes a link to a proof.
 */

const GROUPS_A_PAGE = 8;
/** @type {Record<string, string>} From best to worst. */
const VERDICTS = {
  feasible: "No known fact keeps it from starting now.",
  marginal: "It fits at the low end of the estimate, and not at the high end.",
  busy: "It fits once devices or memory come free.",
  unknown: "The known facts do not decide it.",
  infeasible: "It is ruled out, even on an idle fleet.",
};

/**
 * @param {import("./types").Workload} job
 * @param {boolean} isFile A file may allow a range of hosts, of which the report has one end.
 */
function describe(job, isFile) {
  if (!job.gpus) {
    return "The job asks for no GPU";
  }
  // A stated size takes the place of a model's range.
  const isRange = job.memory_high_bytes === job.memory_bytes;
  const ends = [isRange ? job.memory_low_bytes : null, job.memory_bytes];
  const memory = [...new Set(ends.filter(known))].map(size).join(" to ");
  return (
    [
      count(job.gpus, job.allow_cpu ? "device" : "GPU"),
      memory && `with ${memory}${job.gpus > 1 ? " each" : ""}`,
      !isFile && `on ${count(job.nodes, "host")}`,
    ]
      .filter(Boolean)
      .join(" ") + (job.needs.length ? `, needing ${job.needs.join(", ")}` : "")
  );
}

/** @param {Assessment[]} devices */
function hostsOf(devices) {
  return some(
    [...groupBy(devices, (device) => device.host ?? "an unknown host")].map(([host, own]) =>
      own.length > 1 ? `${host} (${own.length})` : host,
    ),
    6,
    "host",
  );
}

/** @param {Report} report @param {string} summary @param {Assessment[]} placed @param {Why} why */
function drawVerdict({verdict, workload, reasons, max, weakest_link}, summary, placed, why) {
  const models = [...groupBy(placed, (device) => device.name ?? "unnamed device")].map(
    ([name, own]) => `${own.length} × ${name} on ${hostsOf(own)}`,
  );
  return el(
    "section",
    {class: `card verdict ${tone(verdict)}`, "aria-label": "Verdict"},
    el(
      "div",
      {class: "heading"},
      el("h2", {}, sentence(verdict)),
      why(`${quoted(workload.id)} gpu:jobVerdict ?verdict`, "the verdict"),
    ),
    el("p", {}, el("strong", {}, `${summary}.`), " ", VERDICTS[verdict]),
    reasons.length > 0 && bullets(reasons.map(({text}) => sentence(text))),
    models.length > 0 &&
      el(
        "p",
        {},
        `Placement: ${models.join("; ")}`,
        weakest_link && `. The weakest link is ${weakest_link}`,
        ".",
      ),
    max &&
      el(
        "p",
        {},
        known(max.value)
          ? `The largest ${max.option} is ${whole(max.value)}, bound by the ${max.bound}.`
          : `No ${max.option} is known to fit.`,
      ),
  );
}

/** @param {import("./types").Workload} job */
function drawMemory({model, parameters, memory_low_bytes: low, memory_high_bytes: high}) {
  if (!model?.breakdown.length) {
    return null;
  }
  const stack = el(
    "div",
    {class: "stacked", "aria-hidden": "true"},
    model.breakdown.map((part, i) => {
      const segment = el("span", {class: `hue${i % 6}`, title: part.name});
      segment.style.flexGrow = String(part.high_bytes / 2 ** 20);
      return segment;
    }),
  );
  const margin = (low ?? 0) - model.breakdown.reduce((sum, part) => sum + part.low_bytes, 0);
  const use = [
    model.architecture,
    known(parameters) && `${rate(parameters, "").replace(" G", " B")} parameters`,
    model.train ? `${model.train} training` : model.engine,
    model.quantization ?? model.dtype,
    `context ${whole(model.context)}`,
    `batch ${whole(model.batch)}`,
  ];
  return card(
    "Memory on each device",
    el("p", {class: "muted"}, use.filter(Boolean).join(" · ")),
    stack,
    table(
      "Memory by part",
      ["Part", ">At least", ">At most"],
      [
        ...model.breakdown.map((part, i) => [
          [el("i", {class: `dot hue${i % 6}`}), sentence(part.name)],
          size(part.low_bytes),
          size(part.high_bytes),
        ]),
        ...(margin > 0 ? [["Added to the low end", size(margin), ""]] : []),
        ["In all", size(low), size(high)].map((text) => el("strong", {}, text)),
      ],
    ),
  );
}

/**
 * Rows of a label, a bar and a figure.
 * @param {[string, number | null, import("./dom.js").Part][]} rows
 */
function meters(rows) {
  return el(
    "ul",
    {class: "meters"},
    rows.map(([label, share, value]) =>
      el("li", {}, el("span", {}, label), bar(share), el("strong", {}, value)),
    ),
  );
}

/** @param {Report["funnel"]} funnel */
function drawFunnel(funnel) {
  const all = funnel.length && funnel[0].left + funnel[0].removed;
  return (
    all > 0 &&
    card(
      "Devices left after each condition",
      meters([
        ["Known", 1, whole(all)],
        ...funnel.map(
          ({text, removed, left}) =>
            /** @type {[string, number, string]} */ ([
              `${sentence(text)} (−${whole(removed)})`,
              left / all,
              whole(left),
            ]),
        ),
      ]),
    )
  );
}

/** @param {Report} report @param {Assessment[]} placed */
function drawConfidence({overall_confidence: overall, not_established: open}, placed) {
  const row = (/** @type {string} */ name, /** @type {number | null} */ score) =>
    /** @type {[string, number | null, import("./dom.js").Part]} */ ([
      name,
      score,
      orUnknown(score?.toFixed(2)),
    ]);
  const least = (/** @type {string} */ name) =>
    placed
      .map((device) => device.confidence[name])
      .reduce((a, b) => (known(a) && known(b) ? Math.min(a, b) : null));
  const penalties = [...new Set(placed.flatMap((device) => device.penalties))];
  return (
    placed.length > 0 &&
    card(
      "Confidence",
      meters([
        row("Overall", overall),
        ...Object.keys(placed[0].confidence).map((name) =>
          row(name === "gpu" ? "The GPU" : sentence(name), least(name)),
        ),
      ]),
      el(
        "small",
        {},
        "Scores run from 0 to 1, and are not probabilities.",
        penalties.length > 0 && ` Lowered by: ${penalties.join(", ")}.`,
        open.length > 0 && ` Not established: ${open.map(words).join(", ")}.`,
      ),
    )
  );
}

/** @param {Assessment} device */
function remarksOf({reasons, assumptions, warnings}) {
  return [
    ...reasons.map(({text}) => sentence(text)),
    ...assumptions.map((text) => `Assumed: ${text}`),
    ...warnings.map((text) => `Warning: ${text}`),
  ];
}

/**
 * Devices of one model with the same verdict for the same kinds of reason share a row.
 * @param {Assessment[]} devices
 * @param {Why} why
 */
function drawDevices(devices, why) {
  const groups = [
    ...groupBy(devices, ({verdict, name, kind, reasons, assumptions, warnings}) =>
      JSON.stringify([
        verdict,
        name,
        kind,
        reasons.map(({code}) => code),
        assumptions.length,
        warnings.length,
      ]),
    ).values(),
  ];
  const drawGroup = (/** @type {Assessment[]} */ group) => {
    const [{verdict, name, kind, host, assessment}] = group;
    const remarks = remarksOf(group[0]);
    const title =
      `${whole(group.length)} × ${name ?? "unnamed device"}` + (kind === "mig" ? " (MIG)" : "");
    const differ = group.some((device) => String(remarksOf(device)) !== String(remarks));
    return el(
      "li",
      {},
      badge(verdict),
      el(
        "div",
        {},
        el("strong", {}, title),
        el("span", {class: "muted"}, ` on ${hostsOf(group)}`),
        remarks.map((remark) => el("small", {}, remark)),
        differ && el("small", {}, `That is for one on ${host}. `, "The details differ on others."),
      ),
      why(`${quoted(assessment)} gpu:verdict ?verdict`, `${title} is ${verdict}`),
    );
  };
  return (
    groups.length > 0 &&
    card(
      "Devices",
      paged(chunks(groups, GROUPS_A_PAGE), (page) =>
        el("ul", {class: "groups"}, page.map(drawGroup)),
      ),
    )
  );
}

/** @param {string} title @param {string[]} texts */
function notes(title, texts) {
  return texts.length > 0 && card(title, bullets([...new Set(texts)].map(sentence)));
}

/** @param {Report} report @param {import("./address.js").State} state The job as it was asked. */
export function drawReport(report, {max, ...job}) {
  const chosen = new Set(report.placement);
  const placed = report.devices.filter((device) => chosen.has(device.id));
  const order = Object.keys(VERDICTS);
  const ranked = [...report.devices].sort(
    (a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict),
  );
  const bestFirst = [...placed, ...ranked];
  const judged = max ? {...job, [max]: String(report.max?.value ?? 1)} : job;
  /** @type {Why} */
  const why = (fact, label) =>
    el(
      "a",
      {
        class: "why",
        "aria-label": `Why? ${label}`,
        href: link("proof", {fact, ...(Object.keys(judged).length ? judged : {gpus: "1"})}),
      },
      "Why?",
    );
  announce(`${sentence(report.verdict)}. ${VERDICTS[report.verdict]}`);
  return [
    drawVerdict(report, describe(report.workload, "file" in job), placed, why),
    notes("Suggestions", report.suggestions),
    notes("Warnings", [...report.warnings, ...report.notes]),
    el(
      "div",
      {class: "columns"},
      drawMemory(report.workload),
      drawFunnel(report.funnel),
      drawConfidence(report, placed),
    ),
    el("div", {class: "columns"}, drawRoofline(bestFirst), drawScaling(report.workload, placed)),
    drawDecoding(bestFirst.filter(({verdict}) => verdict !== "infeasible")),
    drawDevices(ranked, why),
    notes("Assumptions", [...report.assumptions, ...(report.workload.model?.assumptions ?? [])]),
    notes("Not checked", report.not_checked),
  ];
}
