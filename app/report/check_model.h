// The part of a check's report that is about the job's model.
#ifndef GKG_REPORT_CHECK_MODEL_H
#define GKG_REPORT_CHECK_MODEL_H

#include "actions/check_model.h"
#include "report/json.h"
#include "report/output.h"

/// Writes the breakdown and the assumptions, if the job has a model.
GKG_NODISCARD GkgStatus gkg_model_use_write(const GkgModelUse *model,
                                            GkgOutput out, GkgError *error);

/// Appends "LOW to HIGH".
void gkg_model_use_add_range(GkgBuffer *text, const GkgModelUse *model);

/// Adds the model's members, if there is one, and returns `workload`.
json_t *gkg_model_use_json(json_t *workload, const GkgModelUse *model);

#endif
