// Reports as JSON.
#ifndef GKG_REPORT_JSON_H
#define GKG_REPORT_JSON_H

#include "base/status.h"
#include "common/json_values.h"

/// Writes `value`, indented and with a final newline, and releases it. NULL
/// stands for memory that ran out.
GKG_NODISCARD GkgStatus gkg_json_write(json_t *value, FILE *stream,
                                       GkgError *error);

#endif
