// The loop of probe, compare and update, a step at a time. Nothing is kept from
// one step to the next but a place in the history.
#ifndef GKG_ACTIONS_WATCH_H
#define GKG_ACTIONS_WATCH_H

#include "actions/stored.h"

/// Starts as {store, probe}. Each step sets the time of both.
typedef struct {
  GkgStored store;
  GkgProbeOptions probe;
  /// Opens the graph by which leases are judged, which the caller keeps. NULL
  /// takes the store alone.
  GkgStatus (*open)(void *context, GkgGraph **graph, GkgError *error);
  void *context;
  bool started;
  int64_t seen; ///< The last change that was given out.
} GkgWatch;

/// Probes this machine. `reports` starts as {0}, and the caller frees it.
GKG_NODISCARD GkgStatus gkg_watch_probe(GkgWatch *watch, GkgReports *reports,
                                        GkgError *error);

/// Adds to each report its source's stored launches, while their driver and
/// runtime are unchanged. A probe that launches nothing would otherwise undo
/// what they showed: a tested configuration, or a wrong result.
GKG_NODISCARD GkgStatus gkg_watch_keep_launches(const GkgStored *store,
                                                GkgReports *reports,
                                                GkgError *error);

/// Stores `reports`, which stay readable, and records what follows for leases.
/// Unless NULL, `changes` receives all that the store has recorded since the
/// last step, whoever caused it. The caller frees it, after a failure too.
GKG_NODISCARD GkgStatus gkg_watch_deliver(GkgWatch *watch, GkgReports *reports,
                                          GkgChanges *changes, GkgError *error);

#endif
