// A set of fixed-width tuples of numbers, each known by its order of arrival.
// With a parallel array it serves as a map.
#ifndef GKG_BASE_TUPLES_H
#define GKG_BASE_TUPLES_H

#include "base/status.h"

#include <stdbool.h>

#define GKG_NOT_FOUND UINT32_MAX

/// Starts as {.width = N}. A width of 0 is allowed.
typedef struct {
  uint32_t width;
  uint32_t count;
  uint32_t *values;
  uint32_t *slots;
  uint32_t slot_count;
} GkgTuples;

/// Adds `tuple` unless present, and gives its position unless `position` is
/// NULL. It was new if `count` grew. `tuple` must not point into the set.
GKG_NODISCARD GkgStatus gkg_tuples_add(GkgTuples *set, const uint32_t *tuple,
                                       uint32_t *position, GkgError *error);

/// Makes sure that the next addition cannot fail.
GKG_NODISCARD GkgStatus gkg_tuples_reserve(GkgTuples *set, GkgError *error);

/// The position of `tuple`, or GKG_NOT_FOUND.
uint32_t gkg_tuples_find(const GkgTuples *set, const uint32_t *tuple);

static inline bool gkg_tuples_has(const GkgTuples *set, const uint32_t *tuple) {
  return gkg_tuples_find(set, tuple) != GKG_NOT_FOUND;
}

/// Valid until the next addition.
static inline const uint32_t *gkg_tuples_at(const GkgTuples *set,
                                            uint32_t position) {
  return set->values + (size_t)position * set->width;
}

/// Empties the set, in time proportional to what it held.
void gkg_tuples_clear(GkgTuples *set);

/// Releases the memory. The set is then empty and keeps its width.
void gkg_tuples_free(GkgTuples *set);

#endif
