// Job files. Each reader fills `job->file`, whose name is set already.
#ifndef GKG_JOBS_READ_H
#define GKG_JOBS_READ_H

#include "jobs/job.h"

/// Whether the text is meant as an sbatch script, whatever else it might pass
/// for.
bool gkg_job_is_script(const char *text);

/// Reads an sbatch script, and runs none of it. `text` ends in NUL.
GKG_NODISCARD GkgStatus gkg_job_read_script(GkgJob *job, const char *text,
                                            size_t length, GkgError *error);

/// Reads the pods of a Kubernetes manifest. `text` ends in NUL.
GKG_NODISCARD GkgStatus gkg_job_read_manifest(GkgJob *job, const char *text,
                                              size_t length, GkgError *error);

/// Reads YAML or JSON whose keys are the options. `text` ends in NUL.
GKG_NODISCARD GkgStatus gkg_job_read_keys(GkgJob *job, const char *text,
                                          size_t length, GkgError *error);

/// Keeps a statement of an RDF job file. Fits a GkgSink, with the job as its
/// context.
GKG_NODISCARD GkgStatus gkg_job_keep_statement(void *job,
                                               const GkgStatement *statement,
                                               GkgError *error);

/// Finds the one workload among the kept statements, and reads its options.
GKG_NODISCARD GkgStatus gkg_job_read_statements(GkgJob *job, GkgError *error);

/// Copies the statement into the job's arena, without its call.
GKG_NODISCARD GkgStatus gkg_job_copy_statement(GkgJob *job,
                                               const GkgStatement *statement,
                                               GkgStatement *copy,
                                               GkgError *error);

#endif
