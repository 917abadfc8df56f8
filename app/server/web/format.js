// Numbers and times in words. What is not known reads "unknown", never 0.

/** @typedef {number | null | undefined} Amount */

export const UNKNOWN = "unknown";

/** Orders gpu2 before gpu10. */
export const naturally = new Intl.Collator("en", {numeric: true}).compare;

const grouped = new Intl.NumberFormat("en", {maximumFractionDigits: 0});
const brief = new Intl.NumberFormat("en", {maximumSignificantDigits: 3});

/** @param {Amount} value @returns {value is number} */
export function known(value) {
  return typeof value === "number";
}

/** @param {Amount} value */
export function whole(value) {
  return known(value) ? grouped.format(value) : UNKNOWN;
}

/**
 * Three significant digits.
 * @param {Amount} value
 */
export function figure(value) {
  return known(value) ? brief.format(value) : UNKNOWN;
}

/** @param {number} number @param {string} noun */
export function count(number, noun) {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * In binary units and rounded down, as the command prints sizes.
 * @param {Amount} bytes
 */
export function size(bytes) {
  if (!known(bytes)) {
    return UNKNOWN;
  }
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  let power = 0;
  while (power + 1 < units.length && bytes >= 1024 ** (power + 1)) {
    power += 1;
  }
  return `${Math.floor((bytes / 1024 ** power) * 100) / 100} ${units[power]}`;
}

/**
 * With a decimal prefix, as in 19.5 TFLOP/s.
 * @param {Amount} value
 * @param {string} unit
 */
export function rate(value, unit) {
  if (!known(value)) {
    return UNKNOWN;
  }
  const power = Math.min(6, Math.max(0, Math.floor(Math.log10(value) / 3 + 1e-9)));
  return `${figure(value / 1000 ** power)} ${" kMGTPE"[power].trim()}${unit}`;
}

/** @param {Amount} seconds */
export function duration(seconds) {
  if (!known(seconds)) {
    return UNKNOWN;
  }
  /** @type {[number, string][]} */
  const units = [
    [86400, "d"],
    [3600, "h"],
    [60, "min"],
    [1, "s"],
    [1e-3, "ms"],
    [1e-6, "µs"],
  ];
  const [length, unit] = units.find(([least]) => seconds >= least) ?? [1e-9, "ns"];
  return `${figure(seconds / length)} ${unit}`;
}

/**
 * Milliseconds since 1970, or null. No zone means UTC.
 * @param {string | null | undefined} text
 */
export function instant(text) {
  const time = text ? Date.parse(/(Z|[+-]\d\d:\d\d)$/.test(text) ? text : `${text}Z`) : NaN;
  return Number.isNaN(time) ? null : time;
}

/** @param {number} time */
export function utc(time) {
  return `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

/** @param {number} time */
export function ago(time) {
  const minutes = (Date.now() - time) / 60000;
  if (minutes < 1) {
    return minutes < -5 ? "at a future time" : "just now";
  }
  return minutes < 60
    ? `${Math.floor(minutes)} min ago`
    : minutes < 2880
      ? `${Math.floor(minutes / 60)} h ago`
      : `${count(Math.floor(minutes / 1440), "day")} ago`;
}

/**
 * "DriverChange" becomes "driver change", and "MultiGPU" "multi GPU".
 * @param {string} name
 */
export function words(name) {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/([A-Z])([A-Z][a-z]{2})/g, "$1 $2")
    .replace(/\b[A-Z](?=[a-z])/g, (letter) => letter.toLowerCase());
}

/** @param {string} text */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Whether `text` has every word of `search`, in any case.
 * @param {string} search
 */
export function matcher(search) {
  const wanted = search.toLowerCase().split(/\s+/).filter(Boolean);
  return (/** @type {string} */ text) => {
    const lower = wanted.length ? text.toLowerCase() : "";
    return wanted.every((word) => lower.includes(word));
  };
}
