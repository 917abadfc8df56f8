#include "store/digits.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// No double, and no midpoint between two, has more significant digits.
enum { DECISIVE_DIGITS = 770 };

// What fits 64 bits: any number of so many digits, and 5 to this power.
enum { WORD_DIGITS = 19, WORD_POWER = 27 };

static const char *skip_digits(const char *at, const char *end) {
  while (at < end && *at >= '0' && *at <= '9') {
    ++at;
  }
  return at;
}

size_t gkg_digits_read(const char *text, size_t length, GkgDigits *digits) {
  const char *const end = text + length;
  const bool negative = length && *text == '-';
  const char *whole = text + (negative || (length && *text == '+'));
  const char *point = skip_digits(whole, end);
  const bool has_point = point < end && *point == '.';
  const char *fraction = point + has_point;
  const char *stop = skip_digits(fraction, end);
  const bool found = whole < point || fraction < stop;
  while (whole < point && *whole == '0') {
    ++whole;
  }
  const char *last = stop;
  while (last > fraction && last[-1] == '0') {
    --last;
  }
  *digits = (GkgDigits){whole,    (size_t)(point - whole),
                        fraction, (size_t)(last - fraction),
                        negative, has_point};
  return found ? (size_t)(stop - text) : 0;
}

static int sign_of(const GkgDigits *digits) {
  if (!digits->whole_length && !digits->fraction_length) {
    return 0;
  }
  return digits->negative ? -1 : 1;
}

static int compare_magnitudes(const GkgDigits *left, const GkgDigits *right) {
  if (left->whole_length != right->whole_length) {
    return left->whole_length < right->whole_length ? -1 : 1;
  }
  const size_t a = left->fraction_length;
  const size_t b = right->fraction_length;
  int order = memcmp(left->whole, right->whole, left->whole_length);
  if (!order) {
    order = memcmp(left->fraction, right->fraction, a < b ? a : b);
  }
  return order ? (order > 0) - (order < 0) : (a > b) - (a < b);
}

int gkg_digits_compare(const GkgDigits *left, const GkgDigits *right) {
  const int sign = sign_of(left);
  if (sign != sign_of(right)) {
    return sign < sign_of(right) ? -1 : 1;
  }
  return sign * compare_magnitudes(left, right);
}

static void add_zeros(GkgBuffer *out, int count) {
  for (; count > 0; --count) {
    gkg_buffer_add_char(out, '0');
  }
}

void gkg_digits_write(GkgBuffer *out, const char *digits, int exponent,
                      bool with_point) {
  if (*digits == '-') {
    gkg_buffer_add_char(out, *digits++);
  }
  int count = (int)strlen(digits);
  exponent = *digits == '0' ? 0 : exponent;
  for (; exponent < 0 && digits[count - 1] == '0'; ++exponent) {
    --count;
  }
  const int whole = count + exponent;
  if (exponent >= 0) {
    gkg_buffer_add(out, digits, (size_t)count);
    add_zeros(out, exponent);
    gkg_buffer_add(out, ".0", with_point ? 2 : 0);
  } else if (whole > 0) {
    gkg_buffer_add(out, digits, (size_t)whole);
    gkg_buffer_add_char(out, '.');
    gkg_buffer_add(out, digits + whole, (size_t)-exponent);
  } else {
    gkg_buffer_add_text(out, "0.");
    add_zeros(out, -whole);
    gkg_buffer_add(out, digits, (size_t)count);
  }
}

/// Text without a decimal point reads the same in every locale.
static double read_pointless(const char *text, bool single) {
  return single ? strtof(text, NULL) : strtod(text, NULL);
}

static char digit_at(const GkgDigits *digits, size_t at) {
  return *(at < digits->whole_length
               ? digits->whole + at
               : digits->fraction + (at - digits->whole_length));
}

