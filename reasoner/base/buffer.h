// A growing string.
#ifndef GKG_BASE_BUFFER_H
#define GKG_BASE_BUFFER_H

#include "base/status.h"

#include <stdbool.h>

/// Starts as {0}. Once memory runs out, `failed` stays set and appends do
/// nothing, so a caller checks once at the end.
typedef struct {
  char *data; ///< NUL-terminated, or NULL before the first append.
  size_t length, capacity;
  bool failed;
} GkgBuffer;

void gkg_buffer_add(GkgBuffer *buffer, const void *bytes, size_t length);
void gkg_buffer_add_text(GkgBuffer *buffer, const char *text);
void gkg_buffer_add_char(GkgBuffer *buffer, char byte);
void gkg_buffer_add_utf8(GkgBuffer *buffer, uint32_t code_point);
GKG_PRINTF(2)
void gkg_buffer_printf(GkgBuffer *buffer, const char *format, ...);

/// Makes room for `extra` more bytes and a NUL.
bool gkg_buffer_reserve(GkgBuffer *buffer, size_t extra);

/// Shortens the text to `length` bytes and keeps the memory.
void gkg_buffer_truncate(GkgBuffer *buffer, size_t length);

void gkg_buffer_free(GkgBuffer *buffer);

/// The text so far; never NULL.
static inline const char *gkg_buffer_text(const GkgBuffer *buffer) {
  return buffer->data ? buffer->data : "";
}

static inline GkgStatus gkg_buffer_status(const GkgBuffer *buffer,
                                          GkgError *error) {
  return buffer->failed ? GKG_OUT_OF_MEMORY(error) : GKG_OK;
}

#endif
