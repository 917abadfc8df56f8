// Builds elements. Every string becomes a text node, so no name can become markup.

/** @typedef {Node | string | number | null | undefined | false} Part */
/** @typedef {Part | (Part | Part[])[]} Child */
/** @typedef {string | number | boolean | null | undefined | ((event: any) => void)} Attribute */

/**
 * Replaces what `parent` holds. Children that are null, undefined or false are left out.
 * @template {Element} T
 * @param {T} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  const parts = children.flat(2).filter((part) => part || part === 0);
  parent.replaceChildren(...parts.map((part) => (part instanceof Node ? part : String(part))));
  return parent;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, Attribute>} attributes A function listens for the event of its name.
 */
function decorate(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name, value);
    } else if (value !== null && value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, Attribute>} attributes
 * @param {...Child} children
 */
export function el(tag, attributes = {}, ...children) {
  return fill(decorate(document.createElement(tag), attributes), ...children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, Attribute>} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(decorate(element, attributes), ...children);
}

/**
 * An element of index.html.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Tells a screen reader what has changed.
 * @param {string} text
 */
export function announce(text) {
  fill(byId("announcements"), text);
}

/**
 * The items by key, in order of first appearance.
 * @template T, K
 * @param {Iterable<T>} items
 * @param {(item: T) => K} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) {
      group.push(item);
    } else {
      groups.set(key, [item]);
    }
  }
  return groups;
}
