#include "cli/values.h"

#include "base/caseless.h"
#include "common/size.h"

#include <string.h>

GkgStatus gkg_call_seconds(const GkgCall *call, const char *option,
                           double *seconds, GkgError *error) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"", 1},   {"ms", 0.001}, {"s", 1},
               {"m", 60}, {"min", 60},   {"h", 3600}};
  // About thirty years, which still fits a count of nanoseconds.
  const double longest = 1e9;
  const char *text = gkg_call_value(call, option);
  if (!text) {
    return GKG_OK;
  }
  char *unit = NULL;
  const double number = strtod(text, &unit);
  const bool is_plain = unit == text + strspn(text, "0123456789.");
  unit += strspn(unit, " ");
  for (size_t i = 0; is_plain && number > 0 && i < GKG_COUNT(units); ++i) {
    if (gkg_caseless_compare(unit, units[i].name) == 0) {
      const double total = number * units[i].seconds;
      *seconds = total < longest ? total : longest;
      return GKG_OK;
    }
  }
  return gkg_value_refuse(option, text,
                          "give a time above zero, such as 30, 500ms, 5m or 1h",
                          error);
}

GkgStatus gkg_call_count(const GkgCall *call, const char *option, size_t most,
                         size_t *count, GkgError *error) {
  return gkg_value_count(option, gkg_call_value(call, option), 1, most, count,
                         error);
}

GkgStatus gkg_call_bytes(const GkgCall *call, const char *option, size_t *bytes,
                         GkgError *error) {
  const char *text = gkg_call_value(call, option);
  uint64_t size = 0;
  if (!text) {
    return GKG_OK;
  }
  if (gkg_size_parse(text, &size, error) != GKG_OK || !size) {
    return gkg_value_refuse(
        option, text, "give a size above zero with its unit, such as 2GiB",
        error);
  }
  *bytes = size;
  return GKG_OK;
}

GkgStatus gkg_call_time(const GkgCall *call, const char *option,
                        int64_t *seconds, GkgError *error) {
  return gkg_value_time(option, gkg_call_value(call, option), call->now,
                        seconds, error);
}

GkgStatus gkg_call_past_time(const GkgCall *call, const char *option,
                             int64_t *seconds, GkgError *error) {
  return gkg_value_past_time(option, gkg_call_value(call, option), call->now,
                             seconds, error);
}

GkgStatus gkg_call_syntax(const GkgCall *call, GkgSyntax *syntax,
                          GkgError *error) {
  int chosen = (int)*syntax;
  GKG_TRY(gkg_call_choice(call, "format", gkg_syntax_choices, &chosen, error));
  *syntax = (GkgSyntax)chosen;
  return GKG_OK;
}
