// Puts changed copies of a job through the rules. Each replaces the job in the
// graph, which reasons only about the difference.
#ifndef GKG_ACTIONS_TRIAL_H
#define GKG_ACTIONS_TRIAL_H

#include "jobs/job.h"

#include <gkg/check.h>

enum { GKG_MOST_CHANGES = 6 };

typedef struct {
  size_t count;
  struct {
    const char *option;
    char value[80]; ///< Empty for a switch that is turned on.
  } flags[GKG_MOST_CHANGES];
  const char *dropped_need; ///< May be NULL.
  const char *added_need;   ///< May be NULL.
} GkgJobChange;

typedef struct {
  GkgGraph *graph;
  const GkgJob *job;
  const char *name; ///< The IRI under which the job was asserted.
  size_t left;      ///< How many more trials may run.
  bool cut_short;   ///< One was not run for that reason.
  GkgError *error;
} GkgTrials;

/// Adds a flag to `change`, which must have room.
void gkg_job_change_set(GkgJobChange *change, const char *option,
                        const char *value);

void gkg_job_change_set_number(GkgJobChange *change, const char *option,
                               uint64_t number);

/// Gives the changed job's verdict. A change that the job's options refuse, or
/// that is not tried, is infeasible.
GKG_NODISCARD GkgStatus gkg_trial_run(GkgTrials *trials,
                                      const GkgJobChange *change,
                                      GkgVerdict *verdict);

/// Gives the largest multiple of `step` up to `most` with which the job is
/// feasible, or 0. If the trials run out, it is the largest shown by then.
GKG_NODISCARD GkgStatus gkg_trial_largest(GkgTrials *trials, const char *option,
                                          uint64_t step, uint64_t most,
                                          uint64_t *largest);

#endif
