// Parts that several views share.
import {announce, el, fill} from "./dom.js";
import {UNKNOWN, count, known, whole} from "./format.js";

/** @typedef {import("./dom.js").Child} Child */

/** @type {Record<string, string>} */
const TONES = {
  ok: "good",
  feasible: "good",
  degraded: "warn",
  busy: "warn",
  marginal: "warn",
  failed: "bad",
  infeasible: "bad",
};

/**
 * The class that colours a verdict or a state of health.
 * @param {string} word
 */
export function tone(word) {
  return TONES[word] ?? "neutral";
}

/** @param {string} word */
export function badge(word) {
  return el("span", {class: `badge ${tone(word)}`}, word);
}

/** @param {string | null | undefined} text */
export function orUnknown(text) {
  return text && text !== UNKNOWN ? text : el("span", {class: "unknown"}, UNKNOWN);
}

/** @param {string} title @param {string} lead @param {...Child} actions */
export function heading(title, lead, ...actions) {
  return el(
    "div",
    {class: "heading"},
    el("div", {}, el("h1", {}, title), el("p", {class: "muted"}, lead)),
    el("div", {class: "actions"}, ...actions),
  );
}

/** @param {string} title @param {...Child} children */
export function card(title, ...children) {
  return el("section", {class: "card", "aria-label": title}, el("h2", {}, title), ...children);
}

/** @param {string} title @param {...Child} hint */
export function empty(title, ...hint) {
  return el("div", {class: "empty"}, el("h2", {}, title), el("p", {class: "muted"}, ...hint));
}

/** @param {string} label @param {(event: Event) => void} click @param {string} kind */
export function button(label, click, kind = "") {
  return el("button", {type: "button", class: kind, click}, label);
}

/** @param {Child[]} items */
export function bullets(items) {
  return el(
    "ul",
    {class: "bullets"},
    items.map((item) => el("li", {}, item)),
  );
}

/**
 * A table that scrolls sideways by itself on a narrow screen.
 * @param {string} name
 * @param {string[]} columns One that starts with ">" is aligned right.
 * @param {Child[][]} rows
 */
export function table(name, columns, rows) {
  const align = columns.map((title) => title.startsWith(">") && "number");
  return el(
    "div",
    {class: "scrolls", tabindex: 0, role: "group", "aria-label": name},
    el(
      "table",
      {},
      el(
        "thead",
        {},
        el(
          "tr",
          {},
          columns.map((title, i) =>
            el("th", {scope: "col", class: align[i]}, title.replace(/^>/, "")),
          ),
        ),
      ),
      el(
        "tbody",
        {},
        rows.map((row) =>
          el(
            "tr",
            {},
            row.map((cell, i) => el("td", {class: align[i]}, cell)),
          ),
        ),
      ),
    ),
  );
}

/**
 * A bar beside a figure that says the same. It is hatched where its share is unknown.
 * @param {number | null} share From 0 to 1.
 * @param {string} kind
 */
export function bar(share, kind = "") {
  const filled = el("span", {class: kind});
  filled.style.width = `${Math.min(1, Math.max(0, share ?? 0)) * 100}%`;
  return el("span", {class: known(share) ? "bar" : "bar hatched", "aria-hidden": "true"}, filled);
}

/**
 * @param {string} label
 * @param {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control
 * @param {string} hint
 */
export function field(label, control, hint = "") {
  control.id = `field-${control.name}`;
  if (hint) {
    control.setAttribute("aria-describedby", `${control.id}-hint`);
  }
  const caption = el("label", {for: control.id}, label);
  const isSwitch = control.type === "checkbox";
  return el(
    "div",
    {class: isSwitch ? "field switch" : "field"},
    isSwitch ? [control, caption] : [caption, control],
    hint && el("small", {id: `${control.id}-hint`}, hint),
  );
}

/**
 * Gives a menu its choices. A value from a link is kept even if it is not among them.
 * @param {HTMLSelectElement} menu
 * @param {(string | [string, string])[]} choices Values, or values with their labels.
 * @param {string} value
 */
export function offer(menu, choices, value = "") {
  const pairs = choices.map((choice) => (typeof choice === "string" ? [choice, choice] : choice));
  if (!pairs.some(([each]) => each === value)) {
    pairs.push([value, value]);
  }
  fill(
    menu,
    pairs.map(([each, label]) => el("option", {value: each}, label)),
  );
  menu.value = value;
  return menu;
}

/** @param {string} name @param {(string | [string, string])[]} choices @param {string} [value] */
export function menu(name, choices, value) {
  return offer(el("select", {name}), choices, value);
}

