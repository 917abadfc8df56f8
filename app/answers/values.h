// The values of options and of a request's parameters. Each function leaves its
// result as it is when `text` is NULL.
#ifndef GKG_ANSWERS_VALUES_H
#define GKG_ANSWERS_VALUES_H

#include "base/status.h"

#include <gkg/format.h>

#include <stdbool.h>

#define GKG_SYNTAX_NAMES "turtle (default), ntriples, nquads, trig or dot"

typedef struct {
  const char *word; ///< NULL ends a list.
  int meaning;
} GkgChoice;

/// The meanings are of GkgSyntax, and of GkgResults.
extern const GkgChoice gkg_syntax_choices[], gkg_results_choices[];

const char *gkg_syntax_media_type(GkgSyntax syntax);

/// Gives GKG_BAD_INPUT, as "--OPTION cannot be TEXT".
GKG_NODISCARD GkgStatus gkg_value_refuse(const char *option, const char *text,
                                         const char *help, GkgError *error);

GKG_NODISCARD GkgStatus gkg_value_choice(const char *option, const char *text,
                                         const GkgChoice *choices, int *meaning,
                                         GkgError *error);

/// true, false, 1 or 0. Empty text is true.
GKG_NODISCARD GkgStatus gkg_value_switch(const char *option, const char *text,
                                         bool *on, GkgError *error);

/// A whole number from `least` to `most`.
GKG_NODISCARD GkgStatus gkg_value_count(const char *option, const char *text,
                                        size_t least, size_t most,
                                        size_t *count, GkgError *error);

/// "now", a date or an xsd:dateTime, as seconds since 1970.
GKG_NODISCARD GkgStatus gkg_value_time(const char *option, const char *text,
                                       int64_t now, int64_t *seconds,
                                       GkgError *error);

/// As gkg_value_time, or an age: a whole number of s, m, h, d or w.
GKG_NODISCARD GkgStatus gkg_value_past_time(const char *option,
                                            const char *text, int64_t now,
                                            int64_t *seconds, GkgError *error);

/// Refuses `iri`, a value of `option`, unless it is an absolute IRI.
GKG_NODISCARD GkgStatus gkg_option_check_iri(const char *option,
                                             const char *iri, GkgError *error);

#endif
