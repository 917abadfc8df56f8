// The page's state is the URL's fragment, #/VIEW?NAME=VALUE. A link thus shows the same
// thing to whoever opens it, and a pasted script never reaches a proxy's log.

/** @typedef {Record<string, string>} State */

/** @param {string} view @param {State} state */
export function link(view, state = {}) {
  const query = String(new URLSearchParams(Object.entries(state).filter(([, value]) => value)));
  return `#/${view}${query ? "?" : ""}${query}`;
}

export function current() {
  const [, view, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return {view, state: Object.fromEntries(new URLSearchParams(query))};
}

/**
 * Records the state of the view that is showing, without drawing it again.
 * @param {State} state
 * @param {boolean} isStep Whether Back should return to the state before.
 */
export function remember(state, isStep = false) {
  const address = link(current().view || "fleet", state);
  if (address !== location.hash) {
    history[isStep ? "pushState" : "replaceState"](null, "", address);
  }
}
