// Edits and runs SPARQL, offers the saved queries, and downloads results.
import {remember} from "./address.js";
import {get, send, sparql} from "./api.js";
import {announce, el, fill} from "./dom.js";
import {count} from "./format.js";
import {short} from "./terms.js";
import {
  button,
  card,
  chunks,
  download,
  field,
  heading,
  load,
  menu,
  offer,
  paged,
  shareButton,
  table,
} from "./widgets.js";

/** @typedef {{name: string, question: string, text: string}} Saved */

const ROWS_A_PAGE = 100;
const MOST_TURTLE = 100000;
const FIRST_QUERY = `SELECT ?host ?model ?free
WHERE {
    ?device gpu:hostLabel ?host ; gpu:model ?model .
    OPTIONAL { ?device gpu:freeMemory ?free }
}
ORDER BY DESC(?free)
LIMIT 100
`;

/** @param {string} src */
function runScript(src) {
  return new Promise((resolve, reject) =>
    document.head.append(
      el("script", {
        src,
        load: resolve,
        error: () => reject(new Error("The editor could not be loaded.")),
      }),
    ),
  );
}

/** CodeMirror outweighs the rest of the page, so only this view loads it. */
async function fetchEditor() {
  if (!window.CodeMirror?.modes.sparql) {
    await runScript("assets/codemirror.js");
    await runScript("assets/sparql.js");
  }
  return /** @type {NonNullable<Window["CodeMirror"]>} */ (window.CodeMirror);
}

/** @param {import("./types").Term | undefined} term */
function drawTerm(term) {
  return !term
    ? el("span", {class: "unknown"}, "no value")
    : term.type === "literal"
      ? term.value
      : el(
          "code",
          {title: term.value},
          term.type === "uri" ? short(term.value) : `_:${term.value}`,
        );
}

/** @param {string} query @returns {Promise<string | import("./types").Results>} */
async function run(query) {
  const response = await sparql(query);
  return response.headers.get("Content-Type")?.includes("json") ? response.json() : response.text();
}

/** @param {string | import("./types").Results} answer @param {(event: Event) => void} saveTable */
function drawAnswer(answer, saveTable) {
  if (typeof answer === "string") {
    announce("The answer is a graph");
    return card(
      "Graph",
      el("pre", {class: "scrolls", tabindex: 0}, answer.slice(0, MOST_TURTLE) || "It is empty."),
      answer.length > MOST_TURTLE && el("p", {class: "muted"}, "The download has the rest."),
      button("Download Turtle", () =>
        download(new Blob([answer], {type: "text/turtle"}), "answer.ttl"),
      ),
    );
  }
  const rows = answer.results?.bindings;
  const names = answer.head.vars ?? [];
  const title = rows ? count(rows.length, "row") : answer.boolean ? "Yes" : "No";
  announce(title);
  return card(
    title,
    rows && [
      paged(chunks(rows, ROWS_A_PAGE), (page) =>
        table(
          "Results",
          names,
          page.map((row) => names.map((name) => drawTerm(row[name]))),
        ),
      ),
      button("Download JSON", saveTable),
    ],
  );
}

/** @param {HTMLElement} main @param {import("./address.js").State} state */
export function show(main, state) {
  const workspace = el("div", {class: "stack"});
  const result = el("div");
  const exported = el("div");
  const saveAll = () =>
    load(
      exported,
      async () =>
        (await send("api/export?format=turtle&asserted=1&no-ontology=1", "text/turtle")).blob(),
      (content) => void download(content, "fleet.ttl"),
    );
  fill(
    main,
    heading(
      "SPARQL",
      "Query everything that is stated or derived. gpu: and the usual " + "prefixes are declared.",
      button("Download the fleet as Turtle", saveAll),
      shareButton(),
    ),
    exported,
    workspace,
    result,
  );

  /** @type {() => Promise<[NonNullable<Window["CodeMirror"]>, {queries: Saved[]}]>} */
  const prepare = () => Promise.all([fetchEditor(), get("api/queries")]);
  load(workspace, prepare, ([CodeMirror, {queries}]) => {
    const frame = el("div", {class: "editor"});
    const saved = offer(menu("saved", []), [
      ["", "Choose one"],
      ...queries.map(({name, question}) => /** @type {[string, string]} */ ([name, question])),
    ]);
    const submit = () => {
      const query = editor.getValue();
      remember({query}, true);
      load(
        result,
        () => run(query),
        (answer) =>
          drawAnswer(answer, () =>
            download(new Blob([JSON.stringify(answer)], {type: "application/json"}), "answer.json"),
          ),
      );
    };
    // Tab is left to the browser, so that the keyboard can leave the editor.
    const editor = CodeMirror(frame, {
      value: state.query ?? FIRST_QUERY,
      mode: "sparql",
      lineNumbers: true,
      indentUnit: 4,
      screenReaderLabel: "Query",
      extraKeys: {Tab: false, "Shift-Tab": false, "Ctrl-Enter": submit, "Cmd-Enter": submit},
    });
    saved.addEventListener("change", () => {
      const chosen = queries.find(({name}) => name === saved.value);
      if (chosen) {
        editor.setValue(chosen.text);
        submit();
      }
    });
    // The editor can measure itself only once it is in the page.
    queueMicrotask(() => editor.refresh());
    if (state.query) {
      submit();
    }
    return [
      field("Saved queries", saved),
      frame,
      el(
        "div",
        {class: "actions"},
        button("Run", submit, "primary"),
        el("small", {}, "or Ctrl+Enter"),
      ),
    ];
  });
}
