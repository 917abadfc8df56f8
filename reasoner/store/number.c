#include "store/number.h"

#include "store/digits.h"

#include <math.h>

enum { SHORT_SIZE = GKG_NUMBER_SHORT_DIGITS + 8 };

#define E18 ((__int128_t)1000000000000000000)

static __int128_t power_of_ten(int exponent) {
#define POWERS(x)                                                              \
  (x), (x)*10, (x)*100, (x)*1000, (x)*10000, (x)*100000, (x)*1000000,          \
      (x)*10000000, (x)*100000000
  static const __int128_t powers[] = {POWERS(1),   POWERS(E18 / 1000000000),
                                      POWERS(E18), POWERS(E18 * 1000000000),
                                      E18 * E18,   E18 * E18 * 10};
#undef POWERS
  return powers[exponent];
}

bool gkg_coefficient_shift(__int128_t *coefficient, int places) {
  if (places > GKG_NUMBER_SHORT_DIGITS) {
    return false;
  }
  const __int128_t bound = power_of_ten(GKG_NUMBER_SHORT_DIGITS - places);
  if (*coefficient >= bound || *coefficient <= -bound) {
    return false;
  }
  *coefficient *= power_of_ten(places);
  return true;
}

GkgNumberType gkg_number_type(GkgTerm datatype) {
  switch (datatype) {
  case GKG_XSD_DECIMAL:
    return GKG_NUMBER_DECIMAL;
  case GKG_XSD_FLOAT:
    return GKG_NUMBER_FLOAT;
  case GKG_XSD_DOUBLE:
    return GKG_NUMBER_DOUBLE;
  default:
    return datatype >= GKG_XSD_INTEGER && datatype <= GKG_XSD_UNSIGNED_BYTE
               ? GKG_NUMBER_INTEGER
               : GKG_NUMBER_NONE;
  }
}

GkgTerm gkg_number_datatype(GkgNumberType type) {
  static const GkgTerm datatypes[] = {GKG_ANY, GKG_XSD_INTEGER, GKG_XSD_DECIMAL,
                                      GKG_XSD_FLOAT, GKG_XSD_DOUBLE};
  return datatypes[type];
}

static __int128_t append_digits(__int128_t value, const char *text,
                                size_t length) {
  for (size_t i = 0; i < length; ++i) {
    value = value * 10 + (text[i] - '0');
  }
  return value;
}

static GkgNumber parse_exact(const char *text, size_t length,
                             GkgNumberType type) {
  GkgDigits digits;
  if (!length || gkg_digits_read(text, length, &digits) != length ||
      (digits.has_point && type == GKG_NUMBER_INTEGER)) {
    return (GkgNumber){0};
  }
  if (digits.whole_length + digits.fraction_length > GKG_NUMBER_SHORT_DIGITS) {
    return (GkgNumber){.long_text = text,
                       .long_length = (uint32_t)length,
                       .type = (uint8_t)type};
  }
  const __int128_t size =
      append_digits(append_digits(0, digits.whole, digits.whole_length),
                    digits.fraction, digits.fraction_length);
  return (GkgNumber){.coefficient = digits.negative ? -size : size,
                     .scale = (uint8_t)digits.fraction_length,
                     .type = (uint8_t)type};
}

/// Reads all of an optional exponent. A huge one is cut to one just as fatal.
static bool parse_exponent(const char *text, size_t length, int64_t *exponent) {
  enum { LONGEST = 12 };
  GkgDigits digits;
  *exponent = 0;
  if (length < 2 || (*text != 'e' && *text != 'E') ||
      gkg_digits_read(text + 1, length - 1, &digits) != length - 1 ||
      digits.has_point) {
    return length == 0;
  }
  const int64_t size = (int64_t)append_digits(
      0, digits.whole,
      digits.whole_length < LONGEST ? digits.whole_length : LONGEST);
  *exponent = digits.negative ? -size : size;
  return true;
}

