// Random numbers, checked against GMP's fractions and the C library.
#include "check.h"
#include "store/arithmetic.h"

#include <gmp.h>
#include <math.h>

enum { ROUNDS = 4000, TEXT_SIZE = 128 };

/// Lengths cluster where 64 bits and a coefficient end, and digits at 0 and 9.
static void random_decimal(uint64_t *seed, char text[TEXT_SIZE]) {
  static const uint32_t lengths[] = {1, 1, 8, 17, 17, 35, 50};
  static const char *const alphabets[] = {"0123456789", "0123456789", "9", "90",
                                          "0005"};
  const uint32_t length = PICK(seed, lengths) + random_below(seed, 4);
  const uint32_t point =
      random_below(seed, 2) ? length : random_below(seed, length);
  const char *alphabet = PICK(seed, alphabets);
  *text++ = random_below(seed, 2) ? '-' : '0';
  for (uint32_t i = 0; i < length; ++i) {
    if (i == point) {
      *text++ = '.';
    }
    *text++ = alphabet[random_below(seed, (uint32_t)strlen(alphabet))];
  }
  *text = '\0';
}

static void read_fraction(mpq_t fraction, const char *text) {
  mpq_set_ui(fraction, 0, 1);
  bool after_point = false;
  for (const char *at = text + (*text == '-'); *at; ++at) {
    if (*at == '.') {
      after_point = true;
      continue;
    }
    mpz_mul_ui(mpq_numref(fraction), mpq_numref(fraction), 10);
    mpz_add_ui(mpq_numref(fraction), mpq_numref(fraction),
               (unsigned long)(*at - '0'));
    mpz_mul_ui(mpq_denref(fraction), mpq_denref(fraction),
               after_point ? 10 : 1);
  }
  mpq_canonicalize(fraction);
  if (*text == '-') {
    mpq_neg(fraction, fraction);
  }
}

static void round_to_nearest(mpq_t value) {
  mpz_mul_2exp(mpq_numref(value), mpq_numref(value), 1);
  mpz_add(mpq_numref(value), mpq_numref(value), mpq_denref(value));
  mpz_mul_2exp(mpq_denref(value), mpq_denref(value), 1);
  mpz_fdiv_q(mpq_numref(value), mpq_numref(value), mpq_denref(value));
  mpz_set_ui(mpq_denref(value), 1);
}

static void divide_and_round(mpq_t result, const mpq_t left,
                             const mpq_t right) {
  mpq_div(result, left, right);
  const int sign = mpq_sgn(result);
  mpq_abs(result, result);
  mpq_t unit;
  mpq_init(unit);
  mpq_set_ui(unit, 1, 10);
  while (sign && mpq_cmp(result, unit) < 0) {
    mpz_mul_ui(mpq_denref(unit), mpq_denref(unit), 10);
  }
  for (int place = 1; place < GKG_QUOTIENT_PLACES; ++place) {
    mpz_mul_ui(mpq_denref(unit), mpq_denref(unit), 10);
  }
  mpq_div(result, result, unit);
  round_to_nearest(result);
  mpz_mul_si(mpq_numref(result), mpq_numref(result), sign);
  mpq_mul(result, result, unit);
  mpq_clear(unit);
}

typedef struct {
  char text[TEXT_SIZE];
  GkgNumber number;
  mpq_t fraction;
} Operand;

static void draw(uint64_t *seed, Operand *operand) {
  random_decimal(seed, operand->text);
  operand->number = gkg_number_parse(
      operand->text, strlen(operand->text),
      strchr(operand->text, '.') ? GKG_NUMBER_DECIMAL : GKG_NUMBER_INTEGER);
  read_fraction(operand->fraction, operand->text);
}

static bool has_value(const GkgNumber *number, const mpq_t expected) {
  GkgBuffer text = {0};
  gkg_number_write(&text, number);
  mpq_t found;
  mpq_init(found);
  read_fraction(found, gkg_buffer_text(&text));
  const bool equal = mpq_equal(found, expected);
  mpq_clear(found);
  gkg_buffer_free(&text);
  return equal;
}

