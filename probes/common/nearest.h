// Finds the word that a mistyped one was meant to be.
#ifndef GKG_COMMON_NEAREST_H
#define GKG_COMMON_NEAREST_H

#include <stddef.h>

/// Starts as {typed}.
typedef struct {
  const char *typed;
  char word[64]; ///< Empty while no word offered is near.
  size_t distance;
} GkgNearest;

void gkg_nearest_offer(GkgNearest *nearest, const char *word);

#endif
