#include "base/buffer.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool gkg_buffer_reserve(GkgBuffer *buffer, size_t extra) {
  if (buffer->failed || extra > SIZE_MAX / 4 - buffer->length) {
    buffer->failed = true;
    return false;
  }
  const size_t needed = buffer->length + extra + 1;
  if (buffer->data && needed <= buffer->capacity) {
    return true;
  }
  size_t capacity = buffer->capacity ? buffer->capacity * 2 : 64;
  capacity = capacity < needed ? needed : capacity;
  char *data = realloc(buffer->data, capacity);
  if (!data) {
    buffer->failed = true;
    return false;
  }
  data[buffer->length] = '\0';
  buffer->data = data;
  buffer->capacity = capacity;
  return true;
}

void gkg_buffer_add(GkgBuffer *buffer, const void *bytes, size_t length) {
  if (gkg_buffer_reserve(buffer, length) && length) {
    memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
  }
}

void gkg_buffer_add_text(GkgBuffer *buffer, const char *text) {
  gkg_buffer_add(buffer, text, strlen(text));
}

void gkg_buffer_add_char(GkgBuffer *buffer, char byte) {
  gkg_buffer_add(buffer, &byte, 1);
}

void gkg_buffer_add_utf8(GkgBuffer *buffer, uint32_t code_point) {
  static const unsigned char lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
  const size_t length = 1U + (code_point >= 0x80) + (code_point >= 0x800) +
                        (code_point >= 0x10000);
  unsigned char bytes[4];
  for (size_t i = length - 1; i > 0; --i) {
    bytes[i] = (unsigned char)(0x80 | (code_point & 0x3f));
    code_point >>= 6;
  }
  bytes[0] = (unsigned char)(lead[length] | code_point);
  gkg_buffer_add(buffer, bytes, length);
}

void gkg_buffer_printf(GkgBuffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  if (length < 0 || !gkg_buffer_reserve(buffer, (size_t)length)) {
    buffer->failed = true;
    return;
  }
  va_start(arguments, format);
  vsnprintf(buffer->data + buffer->length, (size_t)length + 1, format,
            arguments);
  va_end(arguments);
  buffer->length += (size_t)length;
}

void gkg_buffer_truncate(GkgBuffer *buffer, size_t length) {
  if (length < buffer->length) {
    buffer->length = length;
    buffer->data[length] = '\0';
  }
}

void gkg_buffer_free(GkgBuffer *buffer) {
  free(buffer->data);
  *buffer = (GkgBuffer){0};
}
