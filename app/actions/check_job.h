// Puts a job into a graph, as a source of its own.
#ifndef GKG_ACTIONS_CHECK_JOB_H
#define GKG_ACTIONS_CHECK_JOB_H

#include "jobs/wire.h"

#include <gkg/graph.h>

#define GKG_JOB_SOURCE "urn:gpukg:source:job"

/// As gkg_job_read_file, from UTF-8 that errors and proofs call `name`.
GKG_NODISCARD GkgStatus gkg_job_read_text(GkgJob *job, const char *name,
                                          const char *text, size_t length,
                                          GkgError *error);

/// Makes a sealed job of the JSON that "jobs/wire.h" describes. `others`, which
/// may be NULL, lists keys that are not the job's, and ends with NULL. The
/// caller frees `*job`, after a failure too.
GKG_NODISCARD GkgStatus gkg_job_receive(const GkgItem *object,
                                        const char *const *others, GkgJob **job,
                                        GkgError *error);

/// Asserts `job` in GKG_JOB_SOURCE, in place of any earlier one. The workload
/// keeps the IRI that its file gives it, unless other sources describe that
/// IRI differently.
GKG_NODISCARD GkgStatus gkg_job_assert(GkgGraph *graph, const GkgJob *job,
                                       GkgTerm *workload, GkgError *error);

/// Takes the job out of the graph again, which is quick if gkg_graph_mark came
/// before it and nothing else has changed. `status` is that of the work done
/// with the job, and its failure is the one that is returned.
GKG_NODISCARD GkgStatus gkg_job_withdraw(GkgGraph *graph, GkgStatus status,
                                         GkgError *error);

#endif