static double to_real_slowly(const GkgDigits *digits, int64_t exponent,
                             bool single) {
  char text[DECISIVE_DIGITS + 32];
  size_t length = 0;
  bool dropped = false;
  for (size_t i = 0; i < digits->whole_length + digits->fraction_length; ++i) {
    const char digit = digit_at(digits, i);
    if (length == DECISIVE_DIGITS) {
      dropped |= digit != '0';
      ++exponent;
    } else if (length || digit != '0') {
      text[length++] = digit;
    }
  }
  // One last digit stands for all that were dropped.
  snprintf(text + length, sizeof text - length, "%de%" PRId64, dropped,
           exponent - 1);
  return read_pointless(text, single);
}

static uint64_t power_of_five(int exponent) {
  uint64_t power = 1;
  for (uint64_t square = 5; exponent; exponent >>= 1, square *= square) {
    power *= exponent & 1 ? square : 1;
  }
  return power;
}

double gkg_real_scale(uint64_t digits, int exponent, bool single) {
  if (!digits) {
    return 0;
  }
  if (abs(exponent) > WORD_POWER) {
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", digits, exponent);
    return read_pointless(text, single);
  }
  // Ten is five times two. Of the digits times the fives, the top 62 bits or so
  // are kept, with the lowest set if any were lost; those round correctly.
  const uint64_t fives = power_of_five(abs(exponent));
  const int spare = __builtin_clzll(digits);
  const int fives_bits = 64 - __builtin_clzll(fives);
  int64_t top = 0;
  int shift = 0;
  if (exponent >= 0) {
    const __uint128_t product = (__uint128_t)(digits << spare) * fives;
    top = (int64_t)(product >> (fives_bits + 1));
    top |= (__uint128_t)top << (fives_bits + 1) != product;
    shift = fives_bits + 1 - spare;
  } else {
    const __uint128_t dividend = (__uint128_t)(digits << spare)
                                 << (fives_bits - 2);
    top = (int64_t)(dividend / fives);
    top |= (__uint128_t)top * fives != dividend;
    shift = 2 - fives_bits - spare;
  }
  const double real =
      ldexp(single ? (float)top : (double)top, shift + exponent);
  return single ? (float)real : real;
}

double gkg_digits_to_real(const GkgDigits *digits, int64_t exponent,
                          bool single) {
  const size_t count = digits->whole_length + digits->fraction_length;
  exponent -= (int64_t)digits->fraction_length;
  double real = 0;
  if (count > WORD_DIGITS || exponent != (int16_t)exponent) {
    real = to_real_slowly(digits, exponent, single);
  } else {
    uint64_t integer = 0;
    for (size_t i = 0; i < count; ++i) {
      integer = integer * 10 + (uint64_t)(digit_at(digits, i) - '0');
    }
    real = gkg_real_scale(integer, (int)exponent, single);
  }
  return digits->negative ? -real : real;
}

/// Rounds a positive `real` to `count` digits, and returns their exponent.
static int round_to_digits(double real, int count, int64_t *digits) {
  char text[48];
  snprintf(text, sizeof text, "%.*e", count - 1, real);
  const char *at = text;
  for (*digits = 0; *at != 'e'; ++at) {
    if (*at >= '0' && *at <= '9') {
      *digits = *digits * 10 + (*at - '0');
    }
  }
  return (int)strtol(at + 1, NULL, 10) - (count - 1);
}

static bool reads_as(int64_t digits, int exponent, bool single, double real) {
  return gkg_real_scale((uint64_t)digits, exponent, single) == real;
}

int gkg_digits_of_real(double real, bool single, int64_t *digits) {
  const double size = fabs(real);
  int exponent = 0;
  const bool power_of_two = frexp(size, &exponent) == 0.5;
  int count = single ? FLT_DIG : DBL_DIG;
  if (size < (single ? FLT_MIN : DBL_MIN)) {
    count = 1;
  }
  for (; count <= DBL_DECIMAL_DIG; ++count) {
    exponent = round_to_digits(size, count, digits);
    // The gap above a power of two is twice the gap below it.
    if (reads_as(*digits, exponent, single, size) ||
        (power_of_two && reads_as(++*digits, exponent, single, size))) {
      break;
    }
  }
  for (; *digits % 10 == 0; *digits /= 10) {
    ++exponent;
  }
  *digits = real < 0 ? -*digits : *digits;
  return exponent;
}
