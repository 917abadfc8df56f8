#include "base/pages.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

static void *advise(char *block, size_t size) {
  if (block && size >= HUGE_PAGE) {
    // Whole pages, so that the mapping stays in one piece and can still be
    // moved without copying. It is only advice, so failure changes nothing.
    const size_t before = (uintptr_t)block % (size_t)getpagesize();
    madvise(block - before, before + malloc_usable_size(block), MADV_HUGEPAGE);
  }
  return block;
}

void *gkg_pages_resize(void *block, size_t count, size_t size) {
  return advise(reallocarray(block, count, size), count * size);
}

void *gkg_pages_zeroed(size_t count, size_t size) {
  return advise(calloc(count, size), count * size);
}
