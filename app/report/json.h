// Reports as JSON. Like Jansson's own functions, these give NULL without memory
// and accept it, so a caller checks once, in gkg_json_write.
#ifndef GKG_REPORT_JSON_H
#define GKG_REPORT_JSON_H

#include "base/status.h"

#include <jansson.h>

/// A string, or null for NULL. Bytes that are not UTF-8 become U+FFFD.
json_t *gkg_json_text(const char *text);

/// Appends `item` and returns `array`. On failure it releases both.
json_t *gkg_json_append(json_t *array, json_t *item);

/// Sets a member and returns `object`. On failure it releases both.
json_t *gkg_json_set(json_t *object, const char *key, json_t *value);

/// Writes `value`, indented and with a final newline, and releases it.
GKG_NODISCARD GkgStatus gkg_json_write(json_t *value, FILE *stream,
                                       GkgError *error);

#endif
