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
