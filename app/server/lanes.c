#include "server/import.h"
#include "server/state.h"

#include "base/budget.h"

#include <malloc.h>
#include <poll.h>

enum {
  MOST_TOGETHER = 64, ///< Imports that share one commit.
  WARM_SECONDS = 60,  ///< How long a graph out of use keeps up with the feed.
  MOST_WEAR = 2,      ///< At this, requests wait for the successor.
};

GkgStatus gkg_thread_start(pthread_t *thread, void *(*run)(void *),
                           void *context, GkgError *error) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, GKG_STACK_BYTES);
  const int failure = pthread_create(thread, &attributes, run, context);
  pthread_attr_destroy(&attributes);
  return failure ? GKG_FAIL(error, GKG_IO_FAILED, "cannot start a thread: %s",
                            strerror(failure))
                 : GKG_OK;
}

static void *build_successor(void *context) {
  GkgWorker *worker = context;
  GkgError error;
  if (gkg_replica_new(worker->server, &worker->successor, &error) != GKG_OK) {
    gkg_server_log_error(worker->server, "renew a graph", &error);
  }
  worker->built = true;
  return NULL;
}

static void take_successor(GkgWorker *worker) {
  pthread_join(worker->builder, NULL);
  worker->building = false;
  worker->built = false;
  if (worker->successor) {
    gkg_replica_free(worker->replica);
    worker->replica = worker->successor;
    worker->successor = NULL;
    ++worker->renewals;
    malloc_trim(0);
  }
}

/// Between requests: keeps the graph small, and ready for the next one.
static void tend(GkgWorker *worker) {
  GkgError ignored; // The next request meets it again.
  const double wear = gkg_replica_wear(worker->replica);
  if (wear >= 1 && !worker->building) {
    worker->building = gkg_thread_start(&worker->builder, build_successor,
                                        worker, &ignored) == GKG_OK;
  }
  if (worker->building && (worker->built || wear >= MOST_WEAR)) {
    take_successor(worker);
  }
  const bool warm =
      worker->lane == GKG_LANE_CHECK ||
      gkg_monotonic_ns() - worker->used_ns < WARM_SECONDS * 1000000000LL;
  if (warm && !worker->queued) {
    (void)!gkg_replica_catch_up(worker->replica, &ignored);
  }
}

static void finish(GkgWorker *worker, GkgTask *task) {
  pthread_mutex_lock(&worker->lock);
  task->done = true;
  pthread_cond_signal(&task->finished);
  pthread_mutex_unlock(&worker->lock);
}

/// Whether anyone still waits for the answer. If not, the task has failed.
static bool is_wanted(void *context) {
  GkgTask *task = context;
  struct pollfd peer = {task->socket, POLLRDHUP};
  if (task->request.server->closing) {
    task->status =
        GKG_REFUSE(&task->request, 503, &task->error, "the server is stopping");
  } else if (poll(&peer, 1, 0) > 0) {
    task->status = GKG_REFUSE(&task->request, GKG_CLIENT_LEFT, &task->error,
                              "the client closed the connection");
  }
  return task->status == GKG_OK;
}

/// Waits up to a second for tasks, and takes at most `most`. False means stop.
static bool take(GkgWorker *worker, GkgTask **tasks, size_t most,
                 size_t *count) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  ++until.tv_sec;
  pthread_mutex_lock(&worker->lock);
  if (!worker->first && !worker->stopping) {
    pthread_cond_timedwait(&worker->wake, &worker->lock, &until);
  }
  for (*count = 0; *count < most && worker->first; --worker->queued) {
    tasks[(*count)++] = worker->first;
    worker->first = worker->first->next;
  }
  const bool goes_on = *count || !worker->stopping;
  pthread_mutex_unlock(&worker->lock);
  return goes_on;
}

static void answer(GkgWorker *worker, GkgTask *task) {
  GkgError error = {0};
  task->request.demand = (GkgDemand){is_wanted, task};
  GkgStatus status =
      worker->replica
          ? GKG_OK
          : gkg_replica_new(worker->server, &worker->replica, &error);
  if (status == GKG_OK) {
    status = gkg_replica_answer(worker->replica, &task->request, &error);
  } else {
    task->request.status = 500;
  }
  if (status != GKG_OK && task->status == GKG_OK) {
    task->status = status;
    task->error = error;
  }
  worker->used_ns = gkg_monotonic_ns();
}

