// A job's OpenCL kernel: its options, and what building it showed.
#ifndef GKG_JOBS_KERNEL_H
#define GKG_JOBS_KERNEL_H

#include "common/emit.h"
#include "jobs/job.h"

/// Stands for the job at the start of the IRIs in `job->kernel.builds`.
#define GKG_BUILD_SUBJECT "urn:gpukg:built"

/// Reads sizes along up to three axes, such as 1024x768, whose product must not
/// exceed `most`.
GKG_NODISCARD GkgStatus gkg_extents_parse(const char *text, uint64_t most,
                                          GkgJobValue *value, GkgError *error);

/// Refuses the options of a kernel in a job that has none.
GKG_NODISCARD GkgStatus gkg_job_validate_kernel(const GkgJob *job,
                                                GkgError *error);

/// Adds to `job->kernel.builds`. Fits the `statement` of a GkgSink.
GKG_NODISCARD GkgStatus gkg_job_keep_build(void *job,
                                           const GkgStatement *statement,
                                           GkgError *error);

/// Sends the shape of the launch, and the builds.
void gkg_job_emit_kernel(const GkgJob *job, const char *iri, GkgEmitter *out);

#endif
