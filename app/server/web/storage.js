// Settings that outlast a reload. A browser may forbid storage, and then they do not.

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** @param {Area} area @param {string} key */
export function kept(area, key) {
  try {
    return window[area].getItem(key) ?? "";
  } catch {
    return "";
  }
}

/** @param {Area} area @param {string} key @param {string} value Empty removes the key. */
export function keep(area, key, value) {
  try {
    if (value) {
      window[area].setItem(key, value);
    } else {
      window[area].removeItem(key);
    }
  } catch {
    // The setting lasts as long as the page.
  }
}
