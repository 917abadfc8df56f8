// Fails one allocation of the project's code. A program includes this once, and
// gkg_count_allocations in CMakeLists.txt sends the allocator's calls here.
#ifndef GKG_TESTS_COUNTDOWN_H
#define GKG_TESTS_COUNTDOWN_H

#include <stdbool.h>
#include <stddef.h>

/// The allocation that takes this to 0 fails.
static unsigned countdown;

static bool fails(void) {
  return countdown && --countdown == 0;
}

#define WRAP(name, parameters, arguments)                                      \
  void *real_##name parameters __asm__("__real_" #name);                       \
  void *wrap_##name parameters __asm__("__wrap_" #name);                       \
  void *wrap_##name parameters {                                               \
    return fails() ? NULL : real_##name arguments;                             \
  }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(reallocarray, (void *old, size_t count, size_t size), (old, count, size))

#endif
