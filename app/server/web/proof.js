// The proof of a fact as a tree. Steps are drawn, and deep ones fetched, as they are opened.
import {link} from "./address.js";
import {explain} from "./api.js";
import {announce, el, fill} from "./dom.js";
import {known} from "./format.js";
import {loadNames, loadTerms, meaningOf, nameOf, setName, short, valueOf} from "./terms.js";
import {empty, failure, field, form, heading, load, shareButton} from "./widgets.js";

/** @typedef {import("./types").Step} Step */
/** @typedef {import("./address.js").State} State */

/** @type {Record<string, [string, string]>} Each kind of step's tag and colour. */
const KINDS = {
  asserted: ["stated", "info"],
  derived: ["derived", "neutral"],
  computed: ["computed", "neutral"],
  repeated: ["derived", "neutral"],
  condition: ["holds", "good"],
  missing: ["missing", "bad"],
  attempt: ["tried", "warn"],
  failed: ["fails", "bad"],
  blocked: ["blocked", "bad"],
  note: ["note", "neutral"],
};

/** @param {Step} step @returns {Step[]} */
function flatten(step) {
  return [step, ...step.children.flatMap(flatten)];
}

/**
 * The nodes that rules make have only digests for names, so they are called after what the
 * proof says of them.
 * @param {Step[]} steps
 */
function nameMinted(steps) {
  for (const {subject, predicate, object} of steps) {
    const property = short(predicate?.value ?? "");
    if (subject && object && property === "gpu:assessedDevice") {
      setName(subject.value, `the job on ${nameOf(object.value)}`);
    } else if (subject && object && property === "gpu:reasonKind") {
      setName(subject.value, `“${nameOf(object.value)}”`);
    }
  }
}

/** @param {string} fact @param {State} job */
async function prove(fact, job) {
  const [answer] = await Promise.all([explain(fact, job), loadTerms()]);
  const steps = flatten(answer.proof);
  await loadNames(
    steps
      .flatMap(({subject, object}) => [subject, object])
      .flatMap((term) => (term?.type === "uri" ? [term.value] : [])),
  );
  nameMinted(steps);
  return answer;
}

/** @param {Step} step */
function statement(step) {
  if (!step.fact) {
    return step.kind === "attempt" || step.kind === "note"
      ? el("span", {}, step.text)
      : el(
          "code",
          {class: "test"},
          step.text?.replace(/<(urn:[^\s<>]+)>/g, (_, iri) => `‹${nameOf(iri)}›`),
        );
  }
  const property = step.predicate?.value ?? "";
  const [subject, predicate, object] = [step.subject, step.predicate, step.object].map((term) =>
    !term ? "anything" : term.type === "uri" ? nameOf(term.value) : valueOf(property, term.value),
  );
  const joint = short(property).startsWith("gpu:") ? ` · ${predicate}: ` : ` ${predicate} `;
  return el("span", {}, subject, el("span", {class: "muted"}, joint), el("strong", {}, object));
}

/** @param {Step} step */
function details(step) {
  const place = step.origin && step.origin + (step.line ? `, line ${step.line}` : "");
  /** @type {[string, import("./dom.js").Child][]} */
  const rows = [
    ["Meaning", step.predicate && meaningOf(step.predicate.value)],
    ["Because", step.fact && step.text],
    ["Rule", step.rule && el("code", {}, short(step.rule))],
    [step.rule ? "Defined in" : "Source", place],
    [
      "Confidence",
      known(step.confidence) &&
        step.confidence.toFixed(2) + (step.possible ? ", and only a possibility" : ""),
    ],
    ["As RDF", step.fact && el("code", {}, step.fact)],
  ];
  return [
    el("h2", {}, "This step"),
    el("p", {class: "statement"}, statement(step)),
    el(
      "dl",
      {},
      rows.map(([term, value]) => (value ? [el("dt", {}, term), el("dd", {}, value)] : [])),
    ),
  ];
}

class Tree {
  /** @param {Step} root @param {State} job */
  constructor(root, job) {
    this.job = job;
    /** @type {WeakMap<Element, Step>} */
    this.steps = new WeakMap();
    this.panel = el("aside", {class: "card step", "aria-live": "polite"});
    const top = this.item(root);
    this.list = el(
      "ul",
      {
        class: "tree",
        role: "tree",
        "aria-label": "Proof",
        keydown: (event) => this.press(event),
        click: (event) => {
          const item = event.target.closest(".line")?.parentElement;
          if (item) {
            this.choose(item).focus();
            this.open(item, item.getAttribute("aria-expanded") === "false");
          }
        },
      },
      top,
    );
    this.chosen = /** @type {HTMLElement} */ (top);
    this.choose(top);
    this.open(top, true);
  }

