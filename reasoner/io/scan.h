// The characters of Turtle's tokens, and runs of them sixteen bytes at a time.
#ifndef GKG_IO_SCAN_H
#define GKG_IO_SCAN_H

#include "base/ascii.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef unsigned char GkgBytes __attribute__((vector_size(16)));

/// Whether the character, or each of a vector of bytes, is barred from IRIs.
#define GKG_BREAKS_IRI(code)                                                   \
  (((code) <= ' ') | ((code) == '"') | (((code) | 2) == '>') |                 \
   (((code) | 2) == '^') | ((code) == '`') |                                   \
   (((code) >= '{') & ((code) <= '}')))

/// The sixteen bytes at `at`, with zeros in place of any from `end` on.
static inline GkgBytes gkg_scan_load(const char *at, const char *end) {
  GkgBytes bytes = {0};
  if (end - at >= (long)sizeof bytes) {
    memcpy(&bytes, at, sizeof bytes);
  } else {
    memcpy(&bytes, at, (size_t)(end - at));
  }
  return bytes;
}

/// The position of the first byte that is set, or 16.
static inline size_t gkg_scan_first(GkgBytes marks) {
  uint64_t halves[2];
  memcpy(halves, &marks, sizeof halves);
  const uint64_t half = halves[0] ? halves[0] : halves[1];
  if (!half) {
    return sizeof marks;
  }
  const int bits = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
                       ? __builtin_ctzll(half)
                       : __builtin_clzll(half);
  return (halves[0] ? 0U : 8U) + (size_t)bits / 8;
}

/// The first byte that cannot stand for itself in an IRI, or `end`.
static inline const char *gkg_scan_iri(const char *at, const char *end) {
  size_t run = 0;
  do {
    const GkgBytes bytes = gkg_scan_load(at, end);
    run = gkg_scan_first((GkgBytes)GKG_BREAKS_IRI(bytes));
    at += run;
  } while (run == sizeof(GkgBytes));
  return at;
}

/// The first `quote`, backslash or control character, or `end`.
static inline const char *gkg_scan_string(const char *at, const char *end,
                                          unsigned char quote) {
  size_t run = 0;
  do {
    const GkgBytes bytes = gkg_scan_load(at, end);
    run = gkg_scan_first(
        (GkgBytes)((bytes < ' ') | (bytes == quote) | (bytes == '\\')));
    at += run;
  } while (run == sizeof(GkgBytes));
  return at;
}

/// The end of the language tag that starts at `at`; `at` if none does.
static inline const char *gkg_scan_language(const char *at, const char *end) {
  const char *start = at;
  while (at < end && gkg_is_letter((unsigned char)*at)) {
    ++at;
  }
  while (at > start && at < end && *at == '-') {
    const char *part = at + 1;
    while (part < end && (gkg_is_letter((unsigned char)*part) ||
                          gkg_is_digit((unsigned char)*part))) {
      ++part;
    }
    if (part == at + 1) {
      break;
    }
    at = part;
  }
  return at;
}

static inline bool gkg_is_language(const char *tag) {
  const char *end = tag + strlen(tag);
  return end > tag && gkg_scan_language(tag, end) == end;
}

#endif
