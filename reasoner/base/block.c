#include "base/block.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static GkgBlockHeader *header_of(void *block) {
  return block ? (GkgBlockHeader *)block - 1 : NULL;
}

static bool fits(size_t count, size_t size) {
  return !size || count <= SIZE_MAX / 2 / size;
}

static void *start_block(GkgBlockHeader *header, size_t size) {
  if (!header) {
    return NULL;
  }
  *header = (GkgBlockHeader){.size = size};
  return header + 1;
}

void *gkg_block_resize(void *block, size_t count, size_t size) {
  GkgBlockHeader *old = header_of(block);
  if (!fits(count, size)) {
    return NULL;
  }
  size *= count;
  if (!old || !old->mapped) {
    return start_block(realloc(old, sizeof *old + size), size);
  }
  void *copy = start_block(malloc(sizeof *old + size), size);
  return copy ? memcpy(copy, block, size < old->size ? size : old->size) : NULL;
}

void *gkg_block_zeroed(size_t count, size_t size) {
  return fits(count, size)
             ? start_block(calloc(1, sizeof(GkgBlockHeader) + count * size),
                           count * size)
             : NULL;
}

void gkg_block_free(void *block) {
  if (block && !header_of(block)->mapped) {
    free(header_of(block));
  }
}
