// The parts of a check's report that are about the job's speed.
#ifndef GKG_REPORT_CHECK_PERFORMANCE_H
#define GKG_REPORT_CHECK_PERFORMANCE_H

#include "actions/check.h"
#include "report/json.h"
#include "report/output.h"

/// Writes the bounds and the scaling, where the job has any.
GKG_NODISCARD GkgStatus gkg_speed_write(const GkgReport *report, GkgOutput out,
                                        GkgError *error);

/// Each adds the members that the job calls for, and returns its first
/// argument.
json_t *gkg_speed_workload_json(json_t *workload, const GkgJobSpeed *job);
json_t *gkg_speed_device_json(json_t *device, const GkgJobSpeed *job,
                              const GkgAssessment *assessment);
json_t *gkg_speed_placed_json(json_t *root, const GkgReport *report);

/// "ruled-out", "doubtful", "not-established" or "met". NULL without a
/// deadline.
const char *gkg_speed_deadline(const GkgJobSpeed *job,
                               const GkgAssessment *assessment);

#endif
