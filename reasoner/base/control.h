// The characters that no output passes on as they are.
#ifndef GKG_BASE_CONTROL_H
#define GKG_BASE_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// Whether the character would drive a terminal, end a line or reorder the text
/// around it: C0, DEL, C1, the line and paragraph separators, and the
/// bidirectional controls.
static inline bool gkg_is_control(uint32_t code) {
  if (code < 0xa0) {
    return code < 0x20 || code >= 0x7f;
  }
  return code == 0x61c || code == 0x200e || code == 0x200f ||
         (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

/// The size in bytes of the control character that starts the `length` bytes of
/// UTF-8 at `text`, or 0 for anything else. `length` is at least 1.
static inline size_t gkg_control_size(const char *text, size_t length,
                                      uint32_t *code) {
  const unsigned char *bytes = (const unsigned char *)text;
  size_t size = 0;
  if (bytes[0] < 0x80) {
    *code = bytes[0];
    size = 1;
  } else if ((bytes[0] == 0xc2 || bytes[0] == 0xd8) && length >= 2) {
    *code = (bytes[0] & 0x1fU) << 6 | (bytes[1] & 0x3fU);
    size = 2;
  } else if (bytes[0] == 0xe2 && length >= 3) {
    *code = 0x2000 | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3fU);
    size = 3;
  }
  return size && gkg_is_control(*code) ? size : 0;
}

#endif
