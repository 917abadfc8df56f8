#include "common/quantity.h"

#include "base/ascii.h"
#include "base/vector.h"
#include "store/digits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_LIMIT = 1000, MOST_EXPONENT_DIGITS = 3 };

static size_t read_exponent(const char *text, int *exponent) {
  if (*text != 'e' && *text != 'E') {
    return 0;
  }
  const size_t start = 1 + (text[1] == '+' || text[1] == '-');
  const size_t count = strspn(text + start, "0123456789");
  if (!count || count > MOST_EXPONENT_DIGITS) {
    return 0;
  }
  *exponent = (int)strtol(text + 1, NULL, 10);
  return start + count;
}

size_t gkg_quantity_read(const char *text, int scale, double *value) {
  GkgDigits digits;
  size_t length = gkg_is_digit((uint8_t)*text) || *text == '.'
                      ? gkg_digits_read(text, strlen(text), &digits)
                      : 0;
  if (length) {
    int exponent = 0;
    length += read_exponent(text + length, &exponent);
    *value = gkg_digits_to_real(&digits, exponent + scale, false);
  }
  return length;
}

const char *gkg_quantity_read_signed(const char *text, double *value) {
  const char *digits = text + (*text == '-' || *text == '+');
  const size_t length = gkg_quantity_read(digits, 0, value);
  if (length && *text == '-') {
    *value = -*value;
  }
  return length ? digits + length : NULL;
}

static void add_digits(GkgBuffer *text, double value, bool rounded) {
  if (value == 0) {
    gkg_buffer_add_char(text, '0');
    return;
  }
  int64_t digits = 0;
  int exponent = gkg_digits_of_real(value < 0 ? -value : value, false, &digits);
  for (; rounded && digits >= SHOWN_LIMIT; ++exponent) {
    digits = (digits + (digits < 10 * (int64_t)SHOWN_LIMIT ? 5 : 0)) / 10;
  }
  char written[24];
  snprintf(written, sizeof written, "%" PRId64, digits);
  gkg_buffer_add_text(text, value < 0 ? "-" : "");
  gkg_digits_write(text, written, exponent, false);
}

void gkg_quantity_add_exact(GkgBuffer *text, double value) {
  add_digits(text, value, false);
}

void gkg_quantity_add(GkgBuffer *text, double value) {
  add_digits(text, value, true);
}

void gkg_quantity_add_prefixed(GkgBuffer *text, double value,
                               const char *unit) {
  static const char *const prefixes[] = {"",  "k", "M", "G", "T",
                                         "P", "E", "Z", "Y"};
  size_t power = 0;
  for (; value >= 999.5 && power + 1 < GKG_COUNT(prefixes); ++power) {
    value /= 1000;
  }
  gkg_quantity_add(text, value);
  gkg_buffer_printf(text, " %s%s", prefixes[power], unit);
}

void gkg_quantity_add_time(GkgBuffer *text, double seconds) {
  static const struct {
    double from, seconds;
    const char *name;
  } units[] = {{0, 1e-9, "ns"},     {1e-6, 1e-6, "us"}, {1e-3, 1e-3, "ms"},
               {1, 1, "s"},         {120, 60, "min"},   {7200, 3600, "h"},
               {172800, 86400, "d"}};
  size_t at = 0;
  while (at + 1 < GKG_COUNT(units) && seconds >= units[at + 1].from) {
    ++at;
  }
  gkg_quantity_add(text, seconds / units[at].seconds);
  gkg_buffer_printf(text, " %s", units[at].name);
}
