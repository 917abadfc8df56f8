// Tests on characters and strings that do not depend on the locale.
#ifndef GKG_BASE_ASCII_H
#define GKG_BASE_ASCII_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool gkg_is_digit(uint32_t code) {
  return code - '0' < 10;
}

static inline bool gkg_is_letter(uint32_t code) {
  return (code | 0x20) - 'a' < 26;
}

/// The value of a hexadecimal digit in either case, or -1.
static inline int gkg_hex_value(uint32_t code) {
  const uint32_t letter = (code | 0x20) - 'a';
  return gkg_is_digit(code) ? (int)(code - '0')
         : letter < 6       ? (int)letter + 10
                            : -1;
}

static inline bool gkg_is_hex(uint32_t code) {
  return gkg_hex_value(code) >= 0;
}

static inline bool gkg_is_blank(char c) {
  return c == ' ' || c == '\t';
}

static inline bool gkg_text_same(const char *left, const char *right) {
  return strcmp(left, right) == 0;
}

static inline bool gkg_text_starts(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static inline bool gkg_text_ends(const char *text, const char *end) {
  const size_t length = strlen(text);
  return length >= strlen(end) &&
         gkg_text_same(text + length - strlen(end), end);
}

#endif
