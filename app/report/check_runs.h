// Recorded runs, for people and as JSON.
#ifndef GKG_REPORT_CHECK_RUNS_H
#define GKG_REPORT_CHECK_RUNS_H

#include "actions/check_runs.h"
#include "report/json.h"
#include "report/output.h"

/// Appends how the run ended, how long it took and what was measured.
void gkg_run_add_account(GkgBuffer *text, const GkgRecordedRun *run);

/// Writes those that the report relies on, and the latest of the others.
GKG_NODISCARD GkgStatus gkg_runs_write(GkgRecordedRuns runs, GkgOutput out,
                                       GkgError *error);

json_t *gkg_runs_json(GkgRecordedRuns runs);

#endif
