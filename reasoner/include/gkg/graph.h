// The reasoner's handle: load sources, reason, then query, explain or export.
// One thread uses a graph at a time.
#ifndef GKG_GRAPH_H
#define GKG_GRAPH_H

#include <gkg/format.h>
#include <gkg/source.h>

typedef struct GkgGraph GkgGraph;

typedef struct {
  /// A plain RDF reasoner: no links, guards, ageing or confidence. Data files
  /// then form the default graph, and only named graphs are named.
  bool bare;
  GkgLimits limits; ///< For each run of the rules, proof and query.
  /// Receives warnings, a line at a time. May be NULL.
  void (*note)(void *context, const char *text);
  void *context;
} GkgGraphOptions;

/// Returns an empty graph, or NULL without memory. `options` may be NULL.
GKG_API GkgGraph *gkg_graph_new(const GkgGraphOptions *options);

/// Releases `graph`, which may be NULL.
GKG_API void gkg_graph_free(GkgGraph *graph);

/// Bounds the facts that one run of the rules may add; past that, it fails with
/// GKG_OVER_LIMIT and names the rule. A new graph has 0, which means no bound.
GKG_API void gkg_graph_limit_derived(GkgGraph *graph, size_t most);

// Changing assertions. Each call happens whole or not at all.

/// Replaces what `source` asserts with what `reader` sends.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_load(GkgGraph *graph,
                                               const GkgSource *source,
                                               GkgReader reader, void *context,
                                               GkgError *error);

/// As gkg_graph_load, from RDF in UTF-8. The base IRI is the source's.
GKG_API GKG_NODISCARD GkgStatus
gkg_graph_load_rdf(GkgGraph *graph, const GkgSource *source, const char *text,
                   size_t length, GkgSyntax syntax, GkgError *error);

/// Withdraws all that a source asserts. An unknown source is no error.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_drop(GkgGraph *graph,
                                               const char *source_iri,
                                               GkgError *error);

/// Asserts one triple in a source, which starts as data if it is new.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_add(GkgGraph *graph,
                                              const char *source_iri,
                                              GkgTriple triple,
                                              GkgError *error);

/// Withdraws one triple from a source, or from every data source for NULL.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_remove(GkgGraph *graph,
                                                 const char *source_iri,
                                                 GkgTriple triple,
                                                 GkgError *error);

/// Sets the time against which readings age, in seconds since 1970. Until then
/// all of them count as current.
GKG_API void gkg_graph_set_time(GkgGraph *graph, int64_t as_of);

/// Brings the conclusions up to date, redoing only what the changes touch.
/// Every function that reads facts calls this first. After a failure the
/// assertions are intact, and the next call starts over.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_reason(GkgGraph *graph,
                                                 GkgError *error);

/// Reasons, and expects the next changes to be taken back before any others are
/// made. The conclusions are then restored from a record, which is much faster
/// than following the changes back. The results are the same either way.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_mark(GkgGraph *graph,
                                               GkgError *error);

// Images: a cache of a reasoned graph, for the build that wrote it.

/// Writes the sources and all conclusions. `stream` is a file that can seek.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_save(GkgGraph *graph, FILE *stream,
                                               GkgError *error);

/// Fills a new graph from the image at the present position of `file`. An image
/// that is damaged or from another build is GKG_BAD_INPUT. After any failure
/// the graph is good only for freeing. The file is mapped: it may be closed,
/// removed or replaced by renaming, but not rewritten, while the graph lives.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_restore(GkgGraph *graph, int file,
                                                  GkgError *error);

// Terms.

/// Gives the number of `node`, which lasts as long as the graph.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_term(GkgGraph *graph, GkgNode node,
                                               GkgTerm *term, GkgError *error);

/// The term spelled out. Its text ends in NUL and lasts as long as the graph.
GKG_API GkgNode gkg_graph_node(const GkgGraph *graph, GkgTerm term);

/// Predeclares a prefix for queries, rules, gkg_graph_parse_triple and output.
/// Those that shipped sources declare are predeclared already.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_declare(GkgGraph *graph,
                                                  GkgPrefix prefix,
                                                  GkgError *error);

/// The term as short Turtle on one line, for the caller to free; NULL without
/// memory.
GKG_API char *gkg_graph_spell(const GkgGraph *graph, GkgTerm term);

/// Reads "S P O" in SPARQL's syntax. A variable or [] gives GKG_ANY.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_parse_triple(GkgGraph *graph,
                                                       const char *text,
                                                       GkgTriple *triple,
                                                       GkgError *error);

// Reading facts.

typedef enum {
  GKG_FACTS_ALL,
  GKG_FACTS_ASSERTED, ///< Asserted, and neither blocked nor expired.
  GKG_FACTS_DERIVED,  ///< Not asserted.
} GkgFacts;

/// Sends each match in the default graph to `sink`, which may read the graph
/// but not change it. GKG_ANY matches every term. GKG_STOP gives GKG_OK.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_match(GkgGraph *graph,
                                                GkgTriple pattern,
                                                GkgFacts which,
                                                GkgTripleSink sink,
                                                void *context, GkgError *error);

/// Receives one assertion and the IRI of its source's graph.
typedef GkgStatus (*GkgAssertionSink)(void *context, GkgTriple triple,
                                      GkgTerm source);

/// As gkg_graph_match, over what one source asserts, or every source for NULL.
/// Blocked and expired assertions are included.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_match_sources(
    GkgGraph *graph, GkgTriple pattern, const char *source_iri,
    GkgAssertionSink sink, void *context, GkgError *error);

GKG_API GKG_NODISCARD GkgStatus gkg_graph_count(GkgGraph *graph, GkgFacts which,
                                                uint64_t *count,
                                                GkgError *error);

typedef struct {
  GkgFacts which;
  GkgSyntax syntax; ///< With graphs, each assertion goes in its source's.
  bool omit_shipped;
} GkgExport;

GKG_API GKG_NODISCARD GkgStatus gkg_graph_export(GkgGraph *graph,
                                                 const GkgExport *what,
                                                 FILE *stream, GkgError *error);

// SPARQL.

typedef struct {
  const char *text; ///< UTF-8, ending in NUL.
  const char *name; ///< For errors. May be NULL.
  const char *base; ///< May be NULL.
  int64_t now;      ///< For NOW(), in seconds since 1970.
  GkgResults results;
  GkgSyntax syntax; ///< For CONSTRUCT and DESCRIBE.
  bool syntax_only; ///< Parse, and write nothing.
  bool plan_only;   ///< Write the plan in place of the answer.
} GkgQueryRequest;

/// Writes the answer to a query of any form.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_query(GkgGraph *graph,
                                                const GkgQueryRequest *request,
                                                FILE *stream, GkgError *error);

/// Runs a SELECT query. The sink may read the graph but not change it.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_select(GkgGraph *graph,
                                                 const char *text,
                                                 GkgSolutionSink sink,
                                                 void *context,
                                                 GkgError *error);

#endif