static void *serve_graph(void *context) {
  GkgWorker *worker = context;
  GkgTask *task = NULL;
  for (size_t count = 0; take(worker, &task, 1, &count);) {
    if (count && is_wanted(task)) {
      answer(worker, task);
    }
    if (count) {
      finish(worker, task);
    }
    if (worker->replica) {
      tend(worker);
    }
  }
  return NULL;
}

static void *serve_imports(void *context) {
  GkgWorker *worker = context;
  GkgTask *tasks[MOST_TOGETHER];
  for (size_t count = 0; take(worker, tasks, MOST_TOGETHER, &count);) {
    size_t wanted = 0;
    for (size_t i = 0; i < count; ++i) {
      if (is_wanted(tasks[i])) {
        tasks[wanted++] = tasks[i];
      } else {
        finish(worker, tasks[i]);
      }
    }
    gkg_imports_answer(worker->server, tasks, wanted);
    for (size_t i = 0; i < wanted; ++i) {
      finish(worker, tasks[i]);
    }
  }
  return NULL;
}

GkgStatus gkg_lanes_start(GkgServer *server, GkgError *error) {
  for (GkgLane lane = 0; lane < GKG_LANE_NONE; ++lane) {
    GkgWorker *worker = &server->workers[lane];
    *worker = (GkgWorker){server, lane, .lock = PTHREAD_MUTEX_INITIALIZER,
                          .wake = PTHREAD_COND_INITIALIZER};
    if (lane == GKG_LANE_CHECK) {
      GKG_TRY(gkg_replica_new(server, &worker->replica, error));
    }
    GKG_TRY(gkg_thread_start(
        &worker->thread, lane == GKG_LANE_IMPORT ? serve_imports : serve_graph,
        worker, error));
    worker->running = true;
  }
  return GKG_OK;
}

void gkg_lanes_stop(GkgServer *server) {
  for (GkgLane lane = 0; lane < GKG_LANE_NONE; ++lane) {
    GkgWorker *worker = &server->workers[lane];
    if (worker->running) {
      pthread_mutex_lock(&worker->lock);
      worker->stopping = true;
      pthread_cond_signal(&worker->wake);
      pthread_mutex_unlock(&worker->lock);
      pthread_join(worker->thread, NULL);
    }
    if (worker->building) {
      take_successor(worker);
    }
    gkg_replica_free(worker->replica);
  }
}

static void run_in(GkgServer *server, GkgLane lane, GkgTask *task) {
  GkgWorker *worker = &server->workers[lane];
  task->request.lane = lane;
  task->status = GKG_OK;
  task->next = NULL;
  task->done = false;
  pthread_cond_init(&task->finished, NULL);
  pthread_mutex_lock(&worker->lock);
  if (worker->queued >= server->options.limits.queued) {
    task->status = GKG_REFUSE(&task->request, 503, &task->error,
                              "too many requests of this kind are waiting");
    gkg_error_help(&task->error, "try again, or raise --max-queue");
    task->done = true;
  } else {
    *(worker->first ? &worker->last->next : &worker->first) = task;
    worker->last = task;
    ++worker->queued;
    pthread_cond_signal(&worker->wake);
  }
  while (!task->done) {
    pthread_cond_wait(&task->finished, &worker->lock);
  }
  pthread_mutex_unlock(&worker->lock);
  pthread_cond_destroy(&task->finished);
}

void gkg_lanes_run(GkgServer *server, GkgTask *task) {
  GkgRequest *request = &task->request;
  const GkgRoute *route = request->route;
  if (route->lane == GKG_LANE_NONE) {
    task->status = route->handle(request, &task->error);
    return;
  }
  run_in(server, route->choose_lane ? route->choose_lane(request) : route->lane,
         task);
  if (task->status == GKG_STOP) {
    request->notes.count = 0;
    run_in(server, GKG_LANE_REPORT, task);
  }
}
