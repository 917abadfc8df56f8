// The fleet by host: memory, health, holders and the age of the facts.
import {link, remember} from "./address.js";
import {get, select} from "./api.js";
import {el, fill, groupBy} from "./dom.js";
import {ago, count, instant, known, matcher, naturally, size, utc, whole} from "./format.js";
import {nameOf, quoted} from "./terms.js";
import {
  badge,
  bar,
  button,
  chunks,
  empty,
  field,
  form,
  heading,
  load,
  menu,
  offer,
  orUnknown,
  paged,
  some,
  stateOf,
} from "./widgets.js";

/**
 * @typedef {import("./types").Device & {holders: string[], text: string}} Row
 * @typedef {{name: string, rows: Row[], observed: number | null, isStale: boolean}} Host
 * @typedef {import("./address.js").State} State
 */

const ROWS_A_PAGE = 96;
const REFRESH_MS = 60000;
const HEALTH = ["failed", "degraded", "unknown", "ok"];

const AGES = `SELECT ?host (STR(MAX(?time)) AS ?observed) (COUNT(?reading) AS ?expired) {
  ?device gpu:hostLabel ?host ; gkg:observedAt ?time OPTIONAL { ?device gkg:expired ?reading }
} GROUP BY ?host`;

const HOLDERS = `SELECT ?device ?job ?user (MIN(?label) AS ?name) {
  ?allocation gpu:allocatedDevice ?device
  OPTIONAL { ?allocation gpu:leasedBy ?user }
  OPTIONAL { ?allocation gpu:leasePurpose ?label }
  OPTIONAL { ?allocation gpu:allocatedTo ?job OPTIONAL { ?job rdfs:label ?label } }
} GROUP BY ?device ?job ?user`;

/** @param {State} allocation A row of HOLDERS. */
function holderOf({job, user, name}) {
  return user
    ? `${user}${name ? `: ${name}` : ""}`
    : (name ?? (job ? nameOf(job) : "an unnamed job"));
}

/** @returns {Promise<Host[]>} */
async function fetchHosts() {
  /** @type {[{devices: import("./types").Device[]}, State[], State[]]} */
  const [{devices}, ages, held] = await Promise.all([
    get("api/devices"),
    select(AGES),
    select(HOLDERS),
  ]);
  const holders = groupBy(held, ({device}) => device);
  const ageOf = new Map(ages.map((age) => [age.host, age]));
  const rows = devices.map((device) => {
    const names = (holders.get(device.id) ?? []).map(holderOf);
    const text = [device.host, device.name, device.id, device.driver, device.target, ...names];
    return {...device, holders: names, text: text.join(" ")};
  });
  return [...groupBy(rows, (row) => row.host ?? "unknown host")]
    .map(([name, own]) => ({
      name,
      rows: own,
      observed: instant(ageOf.get(name)?.observed),
      isStale: Number(ageOf.get(name)?.expired) > 0,
    }))
    .sort((a, b) => naturally(a.name, b.name));
}

/**
 * The sum of what is known, or null if nothing is.
 * @param {(number | null)[]} amounts
 */
function total(amounts) {
  const each = amounts.filter(known);
  return each.length ? each.reduce((sum, amount) => sum + amount, 0) : null;
}

/** @param {Row} row */
function isHeld(row) {
  return row.holders.length > 0 || row.scheduler_state === "allocated";
}

/** @type {Record<string, (host: Host) => number>} Lower comes first. */
const ORDERS = {
  free: (host) => -(total(host.rows.map((row) => row.memory_free_bytes)) ?? -1),
  health: (host) =>
    host.rows.reduce((worst, row) => Math.min(worst, HEALTH.indexOf(row.health)), 9),
  age: (host) => host.observed ?? 0,
};

/** @param {Host[]} hosts @param {State} state */
function choose(hosts, {search = "", health, model, use, free, order}) {
  const matches = matcher(search);
  const fits = (/** @type {Row} */ row) =>
    (!health || row.health === health) &&
    (!model || row.name === model) &&
    (!use || isHeld(row) === (use === "held")) &&
    (!free || (row.memory_free_bytes ?? -1) >= Number(free) * 2 ** 30) &&
    matches(row.text);
  return hosts
    .map((host) => ({...host, rows: host.rows.filter(fits)}))
    .filter((host) => host.rows.length)
    .map((host) => ({host, rank: ORDERS[order]?.(host) ?? 0}))
    .sort((a, b) => a.rank - b.rank)
    .map(({host}) => host);
}

