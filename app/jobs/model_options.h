// The values of the options that describe a model's use.
#ifndef GKG_JOBS_MODEL_OPTIONS_H
#define GKG_JOBS_MODEL_OPTIONS_H

#include "base/buffer.h"
#include "jobs/options.h"

/// As gkg_job_value_parse, for the types from GKG_TAKES_PATH to
/// GKG_TAKES_STAGE.
GKG_NODISCARD GkgStatus gkg_model_value_parse(GkgJobOptionType type,
                                              const char *text,
                                              GkgJobValue *value,
                                              GkgError *error);

/// As gkg_job_choices. Other types add nothing.
void gkg_model_choices(GkgJobOptionType type, GkgBuffer *choices);

#endif
