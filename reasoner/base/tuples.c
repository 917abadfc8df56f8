#include "base/tuples.h"

#include "base/hash.h"

#include <stdlib.h>

enum { FIRST_SLOTS = 16 };

/// The slot that holds `tuple`, or the empty one where it belongs.
static uint32_t *locate(const GkgTuples *set, const uint32_t *tuple) {
  uint64_t hash = 0;
  for (uint32_t i = 0; i < set->width; ++i) {
    hash = gkg_hash_number(hash ^ tuple[i]);
  }
  const uint32_t mask = set->slot_count - 1;
  for (uint32_t at = (uint32_t)hash & mask;; at = (at + 1) & mask) {
    if (!set->slots[at]) {
      return &set->slots[at];
    }
    const uint32_t *held = gkg_tuples_at(set, set->slots[at] - 1);
    uint32_t same = 0;
    while (same < set->width && held[same] == tuple[same]) {
      ++same;
    }
    if (same == set->width) {
      return &set->slots[at];
    }
  }
}

static bool grow(GkgTuples *set) {
  if (set->slot_count > UINT32_MAX / 2) {
    return false;
  }
  const uint32_t slot_count =
      set->slot_count ? set->slot_count * 2 : FIRST_SLOTS;
  uint32_t *values = reallocarray(
      set->values, (size_t)slot_count / 2 * set->width + 1, sizeof *values);
  if (!values) {
    return false;
  }
  set->values = values;
  uint32_t *slots = calloc(slot_count, sizeof *slots);
  if (!slots) {
    return false;
  }
  free(set->slots);
  set->slots = slots;
  set->slot_count = slot_count;
  for (uint32_t i = 0; i < set->count; ++i) {
    *locate(set, gkg_tuples_at(set, i)) = i + 1;
  }
  return true;
}

GkgStatus gkg_tuples_reserve(GkgTuples *set, GkgError *error) {
  return set->count < set->slot_count / 2 || grow(set)
             ? GKG_OK
             : GKG_OUT_OF_MEMORY(error);
}

GkgStatus gkg_tuples_add(GkgTuples *set, const uint32_t *tuple,
                         uint32_t *position, GkgError *error) {
  GKG_TRY(gkg_tuples_reserve(set, error));
  uint32_t *slot = locate(set, tuple);
  if (!*slot) {
    for (uint32_t i = 0; i < set->width; ++i) {
      set->values[(size_t)set->count * set->width + i] = tuple[i];
    }
    *slot = ++set->count;
  }
  if (position) {
    *position = *slot - 1;
  }
  return GKG_OK;
}

uint32_t gkg_tuples_find(const GkgTuples *set, const uint32_t *tuple) {
  return set->count ? *locate(set, tuple) - 1 : GKG_NOT_FOUND;
}

void gkg_tuples_clear(GkgTuples *set) {
  if (set->slot_count / FIRST_SLOTS > set->count + 1) {
    gkg_tuples_free(set);
  } else if (set->count) {
    memset(set->slots, 0, set->slot_count * sizeof *set->slots);
    set->count = 0;
  }
}

void gkg_tuples_free(GkgTuples *set) {
  free(set->values);
  free(set->slots);
  *set = (GkgTuples){.width = set->width};
}
