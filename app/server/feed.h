// A copy in memory of the reports that are served. Graphs catch up from it, so
// no check waits for the disk while the server itself is writing.
#ifndef GKG_SERVER_FEED_H
#define GKG_SERVER_FEED_H

#include "actions/stored.h"

#include <pthread.h>
#include <stdatomic.h>

/// Encoded reports of one host. Once shared, it never changes.
typedef struct {
  atomic_size_t users;
  uint64_t digest;
  GkgBuffer bytes; ///< For each report, its size and then its encoding.
} GkgBundle;

/// Either is NULL where there are none.
typedef struct {
  GkgBundle *stored;
  GkgBundle *own; ///< From the server's own files and probe.
} GkgHostState;

/// A host keeps its position for ever.
typedef GKG_VECTOR(GkgHostState) GkgHostStates;

typedef struct {
  char *name;
  size_t position;
} GkgHostName;

/// Differs after every commit to a store, and when the file is replaced.
typedef struct {
  uint64_t device, inode, size, modified_ns, commits;
} GkgStamp;

typedef struct {
  const char *path;       ///< Of the store, or NULL.
  pthread_mutex_t update; ///< Held through a change. It guards the next three.
  GKG_VECTOR(GkgHostName) names; ///< In byte order.
  int file;
  GkgStamp stamp;
  pthread_mutex_t lock; ///< Held briefly. It guards the rest.
  GkgHostStates hosts;
  uint64_t generation;
  /// The server is writing, and will follow the store when it has done.
  atomic_bool writing;
} GkgFeed;

#define GKG_FEED(store)                                                        \
  {                                                                            \
    .path = (store), .update = PTHREAD_MUTEX_INITIALIZER, .file = -1,          \
    .lock = PTHREAD_MUTEX_INITIALIZER                                          \
  }

void gkg_feed_free(GkgFeed *feed);

/// Copies the hosts that differ in the store. If nothing has been written to
/// it, that takes a few system calls.
GKG_NODISCARD GkgStatus gkg_feed_follow(GkgFeed *feed, GkgError *error);

/// Replaces the reports that are in no store.
GKG_NODISCARD GkgStatus gkg_feed_set_own(GkgFeed *feed,
                                         const GkgReports *reports,
                                         GkgError *error);

typedef struct {
  size_t position;
  GkgHostState state;
} GkgHostChange;

typedef GKG_VECTOR(GkgHostChange) GkgHostChanges;

/// Lists the hosts that differ from `known`, which is of `*generation`, and
/// lengthens that to hold them. The caller releases each state.
GKG_NODISCARD GkgStatus gkg_feed_changes(GkgFeed *feed, GkgHostStates *known,
                                         uint64_t *generation,
                                         GkgHostChanges *changes,
                                         GkgError *error);

/// Appends the host's reports, the stored ones first.
GKG_NODISCARD GkgStatus gkg_host_state_decode(GkgHostState state,
                                              GkgReports *reports,
                                              GkgError *error);

void gkg_host_state_release(GkgHostState state);

/// Releases each state, and the list.
void gkg_host_states_free(GkgHostStates *states);

#endif
