// Runs a parsed query against a store.
//
// FROM and FROM NAMED choose among the store's named graphs. A query that names
// any other graph, uses SERVICE or calls an unknown function is refused, so
// none ever opens a file or a connection.
#ifndef GKG_SPARQL_QUERY_H
#define GKG_SPARQL_QUERY_H

#include "base/budget.h"
#include "sparql/parse.h"
#include "store/store.h"

#include <gkg/format.h>

typedef struct {
  GkgLimits limits;
  int64_t now; ///< What NOW() gives, in seconds since 1970.
  GkgDemand demand;
} GkgQueryRun;

/// How many variables the query projects.
static inline size_t gkg_query_width(const GkgQuery *query) {
  return query->root->select->projection_count;
}

/// The name of a projected variable, without the "?".
static inline const char *gkg_query_column(const GkgQuery *query,
                                           size_t column) {
  return query
      ->variable_names[query->root->select->projection[column].variable];
}

/// Sends each solution to `sink`. An ASK that holds has one, of no terms.
GKG_NODISCARD GkgStatus gkg_query_solve(GkgStore *store, const GkgQuery *query,
                                        const GkgQueryRun *run,
                                        GkgSolutionSink sink, void *context,
                                        GkgError *error);

/// Writes the answer to a SELECT or ASK. A query that fails or reaches a limit
/// writes nothing.
GKG_NODISCARD GkgStatus gkg_query_answer(GkgStore *store, const GkgQuery *query,
                                         const GkgQueryRun *run,
                                         GkgResults format, FILE *stream,
                                         GkgError *error);

/// Appends the graph that a CONSTRUCT or DESCRIBE gives, each triple once.
/// Failure appends nothing.
GKG_NODISCARD GkgStatus gkg_query_triples(GkgStore *store,
                                          const GkgQuery *query,
                                          const GkgQueryRun *run,
                                          GkgTriples *triples, GkgError *error);

/// Writes the steps that would answer the query, without running it.
GKG_NODISCARD GkgStatus gkg_query_plan(GkgStore *store, const GkgQuery *query,
                                       FILE *stream, GkgError *error);

#endif
