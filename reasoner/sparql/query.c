#include "sparql/query.h"

#include "sparql/results.h"
#include "sparql/run.h"

typedef struct {
  const GkgQuery *query;
  GkgTerm *terms;
  GkgSolutionSink sink;
  void *context;
} Projector;

static GkgStatus project(void *context, const GkgTerm *row) {
  const Projector *projector = context;
  const GkgSelect *select = projector->query->root->select;
  for (size_t i = 0; i < select->projection_count; ++i) {
    projector->terms[i] = row[select->projection[i].variable];
  }
  GKG_TRY(projector->sink(projector->context, projector->terms,
                          select->projection_count));
  return projector->query->form == GKG_FORM_ASK ? GKG_STOP : GKG_OK;
}

GkgStatus gkg_query_solve(GkgStore *store, const GkgQuery *query,
                          const GkgQueryRun *run, GkgSolutionSink sink,
                          void *context, GkgError *error) {
  Projector projector = {query,
                         calloc(gkg_query_width(query) + 1, sizeof(GkgTerm)),
                         sink, context};
  if (!projector.terms) {
    return GKG_OUT_OF_MEMORY(error);
  }
  GkgExecution execution;
  GkgStatus status = gkg_execution_start(&execution, store, query, run, error);
  if (status == GKG_OK) {
    status = gkg_execution_run(&execution, project, &projector);
  }
  gkg_execution_end(&execution);
  free(projector.terms);
  return status;
}

typedef struct {
  GkgNumbers cells;
  size_t height;
  GkgError *error;
} Collector;

static GkgStatus collect(void *context, const GkgTerm *terms, size_t count) {
  Collector *collector = context;
  if (!GKG_RESERVE(collector->cells, count)) {
    return GKG_OUT_OF_MEMORY(collector->error);
  }
  for (size_t i = 0; i < count; ++i) {
    collector->cells.items[collector->cells.count++] = terms[i];
  }
  ++collector->height;
  return GKG_OK;
}

// CSV, TSV and tables have no closing mark, so a cut-off answer would pass for
// a whole one. Holding the rows back costs four bytes a cell.
GkgStatus gkg_query_answer(GkgStore *store, const GkgQuery *query,
                           const GkgQueryRun *run, GkgResults format,
                           FILE *stream, GkgError *error) {
  if (query->form != GKG_FORM_SELECT && query->form != GKG_FORM_ASK) {
    return GKG_FAIL(error, GKG_BAD_INPUT,
                    "CONSTRUCT and DESCRIBE give a graph, not rows");
  }
  Collector rows = {.error = error};
  GkgStatus status = gkg_query_solve(store, query, run, collect, &rows, error);
  if (status == GKG_OK) {
    const GkgAnswer answer = {store->terms, query, rows.cells.items,
                              gkg_query_width(query), rows.height};
    status = gkg_results_write(&answer, format, stream, error);
  }
  free(rows.cells.items);
  return status;
}

GkgStatus gkg_query_plan(GkgStore *store, const GkgQuery *query, FILE *stream,
                         GkgError *error) {
  GkgExecution execution;
  GkgStatus status =
      gkg_execution_start(&execution, store, query, &(GkgQueryRun){0}, error);
  if (status == GKG_OK) {
    GkgOutput output = {.stream = stream};
    gkg_plan_describe(execution.plan, query->variable_names, query->prefixes,
                      &output.text);
    status = gkg_output_finish(&output, error);
  }
  gkg_execution_end(&execution);
  return status;
}
