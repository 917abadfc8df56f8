// Growing arrays of any type.
#ifndef GKG_BASE_VECTOR_H
#define GKG_BASE_VECTOR_H

#include "base/status.h"

#include <stdbool.h>
#include <stdlib.h>

/// A struct type that starts as {0}. Release it with free(vector.items).
#define GKG_VECTOR(Type)                                                       \
  struct {                                                                     \
    Type *items;                                                               \
    size_t count, capacity;                                                    \
  }

/// Makes room for `extra` more items; false without memory.
#define GKG_RESERVE(vector, extra)                                             \
  ((vector).capacity - (vector).count >= (extra) ||                            \
   ((vector).items = gkg_vector_grow((vector).items, &(vector).capacity,       \
                                     (vector).count + (extra),                 \
                                     sizeof(__typeof__(*(vector).items))),     \
    (vector).capacity - (vector).count >= (extra)))

/// Appends the last argument and evaluates to a GkgStatus.
#define GKG_PUSH(vector, error, ...)                                           \
  (GKG_RESERVE(vector, 1) ? ((vector).items[(vector).count] = (__VA_ARGS__),   \
                             ++(vector).count, GKG_OK)                         \
                          : GKG_OUT_OF_MEMORY(error))

/// Returns the larger array, or `items` with `capacity` unchanged on failure.
void *gkg_vector_grow(void *items, size_t *capacity, size_t needed,
                      size_t item_size);

typedef GKG_VECTOR(uint32_t) GkgNumbers;

#endif
