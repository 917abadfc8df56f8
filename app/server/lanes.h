// The threads that answer requests, and their queues.
#ifndef GKG_SERVER_LANES_H
#define GKG_SERVER_LANES_H

#include "server/replica.h"

#include <pthread.h>
#include <stdatomic.h>

/// A request on its way through a lane.
typedef struct GkgTask {
  GkgRequest request;
  GkgStatus status;
  GkgError error;
  int socket;
  struct GkgTask *next;
  pthread_cond_t finished;
  bool done;
} GkgTask;

/// For the log and the metrics, the status of a request whose client has left.
enum { GKG_CLIENT_LEFT = 499 };

typedef struct {
  GkgServer *server;
  GkgLane lane;
  pthread_t thread;
  bool running;

  pthread_mutex_t lock; ///< Guards the queue, and the `done` of its tasks.
  pthread_cond_t wake;
  GkgTask *first, *last;
  atomic_size_t queued;
  bool stopping;

  GkgReplica *replica; ///< Made when it is first needed.
  int64_t used_ns;
  /// A thread builds `successor` while `replica` goes on answering.
  pthread_t builder;
  bool building;
  atomic_bool built;
  GkgReplica *successor;
  atomic_size_t renewals;
} GkgWorker;

/// Starts a thread with as much stack as the limits on nesting presume.
GKG_NODISCARD GkgStatus gkg_thread_start(pthread_t *thread,
                                         void *(*run)(void *), void *context,
                                         GkgError *error);

enum { GKG_STACK_BYTES = 8 << 20 };

/// Builds the graph for checks, and starts every lane.
GKG_NODISCARD GkgStatus gkg_lanes_start(GkgServer *server, GkgError *error);

/// No task may be waiting.
void gkg_lanes_stop(GkgServer *server);

/// Has the task's lane answer it, and waits for that. A full queue is 503.
void gkg_lanes_run(GkgServer *server, GkgTask *task);

#endif