  /** @param {Step} step */
  item(step) {
    const [tag, colour] = KINDS[step.kind] ?? [step.kind, "neutral"];
    const hasMore = step.children.length || step.truncated || step.kind === "repeated";
    const item = el(
      "li",
      {role: "treeitem", tabindex: -1, "aria-expanded": hasMore && "false"},
      el(
        "div",
        {class: "line"},
        el("span", {class: `badge ${colour}`}, tag),
        el("div", {}, statement(step), step.fact && el("small", {}, step.text ?? step.origin)),
      ),
    );
    this.steps.set(item, step);
    return item;
  }

  /** @param {HTMLElement} item */
  choose(item) {
    this.chosen.tabIndex = -1;
    this.chosen.removeAttribute("aria-selected");
    this.chosen = item;
    item.tabIndex = 0;
    item.setAttribute("aria-selected", "true");
    fill(this.panel, details(/** @type {Step} */ (this.steps.get(item))));
    return item;
  }

  /** @param {HTMLElement} item @param {boolean} isOpen */
  async open(item, isOpen) {
    const step = this.steps.get(item);
    if (!step || !item.hasAttribute("aria-expanded")) {
      return;
    }
    item.setAttribute("aria-expanded", String(isOpen));
    if (!isOpen || item.childElementCount > 1) {
      return;
    }
    const group = item.appendChild(el("ul", {role: "group", "aria-busy": "true"}));
    try {
      const whole =
        step.children.length || !step.fact ? step : (await prove(step.fact, this.job)).proof;
      fill(
        group,
        whole.children.map((child) => this.item(child)),
      ).removeAttribute("aria-busy");
    } catch (error) {
      group.remove();
      item.setAttribute("aria-expanded", "false");
      fill(this.panel, failure(error));
    }
  }

  /**
   * The keys of the ARIA tree pattern.
   * @param {KeyboardEvent} event
   */
  press(event) {
    const item = this.chosen;
    const state = item.getAttribute("aria-expanded");
    const shown = [...this.list.querySelectorAll("li")].filter((each) => each.offsetParent);
    const at = shown.findIndex((each) => each === item);
    const go = (/** @type {HTMLElement | null | undefined} */ to) => to && this.choose(to).focus();
    /** @type {Record<string, () => unknown>} */
    const keys = {
      ArrowDown: () => go(shown[at + 1]),
      ArrowUp: () => go(shown[at - 1]),
      Home: () => go(shown[0]),
      End: () => go(shown[shown.length - 1]),
      ArrowRight: () => (state === "true" ? go(item.querySelector("li")) : this.open(item, true)),
      ArrowLeft: () =>
        state === "true" ? this.open(item, false) : go(item.parentElement?.closest("li")),
      Enter: () => this.open(item, state === "false"),
      " ": () => this.open(item, state === "false"),
    };
    if (keys[event.key] && !event.altKey && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      keys[event.key]();
    }
  }
}

/** @param {import("./types").Explanation} answer @param {State} job */
function drawProof(answer, job) {
  const tree = new Tree(answer.proof, job);
  const outcome = !answer.holds
    ? "This does not hold"
    : `This holds, with confidence ${answer.confidence?.toFixed(2) ?? "unknown"}`;
  announce(outcome);
  return el(
    "div",
    {class: "with-aside"},
    el("section", {class: "card"}, el("h2", {}, outcome), tree.list),
    tree.panel,
  );
}

/** @param {HTMLElement} main @param {State} state `fact`, and the job's options. */
export function show(main, {fact = "", ...job}) {
  const input = el("input", {
    name: "fact",
    value: fact,
    required: true,
    spellcheck: "false",
    placeholder: "?device gpu:health gpu:Failed",
  });
  const asking = fill(
    form("toolbar", () => location.assign(link("proof", {fact: input.value, ...job}))),
    field("A fact, as subject, property and value", input),
    el("button", {}, "Explain"),
  );
  const result = el("div");
  fill(
    main,
    heading(
      "Proof",
      "Open a step to see what it rests on, down to the reports and the job.",
      Object.keys(job).length > 0 &&
        el("a", {class: "button", href: link("check", job)}, "Back to the check"),
      fact && shareButton(),
    ),
    result,
    el("details", {class: "card", open: !fact}, el("summary", {}, "Explain any fact"), asking),
  );
  if (fact) {
    load(
      result,
      () => prove(fact, job),
      (answer) => drawProof(answer, job),
    );
  } else {
    fill(
      result,
      empty(
        "Every conclusion has a proof",
        "Choose “Why?” beside the verdict of a ",
        el("a", {href: link("check")}, "check"),
        ", or a device's health in the ",
        el("a", {href: link("fleet")}, "fleet"),
        ".",
      ),
    );
  }
}
