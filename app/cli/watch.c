#include "actions/watch.h"
#include "base/budget.h"
#include "cli/lease.h"
#include "cli/sources.h"
#include "cli/store.h"
#include "cli/values.h"
#include "report/changes.h"

#include <signal.h>
#include <sys/select.h>

enum { DEFAULT_SECONDS = 30, BILLION = 1000000000 };

static volatile sig_atomic_t stopping;

static void stop(int signal_number) {
  (void)signal_number;
  stopping = 1;
}

/// A second signal ends a step that hangs, and its transaction rolls back.
static void catch_signals(void) {
  const struct sigaction action = {
      .sa_handler = stop, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}

static void sleep_until(int64_t due) {
  sigset_t ending;
  sigset_t usual;
  sigemptyset(&ending);
  sigaddset(&ending, SIGINT);
  sigaddset(&ending, SIGTERM);
  sigprocmask(SIG_BLOCK, &ending, &usual);
  for (int64_t now = 0; !stopping && (now = gkg_monotonic_ns()) < due;) {
    const struct timespec left = {(time_t)((due - now) / BILLION),
                                  (long)((due - now) % BILLION)};
    pselect(0, NULL, NULL, NULL, &left, &usual);
  }
  sigprocmask(SIG_SETMASK, &usual, NULL);
}

typedef struct {
  GkgWatch watch;
  bool json;
  const GkgCall *remote; ///< Unless NULL, its server has the store.
  /// The notes of the step before and of this one, each ending in a newline.
  GkgBuffer said, saying;
} Watcher;

/// What the last step said too is no news.
static void note_once(void *context, const char *text) {
  Watcher *watcher = context;
  const size_t start = watcher->saying.length;
  gkg_buffer_printf(&watcher->saying, "%s\n", text);
  if (watcher->saying.failed ||
      !strstr(gkg_buffer_text(&watcher->said), watcher->saying.data + start)) {
    gkg_note_write(NULL, text);
  }
}

static GkgStatus write_changes(const Watcher *watcher,
                               const GkgChanges *changes, GkgError *error) {
  for (size_t i = 0; i < changes->events.count; ++i) {
    const GkgEvent *event = &changes->events.items[i];
    if (!watcher->json) {
      gkg_change_write_line(event, gkg_output_for(stdout));
      continue;
    }
    json_t *value = gkg_change_json(event);
    if (!value) {
      return GKG_OUT_OF_MEMORY(error);
    }
    json_dumpf(value, stdout, JSON_ENSURE_ASCII);
    json_decref(value);
    putchar('\n');
  }
  fflush(stdout);
  return GKG_OK;
}

/// Without a probe there are still leases to review and changes to show.
static GkgStatus step(Watcher *watcher, GkgError *error) {
  GkgReports reports = {0};
  GkgChanges changes = {0};
  GkgError failure = {0};
  gkg_buffer_free(&watcher->said);
  watcher->said = watcher->saying;
  watcher->saying = (GkgBuffer){0};
  if (gkg_watch_probe(&watcher->watch, &reports, &failure) != GKG_OK) {
    gkg_reports_free(&reports);
    gkg_stored_note(&watcher->watch.store, "the probe failed: %s",
                    failure.message);
  }
  GkgStatus status =
      stopping ? GKG_OK
      : watcher->remote
          ? gkg_remote_deliver(watcher->remote, &watcher->watch, &reports,
                               &changes, error)
          : gkg_watch_deliver(&watcher->watch, &reports, &changes, error);
  if (status == GKG_OK) {
    status = write_changes(watcher, &changes, error);
  }
  gkg_changes_free(&changes);
  gkg_reports_free(&reports);
  return status;
}

/// A store that fails at once is the wrong one. Later it may be a full disk, or
/// a server that was told to stop together with us.
static GkgStatus repeat(Watcher *watcher, double seconds, size_t count,
                        GkgError *error) {
  catch_signals();
  for (size_t done = 0; !stopping && !ferror(stdout);) {
    const int64_t due = gkg_monotonic_ns() + (int64_t)(seconds * BILLION);
    const GkgStatus status = step(watcher, error);
    ++done;
    if (!stopping && (done == count || (status != GKG_OK && done == 1))) {
      return status;
    }
    if (status != GKG_OK) {
      gkg_stored_note(&watcher->watch.store, "the update failed: %s",
                      error->message);
      *error = (GkgError){0};
    }
    sleep_until(due);
  }
  return GKG_OK;
}

static GkgStatus run(GkgCall *call, GkgError *error) {
  GkgCallStore store;
  double seconds = DEFAULT_SECONDS;
  size_t count = 0;
  GKG_TRY(gkg_call_seconds(call, "interval", &seconds, error));
  GKG_TRY(gkg_call_count(call, "count", INT32_MAX, &count, error));
  GKG_TRY(gkg_call_store(call, &store, error));
  Watcher watcher = {{store.stored}, gkg_call_has(call, "json"), store.remote};
  GkgWatch *watch = &watcher.watch;
  GKG_TRY(gkg_call_probe_options(call, &watch->probe, error));
  watch->probe.host = gkg_call_value(call, "host");
  watch->probe.launch = gkg_call_has(call, "launch");
  watch->store.graph.note = note_once;
  watch->store.graph.context = &watcher;
  watch->store.progress = NULL;
  if (gkg_call_has(call, "rules")) {
    watch->open = gkg_call_reopen;
    watch->context = call;
  }
  const GkgStatus status = repeat(&watcher, seconds, count, error);
  gkg_buffer_free(&watcher.said);
  gkg_buffer_free(&watcher.saying);
  return status;
}

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){
        {"interval", "TIME", "From one probe to the next (default: 30s)"},
        {"count", "N", "Stop after this many probes"},
        {"json", NULL, "Print each change as a line of JSON"},
        GKG_OWN_HOST_OPTION,
        {"launch", NULL, "Also run a small kernel on each device, each time"},
        {"rules", "FILE", "More rules, for choosing replacements; repeatable",
         true},
        GKG_PROBE_TIMEOUT_OPTION,
        {NULL}}};

const GkgCommand gkg_watch_command = {
    .name = "watch",
    .summary = "Probe this machine again and again, and print what changes",
    .details = "Each probe updates the store. When a leased device fails, the "
               "allocation and its workload change state, and a replacement is "
               "named. What others record in the store is printed too. SIGINT "
               "or SIGTERM ends it with status 0.",
    .examples = "gpukg watch --count 1\n"
                "gpukg watch --interval 10s --store fleet.db --json\n",
    .groups = {&options, &gkg_store_options, &gkg_server_wait_options},
    .run = run,
};
