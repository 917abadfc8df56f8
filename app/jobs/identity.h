// What makes two jobs the same workload, so that a run of one is evidence about
// the other. Stored runs hold these keys, so their recipe must not change.
#ifndef GKG_JOBS_IDENTITY_H
#define GKG_JOBS_IDENTITY_H

#include "jobs/job.h"

#include <limits.h>

typedef struct {
  char text[33];
} GkgDigest;

/// The values of gpu:workloadKey, gpu:problemKey and gpu:shapeKey.
typedef struct {
  char workload[PATH_MAX + 8];
  GkgDigest problem, shape;
} GkgJobKeys;

/// 128 bits of SHA-256, in hex.
GkgDigest gkg_digest(const char *bytes, size_t length);

/// Notes where the job's file lies, if `path` is a file that stays.
GKG_NODISCARD GkgStatus gkg_job_locate(GkgJob *job, const char *path,
                                       GkgError *error);

GKG_NODISCARD GkgStatus gkg_job_keys(const GkgJob *job, GkgJobKeys *keys,
                                     GkgError *error);

/// Sends the keys as facts about `iri`.
GKG_NODISCARD GkgStatus gkg_job_emit_keys(const GkgJob *job, const char *iri,
                                          const GkgSink *sink, GkgError *error);

#endif
