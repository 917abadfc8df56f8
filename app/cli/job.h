// The flags that describe a job.
#ifndef GKG_CLI_JOB_H
#define GKG_CLI_JOB_H

#include "cli/command.h"

#include <gkg/check.h>

extern const GkgOptionGroup gkg_job_options;

/// --candidates and --read-models, for `gate`, and for a command with --gate.
extern const GkgOptionGroup gkg_gate_options;

/// Reads the file at `path`, which may be NULL, and the call's flags. The
/// caller frees `*job`, after a failure too.
GKG_NODISCARD GkgStatus gkg_call_read_job(const GkgCall *call, const char *path,
                                          GkgJob **job, GkgError *error);

#endif