static GkgNumber parse_real(const char *text, size_t length,
                            GkgNumberType type) {
  static const struct {
    const char *text;
    double value;
  } specials[] = {
      {"INF", INFINITY}, {"+INF", INFINITY}, {"-INF", -INFINITY}, {"NaN", NAN}};
  GkgDigits digits;
  int64_t exponent = 0;
  const size_t used = gkg_digits_read(text, length, &digits);
  if (used && parse_exponent(text + used, length - used, &exponent)) {
    return gkg_number_real(
        gkg_digits_to_real(&digits, exponent, type == GKG_NUMBER_FLOAT), type);
  }
  for (size_t i = 0; i < GKG_COUNT(specials); ++i) {
    if (length == strlen(specials[i].text) &&
        memcmp(text, specials[i].text, length) == 0) {
      return gkg_number_real(specials[i].value, type);
    }
  }
  return (GkgNumber){0};
}

GkgNumber gkg_number_parse(const char *text, size_t length,
                           GkgNumberType type) {
  return type >= GKG_NUMBER_FLOAT ? parse_real(text, length, type)
                                  : parse_exact(text, length, type);
}

/// Whether an integer that the term table did not accept suits its datatype.
static bool is_in_wide_range(const GkgNumber *number, const GkgTermData *data) {
  if (gkg_number_is_word(number)) {
    return false;
  }
  const bool negative = data->text[0] == '-';
  switch (data->datatype) {
  case GKG_XSD_NON_POSITIVE_INTEGER:
  case GKG_XSD_NEGATIVE_INTEGER:
    return negative;
  case GKG_XSD_NON_NEGATIVE_INTEGER:
  case GKG_XSD_POSITIVE_INTEGER:
    return !negative;
  case GKG_XSD_UNSIGNED_LONG:
    return !negative && !number->long_text && number->coefficient <= UINT64_MAX;
  default:
    return data->datatype == GKG_XSD_INTEGER;
  }
}

GkgNumber gkg_number_of_term(const GkgTermData *data) {
  if (data->is_integer) {
    return gkg_number_integer(data->integer);
  }
  const GkgNumberType type = gkg_number_type(data->datatype);
  if (!type) {
    return (GkgNumber){0};
  }
  const GkgNumber number = gkg_number_parse(data->text, data->length, type);
  return type != GKG_NUMBER_INTEGER || is_in_wide_range(&number, data)
             ? number
             : (GkgNumber){0};
}

/// Spells `value` with at least `least` digits at the end of `room`.
static char *spell_integer(__int128_t value, int least, char room[SHORT_SIZE]) {
  char *at = room + SHORT_SIZE - 1;
  const char *const padded = at - least;
  *at = '\0';
  __uint128_t wide = (__uint128_t)(value < 0 ? -value : value);
  for (; wide > UINT64_MAX; wide /= 10) {
    *--at = (char)('0' + wide % 10);
  }
  for (uint64_t rest = (uint64_t)wide; rest || at > padded; rest /= 10) {
    *--at = (char)('0' + rest % 10);
  }
  if (value < 0) {
    *--at = '-';
  }
  return at;
}

/// The digits of an exact number, which may lie in `room`.
static GkgDigits digits_of(const GkgNumber *number, char room[SHORT_SIZE]) {
  GkgDigits digits;
  if (number->long_text) {
    gkg_digits_read(number->long_text, number->long_length, &digits);
    return digits;
  }
  char *start = spell_integer(number->coefficient, number->scale + 1, room);
  char *const end = room + SHORT_SIZE - 1;
  char *point = end - number->scale;
  memmove(point + 1, point, number->scale);
  *point = '.';
  gkg_digits_read(start, (size_t)(end + 1 - start), &digits);
  return digits;
}

static void write_exact(GkgBuffer *out, const GkgNumber *number,
                        bool with_point) {
  char room[SHORT_SIZE];
  const GkgDigits digits = digits_of(number, room);
  gkg_buffer_add(out, "-", digits.negative);
  gkg_buffer_add(out, "0", !digits.whole_length);
  gkg_buffer_add(out, digits.whole, digits.whole_length);
  if (digits.fraction_length || with_point) {
    gkg_buffer_add(out, ".0", digits.fraction_length ? 1 : 2);
    gkg_buffer_add(out, digits.fraction, digits.fraction_length);
  }
}

