#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK = 1024, LARGEST_BLOCK = 1 << 20 };

typedef struct GkgArenaBlock {
  struct GkgArenaBlock *previous;
  size_t size;
  char bytes[];
} Block;

static char *take(GkgArena *arena, size_t size) {
  if (size > SIZE_MAX / 2) {
    return NULL;
  }
  size = (size + 7) & ~(size_t)7;
  if (!arena->block || arena->block->size - arena->used < size) {
    size_t room = arena->block ? arena->block->size * 2 : FIRST_BLOCK;
    room = room > LARGEST_BLOCK ? LARGEST_BLOCK : room;
    room = room < size ? size : room;
    Block *block = malloc(sizeof *block + room);
    if (!block) {
      return NULL;
    }
    block->previous = arena->block;
    block->size = room;
    *arena = (GkgArena){block, 0};
  }
  arena->used += size;
  return arena->block->bytes + arena->used - size;
}

void *gkg_arena_array(GkgArena *arena, size_t count, size_t size) {
  size_t total = 0;
  char *bytes =
      __builtin_mul_overflow(count, size, &total) ? NULL : take(arena, total);
  return bytes ? memset(bytes, 0, total) : NULL;
}

void *gkg_arena_copy(GkgArena *arena, const void *bytes, size_t size) {
  char *copy = size == SIZE_MAX ? NULL : take(arena, size + 1);
  if (copy) {
    if (size) {
      memcpy(copy, bytes, size);
    }
    copy[size] = '\0';
  }
  return copy;
}

static void free_blocks(Block *block) {
  while (block) {
    Block *previous = block->previous;
    free(block);
    block = previous;
  }
}

void gkg_arena_reset(GkgArena *arena) {
  if (arena->block) {
    free_blocks(arena->block->previous);
    arena->block->previous = NULL;
  }
  arena->used = 0;
}

void gkg_arena_free(GkgArena *arena) {
  free_blocks(arena->block);
  *arena = (GkgArena){0};
}
