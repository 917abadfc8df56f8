// The lists in CUDA_VISIBLE_DEVICES and its like.
#ifndef GKG_COMMON_VISIBLE_H
#define GKG_COMMON_VISIBLE_H

#include <stddef.h>

/// Counts the entries up to the first that names no new one of `devices`.
size_t gkg_visible_count(const char *list, size_t devices);

#endif
