// SPARQL and rules, run on a tiny graph under a budget.
#include "fuzz/fuzz.h"

#include "store/spell.h"
#include "store/vocabulary.h"

#include <gkg/proof.h>

#define FACT(subject, predicate, object)                                       \
  "<x:" subject "> <x:" predicate "> " object " .\n"
#define TYPED(text, type) "\"" text "\"^^<" GKG_NS_XSD type ">"

// clang-format off
static const char facts[] =
    FACT("a", "p", "<x:b>")
    FACT("b", "p", "<x:c>")
    FACT("c", "p", "<x:a>")
    FACT("c", "q", "_:n")
    FACT("a", "n", TYPED("2", "integer"))
    FACT("b", "n", TYPED("-9223372036854775808", "integer"))
    FACT("b", "n", TYPED("0.125", "decimal"))
    FACT("c", "n", TYPED("1e308", "double"))
    FACT("a", "s", "\"caf\xc3\xa9 au lait\"@fr")
    FACT("b", "s", "\"\"")
    FACT("c", "s", TYPED("true", "boolean"))
    FACT("a", "t", TYPED("2024-02-29T23:59:59.5+05:30", "dateTime"));
// clang-format on

static const GkgSource fact_source = {"x:facts", "facts", GKG_ROLE_DATA};

static GkgStatus load_facts(GkgGraph *graph, GkgError *error) {
  return gkg_graph_load_rdf(graph, &fact_source, facts, sizeof facts - 1,
                            GKG_SYNTAX_NTRIPLES, error);
}

static GkgGraph *tiny_graph(bool bare) {
  const GkgGraphOptions options = {bare, {0.25, 64 << 20}};
  GkgGraph *graph = gkg_graph_new(&options);
  GkgError error;
  REQUIRE(graph);
  REQUIRE_OK(gkg_graph_declare(graph, (GkgPrefix){"", "x:"}, &error), error);
  REQUIRE_OK(load_facts(graph, &error), error);
  return graph;
}

/// With `any_triple`, the text may also be a fact as `explain` takes one.
static bool ask(const GkgQueryRequest *request, bool any_triple) {
  GkgGraph *graph = tiny_graph(true);
  GkgError error = {0};
  GkgBuffer answer = {0};
  FILE *stream = stream_to(&answer);
  const bool taken =
      accepted(gkg_graph_query(graph, request, stream, &error), &error);
  fclose(stream);
  if (taken && request->results == GKG_RESULTS_JSON &&
      gkg_buffer_text(&answer)[0] == '{') {
    require_json(&answer);
  }
  if (!taken && any_triple) {
    GkgTriple triple;
    accepted(gkg_graph_parse_triple(graph, request->text, &triple, &error),
             &error);
  }
  gkg_buffer_free(&answer);
  gkg_graph_free(graph);
  return taken;
}

/// The input's length chooses the form of the answer.
bool fuzz_sparql(const Input *input) {
  const size_t form = input->size % (GKG_RESULTS_TSV + 2);
  const bool plan = form > GKG_RESULTS_TSV;
  return ask(&(GkgQueryRequest){input->text, .base = "x:/base/",
                                .results = plan ? 0 : (GkgResults)form,
                                .plan_only = plan},
             true);
}

/// The lines are a pattern, its flags, a replacement and a text.
bool fuzz_regex(const Input *input) {
  GkgBuffer query = {0};
  gkg_buffer_add_text(&query, "SELECT (REGEX(?t, ?p, ?f) AS ?found) "
                              "(REPLACE(?t, ?p, ?r, ?f) AS ?changed) "
                              "{ VALUES (?p ?f ?r ?t) { (");
  const char *at = input->text;
  for (int i = 0; i < 4; ++i) {
    const size_t length = i < 3 ? strcspn(at, "\n") : strlen(at);
    gkg_spell_ntriples(&query, (GkgNode){GKG_LITERAL, at, length});
    gkg_buffer_add_char(&query, ' ');
    at += length + (at[length] != '\0');
  }
  gkg_buffer_add_text(&query, ") } }");
  const bool taken = ask(
      &(GkgQueryRequest){gkg_buffer_text(&query), .results = GKG_RESULTS_JSON},
      false);
  gkg_buffer_free(&query);
  return taken;
}

static GkgStatus keep_last(void *last, GkgTriple triple) {
  *(GkgTriple *)last = triple;
  return GKG_OK;
}

/// A derived fact has a proof, and the facts lead to as many conclusions when
/// they are withdrawn and asserted again.
static GkgStatus follow_rules(GkgGraph *graph, GkgError *error) {
  uint64_t before = 0;
  uint64_t after = 0;
  GkgTriple last = {0};
  GkgProof *proof = NULL;
  GKG_TRY(gkg_graph_count(graph, GKG_FACTS_ALL, &before, error));
  GKG_TRY(
      gkg_graph_match(graph, last, GKG_FACTS_DERIVED, keep_last, &last, error));
  GKG_TRY(gkg_graph_explain(graph, last, &proof, error));
  REQUIRE(!last.subject || gkg_proof_root(proof)->kind != GKG_STEP_MISSING);
  gkg_proof_free(proof);
  GKG_TRY(gkg_graph_drop(graph, fact_source.iri, error));
  GKG_TRY(gkg_graph_reason(graph, error));
  GKG_TRY(load_facts(graph, error));
  GKG_TRY(gkg_graph_count(graph, GKG_FACTS_ALL, &after, error));
  REQUIRE(after == before);
  return GKG_OK;
}

bool fuzz_rules(const Input *input) {
  const GkgSource source = {"x:rules", "rules", GKG_ROLE_RULES};
  GkgGraph *graph = tiny_graph(false);
  GkgError error = {0};
  const bool taken =
      accepted(gkg_graph_load_rdf(graph, &source, input->data, input->size,
                                  GKG_SYNTAX_TURTLE, &error),
               &error) &&
      accepted(follow_rules(graph, &error), &error);
  gkg_graph_free(graph);
  return taken;
}
