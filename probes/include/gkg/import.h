// Reads the reports of other tools.
#ifndef GKG_IMPORT_H
#define GKG_IMPORT_H

#include <gkg/term.h>

typedef struct {
  const char *text; ///< UTF-8.
  size_t length;
  const char *name; ///< For errors.
  const char *host; ///< For a report that names none. May be NULL.
} GkgReportInput;

/// The name of the report format that `text` is in, or NULL if none is known.
GKG_API const char *gkg_import_recognise(const char *text, size_t length);

/// Sends the report's facts to `sink`. After a failure the caller discards
/// what it was sent.
GKG_API GKG_NODISCARD GkgStatus gkg_import(const GkgReportInput *input,
                                           const GkgSink *sink,
                                           GkgError *error);

#endif
