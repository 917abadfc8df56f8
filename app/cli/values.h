// Options whose values are quantities, times and syntaxes. Each function leaves
// its result as it is when the option is not given.
#ifndef GKG_CLI_VALUES_H
#define GKG_CLI_VALUES_H

#include "cli/command.h"

/// A positive number of seconds, or of the unit after it: ms, s, m or h.
GKG_NODISCARD GkgStatus gkg_call_seconds(const GkgCall *call,
                                         const char *option, double *seconds,
                                         GkgError *error);

/// A whole number from 1 to `most`.
GKG_NODISCARD GkgStatus gkg_call_count(const GkgCall *call, const char *option,
                                       size_t most, size_t *count,
                                       GkgError *error);

/// A size above zero, with its unit.
GKG_NODISCARD GkgStatus gkg_call_bytes(const GkgCall *call, const char *option,
                                       size_t *bytes, GkgError *error);

/// "now", a date or an xsd:dateTime, as seconds since 1970.
GKG_NODISCARD GkgStatus gkg_call_time(const GkgCall *call, const char *option,
                                      int64_t *seconds, GkgError *error);

/// As gkg_call_time, or an age: a whole number of s, m, h, d or w.
GKG_NODISCARD GkgStatus gkg_call_past_time(const GkgCall *call,
                                           const char *option, int64_t *seconds,
                                           GkgError *error);

/// The value of --format.
GKG_NODISCARD GkgStatus gkg_call_syntax(const GkgCall *call, GkgSyntax *syntax,
                                        GkgError *error);

#endif
