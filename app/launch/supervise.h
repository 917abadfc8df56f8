// One command from its start to its release: sampling, renewing, and moving it
// when a device fails.
#ifndef GKG_LAUNCH_SUPERVISE_H
#define GKG_LAUNCH_SUPERVISE_H

#include "actions/leases.h"
#include "actions/watch.h"
#include "launch/record.h"

/// Starts with its first group of members filled.
typedef struct {
  GkgWatch watch; ///< Its `open` is set.
  const GkgJob *job;
  const char *const *command;
  double interval; ///< The most seconds between samples.
  size_t retries;
  bool shared, waits, quiet;

  GkgGraph *graph;   ///< What `watch.open` gave last.
  GkgReports probed; ///< The last probe.
  char lease[GKG_LEASE_ID_SIZE];
  const char *runtime; ///< The one that the job implies, or NULL.

  GkgArena arena;
  GkgJobKeys keys;
  GkgRun run;                     ///< The attempt in hand, or the last.
  bool interrupted, moved, ended; ///< Said of the lease.
  bool troubled; ///< The store or the probe has failed, and that was said.
  int64_t renewed_ms, stamp;
} GkgSupervision;

/// Writes a line of gpukg's own to standard error.
GKG_PRINTF(1) void gkg_run_say(const char *format, ...);

/// Probes this machine into `probed`, stores that, and opens `graph` afresh.
GKG_NODISCARD GkgStatus gkg_supervision_probe(GkgSupervision *job,
                                              GkgError *error);

/// Whether the store has been written since the last call.
bool gkg_supervision_has_news(GkgSupervision *job);

/// Watches the command of `keeper` until it ends. What goes wrong meanwhile is
/// said, and costs the command nothing.
void gkg_supervision_watch(GkgSupervision *job, const GkgKeeper *keeper);

/// Looks at the devices after the command. If that `failed` with one of them
/// and may be retried, it moves the lease.
void gkg_supervision_conclude(GkgSupervision *job, bool failed);

/// Has the command suspended before the last renewal runs out.
GkgOrder gkg_supervision_vouch(const GkgSupervision *job);

/// Runs the command on the lease, again where it must move, and releases the
/// lease with the record. `run` then says how it ended.
GKG_NODISCARD GkgStatus gkg_supervise(GkgSupervision *job, GkgError *error);

void gkg_supervision_free(GkgSupervision *job);

#endif
