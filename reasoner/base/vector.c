#include "base/vector.h"

void *gkg_vector_grow(void *items, size_t *capacity, size_t needed,
                      size_t item_size) {
  size_t larger = *capacity ? *capacity * 2 : 8;
  larger = larger < needed ? needed : larger;
  void *moved = reallocarray(items, larger, item_size);
  if (!moved) {
    return items;
  }
  *capacity = larger;
  return moved;
}
