// The direct path for the lines that make up nearly all of a large N-Triples or
// N-Quads file: absolute IRIs, single spaces, no escapes and no comment.
#ifndef GKG_IO_PLAIN_H
#define GKG_IO_PLAIN_H

#include <gkg/term.h>

typedef struct {
  GkgStatement statement; ///< Points into the text and into `suffix`.
  char suffix[256];       ///< The object's datatype or language.
} GkgPlainLine;

/// Reads the four nodes of the line at `at` and returns the start of the next.
/// NULL means that the line is not plain, and says nothing of its validity.
const char *gkg_plain_read(const char *at, const char *end, GkgPlainLine *line);

#endif
