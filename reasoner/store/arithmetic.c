// Each exact operation is tried on coefficients first, and then with GMP.
#include "store/arithmetic.h"

#include "store/digits.h"

#include <gmp.h>
#include <math.h>

/// The least coefficient with GKG_QUOTIENT_PLACES digits.
static const uint64_t full_quotient = 100000000000000000U;

typedef struct {
  mpz_t coefficient;
  int scale;
} Long;

static __uint128_t magnitude(__int128_t value) {
  return (__uint128_t)(value < 0 ? -value : value);
}

static int bit_length(__int128_t value) {
  const __uint128_t size = magnitude(value);
  return size >> 64 ? 128 - __builtin_clzll((uint64_t)(size >> 64))
                    : 64 - __builtin_clzll((uint64_t)size | 1);
}

static bool set_short(GkgNumber *result, __int128_t coefficient, int scale) {
  result->coefficient = coefficient;
  result->scale = (uint8_t)scale;
  return scale <= GKG_NUMBER_SHORT_DIGITS &&
         (coefficient == (int64_t)coefficient ||
          gkg_coefficient_shift(&coefficient, 0));
}

static bool divide_short(__int128_t a, __int128_t b, GkgNumber *result) {
  if (!gkg_coefficient_shift(&a, GKG_QUOTIENT_PLACES)) {
    return false;
  }
  const __uint128_t divisor = magnitude(b);
  __uint128_t quotient = magnitude(a) / divisor;
  __uint128_t rest = magnitude(a) - quotient * divisor;
  int scale = GKG_QUOTIENT_PLACES;
  for (; rest && quotient < full_quotient; ++scale) {
    quotient = quotient * 10 + rest * 10 / divisor;
    rest = rest * 10 % divisor;
  }
  quotient += rest * 2 >= divisor;
  // Without its trailing zeros, a quotient stays short in later products.
  for (; !rest && scale >= 6 && quotient % 1000000 == 0; scale -= 6) {
    quotient /= 1000000;
  }
  const __int128_t size = (__int128_t)quotient;
  return set_short(result, (a < 0) != (b < 0) ? -size : size, scale);
}

static bool calculate_short(GkgArithmetic operation, const GkgNumber *left,
                            const GkgNumber *right, GkgNumber *result) {
  __int128_t a = left->coefficient;
  __int128_t b = right->coefficient;
  if (left->long_text || right->long_text) {
    return false;
  }
  if (operation == GKG_ARITHMETIC_MULTIPLY) {
    return bit_length(a) + bit_length(b) < 128 &&
           set_short(result, a * b, left->scale + right->scale);
  }
  const int gap = left->scale - right->scale;
  if (gap && !gkg_coefficient_shift(gap < 0 ? &a : &b, abs(gap))) {
    return false;
  }
  if (operation == GKG_ARITHMETIC_DIVIDE) {
    return divide_short(a, b, result);
  }
  return set_short(result, operation == GKG_ARITHMETIC_ADD ? a + b : a - b,
                   gap < 0 ? right->scale : left->scale);
}

static GkgStatus check_length(size_t digits, GkgError *error) {
  if (digits <= GKG_NUMBER_MAX_DIGITS) {
    return GKG_OK;
  }
  gkg_error_set(error, GKG_OVER_LIMIT,
                "a number in a calculation has more than %d digits",
                GKG_NUMBER_MAX_DIGITS);
  gkg_error_help(error, "round it, or cast it to xsd:double");
  return GKG_OVER_LIMIT;
}

static GkgStatus load(const GkgNumber *number, Long *to, GkgError *error) {
  if (!number->long_text) {
    const __uint128_t size = magnitude(number->coefficient);
    mpz_import(to->coefficient, 1, 1, sizeof size, 0, 0, &size);
    to->scale = number->scale;
    if (number->coefficient < 0) {
      mpz_neg(to->coefficient, to->coefficient);
    }
    return GKG_OK;
  }
  GkgDigits digits;
  gkg_digits_read(number->long_text, number->long_length, &digits);
  GKG_TRY(check_length(digits.whole_length + digits.fraction_length, error));
  char text[GKG_NUMBER_MAX_DIGITS + 2] = "-";
  memcpy(mempcpy(text + 1, digits.whole, digits.whole_length), digits.fraction,
         digits.fraction_length);
  mpz_set_str(to->coefficient, text + !digits.negative, 10);
  to->scale = (int)digits.fraction_length;
  return GKG_OK;
}

