// The timeline: what changed in the fleet, latest first.
import {link, remember} from "./address.js";
import {get} from "./api.js";
import {el, fill, groupBy, svg} from "./dom.js";
import {count, instant, known, matcher, sentence, utc, whole, words} from "./format.js";
import {GPU, loadTerms, nameOf, valueOf} from "./terms.js";
import {
  button,
  chunks,
  empty,
  field,
  form,
  heading,
  load,
  menu,
  offer,
  paged,
  stateOf,
} from "./widgets.js";

/** @typedef {import("./types").Change} Change */
/** @typedef {{changes: Change[], total?: number}} History */

const MOST_CHANGES = 5000;
const CHANGES_A_PAGE = 100;
const COLUMNS = 80;

/** @param {string} since @returns {Promise<History>} */
async function fetchHistory(since) {
  const [history] = await Promise.all([
    get("api/changes", {limit: String(MOST_CHANGES), ...(since && {since})}),
    loadTerms(),
  ]);
  return {...history, changes: history.changes.reverse()};
}

/**
 * The history gives a term of the ontology by its bare name.
 * @param {Change} change
 */
function propertyOf({property}) {
  return property?.includes(":") ? property : GPU + (property ?? "");
}

/** @param {Change} change */
function kindOf(change) {
  return sentence(words(change.kind.replace(/Change$/, "")));
}

/**
 * What changed, without the host that its IRI repeats.
 * @param {Change} change
 */
function subjectOf({subject}) {
  return (subject ?? "").replace(/^urn:gpukg:(\w+):[^:]*:?/, "$1 ");
}

/** @param {Change} change */
function drawChange(change) {
  const {before, after, host, time} = change;
  const property = propertyOf(change);
  const [was, is] = [before, after].map((text) => (text === null ? null : valueOf(property, text)));
  const isPresence = property === `${GPU}present`;
  return el(
    "li",
    {},
    el("time", {datetime: time}, time.slice(11, 19)),
    el("span", {class: `badge ${/Failure/.test(change.kind) ? "bad" : "info"}`}, kindOf(change)),
    el(
      "div",
      {},
      host && [el("a", {href: link("fleet", {search: host})}, host), " · "],
      isPresence
        ? [is === null ? "Lost " : "Found ", el("strong", {}, is ?? was)]
        : [
            `${sentence(nameOf(property))}: `,
            was ?? el("span", {class: "unknown"}, "no value"),
            " → ",
            is === null ? el("span", {class: "unknown"}, "no value") : el("strong", {}, is),
          ],
      el("small", {}, subjectOf(change)),
    ),
  );
}

/** @param {Change[]} changes */
function drawDays(changes) {
  return el(
    "div",
    {class: "stack"},
    [...groupBy(changes, ({time}) => time.slice(0, 10))].map(([day, own]) =>
      el(
        "section",
        {class: "card"},
        el("h2", {}, `${day}, UTC`),
        el("ol", {class: "timeline"}, own.map(drawChange)),
      ),
    ),
  );
}

/**
 * How many changes fell in each stretch of time.
 * @param {Change[]} changes
 */
function drawActivity(changes) {
  const times = changes.map(({time}) => instant(time)).filter(known);
  const [first, last] = [Math.min(...times), Math.max(...times)];
  if (!(last > first)) {
    return null;
  }
  const columns = [
    ...groupBy(times, (time) =>
      Math.min(COLUMNS - 1, Math.floor(((time - first) / (last - first)) * COLUMNS)),
    ),
  ];
  const most = Math.max(...columns.map(([, own]) => own.length));
  return el(
    "figure",
    {class: "card activity"},
    svg(
      "svg",
      {
        viewBox: `0 0 ${COLUMNS} 1`,
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": `Changes over time, at most ${most} together`,
      },
      columns.map(([x, own]) => {
        const height = Math.max(own.length / most, 0.06);
        return svg(
          "rect",
          {x: x + 0.1, y: 1 - height, width: 0.8, height},
          svg("title", {}, `${count(own.length, "change")} near ${utc(own[0])}`),
        );
      }),
    ),
    el("figcaption", {}, el("small", {}, utc(first)), el("small", {}, utc(last))),
  );
}

/** @param {HTMLElement} main @param {import("./address.js").State} state */
export function show(main, state) {
  /** @type {History | null} */
  let history = null;
  const matching = el("p", {class: "muted", role: "status"});
  const list = el("div", {class: "stack"});
  const kinds = menu("kind", [["", "Any"]], state.kind);
  const since = menu(
    "since",
    [
      ["", "All time"],
      ["1h", "The last hour"],
      ["24h", "The last day"],
      ["7d", "The last week"],
      ["30d", "The last 30 days"],
    ],
    state.since,
  );
  const filters = fill(
    form("toolbar", () => undefined),
    field(
      "Search",
      el("input", {
        name: "search",
        type: "search",
        value: state.search,
        placeholder: "Host, device or value",
      }),
    ),
    field("Kind", kinds),
    field("Period", since),
  );

  const drawList = (/** @type {History} */ {changes, total = 0}) => {
    const matches = matcher(stateOf(filters).search ?? "");
    const chosen = changes.filter(
      (each) =>
        (!kinds.value || each.kind === kinds.value) &&
        matches(
          [each.host, each.subject, nameOf(propertyOf(each)), each.before, each.after].join(" "),
        ),
    );
    fill(
      matching,
      count(chosen.length, "change"),
      total > changes.length &&
        ` among the latest ${whole(changes.length)} of ${whole(total)}. ` +
          "The command gpukg changes lists them all.",
    );
    return chosen.length
      ? [drawActivity(chosen), paged(chunks(chosen, CHANGES_A_PAGE), drawDays)]
      : empty(
          "No change to show",
          "A change is recorded when a host's report differs from its last.",
        );
  };
  const refresh = () =>
    load(
      list,
      () => fetchHistory(since.value),
      (answer) => {
        history = answer;
        const seen = new Map(answer.changes.map((change) => [change.kind, kindOf(change)]));
        offer(kinds, [["", "Any"], ...[...seen].sort()], kinds.value);
        return drawList(answer);
      },
    );
  filters.addEventListener("input", (event) => {
    remember(stateOf(filters));
    if (event.target === since) {
      refresh();
    } else if (history) {
      fill(list, drawList(history));
    }
  });
  fill(
    main,
    heading(
      "Changes",
      "How each report differed from the one before it, latest first.",
      button("Refresh", refresh),
    ),
    filters,
    matching,
    list,
  );
  refresh();
}
