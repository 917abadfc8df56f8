// The characters of prefixed names and labels, which Turtle and SPARQL share.
#ifndef GKG_STORE_NAME_CHARS_H
#define GKG_STORE_NAME_CHARS_H

#include "base/ascii.h"
#include "base/status.h"

/// PN_CHARS_BASE
static inline bool gkg_starts_prefix(uint32_t code) {
  static const uint32_t ranges[][2] = {
      {0xc0, 0xd6},     {0xd8, 0xf6},     {0xf8, 0x2ff},    {0x370, 0x37d},
      {0x37f, 0x1fff},  {0x200c, 0x200d}, {0x2070, 0x218f}, {0x2c00, 0x2fef},
      {0x3001, 0xd7ff}, {0xf900, 0xfdcf}, {0xfdf0, 0xfffd}, {0x10000, 0xeffff},
  };
  for (size_t i = 0; i < GKG_COUNT(ranges) && code >= ranges[i][0]; ++i) {
    if (code <= ranges[i][1]) {
      return true;
    }
  }
  return gkg_is_letter(code);
}

static inline bool gkg_starts_name(uint32_t code) {
  return gkg_starts_prefix(code) || code == '_' || gkg_is_digit(code);
}

static inline bool gkg_continues_variable(uint32_t code) {
  return gkg_starts_name(code) || code == 0xb7 ||
         (code >= 0x300 && code <= 0x36f) || code == 0x203f || code == 0x2040;
}

/// PN_CHARS
static inline bool gkg_continues_name(uint32_t code) {
  return gkg_continues_variable(code) || code == '-';
}

#endif