/// Reads `text` as an exact number of `type`, and frees it.
static GkgStatus keep(GkgBuffer *text, GkgNumberType type, GkgArena *arena,
                      GkgNumber *result, GkgError *error) {
  const size_t length = text->length;
  const char *kept =
      text->failed ? NULL : gkg_arena_copy(arena, text->data, length);
  gkg_buffer_free(text);
  if (!kept) {
    return GKG_OUT_OF_MEMORY(error);
  }
  GkgDigits digits;
  gkg_digits_read(kept, length, &digits);
  *result = gkg_number_parse(kept, length, type);
  return check_length(digits.whole_length + digits.fraction_length, error);
}

static GkgStatus store(const Long *from, GkgNumberType type, GkgArena *arena,
                       GkgNumber *result, GkgError *error) {
  char *digits = malloc(mpz_sizeinbase(from->coefficient, 10) + 2);
  if (!digits) {
    return GKG_OUT_OF_MEMORY(error);
  }
  GkgBuffer text = {0};
  gkg_digits_write(&text, mpz_get_str(digits, 10, from->coefficient),
                   -from->scale, false);
  free(digits);
  return keep(&text, type, arena, result, error);
}

static void rescale(Long *number, int scale) {
  if (scale > number->scale) {
    mpz_t power;
    mpz_init(power);
    mpz_ui_pow_ui(power, 10, (unsigned long)(scale - number->scale));
    mpz_mul(number->coefficient, number->coefficient, power);
    mpz_clear(power);
    number->scale = scale;
  }
}

/// Divides `a` by `b`, which has the same scale, and spoils `b`.
static void divide_long(Long *a, Long *b) {
  mpz_t bound;
  mpz_init(bound);
  mpz_mul_ui(bound, b->coefficient, full_quotient);
  a->scale = 0;
  rescale(a, GKG_QUOTIENT_PLACES);
  for (; mpz_sgn(a->coefficient) && mpz_cmpabs(a->coefficient, bound) < 0;
       ++a->scale) {
    mpz_mul_ui(a->coefficient, a->coefficient, 10);
  }
  mpz_clear(bound);
  // Twice the quotient, truncated, is odd just when the half is reached.
  mpz_mul_2exp(a->coefficient, a->coefficient, 1);
  mpz_tdiv_q(a->coefficient, a->coefficient, b->coefficient);
  mpz_tdiv_q_2exp(b->coefficient, a->coefficient, 1);
  mpz_sub(a->coefficient, a->coefficient, b->coefficient);
}

static void combine_long(GkgArithmetic operation, Long *a, Long *b) {
  if (operation == GKG_ARITHMETIC_MULTIPLY) {
    mpz_mul(a->coefficient, a->coefficient, b->coefficient);
    a->scale += b->scale;
    return;
  }
  rescale(a, b->scale);
  rescale(b, a->scale);
  if (operation == GKG_ARITHMETIC_ADD) {
    mpz_add(a->coefficient, a->coefficient, b->coefficient);
  } else if (operation == GKG_ARITHMETIC_SUBTRACT) {
    mpz_sub(a->coefficient, a->coefficient, b->coefficient);
  } else {
    divide_long(a, b);
  }
}

static GkgStatus calculate_long(GkgArithmetic operation, const GkgNumber *left,
                                const GkgNumber *right, GkgNumberType type,
                                GkgArena *arena, GkgNumber *result,
                                GkgError *error) {
  Long a = {0};
  Long b = {0};
  mpz_inits(a.coefficient, b.coefficient, NULL);
  GkgStatus status = load(left, &a, error);
  if (status == GKG_OK) {
    status = load(right, &b, error);
  }
  if (status == GKG_OK) {
    combine_long(operation, &a, &b);
    status = store(&a, type, arena, result, error);
  }
  mpz_clears(a.coefficient, b.coefficient, NULL);
  return status;
}

static double calculate_real(GkgArithmetic operation, double a, double b) {
  switch (operation) {
  case GKG_ARITHMETIC_ADD:
    return a + b;
  case GKG_ARITHMETIC_SUBTRACT:
    return a - b;
  case GKG_ARITHMETIC_MULTIPLY:
    return a * b;
  default:
    return a / b;
  }
}

