// Many small allocations that are released together.
#ifndef GKG_BASE_ARENA_H
#define GKG_BASE_ARENA_H

#include <stddef.h>

/// Starts as {0}. What it hands out never moves.
typedef struct {
  struct GkgArenaBlock *block;
  size_t used;
} GkgArena;

/// Zeroed room for `count` items, aligned to 8 bytes; NULL without memory.
void *gkg_arena_array(GkgArena *arena, size_t count, size_t size);

#define GKG_NEW(arena, Type, count)                                            \
  ((Type *)gkg_arena_array((arena), (count), sizeof(Type)))

/// A copy of `size` bytes with a NUL after it; NULL without memory.
void *gkg_arena_copy(GkgArena *arena, const void *bytes, size_t size);

/// Takes back everything handed out, and keeps one block for reuse.
void gkg_arena_reset(GkgArena *arena);

void gkg_arena_free(GkgArena *arena);

#endif
