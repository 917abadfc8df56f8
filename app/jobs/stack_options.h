// The values of the options that describe a job's build. They are only checked
// here; rules/stacks.ttl gives them their meaning.
#ifndef GKG_JOBS_STACK_OPTIONS_H
#define GKG_JOBS_STACK_OPTIONS_H

#include "jobs/options.h"

/// As gkg_job_value_parse, for GKG_TAKES_TOOLKIT, GKG_TAKES_TARGETS and
/// GKG_TAKES_LIBRARIES.
GKG_NODISCARD GkgStatus gkg_stack_value_parse(GkgJobOptionType type,
                                              const char *text,
                                              GkgJobValue *value,
                                              GkgError *error);

#endif