GkgStatus gkg_number_calculate(GkgArithmetic operation, const GkgNumber *left,
                               const GkgNumber *right, GkgArena *arena,
                               GkgNumber *result, GkgError *error) {
  GkgNumberType type = left->type > right->type ? left->type : right->type;
  if (type >= GKG_NUMBER_FLOAT) {
    *result = gkg_number_real(calculate_real(operation,
                                             gkg_number_to_real(left, type),
                                             gkg_number_to_real(right, type)),
                              type);
    return GKG_OK;
  }
  if (operation == GKG_ARITHMETIC_DIVIDE) {
    type = GKG_NUMBER_DECIMAL;
    if (!gkg_number_is_true(right)) {
      *result = (GkgNumber){0};
      return GKG_OK;
    }
  }
  GkgNumber quick = {.type = (uint8_t)type};
  if (calculate_short(operation, left, right, &quick)) {
    *result = quick;
    return GKG_OK;
  }
  return calculate_long(operation, left, right, type, arena, result, error);
}

static double round_real(double real, GkgRounding rounding) {
  switch (rounding) {
  case GKG_ROUND_DOWN:
    return floor(real);
  case GKG_ROUND_UP:
    return ceil(real);
  case GKG_ROUND_NEAREST:
    return real - floor(real) >= 0.5 ? ceil(real) : floor(real);
  default:
    return trunc(real);
  }
}

/// 0.25, 0.5 or 0.75, for a fraction below, at or above a half.
static double stand_in(int against_half, bool negative) {
  const double size = 0.5 + 0.25 * ((against_half > 0) - (against_half < 0));
  return negative ? -size : size;
}

static double split_long(const GkgNumber *number, GkgNumber *whole) {
  GkgDigits digits;
  gkg_digits_read(number->long_text, number->long_length, &digits);
  const char *point = digits.whole + digits.whole_length;
  *whole =
      digits.whole_length
          ? gkg_number_parse(number->long_text,
                             (size_t)(point - number->long_text), number->type)
          : (GkgNumber){.type = number->type};
  if (!digits.fraction_length) {
    return 0;
  }
  return stand_in(*digits.fraction == '5' ? digits.fraction_length > 1
                                          : *digits.fraction - '5',
                  digits.negative);
}

/// Splits an exact number at its point. Returns not the fraction itself, but
/// one that rounds the same way.
static double split(const GkgNumber *number, GkgNumber *whole) {
  if (number->long_text) {
    return split_long(number, whole);
  }
  *whole = *number;
  __int128_t half = 5;
  if (!number->scale || !gkg_coefficient_shift(&half, number->scale - 1)) {
    return 0;
  }
  whole->coefficient /= half * 2;
  whole->scale = 0;
  const __int128_t rest = number->coefficient - whole->coefficient * half * 2;
  const __int128_t size = rest < 0 ? -rest : rest;
  return rest ? stand_in((size > half) - (size < half), rest < 0) : 0;
}

GkgStatus gkg_number_round(const GkgNumber *number, GkgRounding rounding,
                           GkgArena *arena, GkgNumber *result,
                           GkgError *error) {
  if (gkg_number_is_real(number)) {
    *result = gkg_number_real(round_real(number->real, rounding), number->type);
    return GKG_OK;
  }
  GkgNumber whole;
  const GkgNumber step =
      gkg_number_integer((int64_t)round_real(split(number, &whole), rounding));
  return gkg_number_calculate(GKG_ARITHMETIC_ADD, &whole, &step, arena, result,
                              error);
}

static GkgStatus convert_real(const GkgNumber *number, GkgNumberType type,
                              GkgArena *arena, GkgNumber *result,
                              GkgError *error) {
  if (!isfinite(number->real)) {
    *result = (GkgNumber){0};
    return GKG_OK;
  }
  GkgBuffer text = {0};
  if (type == GKG_NUMBER_DECIMAL) {
    gkg_number_write_decimal(&text, number);
  } else if (fabs(number->real) < 0x1p63) {
    *result = gkg_number_integer((int64_t)number->real);
    return GKG_OK;
  } else {
    gkg_buffer_printf(&text, "%.0f", number->real);
  }
  return keep(&text, type, arena, result, error);
}

GkgStatus gkg_number_convert(const GkgNumber *number, GkgNumberType type,
                             GkgArena *arena, GkgNumber *result,
                             GkgError *error) {
  if (type >= GKG_NUMBER_FLOAT) {
    *result = gkg_number_real(gkg_number_to_real(number, type), type);
    return GKG_OK;
  }
  if (gkg_number_is_real(number)) {
    return convert_real(number, type, arena, result, error);
  }
  GkgNumber converted = *number;
  if (type == GKG_NUMBER_INTEGER) {
    split(number, &converted);
  }
  converted.type = (uint8_t)type;
  *result = converted;
  return GKG_OK;
}
