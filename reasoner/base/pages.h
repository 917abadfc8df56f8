// Allocation for tables that may grow large.
#ifndef GKG_BASE_PAGES_H
#define GKG_BASE_PAGES_H

#include <stddef.h>

/// As reallocarray. A large block is given huge pages where the system allows,
/// which spares most page faults and address-translation misses.
void *gkg_pages_resize(void *block, size_t count, size_t size);

/// As calloc, likewise.
void *gkg_pages_zeroed(size_t count, size_t size);

#endif
