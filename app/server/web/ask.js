// A question in words, with how it was read and what the answer rests on.
import {link, remember} from "./address.js";
import {get} from "./api.js";
import {announce, el, fill} from "./dom.js";
import {bullets, card, field, form, heading, load, orUnknown, shareButton} from "./widgets.js";

const EXAMPLES = [
  "Which bf16 GPUs have 40 GB free?",
  "Will 4 GPUs make it 4 times faster?",
  "Is a GPU core a CPU core?",
  "What is GPGPU?",
];

/** @param {import("./types").Answer} reply */
function drawAnswer({answer, reading, understood, evidence, confidence, next}) {
  announce(answer);
  return [
    card(
      understood ? "Answer" : "The question was not understood",
      el("p", {class: "answer"}, answer),
      el(
        "dl",
        {},
        reading && [el("dt", {}, "Read as"), el("dd", {}, reading)],
        understood && [el("dt", {}, "Confidence"), el("dd", {}, orUnknown(confidence?.toFixed(2)))],
      ),
    ),
    evidence.length > 0 && card("Evidence", bullets(evidence)),
    next.length > 0 && card("Next", bullets(next)),
  ];
}

/** @param {HTMLElement} main @param {import("./address.js").State} state */
export function show(main, {q = ""}) {
  const input = el("input", {name: "q", value: q, required: true, autocomplete: "off"});
  const result = el("div", {class: "stack"});
  const ask = () => load(result, () => get("api/ask", {q: input.value}), drawAnswer);
  fill(
    main,
    heading(
      "Ask",
      "Answers come from the fleet's facts and the ontology, with no language model.",
      shareButton(),
    ),
    fill(
      form("toolbar", () => {
        remember({q: input.value}, true);
        ask();
      }),
      field("Your question", input),
      el("button", {class: "primary"}, "Ask"),
    ),
    el(
      "div",
      {class: "chips"},
      EXAMPLES.map((each) => el("a", {href: link("ask", {q: each})}, each)),
    ),
    result,
  );
  if (q) {
    ask();
  }
}
