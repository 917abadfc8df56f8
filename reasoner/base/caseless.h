// Compares text without regard to the case of ASCII letters. The C library's
// functions follow the locale, and in a Turkish one "I" is not "i".
#ifndef GKG_BASE_CASELESS_H
#define GKG_BASE_CASELESS_H

#include <stddef.h>

static inline int gkg_lower(int byte) {
  return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

/// As strcasecmp, strncasecmp and strcasestr in the C locale.
int gkg_caseless_compare(const char *left, const char *right);
int gkg_caseless_compare_n(const char *left, const char *right, size_t most);
char *gkg_caseless_find(const char *text, const char *part);

#endif
