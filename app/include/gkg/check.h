// Will this job run, and where? The C form of `gpukg check`.
#ifndef GKG_CHECK_H
#define GKG_CHECK_H

#include <gkg/graph.h>
#include <gkg/job.h>

/// The answer to one check. It does not depend on its job or graph.
typedef struct GkgReport GkgReport;

/// The values are the exit statuses of `gpukg check`.
typedef enum {
  GKG_FEASIBLE = 0,   ///< No known fact keeps it from starting now.
  GKG_INFEASIBLE = 1, ///< No wait would help.
  GKG_UNKNOWN = 3,    ///< The known facts do not decide it.
  GKG_BUSY = 4,       ///< It would run if other work ended.
  GKG_MARGINAL = 5,   ///< What is available is within an estimate.
} GkgVerdict;

/// "feasible", "infeasible" and so on.
GKG_API const char *gkg_verdict_name(GkgVerdict verdict);

/// Reads Turtle, YAML or JSON, in place of any earlier file. "-" is standard
/// input. After a failure the job has no file.
GKG_API GKG_NODISCARD GkgStatus gkg_job_read_file(GkgJob *job, const char *path,
                                                  GkgError *error);

/// Judges `job` against `graph`, which holds the built-in rules and the
/// devices. The graph's assertions are the same afterwards.
GKG_API GKG_NODISCARD GkgStatus gkg_check(GkgGraph *graph, const GkgJob *job,
                                          GkgReport **report, GkgError *error);

GKG_API GkgVerdict gkg_report_verdict(const GkgReport *report);

/// The id of the device at `index` in the placement, and NULL after the last.
/// Only a feasible job has a placement.
GKG_API const char *gkg_report_placement(const GkgReport *report, size_t index);

/// Writes what `gpukg check --json` does. `summary` leaves out the devices.
GKG_API GKG_NODISCARD GkgStatus gkg_report_write_json(const GkgReport *report,
                                                      bool summary,
                                                      FILE *stream,
                                                      GkgError *error);

/// Releases `report`, which may be NULL.
GKG_API void gkg_report_free(GkgReport *report);

#endif
