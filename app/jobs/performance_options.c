#include "jobs/performance_options.h"

#include "base/ascii.h"
#include "base/caseless.h"
#include "base/vector.h"
#include "common/quantity.h"
#include "common/size.h"

#include <math.h>
#include <string.h>

#define MOST_WORK 1e40
#define LEAST_SECONDS 1e-9
#define MOST_SECONDS 1e12
/// Few mean gigabytes by a number this large, and too few bytes only weaken a
/// bound.
#define LEAST_BARE_BYTES 1024

static const char digits[] = "0123456789";

static GkgStatus refuse(const char *text, const char *problem, const char *help,
                        GkgError *error) {
  gkg_error_set(error, GKG_BAD_INPUT, "\"%.80s\" %s", text, problem);
  gkg_error_help(error, "%s", help);
  return GKG_BAD_INPUT;
}

static const char *after_spaces(const char *text) {
  return text + strspn(text, " ");
}

static GkgStatus parse_operations(const char *text, double *count,
                                  GkgError *error) {
  static const char prefixes[] = "KMGTPEZY";
  static const char help[] =
      "write the operations of the whole job, such as 2e12, 2T or 2TFLOP";
  const size_t length = gkg_quantity_read(text, 0, count);
  const char *unit = after_spaces(text + length);
  const char *prefix =
      gkg_is_letter((uint8_t)*unit) ? strchr(prefixes, *unit & ~' ') : NULL;
  // A lone "e" is an exponent without its digits.
  if (length && prefix && strcmp(unit, "e") != 0) {
    gkg_quantity_read(text, 3 * (int)(prefix - prefixes + 1), count);
    ++unit;
  }
  if (length && gkg_caseless_find(unit, "/s")) {
    return refuse(text, "is a rate, not a count of operations", help, error);
  }
  const bool known = !*unit || gkg_caseless_compare(unit, "flop") == 0 ||
                     gkg_caseless_compare(unit, "flops") == 0;
  return length && known
             ? GKG_OK
             : refuse(text, "is not a count of operations", help, error);
}

/// A size, or any number before a size's unit, or a number that must be bytes.
static GkgStatus parse_traffic(const char *text, double *bytes,
                               GkgError *error) {
  const size_t length = gkg_quantity_read(text, 0, bytes);
  const char *unit = after_spaces(text + length);
  if (length && !*unit &&
      (*bytes == 0 || *bytes >= LEAST_BARE_BYTES || strpbrk(text, "eE"))) {
    return GKG_OK;
  }
  char one[8];
  uint64_t each = 0;
  if (length && *unit && strlen(unit) < sizeof one - 1 &&
      gkg_is_letter((uint8_t)*unit)) {
    snprintf(one, sizeof one, "1%s", unit);
    if (gkg_size_parse(one, &each, error) == GKG_OK) {
      *bytes = round(*bytes * (double)each);
      return GKG_OK;
    }
  }
  GKG_TRY(gkg_size_parse(text, &each, error));
  *bytes = (double)each;
  return GKG_OK;
}

static GkgStatus parse_share(const char *text, double *share, GkgError *error) {
  const size_t length = gkg_quantity_read(text, 0, share);
  const char *unit = after_spaces(text + length);
  const bool percent = strcmp(unit, "%") == 0;
  if (percent) {
    gkg_quantity_read(text, -2, share);
  }
  return length && (percent || !*unit) && *share <= 1
             ? GKG_OK
             : refuse(text, "is not a fraction from 0 to 1",
                      "write a twentieth as 0.05 or 5%", error);
}

/// From the longest to the shortest. Each name stands between spaces.
static const struct {
  const char *names;
  double times;
  int scale;
} time_units[] = {{" d day days ", 86400, 0},
                  {" h hr hrs hour hours ", 3600, 0},
                  {" m min mins minute minutes ", 60, 0},
                  {" s sec secs second seconds ", 1, 0},
                  {" ms ", 1, -3},
                  {" us \u00b5s \u03bcs ", 1, -6},
                  {" ns ", 1, -9}};

