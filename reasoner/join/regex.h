// XPath regular expressions, compiled once and matched within limits.
#ifndef GKG_JOIN_REGEX_H
#define GKG_JOIN_REGEX_H

#include "join/expr_value.h"

typedef struct GkgRegex GkgRegex;

enum {
  GKG_REGEX_DOT_ALL = 1,    ///< s
  GKG_REGEX_MULTI_LINE = 2, ///< m
  GKG_REGEX_ANY_CASE = 4,   ///< i
  GKG_REGEX_SPACED = 8,     ///< x
  GKG_REGEX_QUOTED = 16,    ///< q
};

/// Appends the PCRE2 pattern that means the same; false if it is not valid.
/// Beyond XPath, \b, \B, (?...) groups and any escaped punctuation are allowed.
bool gkg_regex_translate(GkgBuffer *out, const char *pattern, size_t length,
                         unsigned flags);

/// Gives NULL for an invalid pattern. The result lasts until the next call.
GKG_NODISCARD GkgStatus gkg_regex_get(const GkgExprScope *scope,
                                      const GkgValue *pattern, unsigned flags,
                                      GkgRegex **regex);

uint32_t gkg_regex_group_count(const GkgRegex *regex);

/// Finds the first match at or after `from` in `subject`, which is valid UTF-8.
/// Gives the start and end of it and of each group (SIZE_MAX where unmatched),
/// or NULL for none.
GKG_NODISCARD GkgStatus gkg_regex_find(const GkgExprScope *scope,
                                       GkgRegex *regex, const GkgValue *subject,
                                       size_t from, bool may_be_empty,
                                       const size_t **offsets);

void gkg_regexes_free(struct GkgRegexes *regexes);

#endif
