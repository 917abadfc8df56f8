// Arrays that are either our own or lie in a mapped image. Their users need not
// know which: a mapped one is copied when it is resized, and never freed.
#ifndef GKG_BASE_BLOCK_H
#define GKG_BASE_BLOCK_H

#include <stddef.h>
#include <stdint.h>

/// Lies just before a block's bytes.
typedef struct {
  uint64_t size;
  uint64_t mapped;
} GkgBlockHeader;

/// As reallocarray.
void *gkg_block_resize(void *block, size_t count, size_t size);

/// As calloc.
void *gkg_block_zeroed(size_t count, size_t size);

/// As free.
void gkg_block_free(void *block);

#endif