static void write_real(GkgBuffer *out, const GkgNumber *number,
                       bool scientific) {
  const double real = number->real;
  if (isnan(real)) {
    gkg_buffer_add_text(out, "NaN");
  } else if (isinf(real) || real == 0) {
    gkg_buffer_add(out, "-", signbit(real) != 0);
    gkg_buffer_add_text(out, real != 0 ? "INF" : scientific ? "0.0E0" : "0");
  } else {
    char room[SHORT_SIZE];
    int64_t shortest = 0;
    const int exponent =
        gkg_digits_of_real(real, number->type == GKG_NUMBER_FLOAT, &shortest);
    const char *digits = spell_integer(shortest, 1, room);
    const int places = (int)strlen(digits) - 1 - (real < 0);
    gkg_digits_write(out, digits, scientific ? -places : exponent, scientific);
    if (scientific) {
      gkg_buffer_add_char(out, 'E');
      gkg_buffer_add_text(out, spell_integer(exponent + places, 1, room));
    }
  }
}

void gkg_number_write(GkgBuffer *out, const GkgNumber *number) {
  if (gkg_number_is_real(number)) {
    write_real(out, number, true);
  } else {
    write_exact(out, number, number->type == GKG_NUMBER_DECIMAL);
  }
}

void gkg_number_write_decimal(GkgBuffer *out, const GkgNumber *number) {
  if (gkg_number_is_real(number)) {
    write_real(out, number, false);
  } else {
    write_exact(out, number, false);
  }
}

void gkg_number_write_plain(GkgBuffer *out, const GkgNumber *number) {
  const double size = gkg_number_is_real(number) ? fabs(number->real) : 0;
  if (size == 0 ||
      (size >= gkg_number_real(1e-6, number->type).real && size < 1e6)) {
    gkg_number_write_decimal(out, number);
  } else {
    gkg_number_write(out, number);
  }
}

double gkg_number_to_real(const GkgNumber *number, GkgNumberType type) {
  const bool single = type == GKG_NUMBER_FLOAT;
  if (gkg_number_is_real(number)) {
    return single ? (float)number->real : number->real;
  }
  const int64_t narrow = (int64_t)number->coefficient;
  if (!number->long_text && narrow == number->coefficient) {
    if (!number->scale) {
      return single ? (float)narrow : (double)narrow;
    }
    const uint64_t size = narrow < 0 ? 0 - (uint64_t)narrow : (uint64_t)narrow;
    const double real = gkg_real_scale(size, -number->scale, single);
    return narrow < 0 ? -real : real;
  }
  char room[SHORT_SIZE];
  const GkgDigits digits = digits_of(number, room);
  return gkg_digits_to_real(&digits, 0, single);
}

bool gkg_number_is_true(const GkgNumber *number) {
  return gkg_number_is_real(number) ? islessgreater(number->real, 0.0)
                                    : number->long_text || number->coefficient;
}

int gkg_number_compare(const GkgNumber *left, const GkgNumber *right) {
  const GkgNumberType type =
      left->type > right->type ? left->type : right->type;
  if (type >= GKG_NUMBER_FLOAT) {
    const double a = gkg_number_to_real(left, type);
    const double b = gkg_number_to_real(right, type);
    return isunordered(a, b) ? GKG_UNORDERED : (a > b) - (a < b);
  }
  __int128_t a = left->coefficient;
  __int128_t b = right->coefficient;
  const int gap = left->scale - right->scale;
  if (!left->long_text && !right->long_text &&
      (!gap || gkg_coefficient_shift(gap < 0 ? &a : &b, abs(gap)))) {
    return (a > b) - (a < b);
  }
  char left_room[SHORT_SIZE];
  char right_room[SHORT_SIZE];
  const GkgDigits left_digits = digits_of(left, left_room);
  const GkgDigits right_digits = digits_of(right, right_room);
  return gkg_digits_compare(&left_digits, &right_digits);
}
