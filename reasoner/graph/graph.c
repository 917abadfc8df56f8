// The handle's life, its terms, and reasoning.
#include "graph/handle.h"

GkgGraph *gkg_graph_new(const GkgGraphOptions *options) {
  const GkgGraphOptions chosen = options ? *options : (GkgGraphOptions){0};
  GkgGraph *graph = calloc(1, sizeof *graph);
  if (!graph || !gkg_engine_init(&graph->engine, chosen.bare)) {
    gkg_graph_free(graph);
    return NULL;
  }
  gkg_scores_reset(&graph->scores, &graph->engine);
  graph->engine.note = chosen.note;
  graph->engine.note_context = chosen.context;
  graph->limits = chosen.limits;
  return graph;
}

void gkg_graph_free(GkgGraph *graph) {
  if (graph) {
    gkg_scores_reset(&graph->scores, NULL);
    gkg_engine_release(&graph->engine);
    free(graph);
  }
}

void gkg_graph_limit_derived(GkgGraph *graph, size_t most) {
  graph->engine.most_derived = most;
}

void gkg_graph_set_time(GkgGraph *graph, int64_t as_of) {
  gkg_ageing_set_time(&graph->engine, as_of,
                      graph->scores.support.facts.count > 0);
}

GkgStatus gkg_graph_reason(GkgGraph *graph, GkgError *error) {
  GkgEngine *engine = &graph->engine;
  if (gkg_engine_is_current(engine)) {
    return GKG_OK;
  }
  GkgUpdateMethod how = GKG_REBUILT;
  engine->budget = gkg_budget_start(graph->limits);
  engine->tracking =
      graph->scores.nodes.count || graph->scores.support.facts.count;
  GKG_TRY(gkg_engine_update(engine, &how, error));
  return gkg_scores_follow(&graph->scores, how, error);
}

GkgStatus gkg_graph_mark(GkgGraph *graph, GkgError *error) {
  GKG_TRY(gkg_graph_reason(graph, error));
  GKG_TRY(gkg_scores_withdraw(&graph->scores, error));
  gkg_journal_reset(&graph->engine.journal, true);
  return GKG_OK;
}

GkgStatus gkg_graph_ready(GkgGraph *graph, GkgTriple pattern, GkgError *error) {
  GKG_TRY(gkg_graph_reason(graph, error));
  if (!gkg_scores_pending(&graph->scores, pattern.predicate)) {
    return GKG_OK;
  }
  graph->engine.budget = gkg_budget_start(graph->limits);
  return gkg_scores_provide(&graph->scores, pattern.subject, error);
}

GkgStatus gkg_graph_term(GkgGraph *graph, GkgNode node, GkgTerm *term,
                         GkgError *error) {
  return gkg_terms_add(graph->engine.terms, node, term, error);
}

static bool is_known(const GkgGraph *graph, GkgTerm term) {
  return term < graph->engine.terms->data.count;
}

GkgNode gkg_graph_node(const GkgGraph *graph, GkgTerm term) {
  return gkg_terms_node(graph->engine.terms,
                        is_known(graph, term) ? term : GKG_ANY);
}

GkgStatus gkg_graph_check_terms(const GkgGraph *graph, GkgTriple triple,
                                GkgError *error) {
  return is_known(graph, triple.subject) && is_known(graph, triple.predicate) &&
                 is_known(graph, triple.object)
             ? GKG_OK
             : GKG_FAIL(error, GKG_BAD_INPUT,
                        "a term number is not from this graph");
}

GkgStatus gkg_graph_declare(GkgGraph *graph, GkgPrefix prefix,
                            GkgError *error) {
  return gkg_prefix_list_set(&graph->engine.prefixes, graph->engine.terms,
                             prefix, error);
}

char *gkg_graph_spell(const GkgGraph *graph, GkgTerm term) {
  GkgBuffer text = {0};
  gkg_engine_spell(&graph->engine, is_known(graph, term) ? term : GKG_ANY,
                   &text);
  if (text.failed) {
    gkg_buffer_free(&text);
  }
  return text.data;
}

static int compare_prefixes(const void *left, const void *right) {
  const GkgPrefix *a = left;
  const GkgPrefix *b = right;
  return a->name != b->name ? strcmp(a->name, b->name) : strcmp(a->iri, b->iri);
}

GkgStatus gkg_graph_output_prefixes(GkgGraph *graph, GkgPrefixList *prefixes,
                                    GkgError *error) {
  const GkgEngine *engine = &graph->engine;
  for (size_t i = 0; i <= engine->sources.infos.count; ++i) {
    const GkgPrefixList *list =
        i ? &engine->sources.infos.items[i - 1].prefixes : &engine->prefixes;
    for (size_t k = 0; k < list->count; ++k) {
      GKG_TRY(GKG_PUSH(*prefixes, error, list->items[k]));
    }
  }
  size_t kept = engine->prefixes.count;
  if (prefixes->count > kept) {
    qsort(prefixes->items + kept, prefixes->count - kept, sizeof(GkgPrefix),
          compare_prefixes);
  }
  for (size_t i = kept; i < prefixes->count; ++i) {
    bool taken = false;
    for (size_t k = 0; k < kept && !taken; ++k) {
      taken = prefixes->items[k].name == prefixes->items[i].name ||
              prefixes->items[k].iri == prefixes->items[i].iri;
    }
    if (!taken) {
      prefixes->items[kept++] = prefixes->items[i];
    }
  }
  prefixes->count = kept;
  return GKG_OK;
}
