// The recorded runs of the workload in a check.
#ifndef GKG_ACTIONS_CHECK_RUNS_H
#define GKG_ACTIONS_CHECK_RUNS_H

#include "actions/lookup.h"

#include <gkg/check.h>

/// Text that a run does not have is NULL.
typedef struct {
  const char *id, *command, *started;
  const char *outcome; ///< Such as "succeeded" or "failed".
  const char *model, *driver;
  const char *throughput, *unit;
  GkgAmount order, devices, exit_status, signal;
  GkgAmount wall_ns, reported_ns, peak_bytes;
  GkgAmount utilisation, watts, degrees; ///< In thousandths.
  bool shared;
  bool relied_on; ///< A score or a claim about the placement rests on its time.
} GkgRecordedRun;

typedef struct {
  GkgRecordedRun *items; ///< The latest first.
  size_t count;
} GkgRecordedRuns;

/// Adds the runs of `job`, and the advice that rules draw from them, to a
/// report whose placement is made.
GKG_NODISCARD GkgStatus gkg_report_read_runs(GkgLookup *lookup, GkgTerm job,
                                             GkgReport *report);

#endif
