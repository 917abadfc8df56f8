// Sends jobs through JSON, as to a server.
#ifndef GKG_TESTS_MODELS_TRAVEL_H
#define GKG_TESTS_MODELS_TRAVEL_H

#include "base/buffer.h"

#include <gkg/job.h>

/// The caller frees it.
char *job_text(const GkgJob *job);

/// Appends the statements of the job in `json`, with their origins.
GkgStatus receive_job(const char *json, GkgBuffer *statements, GkgError *error);

/// Asserts that `job` states the same at the other end.
void assert_travels(const GkgJob *job);

#endif
