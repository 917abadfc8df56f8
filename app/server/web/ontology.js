// The ontology as a graph: its entities, or one term among its neighbours.
import {link} from "./address.js";
import {select} from "./api.js";
import {el, fill, groupBy, svg} from "./dom.js";
import {count, matcher, naturally, sentence} from "./format.js";
import {arrange} from "./layout.js";
import {GPU, loadTerms, meaningOf, nameOf, short} from "./terms.js";
import {bullets, card, empty, field, heading, load} from "./widgets.js";

/** @typedef {{from: string, to: string, label: string, isProhibited: boolean}} Edge */
/** @typedef {{iri: string, x: number, y: number, isMain?: boolean}} Spot */

const WIDTH = 1000;
const ROW = 38;
const MOST_NEIGHBOURS = 40;
const MOST_MATCHES = 12;

async function fetchOntology() {
  const [terms, entities, links] = await Promise.all([
    loadTerms(),
    select("SELECT ?term { ?term a owl:Class ; dcterms:identifier ?id } ORDER BY ?term"),
    select(`SELECT ?from ?by ?to {
      ?from rdfs:isDefinedBy gpu: ; ?by ?to . ?to rdfs:isDefinedBy gpu:
      FILTER (?from != ?to && ?by != rdfs:isDefinedBy) } ORDER BY ?from ?to ?by`),
  ]);
  /** @type {Edge[]} One for each two terms. A prohibition hides their other links. */
  const edges = [...groupBy(links, ({from, to}) => [from, to].sort().join(" ")).values()].map(
    (rows) => {
      const ban = rows.find(({by}) => short(by) === "gkg:doesNotEqual");
      // gpu:leadsTo only orders the steps of a flow, so another link says more.
      const {from, to, by} = ban ?? rows.find((row) => short(row.by) !== "gpu:leadsTo") ?? rows[0];
      return {from, to, label: nameOf(by), isProhibited: Boolean(ban)};
    },
  );
  return {terms, entities: entities.map(({term}) => term), edges};
}

/**
 * A property may have the label of a class, and is then told from it.
 * @param {string} iri
 */
