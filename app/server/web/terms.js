// Says in plain words what an IRI or a value stands for.
import {select} from "./api.js";
import {size, words} from "./format.js";

export const GPU = "https://w3id.org/gpukg/gpu#";

const PREFIXES = Object.entries({
  gpu: GPU,
  gkg: "https://w3id.org/gpukg/engine#",
  rule: "https://w3id.org/gpukg/rule#",
  rdf: "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
  rdfs: "http://www.w3.org/2000/01/rdf-schema#",
  owl: "http://www.w3.org/2002/07/owl#",
  skos: "http://www.w3.org/2004/02/skos/core#",
  xsd: "http://www.w3.org/2001/XMLSchema#",
});

/** @type {Record<string, string>} */
const PHRASES = {
  "rdf:type": "is a",
  "rdfs:subClassOf": "is a kind of",
  "rdfs:subPropertyOf": "is a kind of",
  "gkg:doesNotEqual": "is not",
  "gkg:butNot": "does not show",
  "skos:closeMatch": "is close to",
};

/**
 * The IRI with a prefix such as gpu:, where one fits.
 * @param {string} iri
 */
export function short(iri) {
  const found = PREFIXES.find(([, start]) => iri.startsWith(start));
  return found ? `${found[0]}:${iri.slice(found[1].length)}` : iri;
}

/**
 * The IRI as SPARQL writes it, with what it forbids there escaped.
 * @param {string} iri
 */
export function quoted(iri) {
  return `<${iri.replace(/[<>"{}|^`\\\s]/g, encodeURIComponent)}>`;
}

/** @typedef {{label: string, meaning: string, isSize: boolean}} Entry */

/** @type {Map<string, Entry>} */
const entries = new Map();
/** @type {Map<string, string>} */
const names = new Map();

/** Fetches the labels and definitions of the ontology's terms, once. */
export async function loadTerms() {
  if (!entries.size) {
    const rows = await select(`SELECT ?term ?label ?meaning ?unit {
      ?term rdfs:isDefinedBy ?home ; rdfs:label ?label ; skos:definition ?meaning
      OPTIONAL { ?term <http://qudt.org/schema/qudt/hasUnit> ?unit } }`);
    for (const {term, label, meaning, unit} of rows) {
      entries.set(term, {label, meaning, isSize: Boolean(unit?.endsWith("/BYTE"))});
    }
  }
  return entries;
}

/**
 * Fetches what the devices, hosts and jobs among `iris` are called.
 * @param {string[]} iris
 */
export async function loadNames(iris) {
  const wanted = [...new Set(iris)].filter((iri) => short(iri) === iri && !names.has(iri));
  if (wanted.length) {
    const rows = await select(`SELECT ?thing ?name {
      VALUES ?thing { ${wanted.map(quoted).join(" ")} }
      ?thing gpu:displayName|gpu:hostName|rdfs:label ?label
      OPTIONAL { ?thing gpu:hostLabel ?host ; gpu:deviceIndex ?index
                 FILTER NOT EXISTS { ?thing gpu:partitionOf ?card } }
      BIND (COALESCE(CONCAT(?host, " #", STR(?index)), ?label) AS ?name) }`);
    rows.forEach(({thing, name}) => names.set(thing, name));
  }
}

/** @param {string} iri @param {string} name */
export function setName(iri, name) {
  names.set(iri, name);
}

/** @param {string} iri */
export function nameOf(iri) {
  const prefixed = short(iri);
  const minted = /^urn:gkg:(\w+):[\da-f]{28}([\da-f]{4})$/.exec(iri);
  return (
    PHRASES[prefixed] ??
    entries.get(iri)?.label ??
    names.get(iri) ??
    (minted
      ? `${words(minted[1])} ${minted[2]}`
      : iri.startsWith("urn:gpukg:job:")
        ? "the job"
        : prefixed === iri
          ? iri
          : words(prefixed.replace(/^\w+:/, "")))
  );
}

/** @param {string} iri */
export function meaningOf(iri) {
  return entries.get(iri)?.meaning;
}

/**
 * A value of `property`, with its unit if it is a size.
 * @param {string} property
 * @param {string} text
 */
export function valueOf(property, text) {
  return entries.get(property)?.isSize && /^\d+$/.test(text)
    ? size(Number(text))
    : short(text) === text
      ? text
      : nameOf(text);
}
