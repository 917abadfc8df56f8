#include "store/index.h"

#include <stdlib.h>

enum { FIRST_SLOTS = 8 };

bool gkg_index_reserve(GkgIndex *index) {
  if (index->key_count <= index->mask / 2) {
    return true;
  }
  GkgIndex larger = *index;
  larger.mask = index->mask * 2 + 1;
  larger.slots = calloc((size_t)larger.mask + 1, sizeof *larger.slots);
  if (!larger.slots) {
    return false;
  }
  for (size_t i = 0; i <= index->mask; ++i) {
    if (index->slots[i].key) {
      *gkg_index_slot(&larger, index->slots[i].key) = index->slots[i];
    }
  }
  free(index->slots);
  *index = larger;
  return true;
}

bool gkg_index_resize(GkgIndex *index, uint32_t capacity) {
  uint32_t *older =
      reallocarray(index->older, (size_t)capacity + 1, sizeof *older);
  index->older = older ? older : index->older;
  return older != NULL;
}

bool gkg_index_build(GkgIndex *index, const GkgTerm *keys, size_t stride,
                     uint32_t count, uint32_t capacity, uint32_t key_count) {
  uint32_t mask = FIRST_SLOTS - 1;
  while (mask / 2 < key_count) {
    mask = mask * 2 + 1;
  }
  *index = (GkgIndex){.slots = calloc((size_t)mask + 1, sizeof *index->slots),
                      .mask = mask};
  bool built = index->slots && gkg_index_resize(index, capacity);
  for (uint32_t row = 0; built && row < count; ++row) {
    built = gkg_index_reserve(index);
    if (built) {
      gkg_index_link(index, keys[row * stride], row);
    }
  }
  if (!built) {
    gkg_index_free(index);
  }
  return built;
}

void gkg_index_free(GkgIndex *index) {
  free(index->slots);
  free(index->older);
  *index = (GkgIndex){0};
}
