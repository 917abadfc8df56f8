// The check form. Its controls are named as the command's flags are.
import {link, remember} from "./address.js";
import {check, get} from "./api.js";
import {el, fill} from "./dom.js";
import {drawReport} from "./report.js";
import {empty, failure, field, form, heading, load, menu, shareButton, stateOf} from "./widgets.js";

/**
 * A flag, its label, and an example of its value, its choices, or true for a switch.
 * @typedef {[string, string, string | string[] | true]} Option
 * @typedef {{title: string, text?: [string, string, string], options: Option[]}} Group
 * @typedef {import("./address.js").State} State
 */

const MOST_FILE_BYTES = 256 * 1024;

/** @type {Option[]} */
const BASICS = [
  ["memory", "Memory per GPU", "24GiB"],
  ["gpus", "GPUs", "1"],
  ["needs", "Needs", "bf16, fp64"],
  ["nodes", "Hosts", "1"],
];

/** @type {Group[]} */
const GROUPS = [
  {
    title: "Script or manifest",
    options: [["partition", "Slurm partitions", "gpu, debug"]],
    text: ["file", "An sbatch script, a Kubernetes manifest or a job file", "#SBATCH --gres=gpu:2"],
  },
  {
    title: "Model",
    text: ["model", "Its config.json", '{"model_type": "llama", …}'],
    options: [
      ["engine", "Engine", ["transformers", "vllm", "llama.cpp"]],
      ["dtype", "Data type", "bf16"],
      ["quantization", "Quantization", "awq"],
      ["kv-dtype", "KV cache type", "fp8"],
      ["context", "Context", "4096"],
      ["batch", "Batch", "1"],
      ["tp", "Tensor parallel", "1"],
      ["pp", "Pipeline stages", "1"],
      ["memory-fraction", "vLLM's share", "0.9"],
      ["max-num-seqs", "vLLM's sequences", "256"],
    ],
  },
  {
    title: "Training",
    options: [
      ["train", "Method", ["full", "lora", "qlora"]],
      ["optimizer", "Optimizer", "adamw"],
      ["zero", "ZeRO stage", ["0", "1", "2", "3"]],
      ["lora-rank", "LoRA rank", "16"],
      ["checkpointing", "Recompute activations", true],
    ],
  },
  {
    title: "Speed",
    options: [
      ["flops", "Operations", "2e15"],
      ["bytes", "Memory traffic", "40TB"],
      ["transfer", "Host transfer", "10GiB"],
      ["serial-fraction", "Serial fraction", "0.05"],
      ["deadline", "Deadline", "30m"],
    ],
  },
  {
    title: "Software",
    options: [
      ["cuda", "CUDA release", "12.8"],
      ["archs", "Built for", "sm_80, sm_90"],
      ["library", "Libraries", "cudnn=9.1"],
      ["buffer", "OpenCL buffer", "2GiB"],
      ["work-group", "Work-group", "256"],
      ["local-memory", "Local memory", "32KiB"],
    ],
  },
  {
    title: "More",
    options: [
      ["kind", "Kind of work", ["training", "inference", "scientific", "tensor"]],
      ["max", "Find the largest", ["context", "batch"]],
      ["allow-cpu", "Let CPU devices serve", true],
      ["strict", "Assume nothing", true],
    ],
  },
];

/** @type {[string, State][]} */
const EXAMPLES = [
  ["2 GPUs with 24 GiB and bf16", {memory: "24GiB", gpus: "2", needs: "bf16"}],
  [
    "An sbatch script",
    {file: "#!/bin/bash\n#SBATCH --gres=gpu:2\n#GPUKG --memory 40GiB\nsrun ./train\n"},
  ],
  [
    "A roofline and scaling",
    {memory: "8GiB", gpus: "2", flops: "2e15", bytes: "40TB", "serial-fraction": "0.05"},
  ],
];

/** @param {Option} option @param {State} state */
function drawOption([name, label, takes], state) {
  const value = state[name];
  const control =
    takes === true
      ? el("input", {name, type: "checkbox", value: "true", checked: value === "true"})
      : Array.isArray(takes)
        ? menu(name, [["", "Not set"], ...takes], value)
        : el("input", {name, value, placeholder: takes, autocomplete: "off", spellcheck: "false"});

  return field(label, control);
}

/**
 * The text of a file as editors save it: UTF-8, or UTF-16 with its mark.
 * @param {File} file
 */
