// The subject-object pairs of one predicate.
//
// Rows are appended and never move between commits, so "the rows from n on" is
// what is new since n. Adding may move the arrays: a scan that calls out keeps
// a row number and reads through the relation each time.
#ifndef GKG_STORE_RELATION_H
#define GKG_STORE_RELATION_H

#include "base/vector.h"
#include "store/index.h"

enum { GKG_SUBJECT, GKG_OBJECT };

typedef struct {
  GkgTerm side[2]; ///< By GKG_SUBJECT and GKG_OBJECT.
} GkgPair;

enum {
  GKG_ROW_GONE = 1,    ///< Removed before the last commit.
  GKG_ROW_LEAVING = 2, ///< Removed since the last commit.
  GKG_ROW_FRESH = 4,   ///< Added since the last commit.
  GKG_ROW_DERIVED = 8, ///< Holds only because a rule derives it.
};

/// Which facts a scan sees. Each value is the row flags that it skips.
typedef enum {
  GKG_VIEW_NOW = GKG_ROW_GONE | GKG_ROW_LEAVING,
  GKG_VIEW_BEFORE = GKG_ROW_GONE | GKG_ROW_FRESH, ///< As at the last commit.
  GKG_VIEW_GIVEN = GKG_VIEW_NOW | GKG_ROW_DERIVED,
} GkgView;

typedef struct {
  GkgTerm predicate;
  uint32_t count; ///< Rows, removed ones included.
  uint32_t capacity;
  uint32_t committed; ///< `count` at the last commit.
  uint32_t gone;
  GkgPair *rows;
  uint8_t *flags;
  /// Open addressing. The bits of `mask` hold row + 1, the rest part of the
  /// hash, so that most misses never touch `rows`.
  uint32_t *slots;
  uint32_t mask;
  GkgIndex index[2];   ///< Built on first use, then kept up.
  uint8_t searches[2]; ///< Made without an index, which a few do not repay.
  GkgNumbers removed;  ///< Rows marked as leaving since the last commit.
  GkgNumbers revived;  ///< Rows that were leaving and came back.
  struct {
    uint32_t at_count, keys;
  } estimate[2];
} GkgRelation;

/// Returns an empty relation, or NULL without memory.
GkgRelation *gkg_relation_new(GkgTerm predicate);
void gkg_relation_free(GkgRelation *relation);

static inline uint64_t gkg_pair_hash(GkgPair pair) {
  return gkg_hash_number((uint64_t)pair.side[1] << 32 | pair.side[0]);
}

/// The slot that holds `pair`, or the empty one where it belongs.
static inline uint32_t *gkg_relation_slot(const GkgRelation *relation,
                                          GkgPair pair, uint64_t hash) {
  const uint32_t mask = relation->mask;
  const uint32_t tag = (uint32_t)(hash >> 32) & ~mask;
  for (uint32_t at = (uint32_t)hash & mask;; at = (at + 1) & mask) {
    const uint32_t held = relation->slots[at];
    if (!held ||
        ((held & ~mask) == tag &&
         memcmp(&relation->rows[(held & mask) - 1], &pair, sizeof pair) == 0)) {
      return &relation->slots[at];
    }
  }
}

/// The row that holds `pair` in `view`, or GKG_NOT_FOUND.
static inline uint32_t gkg_relation_find(const GkgRelation *relation,
                                         GkgPair pair, GkgView view) {
  const uint32_t held = *gkg_relation_slot(relation, pair, gkg_pair_hash(pair));
  const uint32_t row = (held & relation->mask) - 1;
  return held && !(relation->flags[row] & view) ? row : GKG_NOT_FOUND;
}

/// Adds each pair unless present. `origin` is GKG_ROW_DERIVED, or 0 for a given
/// fact, which also makes a derived row given. Large batches are faster.
GKG_NODISCARD GkgStatus gkg_relation_add(GkgRelation *relation,
                                         const GkgPair *pairs, size_t count,
                                         uint8_t origin, GkgError *error);

/// Marks a present row as leaving, and as no longer given.
GKG_NODISCARD GkgStatus gkg_relation_remove(GkgRelation *relation, uint32_t row,
                                            GkgError *error);

/// Makes the present state the "before" view. Row numbers may change, and
/// indexes may need building again.
void gkg_relation_commit(GkgRelation *relation);

/// Removes every row at once.
void gkg_relation_clear(GkgRelation *relation);

GKG_NODISCARD GkgStatus gkg_relation_build_index(GkgRelation *relation,
                                                 int side, GkgError *error);

/// Makes `index[side]` usable until the next commit or clearing.
static inline GkgStatus gkg_relation_index(GkgRelation *relation, int side,
                                           GkgError *error) {
  return relation->index[side].slots
             ? GKG_OK
             : gkg_relation_build_index(relation, side, error);
}

/// About how many different terms stand on `side`; at least 1. Builds no index.
uint32_t gkg_relation_distinct(GkgRelation *relation, int side);

#endif
