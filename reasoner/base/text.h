// Text as people save it, turned into clean UTF-8.
#ifndef GKG_BASE_TEXT_H
#define GKG_BASE_TEXT_H

#include "base/buffer.h"

/// Bounds on a regular file, and on a pipe or device, which may be endless.
typedef struct {
  size_t file_mib, stream_mib;
  const char *help; ///< What to do about a longer one.
} GkgReadLimit;

/// Appends all of `path` to `bytes`. "-" is standard input.
GKG_NODISCARD GkgStatus gkg_file_read_within(const char *path,
                                             GkgReadLimit limit,
                                             GkgBuffer *bytes, GkgError *error);

/// As gkg_file_read_within, with the limits for a file of facts.
GKG_NODISCARD GkgStatus gkg_file_read(const char *path, GkgBuffer *bytes,
                                      GkgError *error);

/// Rewrites `text` as UTF-8 without a byte-order mark. UTF-16 and UTF-32 are
/// converted; anything else that is not UTF-8 is refused with its line. Line
/// ends and NUL bytes stay. `name` is for errors.
GKG_NODISCARD GkgStatus gkg_text_decode(GkgBuffer *text, const char *name,
                                        GkgError *error);

/// Decodes the character at `text`, and returns its size in bytes, or 0 when
/// the `length` bytes there do not start with valid UTF-8.
size_t gkg_utf8_decode(const char *text, size_t length, uint32_t *code_point);

/// How many bytes at the start of `text` are valid UTF-8.
size_t gkg_utf8_valid_length(const char *text, size_t length);

/// Appends `text`, with U+FFFD for each byte that is not UTF-8.
void gkg_utf8_repair(GkgBuffer *out, const char *text);

/// Writes `text` with control characters and stray bytes as visible escapes, so
/// that it cannot drive a terminal or start a line.
void gkg_text_write_safe(FILE *stream, const char *text);

#endif