/**
 * Keeps each host on one page, unless it is longer than a page.
 * @param {Host[]} hosts
 */
function paginate(hosts) {
  /** @type {Host[][]} */
  const pages = [];
  let room = 0;
  for (const host of hosts) {
    for (const rows of chunks(host.rows, ROWS_A_PAGE)) {
      if (rows.length > room) {
        pages.push([]);
        room = ROWS_A_PAGE;
      }
      pages[pages.length - 1].push({...host, rows});
      room -= rows.length;
    }
  }
  return pages;
}

/** @param {Row} row */
function memory({memory_total_bytes: all, memory_free_bytes: free, ...row}) {
  const used = known(all) && known(free) && all > 0 ? 1 - free / all : null;
  const likely = [...new Set([row.memory_low_bytes, row.memory_high_bytes].filter(known))];
  const capacity = known(all)
    ? size(all)
    : likely.length
      ? `probably ${likely.map(size).join(" to ")}`
      : "unknown size";
  return [
    bar(used),
    el(
      "small",
      {},
      known(free)
        ? [el("strong", {}, size(free)), " free"]
        : el("span", {class: "unknown"}, "free unknown"),
      ` of ${capacity}`,
    ),
  ];
}

/** @param {Row} row */
function drawRow(row) {
  const traits = [
    row.kind === "mig"
      ? `MIG ${row.mig_profile ?? "slice"}`
      : row.kind === "cpu"
        ? "CPU device"
        : row.kind !== "gpu" && row.kind,
    row.target,
    row.driver && `driver ${row.driver}`,
  ].filter(Boolean);
  const scheduled =
    row.scheduler_state && row.scheduler_state !== "free" && `${row.scheduler_state} (scheduler)`;
  const use = row.utilisation_percent;
  return el(
    "tr",
    {},
    el(
      "td",
      {class: "device"},
      el("span", {class: "index"}, known(row.index) && `#${row.index}`),
      el("div", {}, row.name ?? "unnamed device", el("small", {}, traits.join(" · "))),
    ),
    el("td", {class: "memory"}, memory(row)),
    el("td", {class: "number", "data-label": "Load:"}, orUnknown(known(use) ? `${use}%` : null)),
    el(
      "td",
      {},
      el(
        "a",
        {
          href: link("proof", {fact: `${quoted(row.id)} gpu:health ?health`}),
          title: "Why?",
          "aria-label": `Health ${row.health}: why?`,
        },
        badge(row.health),
      ),
      row.faults.map((fault) => el("small", {}, fault)),
    ),
    el(
      "td",
      {class: "holders", "data-label": "Holder:"},
      some(row.holders, 3, "job") || scheduled || el("span", {class: "muted"}, "none known"),
    ),
  );
}

/** @param {Host} host */
function drawHost({name, rows, observed, isStale}) {
  return el(
    "tbody",
    {},
    el(
      "tr",
      {class: "host"},
      el(
        "th",
        {scope: "rowgroup", colspan: 5},
        el(
          "div",
          {},
          el("strong", {}, name),
          el("span", {class: "muted"}, count(rows.length, "device")),
          isStale && el("span", {class: "badge warn"}, "readings expired"),
          el(
            "span",
            {class: "age muted", title: known(observed) && utc(observed)},
            known(observed) ? `seen ${ago(observed)}` : "age unknown",
          ),
        ),
      ),
    ),
    rows.map(drawRow),
  );
}

/** @param {Host[]} hosts */
function drawTable(hosts) {
  return el(
    "table",
    {class: "fleet", "aria-label": "Devices by host"},
    el(
      "thead",
      {},
      el(
        "tr",
        {},
        ["Device", "Memory", "Load", "Health", "Held by"].map((title) =>
          el("th", {scope: "col", class: title === "Load" && "number"}, title),
        ),
      ),
    ),
    hosts.map(drawHost),
  );
}

