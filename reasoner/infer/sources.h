// Who asserts what: one graph of quads for each source.
#ifndef GKG_INFER_SOURCES_H
#define GKG_INFER_SOURCES_H

#include "store/spell.h"
#include "store/store.h"

#include <gkg/source.h>

typedef struct GkgEngine GkgEngine;

/// Its strings belong to the term table.
typedef GKG_VECTOR(GkgPrefix) GkgPrefixList;

/// Declares a prefix, or gives a declared one a new IRI.
GKG_NODISCARD GkgStatus gkg_prefix_list_set(GkgPrefixList *list,
                                            GkgTerms *terms, GkgPrefix prefix,
                                            GkgError *error);

static inline GkgPrefixes gkg_prefix_list_view(const GkgPrefixList *list) {
  return (GkgPrefixes){list->items, list->count};
}

/// A source, or a graph that a source's TriG or N-Quads names.
typedef struct {
  GkgTerm iri;
  GkgTerm graph; ///< Holds its quads: `iri`, unless SPARQL must not see it.
  GkgRole role;
  int64_t observed_at;
  GkgTuples placed; ///< The quads that it puts in other graphs.
  GkgPrefixList prefixes;
} GkgSourceInfo;

typedef struct {
  GkgTuples graphs; ///< In the order of `infos`.
  GKG_VECTOR(GkgSourceInfo) infos;
} GkgSources;

void gkg_sources_free(GkgSources *sources);

/// NULL for an unknown graph. Valid until a source is added.
static inline GkgSourceInfo *gkg_sources_find(const GkgSources *sources,
                                              GkgTerm graph) {
  const uint32_t at = gkg_tuples_find(&sources->graphs, &graph);
  return at == GKG_NOT_FOUND ? NULL : &sources->infos.items[at];
}

/// What a source says. A quad's graph is GKG_ANY unless the source names one.
typedef struct {
  GKG_VECTOR(GkgQuad) quads;
  GkgPrefixList prefixes;
} GkgContents;

/// Makes `contents` all that `source` asserts, or fails and changes no quad.
GKG_NODISCARD GkgStatus gkg_sources_replace(GkgEngine *engine,
                                            const GkgSource *source,
                                            GkgContents *contents,
                                            GkgError *error);

GKG_NODISCARD GkgStatus gkg_sources_drop(GkgEngine *engine, const char *iri,
                                         GkgError *error);

GKG_NODISCARD GkgStatus gkg_sources_add(GkgEngine *engine, const char *iri,
                                        GkgTriple triple, GkgError *error);

/// `iri` may be NULL, for every source of data.
GKG_NODISCARD GkgStatus gkg_sources_remove(GkgEngine *engine, const char *iri,
                                           GkgTriple triple, GkgError *error);

/// Whether the quads of `graph` belong to the default graph.
bool gkg_sources_in_default(const GkgEngine *engine, GkgTerm graph);

/// Whether rules in `graph` are run.
bool gkg_sources_hold_rules(const GkgEngine *engine, GkgTerm graph);

bool gkg_sources_is_shipped(const GkgEngine *engine, GkgTerm graph);

/// Whether a shipped source asserts something that matches `pattern`.
GKG_NODISCARD GkgStatus gkg_sources_ship(GkgEngine *engine, GkgTriple pattern,
                                         bool *shipped, GkgError *error);

typedef GKG_VECTOR(GkgQuad) GkgQuadList;

/// Appends the matching quads of `graph`, or of all for GKG_ANY, to `found`.
GKG_NODISCARD GkgStatus gkg_sources_collect(GkgEngine *engine,
                                            GkgTriple pattern, GkgTerm graph,
                                            GkgQuadList *found,
                                            GkgError *error);

#endif
