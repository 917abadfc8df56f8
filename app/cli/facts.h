// The graph of a command that may be given a job, but needs none.
#ifndef GKG_CLI_FACTS_H
#define GKG_CLI_FACTS_H

#include "cli/job.h"
#include "cli/sources.h"

/// As gkg_call_open_graph, and then asserts the job if `job_path` or a flag
/// describes one.
GKG_NODISCARD GkgStatus gkg_call_open_with_job(GkgCall *call,
                                               const char *job_path,
                                               GkgError *error);

#endif