function titleOf(iri) {
  const twin = iri.replace(/#[a-z]/, (start) => start.toUpperCase());
  return nameOf(iri) + (twin !== iri && meaningOf(twin) ? " (property)" : "");
}

/** @param {string} iri */
function termLink(iri) {
  return el("a", {href: link("ontology", {term: iri})}, titleOf(iri));
}

/** @param {Spot} spot */
function halfWidth(spot) {
  return Math.min(titleOf(spot.iri).length, 32) * 3.4 + 14;
}

/**
 * Where the line from `other` meets the box of `spot`.
 * @param {Spot} spot
 * @param {Spot} other
 */
function rim(spot, other) {
  const [dx, dy] = [other.x - spot.x, other.y - spot.y];
  const share = Math.min((halfWidth(spot) + 3) / Math.abs(dx), 18 / Math.abs(dy));
  return {x: spot.x + dx * share, y: spot.y + dy * share};
}

/** @param {Edge} edge @param {Spot} from @param {Spot} to @param {boolean} isFan */
function drawEdge(edge, from, to, isFan) {
  const [a, b] = isFan
    ? [
        {x: from.x + halfWidth(from), y: from.y},
        {x: to.x - halfWidth(to) - 3, y: to.y},
      ]
    : [rim(from, to), rim(to, from)];
  // In a fan, each line runs level beside its outer term, and its label sits there.
  const [near, far] = !isFan ? [a, b] : from.isMain ? [{x: 660, y: b.y}, b] : [a, {x: 340, y: a.y}];
  const path = !isFan
    ? `M${a.x} ${a.y}L${b.x} ${b.y}`
    : from.isMain
      ? `M${a.x} ${a.y}C630 ${a.y} 620 ${b.y} 660 ${b.y}H${b.x}`
      : `M${a.x} ${a.y}H340C380 ${a.y} 370 ${b.y} ${b.x} ${b.y}`;
  // Lines tend to cross in their middles, so a label sits a little further on.
  const along = edge.isProhibited || Math.abs(b.x - a.x) < 150 ? 0.5 : 0.65;
  const [x, y] = [near.x + (far.x - near.x) * along, near.y + (far.y - near.y) * along];
  return svg(
    "g",
    {class: edge.isProhibited ? "edge prohibited" : "edge"},
    svg("title", {}, `${nameOf(edge.from)} ${edge.label} ${nameOf(edge.to)}`),
    svg("path", {d: path, "marker-end": !edge.isProhibited && "url(#arrow)"}),
    edge.isProhibited
      ? [svg("circle", {cx: x, cy: y, r: 11}), svg("text", {x, y}, "≠")]
      : svg("text", {x: !isFan ? x : from.isMain ? 700 : 300, y: isFan ? y - 10 : y}, edge.label),
  );
}

/** @param {Spot} spot @param {boolean} isGuarded */
function drawNode(spot, isGuarded) {
  const name = titleOf(spot.iri);
  const half = halfWidth(spot);
  const kinds = ["node", spot.isMain && "main", isGuarded && "guarded"].filter(Boolean);
  return svg(
    "a",
    {href: link("ontology", {term: spot.iri}), class: kinds.join(" ")},
    svg("title", {}, `${name}: ${meaningOf(spot.iri) ?? short(spot.iri)}`),
    svg("rect", {x: spot.x - half, y: spot.y - 15, width: 2 * half, height: 30, rx: 8}),
    svg("text", {x: spot.x, y: spot.y}, name.length > 32 ? `${name.slice(0, 31)}…` : name),
  );
}

/** @param {Spot[]} spots @param {Edge[]} edges @param {boolean} isFan */
function drawGraph(spots, edges, isFan) {
  const at = new Map(spots.map((spot) => [spot.iri, spot]));
  const guarded = new Set(edges.flatMap((edge) => (edge.isProhibited ? [edge.from, edge.to] : [])));
  const height = Math.max(...spots.map((spot) => spot.y)) + 30;
  return el(
    "div",
    {class: "card scrolls"},
    svg(
      "svg",
      {
        class: "graph",
        viewBox: `0 0 ${WIDTH} ${height}`,
        role: "group",
        "aria-label": "Terms and their relations",
      },
      svg(
        "marker",
        {
          id: "arrow",
          viewBox: "0 0 8 8",
          refX: 7,
          refY: 4,
          markerWidth: 7,
          markerHeight: 7,
          orient: "auto",
        },
        svg("path", {d: "M0 0L8 4L0 8z"}),
      ),
      edges.map((edge) => {
        const [from, to] = [at.get(edge.from), at.get(edge.to)];
        return from && to && drawEdge(edge, from, to, isFan);
      }),
      spots.map((spot) => drawNode(spot, guarded.has(spot.iri))),
    ),
  );
}

/**
 * The entities, and below them the prohibited pairs that join none of them.
 * @param {string[]} entities
 * @param {Edge[]} edges
 */
function overview(entities, edges) {
  const pairs = edges.filter((edge) => edge.isProhibited);
  const apart = pairs.filter(({from, to}) => !entities.includes(from) && !entities.includes(to));
  const nodes = [
    ...new Set([
      ...entities,
      ...pairs.flatMap((pair) => (apart.includes(pair) ? [] : [pair.from, pair.to])),
    ]),
  ];
  const inner = edges.filter(({from, to}) => nodes.includes(from) && nodes.includes(to));
  const points = arrange(
    nodes.length,
    inner.map(({from, to}) => [nodes.indexOf(from), nodes.indexOf(to)]),
  );
  const spots = nodes.map((iri, i) => ({
    iri,
    x: 90 + points[i].x * (WIDTH - 220),
    y: 30 + points[i].y * 500,
    isMain: entities.includes(iri),
  }));
  const below = apart.flatMap((pair, i) =>
    [pair.from, pair.to].map((iri, side) => ({
      iri,
      x: 125 + (i % 2) * 500 + side * 250,
      y: 600 + Math.floor(i / 2) * 46,
    })),
  );
  return [
    drawGraph([...spots, ...below], [...inner, ...apart], false),
    card(
      "Never the same thing",
      el("p", {class: "muted"}, "gpukg blocks any link or rule that turns one into the other."),
      bullets(pairs.map(({from, to}) => [termLink(from), " is not ", termLink(to)])),
    ),
  ];
}

/**
 * A term between what refers to it and what it refers to.
 * @param {string} term
 * @param {Edge[]} all
 */
function neighbourhood(term, all) {
  const sides = [all.filter(({to}) => to === term), all.filter(({from}) => from === term)];
  const shown = sides.map((edges) =>
    [...edges].sort(
      (a, b) => Number(b.isProhibited) - Number(a.isProhibited) || naturally(a.label, b.label),
    ),
  );
  const rest = shown.flatMap((edges) => edges.splice(MOST_NEIGHBOURS));
  const middle = 30 + ((Math.max(shown[0].length, shown[1].length, 1) - 1) * ROW) / 2;
  const spots = shown.flatMap((edges, side) =>
    edges.map((edge, i) => {
      const spot = {
        iri: side ? edge.to : edge.from,
        x: 0,
        y: middle + (i - (edges.length - 1) / 2) * ROW,
      };
      return {...spot, x: side ? WIDTH - 6 - halfWidth(spot) : 6 + halfWidth(spot)};
    }),
  );
  return [
    card(sentence(nameOf(term)), el("p", {}, meaningOf(term)), el("code", {}, short(term))),
    drawGraph([{iri: term, x: WIDTH / 2, y: middle, isMain: true}, ...spots], shown.flat(), true),
    rest.length > 0 &&
      card(
        count(rest.length, "more relation"),
        bullets(rest.map(({from, label, to}) => [termLink(from), ` ${label} `, termLink(to)])),
      ),
  ];
}

/** @param {string[]} iris */
function finder(iris) {
  const found = el("div", {class: "chips", role: "status"});
  const input = el("input", {
    name: "search",
    type: "search",
    placeholder: "bandwidth",
    input: () => {
      const matches = matcher(input.value);
      const hits = iris
        .filter((iri) => iri.startsWith(GPU) && matches(nameOf(iri)))
        .sort((a, b) => nameOf(a).length - nameOf(b).length);
      fill(
        found,
        input.value.trim() &&
          (hits.length ? hits.slice(0, MOST_MATCHES).map(termLink) : "No term has that name."),
      );
    },
  });
  return el("div", {class: "toolbar"}, field("Find a term", input), found);
}

/** @param {HTMLElement} main @param {import("./address.js").State} state */
export function show(main, {term}) {
  const body = el("div", {class: "stack"});
  fill(
    main,
    heading(
      "Ontology",
      "What gpukg means by each term, and what it refuses to confuse.",
      term && el("a", {class: "button", href: link("ontology")}, "Back to the overview"),
    ),
    body,
  );
  load(body, fetchOntology, ({terms, entities, edges}) => [
    finder([...terms.keys()]),
    !term
      ? overview(entities, edges)
      : terms.has(term)
        ? neighbourhood(term, edges)
        : empty("There is no such term", term),
  ]);
}
