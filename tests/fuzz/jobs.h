// Jobs, for the targets that go on to use one.
#ifndef GKG_TESTS_FUZZ_JOBS_H
#define GKG_TESTS_FUZZ_JOBS_H

#include "fuzz/fuzz.h"

#include "actions/check_job.h"

/// The sealed job that `json` describes, or NULL with the cause in `error`.
GkgJob *receive_job(const char *json, size_t length, GkgError *error);

#endif