static void check_pair(const Operand *a, const Operand *b, mpq_t expected,
                       GkgArena *arena) {
  static void (*const oracles[])(mpq_ptr, mpq_srcptr, mpq_srcptr) = {
      mpq_add, mpq_sub, mpq_mul, divide_and_round};
  GkgError error;
  GkgNumber result;
  for (size_t i = 0; i < GKG_COUNT(oracles); ++i) {
    assert_ok(gkg_number_calculate((GkgArithmetic)i, &a->number, &b->number,
                                   arena, &result, &error),
              error);
    if (i == GKG_ARITHMETIC_DIVIDE && !mpq_sgn(b->fraction)) {
      assert_int_equal(result.type, GKG_NUMBER_NONE);
      continue;
    }
    oracles[i](expected, a->fraction, b->fraction);
    if (!has_value(&result, expected)) {
      fail_msg("%s %c %s is wrong", a->text, "+-*/"[i], b -> text);
    }
  }
  const int order = mpq_cmp(a->fraction, b->fraction);
  assert_int_equal(gkg_number_compare(&a->number, &b->number),
                   (order > 0) - (order < 0));

  assert_ok(
      gkg_number_round(&a->number, GKG_ROUND_NEAREST, arena, &result, &error),
      error);
  mpq_set(expected, a->fraction);
  round_to_nearest(expected);
  assert_true(has_value(&result, expected));

  assert_true(gkg_number_to_real(&a->number, GKG_NUMBER_DOUBLE) ==
              strtod(a->text, NULL));
  assert_true(gkg_number_to_real(&a->number, GKG_NUMBER_FLOAT) ==
              strtof(a->text, NULL));
}

static void exact_arithmetic_agrees_with_fractions(void **state) {
  (void)state;
  uint64_t seed = 1;
  Operand a;
  Operand b;
  mpq_t expected;
  GkgArena arena = {0};
  mpq_inits(a.fraction, b.fraction, expected, NULL);
  for (int i = 0; i < ROUNDS; ++i) {
    draw(&seed, &a);
    draw(&seed, &b);
    check_pair(&a, &b, expected, &arena);
    gkg_arena_reset(&arena);
  }
  mpq_clears(a.fraction, b.fraction, expected, NULL);
  gkg_arena_free(&arena);
}

static void check_round_trip(double real, GkgNumberType type) {
  if (isnan(real)) {
    return;
  }
  const GkgNumber number = gkg_number_real(real, type);
  GkgBuffer text = {0};
  gkg_number_write(&text, &number);
  const char *spelled = gkg_buffer_text(&text);
  assert_true(gkg_number_parse(spelled, text.length, type).real == real);
  assert_true((type == GKG_NUMBER_FLOAT ? strtof(spelled, NULL)
                                        : strtod(spelled, NULL)) == real);
  gkg_buffer_free(&text);
}

static void floats_and_doubles_read_back_unchanged(void **state) {
  (void)state;
  uint64_t seed = 2;
  for (int i = 0; i < ROUNDS; ++i) {
    const union {
      uint32_t bits[2];
      float single;
      double real;
    } drawn = {
        {random_below(&seed, UINT32_MAX), random_below(&seed, UINT32_MAX)}};
    check_round_trip(drawn.single, GKG_NUMBER_FLOAT);
    check_round_trip(drawn.real, GKG_NUMBER_DOUBLE);
  }
  for (int exponent = -1074; exponent < 1024; ++exponent) {
    check_round_trip(ldexp(1, exponent), GKG_NUMBER_DOUBLE);
  }
}

static void exponents_are_read_as_the_c_library_reads_them(void **state) {
  (void)state;
  uint64_t seed = 3;
  for (int i = 0; i < ROUNDS * 5; ++i) {
    char text[TEXT_SIZE];
    random_decimal(&seed, text);
    size_t length = strnlen(text, 2 + random_below(&seed, 22));
    length += (size_t)snprintf(text + length, sizeof text - length, "%de%d",
                               (int)random_below(&seed, 10),
                               (int)random_below(&seed, 80) - 40);
    assert_true(gkg_number_parse(text, length, GKG_NUMBER_DOUBLE).real ==
                strtod(text, NULL));
    assert_true(gkg_number_parse(text, length, GKG_NUMBER_FLOAT).real ==
                strtof(text, NULL));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(exact_arithmetic_agrees_with_fractions),
      cmocka_unit_test(exponents_are_read_as_the_c_library_reads_them),
      cmocka_unit_test(floats_and_doubles_read_back_unchanged),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
