// Proofs and confidence.
#include "graph/handle.h"

#include "proof/explain.h"

#include <gkg/proof.h>

struct GkgProof {
  GkgStep root;
  GkgArena arena;
};

typedef struct {
  const GkgTerms *terms;
  GkgTriple first;
} Choice;

static GkgStatus keep_first(void *context, GkgTriple triple) {
  Choice *choice = context;
  if (!choice->first.subject ||
      gkg_triple_compare(choice->terms, triple, choice->first) < 0) {
    choice->first = triple;
  }
  return GKG_OK;
}

GkgStatus gkg_graph_explain(GkgGraph *graph, GkgTriple pattern,
                            GkgProof **proof, GkgError *error) {
  Choice choice = {graph->engine.terms};
  *proof = NULL;
  GKG_TRY(gkg_graph_check_terms(graph, pattern, error));
  GKG_TRY(gkg_graph_match(graph, pattern, GKG_FACTS_ALL, keep_first, &choice,
                          error));
  GkgProof *made = calloc(1, sizeof *made);
  if (!made) {
    return GKG_OUT_OF_MEMORY(error);
  }
  GkgExplainer explainer = {&graph->scores.support, &graph->scores.factors,
                            &made->arena, error, .shown = {.width = 3}};
  graph->engine.budget = gkg_budget_start(graph->limits);
  const GkgStatus status =
      choice.first.subject
          ? gkg_explain_fact(&explainer, choice.first, &made->root)
          : gkg_explain_absence(&explainer, pattern, &made->root);
  gkg_tuples_free(&explainer.shown);
  gkg_buffer_free(&explainer.text);
  if (status == GKG_OK) {
    *proof = made;
  } else {
    gkg_proof_free(made);
  }
  return status;
}

const GkgStep *gkg_proof_root(const GkgProof *proof) {
  return &proof->root;
}

void gkg_proof_free(GkgProof *proof) {
  if (proof) {
    gkg_arena_free(&proof->arena);
    free(proof);
  }
}

GkgStatus gkg_graph_confidence(GkgGraph *graph, GkgTriple triple,
                               uint32_t *confidence, GkgError *error) {
  *confidence = 0;
  GKG_TRY(gkg_graph_ready(graph, triple, error));
  if (!gkg_store_has(graph->engine.store, triple, GKG_VIEW_NOW)) {
    return GKG_OK;
  }
  uint32_t at = 0;
  graph->engine.budget = gkg_budget_start(graph->limits);
  GKG_TRY(gkg_support_settle(&graph->scores.support, triple, &at, error));
  const GkgSupported *fact = &graph->scores.support.facts.items[at];
  // A score is itself the measure of confidence, and has no argument.
  *confidence =
      fact->best == GKG_NOT_FOUND ? GKG_CERTAIN : fact->value[GKG_CONFIDENCE];
  return GKG_OK;
}
