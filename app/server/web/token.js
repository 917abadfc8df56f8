// The bearer token, which is asked for only when the server wants one.
import {byId, fill} from "./dom.js";
import {kept, keep} from "./storage.js";

const KEY = "gpukg-token";
let token = kept("sessionStorage", KEY);
/** @type {Promise<boolean> | null} Requests that are refused together share one prompt. */
let asking = null;

/** @param {string} value */
function setToken(value) {
  token = value;
  keep("sessionStorage", KEY, value);
  byId("forget").hidden = !value;
}

export function currentToken() {
  return token;
}

/**
 * Resolves to whether there is another token to try.
 * @param {string} refused The token that the server turned down, or "".
 */
export async function askForToken(refused) {
  if (token && token !== refused) {
    return true;
  }
  asking =
    asking ??
    new Promise((resolve) => {
      const dialog = /** @type {HTMLDialogElement} */ (byId("token-dialog"));
      const input = /** @type {HTMLInputElement} */ (byId("token"));
      setToken("");
      fill(byId("token-fault"), refused && "The server did not accept that token.");
      dialog.returnValue = "";
      dialog.addEventListener(
        "close",
        () => {
          setToken(dialog.returnValue === "use" ? input.value.trim() : "");
          input.value = "";
          asking = null;
          resolve(Boolean(token));
        },
        {once: true},
      );
      dialog.showModal();
    });
  return asking;
}

export function setUpToken() {
  setToken(token);
  byId("forget").addEventListener("click", () => {
    setToken("");
    location.reload();
  });
}
