// A query made ready to run: checked, given its dataset, and planned.
#ifndef GKG_SPARQL_RUN_H
#define GKG_SPARQL_RUN_H

#include "join/plan.h"
#include "sparql/query.h"

typedef struct {
  const GkgQuery *query;
  GkgStore *dataset;  ///< The caller's store, or `selected`.
  GkgStore *selected; ///< What FROM and FROM NAMED choose, or NULL.
  GkgPlan *plan;
  GkgBudget budget;
  int64_t now;
  GkgError *error;
} GkgExecution;

/// Call gkg_execution_end afterwards, whether or not this succeeds.
GKG_NODISCARD GkgStatus gkg_execution_start(GkgExecution *execution,
                                            GkgStore *store,
                                            const GkgQuery *query,
                                            const GkgQueryRun *run,
                                            GkgError *error);

/// Sends each solution to `sink` as a whole row, indexed by variable. GKG_STOP
/// from the sink gives GKG_OK.
GKG_NODISCARD GkgStatus gkg_execution_run(GkgExecution *execution,
                                          GkgRowSink sink, void *context);

void gkg_execution_end(GkgExecution *execution);

#endif
