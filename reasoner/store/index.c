#include "store/index.h"

#include "base/block.h"

enum { FIRST_SLOTS = 8 };

bool gkg_index_reserve(GkgIndex *index) {
  if (index->key_count <= index->mask / 2) {
    return true;
  }
  GkgIndex larger = *index;
  larger.mask = index->mask * 2 + 1;
  larger.slots =
      gkg_block_zeroed((size_t)larger.mask + 1, sizeof *larger.slots);
  if (!larger.slots) {
    return false;
  }
  for (size_t i = 0; i <= index->mask; ++i) {
    if (index->slots[i].key) {
      *gkg_index_slot(&larger, index->slots[i].key) = index->slots[i];
    }
  }
  gkg_block_free(index->slots);
  *index = larger;
  return true;
}

bool gkg_index_resize(GkgIndex *index, uint32_t capacity) {
  uint32_t *older =
      gkg_block_resize(index->older, (size_t)capacity + 1, sizeof *older);
  index->older = older ? older : index->older;
  return older != NULL;
}

bool gkg_index_build(GkgIndex *index, const GkgTerm *keys, size_t stride,
                     uint32_t count, uint32_t capacity, uint32_t key_count) {
  uint32_t mask = FIRST_SLOTS - 1;
  while (mask / 2 < key_count) {
    mask = mask * 2 + 1;
  }
  *index = (GkgIndex){
      .slots = gkg_block_zeroed((size_t)mask + 1, sizeof *index->slots),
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
  gkg_block_free(index->slots);
  gkg_block_free(index->older);
  *index = (GkgIndex){0};
}
