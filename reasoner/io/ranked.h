// Quads in their order of writing. Terms are replaced by their ranks, so that
// text is compared once for each term and not for each quad.
#ifndef GKG_IO_RANKED_H
#define GKG_IO_RANKED_H

#include "store/store.h"

/// The columns of a row, in order of sorting.
enum {
  GKG_ROW_GRAPH,
  GKG_ROW_SUBJECT,
  GKG_ROW_PREDICATE,
  GKG_ROW_OBJECT,
  GKG_ROW_WIDTH
};

typedef struct {
  uint32_t ranks[GKG_ROW_WIDTH];
} GkgRankedRow;

typedef struct {
  const GkgTerms *table;
  /// By rank: GKG_ANY, then rdf:type if it is used, then the rest by spelling.
  GkgNumbers terms;
  GkgRankedRow *rows; ///< Sorted, and all different.
  size_t count;
} GkgRanked;

/// Fills `ranked`, which is to be freed even after a failure. Without
/// `with_graphs`, every row is in the default graph.
GKG_NODISCARD GkgStatus gkg_ranked_build(GkgRanked *ranked,
                                         const GkgTerms *terms,
                                         const GkgQuad *quads, size_t count,
                                         bool with_graphs, GkgError *error);

void gkg_ranked_free(GkgRanked *ranked);

static inline GkgNode gkg_ranked_node(const GkgRanked *ranked, uint32_t rank) {
  return gkg_terms_node(ranked->table, ranked->terms.items[rank]);
}

static inline GkgKind gkg_ranked_kind(const GkgRanked *ranked, uint32_t rank) {
  return gkg_terms_kind(ranked->table, ranked->terms.items[rank]);
}

/// Whether row `at` exists and has the same ranks as row `other`, from the
/// graph up to `column`.
static inline bool gkg_ranked_continues(const GkgRanked *ranked, size_t other,
                                        size_t at, size_t column) {
  return at < ranked->count && memcmp(&ranked->rows[at], &ranked->rows[other],
                                      (column + 1) * sizeof(uint32_t)) == 0;
}

#endif
