// RDF text in, statements out.
#ifndef GKG_IO_READ_H
#define GKG_IO_READ_H

#include "base/status.h"

#include <gkg/format.h>
#include <gkg/term.h>

typedef struct {
  const char *text; ///< UTF-8, as gkg_text_decode leaves it.
  size_t length;
  const char *name; ///< For errors, and its extension for guessing.
  const char *base; ///< An absolute IRI.
  GkgSyntax syntax;
} GkgRdfInput;

/// Sends each statement, with its line, to `sink`. It opens no file and no
/// connection. After a failure the caller discards what it was sent. Blank
/// labels are unique within the input, and the same on every reading.
/// The order is fixed too, but is not that of the lines.
/// A node's `text` may point into the input, so it need not end in NUL.
GKG_NODISCARD GkgStatus gkg_rdf_read(const GkgRdfInput *input,
                                     const GkgSink *sink, GkgError *error);

/// Whether the text starts the way one of the RDF syntaxes does.
bool gkg_rdf_recognise(const char *text, size_t length);

#endif
