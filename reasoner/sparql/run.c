#include "sparql/run.h"

static GkgStatus check_runnable(const GkgTerms *terms, const GkgQuery *query,
                                GkgError *error) {
  if (query->uses_service) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "SERVICE is refused: queries make no connections");
    gkg_error_help(error, "save the remote data to a file, and load it with "
                          "--data or --named");
    return GKG_BAD_INPUT;
  }
  if (query->unknown_function) {
    gkg_error_set(error, GKG_BAD_INPUT, "unknown function <%s>",
                  gkg_terms_text(terms, query->unknown_function));
    gkg_error_help(error, "use the functions of SPARQL 1.1, or a cast such as "
                          "xsd:integer(?x)");
    return GKG_BAD_INPUT;
  }
  return GKG_OK;
}

static GkgStatus check_loaded(const GkgStore *store, GkgTerm graph,
                              GkgError *error) {
  if (gkg_tuples_has(&store->named, &graph)) {
    return GKG_OK;
  }
  gkg_error_set(error, GKG_BAD_INPUT,
                "the graph <%s> is not loaded, and FROM never fetches one",
                gkg_terms_text(store->terms, graph));
  gkg_error_help(error, "load it with --named IRI=FILE, or list the graphs "
                        "with SELECT ?g { GRAPH ?g {} }");
  return GKG_BAD_INPUT;
}

static GkgStatus copy_to_default(void *context, const GkgQuad *quad) {
  GkgExecution *execution = context;
  GKG_TRY(gkg_budget_tick(&execution->budget, execution->error));
  return gkg_store_add(execution->selected, quad->triple, 0, execution->error);
}

static GkgStatus copy_to_named(void *context, const GkgQuad *quad) {
  GkgExecution *execution = context;
  GKG_TRY(gkg_budget_tick(&execution->budget, execution->error));
  return gkg_quads_add(&execution->selected->quads, quad, NULL,
                       execution->error);
}

static GkgStatus copy_graph(GkgExecution *execution, GkgStore *store,
                            GkgTerm graph, GkgQuadSink copy) {
  GKG_TRY(check_loaded(store, graph, execution->error));
  return gkg_quads_scan(&store->quads, (GkgTriple){0}, graph, copy, execution,
                        execution->error);
}

static GkgStatus select_dataset(GkgExecution *execution, GkgStore *store) {
  const GkgQuery *query = execution->query;
  execution->dataset = execution->selected = gkg_store_new(store->terms);
  if (!execution->selected) {
    return GKG_OUT_OF_MEMORY(execution->error);
  }
  for (size_t i = 0; i < query->from_count; ++i) {
    GKG_TRY(copy_graph(execution, store, query->from[i], copy_to_default));
  }
  for (size_t i = 0; i < query->from_named_count; ++i) {
    GKG_TRY(copy_graph(execution, store, query->from_named[i], copy_to_named));
    GKG_TRY(gkg_tuples_add(&execution->selected->named, &query->from_named[i],
                           NULL, execution->error));
  }
  gkg_store_commit(execution->selected);
  return GKG_OK;
}

GkgStatus gkg_execution_start(GkgExecution *execution, GkgStore *store,
                              const GkgQuery *query, const GkgQueryRun *run,
                              GkgError *error) {
  *execution = (GkgExecution){.query = query,
                              .dataset = store,
                              .budget = gkg_budget_start(run->limits),
                              .now = run->now,
                              .error = error};
  execution->budget.demand = run->demand;
  GKG_TRY(check_runnable(store->terms, query, error));
  if (query->from_count || query->from_named_count) {
    GKG_TRY(select_dataset(execution, store));
  }
  const GkgPlanRequest request = {.store = execution->dataset,
                                  .pattern = query->root,
                                  .variable_count = query->variable_count};
  return gkg_plan_new(&request, &execution->plan, error);
}

GkgStatus gkg_execution_run(GkgExecution *execution, GkgRowSink sink,
                            void *context) {
  GkgTerm *row = calloc(execution->query->variable_count + 1, sizeof *row);
  const GkgRun run = {
      .view = GKG_VIEW_NOW,
      .epoch = 1,
      .evaluator = gkg_evaluator_new(execution->dataset->terms, execution->now),
      .budget = &execution->budget,
      .sink = sink,
      .context = context,
      .error = execution->error};
  const GkgStatus status = row && run.evaluator
                               ? gkg_plan_run(execution->plan, &run, row)
                               : GKG_OUT_OF_MEMORY(execution->error);
  gkg_evaluator_free(run.evaluator);
  free(row);
  return status == GKG_STOP ? GKG_OK : status;
}

void gkg_execution_end(GkgExecution *execution) {
  gkg_plan_free(execution->plan);
  gkg_store_free(execution->selected);
}
