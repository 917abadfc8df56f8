// SPARQL over the graph.
#include "graph/handle.h"

#include "infer/visit.h"
#include "io/write.h"
#include "sparql/query.h"

GkgStatus gkg_graph_parse_query(GkgGraph *graph, const char *text,
                                const char *name, const char *base,
                                GkgQuery **query, GkgError *error) {
  const GkgQueryText input = {text, strlen(text), name ? name : "query", base,
                              gkg_prefix_list_view(&graph->engine.prefixes)};
  *query = NULL;
  return gkg_query_parse(graph->engine.terms, &input, query, error);
}

static bool path_reads_scores(const GkgScores *scores, const GkgPath *path) {
  if (!path->left) {
    return gkg_scores_pending(
        scores, path->kind == GKG_PATH_LINK ? path->predicate : GKG_ANY);
  }
  // An empty path matches every term in the graph, scores among them.
  return (path->kind == GKG_PATH_ZERO_OR_ONE ||
          path->kind == GKG_PATH_ZERO_OR_MORE) ||
         path_reads_scores(scores, path->left) ||
         (path->right && path_reads_scores(scores, path->right));
}

static GkgStatus stop_at_scores(void *scores, const GkgPattern *pattern) {
  const bool reads =
      pattern->kind == GKG_PATTERN_PATH
          ? path_reads_scores(scores, pattern->path)
          : pattern->kind == GKG_PATTERN_TRIPLE &&
                gkg_scores_pending(scores, pattern->atom.slots[1].term);
  return reads ? GKG_STOP : GKG_OK;
}

static GkgStatus ready_for(GkgGraph *graph, const GkgQuery *query,
                           GkgError *error) {
  const GkgVisitor visitor = {stop_at_scores, NULL, &graph->scores};
  GKG_TRY(gkg_graph_reason(graph, error));
  return query->form == GKG_FORM_DESCRIBE ||
                 gkg_visit_pattern(&visitor, query->root) == GKG_STOP
             ? gkg_graph_ready(graph, (GkgTriple){0}, error)
             : GKG_OK;
}

static GkgStatus write_graph(GkgGraph *graph, const GkgQuery *query,
                             const GkgQueryRun *run, GkgSyntax syntax,
                             FILE *stream, GkgError *error) {
  GkgTriples triples = {0};
  GkgStatus status =
      gkg_query_triples(graph->engine.store, query, run, &triples, error);
  GkgQuad *quads = calloc(triples.count + 1, sizeof *quads);
  if (status == GKG_OK && !quads) {
    status = GKG_OUT_OF_MEMORY(error);
  }
  if (status == GKG_OK) {
    for (size_t i = 0; i < triples.count; ++i) {
      quads[i].triple = triples.items[i];
    }
    status = gkg_rdf_write(graph->engine.terms, quads, triples.count, syntax,
                           query->prefixes, stream, error);
  }
  free(quads);
  free(triples.items);
  return status;
}

GkgStatus gkg_graph_answer(GkgGraph *graph, const GkgQuery *query,
                           const GkgQueryRequest *request, FILE *stream,
                           GkgError *error) {
  GkgStore *store = graph->engine.store;
  const GkgQueryRun run = {graph->limits, request->now, graph->demand};
  GKG_TRY(ready_for(graph, query, error));
  if (request->plan_only) {
    return gkg_query_plan(store, query, stream, error);
  }
  return query->form == GKG_FORM_SELECT || query->form == GKG_FORM_ASK
             ? gkg_query_answer(store, query, &run, request->results, stream,
                                error)
             : write_graph(graph, query, &run, request->syntax, stream, error);
}

GkgStatus gkg_graph_query(GkgGraph *graph, const GkgQueryRequest *request,
                          FILE *stream, GkgError *error) {
  GkgQuery *query = NULL;
  GkgStatus status = gkg_graph_parse_query(graph, request->text, request->name,
                                           request->base, &query, error);
  if (status == GKG_OK && !request->syntax_only) {
    status = gkg_graph_answer(graph, query, request, stream, error);
  }
  gkg_query_free(query);
  return status;
}

GkgStatus gkg_graph_select(GkgGraph *graph, const char *text,
                           GkgSolutionSink sink, void *context,
                           GkgError *error) {
  const GkgQueryRun run = {graph->limits, graph->engine.ageing.as_of};
  GkgQuery *query = NULL;
  GkgStatus status =
      gkg_graph_parse_query(graph, text, NULL, NULL, &query, error);
  if (status == GKG_OK && query->form > GKG_FORM_ASK) {
    status = GKG_FAIL(error, GKG_BAD_INPUT, "this is not a SELECT query");
  }
  if (status == GKG_OK) {
    status = ready_for(graph, query, error);
  }
  if (status == GKG_OK) {
    status =
        gkg_query_solve(graph->engine.store, query, &run, sink, context, error);
  }
  gkg_query_free(query);
  return status;
}

static GkgStatus refuse_triple(const char *cause, GkgError *error) {
  gkg_error_set(error, GKG_BAD_INPUT, "cannot read the fact: %s", cause);
  gkg_error_help(error, "write one subject, predicate and object, such as "
                        "'<urn:example:x> a ?class'");
  return GKG_BAD_INPUT;
}

static GkgStatus take_triple(const GkgQuery *query, GkgTriple *triple,
                             GkgError *error) {
  const GkgPattern *where = query->root->select->where;
  if (where->count != 1 || where->children[0]->kind != GKG_PATTERN_TRIPLE) {
    return refuse_triple("it is not one triple", error);
  }
  const GkgSlot *slots = where->children[0]->atom.slots;
  for (int i = 0; i < 3; ++i) {
    const GkgSlot other = slots[(i + 1) % 3];
    if (!slots[i].term && !other.term && slots[i].variable == other.variable) {
      return refuse_triple("it uses one variable twice", error);
    }
  }
  *triple = (GkgTriple){slots[0].term, slots[1].term, slots[2].term};
  return GKG_OK;
}

GkgStatus gkg_graph_parse_triple(GkgGraph *graph, const char *text,
                                 GkgTriple *triple, GkgError *error) {
  GkgBuffer wrapped = {0};
  GkgQuery *query = NULL;
  gkg_buffer_printf(&wrapped, "ASK {\n%s\n}", text);
  GkgStatus status = gkg_buffer_status(&wrapped, error);
  if (status == GKG_OK) {
    status =
        gkg_graph_parse_query(graph, wrapped.data, NULL, NULL, &query, error);
  }
  if (status == GKG_OK) {
    status = take_triple(query, triple, error);
  } else if (status == GKG_BAD_INPUT) {
    // Past its last line the error speaks of our wrapping, not of the text.
    const GkgError inner = *error;
    const bool cut_short = strcmp(inner.excerpt, "}") == 0;
    refuse_triple(cut_short ? "it ends too soon" : inner.message, error);
    if (!cut_short) {
      memcpy(error->excerpt, inner.excerpt, sizeof inner.excerpt);
      error->caret = inner.caret;
    }
  }
  gkg_query_free(query);
  gkg_buffer_free(&wrapped);
  return status;
}