/** @param {Host[]} hosts */
function drawTotals(hosts) {
  const rows = hosts.flatMap((host) => host.rows);
  const having = (/** @type {(row: Row) => boolean} */ test) => rows.filter(test).length;
  const [failed, degraded, unsure] = HEALTH.map((health) => having((row) => row.health === health));
  // A card in MIG mode has no memory but that of its slices.
  const cards = new Set(rows.map((row) => row.mig_parent));
  const serving = rows.filter(
    (row) => row.kind !== "cpu" && row.health !== "failed" && !cards.has(row.id),
  );
  const unread = serving.filter((row) => !known(row.memory_free_bytes)).length;
  const gpus = having((row) => row.kind === "gpu");
  const stale = hosts.filter((host) => host.isStale).length;
  return [
    [
      "GPUs",
      whole(gpus),
      rows.length > gpus
        ? `and ${count(rows.length - gpus, "other device")}`
        : `${whole(having(isHeld))} held`,
    ],
    ["Hosts", whole(hosts.length), `${whole(stale)} with expired readings`],
    [
      "Free memory",
      size(total(serving.map((row) => row.memory_free_bytes))),
      unread ? `unknown on ${count(unread, "device")}` : "on devices that have not failed",
    ],
    [
      "Unhealthy",
      unsure === rows.length ? "unknown" : whole(failed + degraded),
      `${whole(failed)} failed, ${whole(degraded)} degraded` +
        (unsure ? `, ${whole(unsure)} unknown` : ""),
    ],
  ].map(([title, value, note]) =>
    el(
      "div",
      {class: "card tile"},
      el("span", {class: "muted"}, title),
      el("strong", {}, value),
      el("small", {}, note),
    ),
  );
}

/** @param {HTMLElement} main @param {State} state */
export function show(main, state) {
  /** @type {Host[] | null} */
  let hosts = null;
  let page = state.page ?? "";
  const totals = el("div", {class: "tiles"});
  const matching = el("p", {class: "muted", role: "status"});
  const list = el("div");
  const models = menu("model", [["", "Any"]], state.model);
  const filters = fill(
    form("toolbar", () => undefined),
    field(
      "Search",
      el("input", {
        name: "search",
        type: "search",
        value: state.search,
        placeholder: "Host, model, driver or job",
      }),
    ),
    field("Model", models),
    field("Health", menu("health", [["", "Any"], ...HEALTH], state.health)),
    field(
      "Use",
      menu(
        "use",
        [
          ["", "Any"],
          ["unheld", "Not held"],
          ["held", "Held"],
        ],
        state.use,
      ),
    ),
    field(
      "Least free, GiB",
      el("input", {name: "free", type: "number", min: 0, step: "any", value: state.free}),
    ),
    field(
      "Order",
      menu(
        "order",
        [
          ["", "By name"],
          ["free", "Most free first"],
          ["health", "Worst health first"],
          ["age", "Oldest first"],
        ],
        state.order,
      ),
    ),
  );

  const drawList = (/** @type {Host[]} */ all) => {
    const chosen = choose(all, stateOf(filters));
    fill(
      matching,
      `${count(
        chosen.reduce((sum, host) => sum + host.rows.length, 0),
        "device",
      )} on ` + count(chosen.length, "host"),
    );
    if (!all.length) {
      return empty(
        "No device is known yet",
        "Run ",
        el("code", {}, `gpukg probe --server ${location.href.replace(/\/?#.*|\/$/s, "")}`),
        " on each host, with the server's token in GPUKG_TOKEN.",
      );
    }
    return !chosen.length
      ? empty("No device matches", "Widen the search or the filters.")
      : paged(paginate(chosen), drawTable, page, (turned) => {
          page = turned;
          remember({...stateOf(filters), page});
        });
  };
  const refresh = () =>
    load(list, fetchHosts, (all) => {
      hosts = all;
      const names = new Set(all.flatMap((host) => host.rows.flatMap((row) => row.name ?? [])));
      offer(models, [["", "Any"], ...[...names].sort(naturally)], models.value);
      fill(totals, all.length > 0 && drawTotals(all));
      return drawList(all);
    });
  filters.addEventListener("input", () => {
    page = "";
    remember(stateOf(filters));
    if (hosts) {
      fill(list, drawList(hosts));
    }
  });
  fill(
    main,
    heading(
      "Fleet",
      "What is known of each device. It refreshes every minute.",
      button("Refresh", refresh),
    ),
    totals,
    filters,
    matching,
    list,
  );
  refresh();
  const timer = setInterval(() => {
    const isInUse = list.contains(document.activeElement) || document.activeElement === models;
    if (!list.isConnected) {
      clearInterval(timer);
    } else if (hosts && !document.hidden && !isInUse) {
      refresh();
    }
  }, REFRESH_MS);
}