async function readText(file) {
  if (file.size > MOST_FILE_BYTES) {
    throw new Error(`${file.name} is over 256 KiB. Choose a script or a config.json, not weights.`);
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  return new TextDecoder(
    bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8",
  ).decode(bytes);
}

/**
 * A text to paste, or to pick as a file.
 * @param {[string, string, string]} text
 * @param {State} state
 */
function drawText([name, label, placeholder], state) {
  const area = el(
    "textarea",
    {name, placeholder, rows: 6, spellcheck: "false", wrap: "off"},
    state[name],
  );
  const fault = el("div");
  const picker = el("input", {
    type: "file",
    id: `pick-${name}`,
    "aria-label": `${label}, from a file`,
    change: async () => {
      try {
        area.value = picker.files?.length ? await readText(picker.files[0]) : area.value;
        fill(fault);
      } catch (error) {
        fill(fault, failure(error));
      }
    },
  });
  return el("div", {class: "wide"}, field(label, area), picker, fault);
}

/** @param {Group} group @param {State} state */
function drawGroup({title, text, options}, state) {
  const open = [text ?? [""], ...options].some(([name]) => state[name]);
  return el(
    "details",
    {open},
    el("summary", {}, title),
    el(
      "div",
      {class: "fields"},
      text && drawText(text, state),
      options.map((option) => drawOption(option, state)),
    ),
  );
}

/**
 * Options in a link that the form lacks get a field, so none is dropped.
 * @param {State} state
 */
function strangers(state) {
  const names = [...BASICS, ...GROUPS.flatMap(({text, options}) => [text ?? [""], ...options])].map(
    ([name]) => name,
  );
  return Object.keys(state)
    .filter((name) => !names.includes(name))
    .map((name) => drawOption([name, `--${name}`, ""], state));
}

/**
 * Gives each control the command's help, and adds those of options that no group places.
 * @param {HTMLFormElement} job
 * @param {import("./types").JobOption[]} options
 */
function complete(job, options) {
  // A server reads no file, so it takes no option that names one.
  const others = options.filter(
    ({name, value}) => !job.querySelector(`[name="${name}"]`) && value !== "FILE",
  );
  job
    .querySelector("details:last-of-type .fields")
    ?.append(...others.map(({name, value}) => drawOption([name, `--${name}`, value ?? true], {})));
  for (const {name, help} of options) {
    job
      .querySelector(`:is(input, select)[name="${name}"]`)
      ?.setAttribute("title", `--${name}: ${help}`);
  }
}

/** @param {HTMLElement} main @param {State} state */
export function show(main, state) {
  const result = el(
    "div",
    {class: "stack", id: "report"},
    empty(
      "Describe a job, and check it",
      "Give only what you know. Or try an example:",
      el(
        "span",
        {class: "chips"},
        EXAMPLES.map(([title, job]) => el("a", {href: link("check", job)}, title)),
      ),
    ),
  );
  const run = (/** @type {State} */ job) =>
    load(
      result,
      () => check(job),
      (report) => drawReport(report, job),
    );
  const job = form("card job", async () => {
    // An empty form is a job too, and its link must say so.
    const given = stateOf(job);
    remember(Object.keys(given).length ? given : {gpus: "1"}, true);
    await run(given);
    if (
      result.getBoundingClientRect().top > innerHeight / 2 ||
      result.getBoundingClientRect().top < 0
    ) {
      result.scrollIntoView();
    }
  });
  fill(
    job,
    el(
      "div",
      {class: "fields"},
      BASICS.map((option) => drawOption(option, state)),
      strangers(state),
    ),
    GROUPS.map((group) => drawGroup(group, state)),
    el(
      "div",
      {class: "actions"},
      el("button", {class: "primary"}, "Check"),
      el(
        "button",
        {
          type: "button",
          click: () => {
            remember({}, true);
            show(main, {});
            main.querySelector("input")?.focus();
          },
        },
        "Clear",
      ),
    ),
  );
  fill(
    main,
    heading("Check a job", "See where it would run, or what stops it.", shareButton()),
    el("div", {class: "with-form"}, job, result),
  );
  // The form serves without this, and a check reports whatever is wrong with the server.
  get("api/options").then(
    ({options}) => complete(job, options),
    () => undefined,
  );
  if (Object.keys(state).length) {
    run(state);
  }
}
