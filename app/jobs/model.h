// A job's model: reading it, checking its options, and asserting what it needs.
#ifndef GKG_JOBS_MODEL_H
#define GKG_JOBS_MODEL_H

#include "common/emit.h"
#include "jobs/job.h"

/// Reads the model that `setting` names, once. A file's model may yet be
/// overridden, so bad input is kept for gkg_job_validate_model.
GKG_NODISCARD GkgStatus gkg_job_read_model(GkgJob *job, GkgSetting *setting,
                                           GkgError *error);

/// Refuses a model that cannot be read, and options that would have no effect.
GKG_NODISCARD GkgStatus gkg_job_validate_model(const GkgJob *job,
                                               GkgError *error);

/// Sends the estimate's facts about `iri`, each citing what it follows from.
void gkg_job_emit_model(const GkgJob *job, const char *iri, GkgEmitter *out);

#endif
