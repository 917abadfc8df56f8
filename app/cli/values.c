#include "cli/values.h"

#include "base/text.h"
#include "common/size.h"
#include "store/iri.h"
#include "store/time.h"

static GkgStatus refuse(const char *option, const char *value, const char *help,
                        GkgError *error) {
  gkg_error_set(error, GKG_BAD_INPUT, "--%s cannot be \"%s\"", option, value);
  gkg_error_help(error, "%s", help);
  return GKG_BAD_INPUT;
}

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
    if (strcasecmp(unit, units[i].name) == 0) {
      const double total = number * units[i].seconds;
      *seconds = total < longest ? total : longest;
      return GKG_OK;
    }
  }
  return refuse(option, text,
                "give a time above zero, such as 30, 500ms, 5m or 1h", error);
}

GkgStatus gkg_call_count(const GkgCall *call, const char *option, size_t most,
                         size_t *count, GkgError *error) {
  const char *text = gkg_call_value(call, option);
  if (!text) {
    return GKG_OK;
  }
  const size_t number = strtoul(text, NULL, 10);
  if (text[strspn(text, "0123456789")] || number < 1 || number > most) {
    char help[64];
    snprintf(help, sizeof help, "give a whole number from 1 to %zu", most);
    return refuse(option, text, help, error);
  }
  *count = number;
  return GKG_OK;
}

GkgStatus gkg_call_bytes(const GkgCall *call, const char *option, size_t *bytes,
                         GkgError *error) {
  const char *text = gkg_call_value(call, option);
  uint64_t size = 0;
  if (!text) {
    return GKG_OK;
  }
  if (gkg_size_parse(text, &size, error) != GKG_OK || !size) {
    return refuse(option, text,
                  "give a size above zero with its unit, such as 2GiB", error);
  }
  *bytes = size;
  return GKG_OK;
}

GkgStatus gkg_call_time(const GkgCall *call, const char *option,
                        int64_t *seconds, GkgError *error) {
  enum { DATE_LENGTH = sizeof "2026-03-01" - 1 };
  const char *text = gkg_call_value(call, option);
  if (!text) {
    return GKG_OK;
  }
  if (strcasecmp(text, "now") == 0) {
    *seconds = call->now;
    return GKG_OK;
  }
  char full[64];
  const int length = snprintf(full, sizeof full, "%s%s", text,
                              strlen(text) == DATE_LENGTH ? "T00:00:00" : "");
  if (length > DATE_LENGTH && length < (int)sizeof full) {
    if (full[DATE_LENGTH] == ' ') {
      full[DATE_LENGTH] = 'T';
    }
    if (gkg_time_parse(full, (size_t)length, seconds)) {
      return GKG_OK;
    }
  }
  return refuse(option, text,
                "give now, a date such as 2026-03-01, or a time such as "
                "2026-03-01T09:30:00Z",
                error);
}

GkgStatus gkg_call_past_time(const GkgCall *call, const char *option,
                             int64_t *seconds, GkgError *error) {
  enum { MOST_DIGITS = 9 };
  static const char units[] = "smhdw";
  static const int64_t lengths[] = {1, 60, 3600, 86400, 604800};
  const char *text = gkg_call_value(call, option);
  const size_t digits = text ? strspn(text, "0123456789") : 0;
  const char *unit =
      digits && digits <= MOST_DIGITS && strlen(text) == digits + 1
          ? strchr(units, text[digits])
          : NULL;
  if (unit) {
    *seconds = call->now - strtoll(text, NULL, 10) * lengths[unit - units];
  } else if (gkg_call_time(call, option, seconds, error) != GKG_OK) {
    gkg_error_help(error, "give a date such as 2026-03-01, a time such as "
                          "2026-03-01T09:30:00Z, or an age such as 12h or 7d");
    return GKG_BAD_INPUT;
  }
  return GKG_OK;
}

GkgStatus gkg_call_syntax(const GkgCall *call, GkgSyntax *syntax,
                          GkgError *error) {
  static const GkgChoice syntaxes[] = {
      {"turtle", GKG_SYNTAX_TURTLE}, {"ntriples", GKG_SYNTAX_NTRIPLES},
      {"nquads", GKG_SYNTAX_NQUADS}, {"trig", GKG_SYNTAX_TRIG},
      {"dot", GKG_SYNTAX_DOT},       {NULL}};
  int chosen = (int)*syntax;
  GKG_TRY(gkg_call_choice(call, "format", syntaxes, &chosen, error));
  *syntax = (GkgSyntax)chosen;
  return GKG_OK;
}

GkgStatus gkg_option_check_iri(const char *option, const char *iri,
                               GkgError *error) {
  const size_t length = strlen(iri);
  bool valid = gkg_iri_is_absolute(iri, length) &&
               gkg_utf8_valid_length(iri, length) == length;
  for (const char *at = iri; *at && valid; ++at) {
    valid = (unsigned char)*at > ' ' && !strchr("<>\"{}|^`\\", *at);
  }
  return valid ? GKG_OK
               : refuse(option, iri,
                        "give an absolute IRI without spaces or angle "
                        "brackets, such as urn:site:racks",
                        error);
}