/// Reads terms such as "1h 30m", each in a shorter unit than the last.
static bool read_terms(const char *text, double *seconds) {
  size_t unit = 0;
  do {
    double number = 0;
    const size_t length = gkg_quantity_read(text, 0, &number);
    const char *name = after_spaces(text + length);
    const size_t letters = strcspn(name, "0123456789. ");
    char word[16];
    snprintf(word, sizeof word, " %.*s ", (int)letters, name);
    while (unit < GKG_COUNT(time_units) &&
           !gkg_caseless_find(time_units[unit].names, word)) {
      ++unit;
    }
    if (!length || unit == GKG_COUNT(time_units)) {
      return false;
    }
    gkg_quantity_read(text, time_units[unit].scale, &number);
    *seconds += number * time_units[unit++].times;
    text = after_spaces(name + letters);
  } while (*text);
  return true;
}

/// Reads H:MM:SS, or Slurm's D-HH:MM:SS, D-HH:MM and D-HH.
static bool read_clock(const char *text, double *seconds) {
  static const double lengths[] = {86400, 3600, 60, 1};
  const bool has_days = text[strspn(text, digits)] == '-';
  const size_t first = has_days ? 0 : 1;
  for (size_t field = first; field < GKG_COUNT(lengths); ++field) {
    const bool last = field + 1 == GKG_COUNT(lengths);
    double number = 0;
    const size_t length = gkg_quantity_read(text, 0, &number);
    if (!length || length != strspn(text, last ? "0123456789." : digits) ||
        (field > first && number * lengths[field] >= lengths[field - 1])) {
      return false;
    }
    *seconds += number * lengths[field];
    text += length;
    if (!*text) {
      return last || has_days;
    }
    if (*text++ != (field ? ':' : '-')) {
      return false;
    }
  }
  return false;
}

static GkgStatus parse_time(const char *text, double *seconds,
                            GkgError *error) {
  double number = 0;
  const size_t length = gkg_quantity_read(text, 0, &number);
  const char *rest = text + length;
  if (length && *rest == ':' && rest[1] &&
      !rest[1 + strspn(rest + 1, digits)]) {
    return refuse(text, "may be hours and minutes, or minutes and seconds",
                  "write all three, as in 1:30:00 or 0:01:30", error);
  }
  if (length && !*rest) {
    *seconds = number;
  } else if (!(*rest == ':' || *rest == '-' ? read_clock(text, seconds)
                                            : read_terms(text, seconds))) {
    return refuse(text, "is not a length of time",
                  "write how long the job may run, such as 250ms, 90s, 1h30m, "
                  "1:30:00 or 2-12:00:00",
                  error);
  }
  return *seconds >= LEAST_SECONDS && *seconds <= MOST_SECONDS
             ? GKG_OK
             : GKG_FAIL(error, GKG_BAD_INPUT,
                        "\"%.80s\" is not a time from 1ns to 1e12s", text);
}

GkgStatus gkg_performance_value_parse(GkgJobOptionType type, const char *text,
                                      GkgJobValue *value, GkgError *error) {
  double *real = &value->real;
  value->word = text;
  if (type == GKG_TAKES_TIME) {
    return parse_time(text, real, error);
  }
  if (type == GKG_TAKES_SHARE) {
    return parse_share(text, real, error);
  }
  GKG_TRY(type == GKG_TAKES_OPERATIONS ? parse_operations(text, real, error)
                                       : parse_traffic(text, real, error));
  return *real == 0 || (*real >= 1 && *real <= MOST_WORK)
             ? GKG_OK
             : GKG_FAIL(error, GKG_BAD_INPUT,
                        "\"%.80s\" is neither 0 nor from 1 to 1e40", text);
}

void gkg_performance_value_emit(GkgEmitter *out, const char *subject,
                                const char *property, double real) {
  enum { MOST_DIGITS = 18 };
  GkgBuffer text = {0};
  gkg_quantity_add_exact(&text, real);
  const char *written = gkg_buffer_text(&text);
  const char *type = text.length > MOST_DIGITS ? GKG_NS_XSD "double"
                     : strchr(written, '.')    ? GKG_NS_XSD "decimal"
                                               : GKG_NS_XSD "integer";
  if (out->status == GKG_OK) {
    out->status = gkg_buffer_status(&text, out->error);
  }
  gkg_emit(out, subject, property, gkg_node_literal(written, type));
  gkg_buffer_free(&text);
}
