// Chooses the best-linked of one host's devices.
#ifndef GKG_ACTIONS_PLACEMENT_LINKS_H
#define GKG_ACTIONS_PLACEMENT_LINKS_H

#include "actions/placement.h"

/// The distances between the pairs of some devices.
typedef struct {
  uint64_t worst, total;
} GkgSpread;

/// The link that both have, or NULL.
const GkgLink *gkg_links_shared(GkgLinks left, GkgLinks right);

/// Moves to the front the `taken` candidates whose worst link, and then the sum
/// of whose links, is shortest. `candidates` come and stay in order of their
/// concerns, which no link outweighs.
GkgSpread gkg_links_arrange(GkgCandidate *candidates, size_t count,
                            size_t taken);

#endif