/**
 * The form's named controls that hold something.
 * @param {HTMLFormElement} form
 */
export function stateOf(form) {
  /** @type {Record<string, string>} */
  const state = {};
  new FormData(form).forEach((value, name) => {
    if (typeof value === "string" && value.trim()) {
      state[name] = value;
    }
  });
  return state;
}

/**
 * A form that the page handles itself.
 * @param {string} kind
 * @param {() => void} act
 */
export function form(kind, act) {
  return el("form", {
    class: kind,
    submit: (/** @type {Event} */ event) => {
      event.preventDefault();
      act();
    },
  });
}

/**
 * Shows a long list a page at a time.
 * @template T
 * @param {T[][]} pages
 * @param {(page: T[]) => Child} draw
 * @param {string} [first] The number of the page to start at, from 1.
 * @param {(page: string) => void} [turned] Hears the new number, or "" for the first.
 */
export function paged(pages, draw, first, turned) {
  let at = Math.min(Math.max(Math.trunc(Number(first)) || 1, 1), pages.length);
  const body = el("div");
  const place = el("span", {class: "muted"});
  const back = button("Previous", () => turn(at - 1));
  const on = button("Next", () => turn(at + 1));
  const show = () => {
    fill(body, draw(pages[at - 1] ?? []));
    fill(place, `Page ${whole(at)} of ${whole(pages.length)}`);
    // A disabled button would drop the keyboard's focus.
    back.setAttribute("aria-disabled", String(at === 1));
    on.setAttribute("aria-disabled", String(at === pages.length));
  };
  const turn = (/** @type {number} */ to) => {
    if (to >= 1 && to <= pages.length) {
      at = to;
      show();
      body.scrollIntoView({block: body.getBoundingClientRect().top < 0 ? "start" : "nearest"});
      announce(place.textContent ?? "");
      turned?.(at > 1 ? String(at) : "");
    }
  };
  show();
  return el(
    "div",
    {class: "paged"},
    body,
    pages.length > 1 && el("nav", {class: "pager", "aria-label": "Pages"}, back, place, on),
  );
}

/** @template T @param {T[]} items @param {number} length */
export function chunks(items, length) {
  return Array.from({length: Math.ceil(items.length / length)}, (_, i) =>
    items.slice(i * length, (i + 1) * length),
  );
}

/**
 * "a, b and 7 more hosts".
 * @param {string[]} names
 * @param {number} most
 * @param {string} noun
 */
export function some(names, most, noun) {
  return names.length <= most
    ? names.join(", ")
    : `${names.slice(0, most).join(", ")} and ${count(names.length - most, `more ${noun}`)}`;
}

/** @param {unknown} error @param {() => void} [retry] */
export function failure(error, retry) {
  return el(
    "div",
    {class: "failure", role: "alert"},
    el("pre", {}, error instanceof Error ? error.message : String(error)),
    retry && button("Try again", retry),
  );
}

/** @type {WeakMap<Element, object>} The latest load of each place. */
const loads = new WeakMap();

/**
 * Fills `place` from an answer of the server, or with why there is none. An answer that a
 * later load has overtaken, or whose view has gone, is dropped.
 * @template T
 * @param {HTMLElement} place
 * @param {() => Promise<T>} request
 * @param {(answer: T) => Child} draw
 */
export async function load(place, request, draw) {
  const mine = {};
  loads.set(place, mine);
  place.setAttribute("aria-busy", "true");
  const isWanted = () => loads.get(place) === mine && place.isConnected;
  try {
    const answer = await request();
    if (isWanted()) {
      fill(place, draw(answer));
    }
  } catch (error) {
    if (isWanted()) {
      const isInput = error instanceof Error && error.name === "BadInput";
      fill(place, failure(error, isInput ? undefined : () => load(place, request, draw)));
    }
  }
  if (loads.get(place) === mine) {
    place.removeAttribute("aria-busy");
  }
}

/** Copies the address, or where a browser allows that only under TLS, shows it selected. */
export function shareButton() {
  const place = el("span", {class: "actions"});
  const copy = button("Copy link", async () => {
    try {
      await navigator.clipboard.writeText(location.href);
      fill(copy, "Copied");
      announce("The link is copied");
      setTimeout(() => fill(copy, "Copy link"), 2000);
    } catch {
      const shown = el("input", {readonly: true, value: location.href, "aria-label": "Link"});
      fill(place, shown).querySelector("input")?.select();
    }
  });
  return fill(place, copy);
}

/** @param {Blob} content @param {string} name */
export function download(content, name) {
  const href = URL.createObjectURL(content);
  el("a", {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  announce(`Downloaded ${name}`);
}
