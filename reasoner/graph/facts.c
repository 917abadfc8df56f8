// Matching, counting and exporting facts.
#include "graph/handle.h"

#include "io/write.h"

typedef struct {
  GkgEngine *engine;
  GkgFacts which;
  GkgTripleSink sink;
  void *context;
  GkgError *error;
} Filter;

static GkgStatus is_asserted(GkgEngine *engine, GkgTriple triple,
                             bool *asserted, GkgError *error) {
  *asserted = gkg_store_has(engine->store, triple, GKG_VIEW_GIVEN);
  return *asserted && gkg_given_cause(engine, triple)
             ? gkg_given_asserted(engine, triple, asserted, error)
             : GKG_OK;
}

static GkgStatus pass_if_wanted(void *context, GkgTriple triple) {
  const Filter *filter = context;
  bool asserted = false;
  GKG_TRY(is_asserted(filter->engine, triple, &asserted, filter->error));
  return asserted == (filter->which == GKG_FACTS_ASSERTED)
             ? filter->sink(filter->context, triple)
             : GKG_OK;
}

static GkgStatus without_stop(GkgStatus status) {
  return status == GKG_STOP ? GKG_OK : status;
}

GkgStatus gkg_graph_match(GkgGraph *graph, GkgTriple pattern, GkgFacts which,
                          GkgTripleSink sink, void *context, GkgError *error) {
  GKG_TRY(gkg_graph_ready(graph, pattern, error));
  Filter filter = {&graph->engine, which, sink, context, error};
  const bool all = which == GKG_FACTS_ALL;
  return without_stop(gkg_store_scan(
      graph->engine.store, pattern,
      which == GKG_FACTS_ASSERTED ? GKG_VIEW_GIVEN : GKG_VIEW_NOW,
      all ? sink : pass_if_wanted, all ? context : &filter, error));
}

typedef struct {
  const GkgEngine *engine;
  GkgTerm source;
  GkgAssertionSink sink;
  void *context;
} SourceFilter;

static GkgStatus pass_assertion(void *context, const GkgQuad *quad) {
  const SourceFilter *filter = context;
  const GkgTerm source =
      gkg_sources_find(&filter->engine->sources, quad->graph)->iri;
  return !filter->source || filter->source == source
             ? filter->sink(filter->context, quad->triple, source)
             : GKG_OK;
}

GkgStatus gkg_graph_match_sources(GkgGraph *graph, GkgTriple pattern,
                                  const char *source_iri, GkgAssertionSink sink,
                                  void *context, GkgError *error) {
  GkgEngine *engine = &graph->engine;
  SourceFilter filter = {engine, GKG_ANY, sink, context};
  if (source_iri) {
    GKG_TRY(
        gkg_graph_term(graph, gkg_node_iri(source_iri), &filter.source, error));
  }
  return without_stop(gkg_quads_scan(&engine->store->quads, pattern,
                                     engine->bare ? GKG_ANY : filter.source,
                                     pass_assertion, &filter, error));
}

static GkgStatus count_one(void *count, GkgTriple triple) {
  (void)triple;
  ++*(uint64_t *)count;
  return GKG_OK;
}

GkgStatus gkg_graph_count(GkgGraph *graph, GkgFacts which, uint64_t *count,
                          GkgError *error) {
  GKG_TRY(gkg_graph_ready(graph, (GkgTriple){0}, error));
  const GkgStore *store = graph->engine.store;
  *count = 0;
  // In a bare graph the given rows are exactly the asserted ones.
  if (!graph->engine.bare && which != GKG_FACTS_ALL) {
    return gkg_graph_match(graph, (GkgTriple){0}, which, count_one, count,
                           error);
  }
  for (size_t i = 0; i < store->relations.count; ++i) {
    const GkgRelation *relation = store->relations.items[i];
    const uint8_t wanted = which == GKG_FACTS_DERIVED ? GKG_ROW_DERIVED : 0;
    uint32_t matching = 0;
    for (uint32_t row = 0; row < relation->count; ++row) {
      matching += relation->flags[row] == wanted;
    }
    *count +=
        which == GKG_FACTS_ALL ? relation->count - relation->gone : matching;
  }
  return GKG_OK;
}

typedef struct {
  GkgEngine *engine;
  const GkgExport *what;
  bool with_graphs;
  GkgQuadList quads;
  GkgError *error;
} Exporter;

static GkgStatus export_assertion(void *context, const GkgQuad *quad) {
  Exporter *exporter = context;
  GkgEngine *engine = exporter->engine;
  uint32_t freshness = 0;
  GKG_TRY(gkg_ageing_freshness(engine, quad, &freshness, exporter->error));
  const bool named = gkg_tuples_has(&engine->store->named, &quad->graph);
  const bool shown = gkg_sources_in_default(engine, quad->graph) ||
                     (named && exporter->with_graphs);
  if (!shown || !freshness ||
      gkg_tuples_has(&engine->given.blocked, GKG_TUPLE(quad->triple)) ||
      (exporter->what->omit_shipped &&
       gkg_sources_is_shipped(engine, quad->graph))) {
    return GKG_OK;
  }
  const GkgQuad placed = {
      quad->triple, named && exporter->with_graphs ? quad->graph : GKG_ANY};
  return GKG_PUSH(exporter->quads, exporter->error, placed);
}

static GkgStatus export_derived(void *context, GkgTriple triple) {
  Exporter *exporter = context;
  return GKG_PUSH(exporter->quads, exporter->error, (GkgQuad){triple});
}

static GkgStatus list_export(GkgGraph *graph, Exporter *exporter) {
  const GkgFacts which = exporter->what->which;
  GKG_TRY(gkg_graph_reason(graph, exporter->error));
  if (which != GKG_FACTS_DERIVED) {
    GKG_TRY(gkg_quads_scan(&graph->engine.store->quads, (GkgTriple){0}, GKG_ANY,
                           export_assertion, exporter, exporter->error));
  }
  return which == GKG_FACTS_ASSERTED
             ? GKG_OK
             : gkg_graph_match(graph, (GkgTriple){0}, GKG_FACTS_DERIVED,
                               export_derived, exporter, exporter->error);
}

GkgStatus gkg_graph_export(GkgGraph *graph, const GkgExport *what, FILE *stream,
                           GkgError *error) {
  Exporter exporter = {&graph->engine, what,
                       what->syntax == GKG_SYNTAX_NQUADS ||
                           what->syntax == GKG_SYNTAX_TRIG,
                       .error = error};
  GkgPrefixList prefixes = {0};
  GkgStatus status = list_export(graph, &exporter);
  if (status == GKG_OK) {
    status = gkg_graph_output_prefixes(graph, &prefixes, error);
  }
  if (status == GKG_OK) {
    status = gkg_rdf_write(graph->engine.terms, exporter.quads.items,
                           exporter.quads.count, what->syntax,
                           gkg_prefix_list_view(&prefixes), stream, error);
  }
  free(exporter.quads.items);
  free(prefixes.items);
  return status;
}
