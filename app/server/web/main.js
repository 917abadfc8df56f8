// Shows the view that the address names.
import {current, link} from "./address.js";
import * as ask from "./ask.js";
import * as changes from "./changes.js";
import * as check from "./check.js";
import {byId, el, fill} from "./dom.js";
import * as fleet from "./fleet.js";
import * as ontology from "./ontology.js";
import * as proof from "./proof.js";
import * as query from "./query.js";
import {keep, kept} from "./storage.js";
import {setUpToken} from "./token.js";
import {empty} from "./widgets.js";

const VIEWS = [
  {name: "fleet", title: "Fleet", show: fleet.show},
  {name: "check", title: "Check", show: check.show},
  {name: "ask", title: "Ask", show: ask.show},
  {name: "proof", title: "Proof", show: proof.show},
  {name: "changes", title: "Changes", show: changes.show},
  {name: "ontology", title: "Ontology", show: ontology.show},
  {name: "sparql", title: "SPARQL", show: query.show},
];

function route() {
  const {view: name, state} = current();
  const view = VIEWS.find((each) => each.name === (name || "fleet"));
  document.title = `${view?.title ?? "Not found"} · gpukg`;
  fill(
    byId("views"),
    VIEWS.map((each) =>
      el("a", {href: link(each.name), "aria-current": each === view && "page"}, each.title),
    ),
  );
  if (view) {
    view.show(byId("main"), state);
  } else {
    fill(byId("main"), empty("There is no such view", "Choose one at the top of the page."));
  }
}

function setUpTheme() {
  const menu = /** @type {HTMLSelectElement} */ (byId("theme"));
  const apply = () => {
    document.documentElement.dataset.theme = menu.value;
    keep("localStorage", "gpukg-theme", menu.value);
  };
  menu.value = kept("localStorage", "gpukg-theme");
  menu.addEventListener("change", apply);
  apply();
}

setUpTheme();
setUpToken();
byId("skip").addEventListener("click", () => byId("main").focus());
addEventListener("hashchange", () => {
  route();
  byId("main").focus({preventScroll: true});
  scrollTo(0, 0);
});
route();
