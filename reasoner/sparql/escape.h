// Copies text, with the characters that a format cannot hold replaced.
#ifndef GKG_SPARQL_ESCAPE_H
#define GKG_SPARQL_ESCAPE_H

#include "base/buffer.h"

#include <string.h>

/// Appends a string literal, without measuring it at run time.
#define GKG_ADD(out, literal)                                                  \
  gkg_buffer_add((out), "" literal, sizeof(literal) - 1)

/// A format's way with control characters and with up to four ASCII ones.
typedef struct {
  char special[4]; ///< Unused places hold NUL.
  void (*replace)(GkgBuffer *out, uint32_t code_point);
} GkgEscaping;

void gkg_escape_add(GkgBuffer *out, const char *text, size_t length,
                    const GkgEscaping *escaping);

/// How many bytes at the start of `text` are printable ASCII and not `special`.
size_t gkg_escape_plain_size(const char *text, size_t length,
                             const char special[4]);

#endif
