// The values of the options that bound a job's time.
#ifndef GKG_JOBS_PERFORMANCE_OPTIONS_H
#define GKG_JOBS_PERFORMANCE_OPTIONS_H

#include "common/emit.h"
#include "jobs/options.h"

/// Whether values of `type` are kept in GkgJobValue's `real`.
static inline bool gkg_job_type_is_real(GkgJobOptionType type) {
  return type >= GKG_TAKES_OPERATIONS && type <= GKG_TAKES_TIME;
}

/// As gkg_job_value_parse, for those types. The word is `text` itself.
GKG_NODISCARD GkgStatus gkg_performance_value_parse(GkgJobOptionType type,
                                                    const char *text,
                                                    GkgJobValue *value,
                                                    GkgError *error);

/// Sends `real` as Turtle would have it: an xsd:integer or an xsd:decimal, or
/// an xsd:double where it is too long for those.
void gkg_performance_value_emit(GkgEmitter *out, const char *subject,
                                const char *property, double real);

#endif
