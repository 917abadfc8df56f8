#include "report/json.h"

#include <stdbool.h>

GkgStatus gkg_json_write(json_t *value, FILE *stream, GkgError *error) {
  // Fifteen digits print 0.9 as 0.9.
  const size_t flags = JSON_INDENT(2) | JSON_REAL_PRECISION(15);
  const bool written = value && json_dumpf(value, stream, flags) == 0;
  json_decref(value);
  if (!written && !ferror(stream)) {
    return GKG_OUT_OF_MEMORY(error);
  }
  fputc('\n', stream);
  return GKG_OK;
}
