// Describes a job, for <gkg/check.h>.
#ifndef GKG_JOB_H
#define GKG_JOB_H

#include <gkg/error.h>

/// What a job needs. It starts as one GPU of any kind.
typedef struct GkgJob GkgJob;

/// Returns NULL without memory.
GKG_API GkgJob *gkg_job_new(void);

/// Releases `job`, which may be NULL.
GKG_API void gkg_job_free(GkgJob *job);

/// Sets an option as the flag of that name does: ("memory", "24GiB"). A switch
/// takes "true", "false" or NULL for true. It overrides a file, whichever comes
/// first. Calls for "needs" add up. A failure leaves the job as it was.
GKG_API GKG_NODISCARD GkgStatus gkg_job_set(GkgJob *job, const char *option,
                                            const char *value, GkgError *error);

#endif
