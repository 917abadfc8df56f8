// Builds a job's kernel on this machine.
#ifndef GKG_ACTIONS_KERNEL_H
#define GKG_ACTIONS_KERNEL_H

#include <gkg/job.h>
#include <gkg/probe.h>

/// Reads the job's kernel file, if it has one, and builds it on each device
/// unless `probe` is NULL. The job keeps the outcomes as facts of its own, so
/// no other job or later check can take them for its own.
GKG_NODISCARD GkgStatus gkg_job_build_kernel(GkgJob *job,
                                             const GkgProbeOptions *probe,
                                             GkgError *error);

#endif
