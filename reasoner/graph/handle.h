// What a GkgGraph is made of.
#ifndef GKG_GRAPH_HANDLE_H
#define GKG_GRAPH_HANDLE_H

#include "proof/score.h"
#include "sparql/parse.h"

#include <gkg/graph.h>

struct GkgGraph {
  GkgEngine engine;
  GkgScores scores;
  GkgLimits limits;
  GkgDemand demand; ///< For queries.
};

/// Reasons, and makes sure that the store has every score that could match
/// `pattern`.
GKG_NODISCARD GkgStatus gkg_graph_ready(GkgGraph *graph, GkgTriple pattern,
                                        GkgError *error);

/// Fails unless every term of `triple` is one of the graph's, or GKG_ANY.
GKG_NODISCARD GkgStatus gkg_graph_check_terms(const GkgGraph *graph,
                                              GkgTriple triple,
                                              GkgError *error);

/// Appends the predeclared prefixes, and then those of the sources under names
/// that are still free.
GKG_NODISCARD GkgStatus gkg_graph_output_prefixes(GkgGraph *graph,
                                                  GkgPrefixList *prefixes,
                                                  GkgError *error);

/// Parses `text` with the predeclared prefixes. `name` and `base` may be NULL.
GKG_NODISCARD GkgStatus gkg_graph_parse_query(GkgGraph *graph, const char *text,
                                              const char *name,
                                              const char *base,
                                              GkgQuery **query,
                                              GkgError *error);

/// As gkg_graph_query, for a query that is parsed already.
GKG_NODISCARD GkgStatus gkg_graph_answer(GkgGraph *graph, const GkgQuery *query,
                                         const GkgQueryRequest *request,
                                         FILE *stream, GkgError *error);

#endif
