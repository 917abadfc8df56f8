// The server's routes.
import {askForToken, currentToken} from "./token.js";

/** @typedef {import("./address.js").State} State */

/**
 * An error whose cause is what the user gave, so that trying again cannot help.
 * @param {string} message
 */
export function badInput(message) {
  return Object.assign(new Error(message), {name: "BadInput"});
}

/** @param {Response} response */
async function refusal(response) {
  let message = (await response.text()).trim();
  try {
    const {error} = JSON.parse(message);
    const place = error.line ? `Line ${error.line}: ` : "";
    message = [place + error.message, error.excerpt, error.help].filter(Boolean).join("\n");
  } catch {
    // It is plain text, as from a proxy.
  }
  message = message.slice(0, 2000) || `The server answered with status ${response.status}.`;
  return response.status === 400 || response.status === 413
    ? badInput(message)
    : new Error(message);
}

/**
 * Sends a request, and asks for a token for as long as the server wants another.
 * @param {string} path
 * @param {string} accept
 * @param {{type: string, body: string}} [content] With it the request is a POST.
 */
export async function send(path, accept, content) {
  for (;;) {
    const token = currentToken();
    const response = await fetch(path, {
      method: content ? "POST" : "GET",
      body: content?.body,
      cache: "no-store",
      headers: {
        Accept: accept,
        ...(content && {"Content-Type": content.type}),
        ...(token && {Authorization: `Bearer ${token}`}),
      },
    }).catch(() => {
      throw new Error("The server cannot be reached. Is gpukg serve still running?");
    });
    if (response.ok) {
      return response;
    }
    if (response.status !== 401) {
      throw await refusal(response);
    }
    if (!(await askForToken(token))) {
      throw new Error("This server shows its fleet only to those who give its token.");
    }
  }
}

/** @param {string} path @param {State} parameters @returns {Promise<any>} */
export async function get(path, parameters = {}) {
  const query = String(new URLSearchParams(parameters));
  return (await send(query ? `${path}?${query}` : path, "application/json")).json();
}

/** @param {string} path @param {object} body */
function post(path, body) {
  return send(path, "application/json", {type: "application/json", body: JSON.stringify(body)});
}

/**
 * The server's notes come a header each, percent-encoded, and a browser joins them with ", ".
 * @param {Response} response
 */
function notesOf(response) {
  const joined = response.headers.get("Gpukg-Note");
  return joined ? joined.split(", ").map(decodeURIComponent) : [];
}

/**
 * Answers with SPARQL's JSON results, or with Turtle for a graph.
 * @param {string} query
 */
export function sparql(query, accept = "application/sparql-results+json, text/turtle;q=0.9") {
  return send("sparql", accept, {type: "application/sparql-query", body: query});
}

/**
 * The rows of one of the page's own SELECTs, as plain values. It waits behind no slow query.
 * @param {string} query
 * @returns {Promise<State[]>}
 */
export async function select(query) {
  const response = await send("sparql?brief=1", "application/sparql-results+json", {
    type: "application/sparql-query",
    body: query,
  });
  /** @type {import("./types").Results} */
  const answer = await response.json();
  return (answer.results?.bindings ?? []).map((row) =>
    Object.fromEntries(Object.entries(row).map(([name, term]) => [name, term.value])),
  );
}

/**
 * The check form's state as a job. Its keys are the flags' names.
 * @param {State} state
 */
function job({model, file, ...flags}) {
  /** @type {Record<string, unknown>} */
  const body = Object.fromEntries(Object.entries(flags).map(([name, text]) => [name, text.trim()]));
  try {
    body.model = model ? JSON.parse(model.trim()) : undefined;
  } catch (error) {
    throw badInput(
      `The model's config is not JSON: ${/** @type {Error} */ (error).message}\n` +
        "Paste the whole of its config.json. The server cannot look a model up by name.",
    );
  }
  return {...body, file};
}

/** @param {State} state @returns {Promise<import("./types").Report>} */
export async function check(state) {
  const response = await post("api/check", job(state));
  return {...(await response.json()), notes: notesOf(response)};
}

/** @param {string} fact @param {State} state @returns {Promise<import("./types").Explanation>} */
export async function explain(fact, state) {
  return (await post("api/explain?depth=4", {...job(state), fact})).json();
}
