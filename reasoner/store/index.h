// Finds the rows of a table that share a term in one column. Rows with the
// same key form a chain, newest first, so rows may be added during a walk.
#ifndef GKG_STORE_INDEX_H
#define GKG_STORE_INDEX_H

#include "base/hash.h"
#include "base/tuples.h"

#include <gkg/term.h>

typedef struct {
  GkgTerm key;
  uint32_t newest;
} GkgIndexSlot;

/// {0} is an index that is not built.
typedef struct {
  GkgIndexSlot *slots;
  uint32_t *older; ///< For each row, the next of its chain or GKG_NOT_FOUND.
  uint32_t mask;
  uint32_t key_count;
} GkgIndex;

/// Indexes `count` rows whose keys lie `stride` terms apart, with room for
/// `capacity` rows and, at first, `key_count` keys. False, and still not built,
/// without memory.
bool gkg_index_build(GkgIndex *index, const GkgTerm *keys, size_t stride,
                     uint32_t count, uint32_t capacity, uint32_t key_count);

/// Makes room for `capacity` rows.
bool gkg_index_resize(GkgIndex *index, uint32_t capacity);

/// Makes room for one more key.
bool gkg_index_reserve(GkgIndex *index);

void gkg_index_free(GkgIndex *index);

/// The slot that holds `key`, or the empty one where it belongs. The first
/// probe is the key itself, so that terms made together lie together, and
/// visiting them in order stays in the cache. Later probes scatter, so runs do
/// not merge.
static inline GkgIndexSlot *gkg_index_slot(const GkgIndex *index, GkgTerm key) {
  uint32_t at = key & index->mask;
  while (index->slots[at].key != key && index->slots[at].key) {
    at = (at + ((uint32_t)((key * 0x9e3779b97f4a7c15U) >> 32) | 1)) &
         index->mask;
  }
  return &index->slots[at];
}

/// The newest row with `key`, or GKG_NOT_FOUND. Go on with `older[row]`.
static inline uint32_t gkg_index_first(const GkgIndex *index, GkgTerm key) {
  const GkgIndexSlot *slot = gkg_index_slot(index, key);
  return slot->key ? slot->newest : GKG_NOT_FOUND;
}

/// Chains `row`, for which room has been made.
static inline void gkg_index_link(GkgIndex *index, GkgTerm key, uint32_t row) {
  GkgIndexSlot *slot = gkg_index_slot(index, key);
  index->older[row] = slot->key ? slot->newest : GKG_NOT_FOUND;
  index->key_count += !slot->key;
  *slot = (GkgIndexSlot){key, row};
}

#endif
