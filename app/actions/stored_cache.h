// The reasoned graph of a store, kept in the file STORE-cache.
//
// It holds a list of the sources that went into it, with their digests. So it
// stays usable whatever happens to the store, even if that is replaced.
#ifndef GKG_ACTIONS_STORED_CACHE_H
#define GKG_ACTIONS_STORED_CACHE_H

#include "base/buffer.h"

#include <gkg/graph.h>

/// Reads the list into `sources`, and returns a descriptor that stands at the
/// graph's image. Gives -1 where there is no cache to trust. `first_terms` gets
/// the number of terms that the graph had when it was last built afresh.
int gkg_cache_open(const char *store, GkgBuffer *sources,
                   uint64_t *first_terms);

/// Replaces the cache in one step. It does nothing where it cannot, or while
/// another process is at it. `first_terms` is 0 for a graph that was built
/// afresh.
///
/// A graph keeps the term of every reading that it has ever held. Once those
/// have added a quarter, the cache is removed, so that the next reader starts
/// over.
void gkg_cache_write(const char *store, const GkgBuffer *sources,
                     GkgGraph *graph, uint64_t first_terms);

#endif
