#include "bench.h"

#include <gmp.h>

static void integers_are_exact_at_any_size(void **state) {
  static const Case cases[] = {
      {"81920 * 1024 * 1024", "85899345920^^integer"},
      {"9223372036854775807 + 1", "9223372036854775808^^integer"},
      {"-9223372036854775808 - 1", "-9223372036854775809^^integer"},
      {"-(-9223372036854775808)", "9223372036854775808^^integer"},
      {"ABS(-9223372036854775808)", "9223372036854775808^^integer"},
      {"-9223372036854775808 / -1", "9223372036854775808.0^^decimal"},
      {"9223372036854775808 - 1", "9223372036854775807^^integer"},
      {"9007199254740993 > 9007199254740992", "true"},
      {"18446744073709551616 * 18446744073709551616",
       "340282366920938463463374607431768211456^^integer"},
      {"9999999999999999999999999999999999999 + 1",
       "10000000000000000000000000000000000000^^integer"},
      {"10000000000000000000000000000000000000 - 1",
       "9999999999999999999999999999999999999^^integer"},
      {"+007 + 0", "7^^integer"},
      {"-0 = 0", "true"},
      {"'5'^^xsd:byte * '100'^^xsd:byte", "500^^integer"},
  };
  check_cases(*state, cases);
}

static void decimals_are_exact(void **state) {
  static const Case cases[] = {
      {"0.1 + 0.2", "0.3^^decimal"},
      {"0.1 + 0.2 = 0.3", "true"},
      {"1.50 * 2", "3.0^^decimal"},
      {"-0.0 * 1", "0.0^^decimal"},
      {"1.0 = 1", "true"},
      {"0.10000000000000000000000000000000000000001 > 0.1", "true"},
      {"4 / 2", "2.0^^decimal"},
      {"1 / 3", "0.333333333333333333^^decimal"},
      {"-2 / 3", "-0.666666666666666667^^decimal"},
      {"1 / 3000", "0.000333333333333333333^^decimal"},
      {"1 / 3 = 9 / 27", "true"},
      {"0 / 5", "0.0^^decimal"},
      {"85899345920 / 1073741824", "80.0^^decimal"},
      {"1 / 0", "error"},
      {"1.0 / 0.0", "error"},
  };
  check_cases(*state, cases);
}

static void reals_follow_ieee_754(void **state) {
  static const Case cases[] = {
      {"0.1e0 + 0.2e0", "3.0000000000000004E-1^^double"},
      {"1e2 + 1", "1.01E2^^double"},
      {"xsd:float(0.1) + 1", "1.1E0^^float"},
      {"xsd:float(0.1) + 0e0", "1.0000000149011612E-1^^double"},
      {"xsd:float(0.1) = 0.1", "true"},
      {"xsd:float(16777217)", "1.6777216E7^^float"},
      {"1e0 / 0", "INF^^double"},
      {"-1 / 0e0", "-INF^^double"},
      {"0e0 / 0", "NaN^^double"},
      {"1e308 * 10", "INF^^double"},
      {"-(0e0)", "-0.0E0^^double"},
      {"ABS(-0e0)", "0.0E0^^double"},
      {"-0e0 = 0e0", "true"},
      {"+(5e-324)", "5.0E-324^^double"},
      {"+(1e23)", "1.0E23^^double"},
      {"+(1.7976931348623157e308)", "1.7976931348623157E308^^double"},
      {"+(5.9604644775390625e-8)", "5.960464477539063E-8^^double"},
      {"+(1e99999999999999999999)", "INF^^double"},
      {"+(1e-99999999999999999999)", "0.0E0^^double"},
      {"'NaN'^^xsd:double = 'NaN'^^xsd:double", "false"},
      {"'NaN'^^xsd:double != 'NaN'^^xsd:double", "true"},
      {"'NaN'^^xsd:double <= 1", "false"},
      {"'NaN'^^xsd:double >= 1", "false"},
      {"'-INF'^^xsd:float < -1e308", "true"},
  };
  check_cases(*state, cases);
}

static void ill_typed_numbers_have_no_value(void **state) {
  static const Case cases[] = {
      {"'one'^^xsd:integer + 1", "error"},
      {"'1.0'^^xsd:integer + 1", "error"},
      {"' 1'^^xsd:integer + 1", "error"},
      {"''^^xsd:decimal + 1", "error"},
      {"'.'^^xsd:decimal + 1", "error"},
      {"'1e3'^^xsd:decimal + 1", "error"},
      {"'1e'^^xsd:double + 1", "error"},
      {"'1e1.0'^^xsd:double + 1", "error"},
      {"'inf'^^xsd:double + 1", "error"},
      {"'0x10'^^xsd:double + 1", "error"},
      {"'1' + 1", "error"},
      {"-'1'", "error"},
      {"isNumeric('128'^^xsd:byte)", "false"},
      {"isNumeric('0'^^xsd:positiveInteger)", "false"},
      {"isNumeric('9223372036854775808'^^xsd:long)", "false"},
      {"isNumeric('18446744073709551615'^^xsd:unsignedLong)", "true"},
      {"isNumeric('18446744073709551616'^^xsd:unsignedLong)", "false"},
      {"isNumeric('-99999999999999999999'^^xsd:negativeInteger)", "true"},
      {"isNumeric('-99999999999999999999'^^xsd:nonNegativeInteger)", "false"},
  };
  check_cases(*state, cases);
}

static void rounding_keeps_the_type(void **state) {
  static const Case cases[] = {
      {"ROUND(2.5)", "3.0^^decimal"},
      {"ROUND(-2.5)", "-2.0^^decimal"},
      {"ROUND(-2.51)", "-3.0^^decimal"},
      {"ROUND(7)", "7^^integer"},
      {"CEIL(-0.5)", "0.0^^decimal"},
      {"FLOOR(-0.5)", "-1.0^^decimal"},
      {"FLOOR(0.5 * 4)", "2.0^^decimal"},
      {"ROUND(0.49999999999999994e0)", "0.0E0^^double"},
      {"ROUND(-0.5e0)", "-0.0E0^^double"},
      {"ROUND(4503599627370497e0)", "4.503599627370497E15^^double"},
      {"ROUND('INF'^^xsd:float)", "INF^^float"},
      {"ROUND(-0.50000000000000000000000000000000000000001)", "-1.0^^decimal"},
      {"CEIL(99999999999999999999999999999999999999.5)",
       "100000000000000000000000000000000000000.0^^decimal"},
      {"ROUND('2')", "error"},
  };
  check_cases(*state, cases);
}

static void casts_follow_xpath(void **state) {
  static const Case cases[] = {
      {"xsd:integer(' 42 ')", "42^^integer"},
      {"xsd:integer('4.2')", "error"},
      {"xsd:integer(-7.9)", "-7^^integer"},
      {"xsd:integer(-7.9e0)", "-7^^integer"},
      {"xsd:integer(1e23)", "99999999999999991611392^^integer"},
      {"xsd:integer(0e0 / 0)", "error"},
      {"xsd:integer(true)", "1^^integer"},
      {"xsd:integer('1'@en)", "error"},
      {"xsd:integer(<1>)", "error"},
      {"xsd:integer(1, 2)", "error"},
      {"xsd:integer()", "error"},
      {"xsd:int('12')", "12^^int"},
      {"xsd:int(2147483648)", "error"},
      {"xsd:int('x')", "error"},
      {"xsd:decimal('9.0') >= 8.9", "true"},
      {"xsd:decimal('+.50')", "0.5^^decimal"},
      {"xsd:decimal('1e3')", "error"},
      {"xsd:decimal(0.1e0)", "0.1^^decimal"},
      {"xsd:decimal(-1.5e-3)", "-0.0015^^decimal"},
      {"xsd:decimal(1e0 / 0)", "error"},
      {"xsd:double('1')", "1.0E0^^double"},
      {"xsd:double(SUBSTR('125', 1, 2))", "1.2E1^^double"},
      {"xsd:float(1e39)", "INF^^float"},
      {"xsd:boolean('0')", "false"},
      {"xsd:boolean('yes')", "error"},
      {"xsd:boolean(0e0 / 0)", "false"},
      {"xsd:boolean(0.1)", "true"},
      {"xsd:boolean('x'^^xsd:integer)", "error"},
      {"xsd:string(1.0)", "'1'"},
      {"xsd:string(1e0)", "'1'"},
      {"xsd:string(1e6)", "'1.0E6'"},
      {"xsd:string(1e-6)", "'0.000001'"},
      {"xsd:string(-0e0)", "'-0'"},
      {"xsd:string('1'^^xsd:boolean)", "'true'"},
      {"xsd:string(<x>)", "'http://e/a/x'"},
      {"xsd:string(BNODE())", "error"},
      {"STR(1.50)", "'1.50'"},
      {"STR(1.50 + 0)", "'1.5'"},
  };
  check_cases(*state, cases);
}

static void long_numbers_compare_but_do_not_grow_without_end(void **state) {
  bench_bind_repeated(*state, "9", 1500, GKG_XSD_INTEGER);
  static const Case within[] = {{"STRLEN(STR(?n + 1))", "1501^^integer"}};
  check_cases(*state, within);
  bench_check_limit(*state, "?n * ?n", "more than 2000 digits");

  bench_bind_repeated(*state, "9", 5000, GKG_XSD_INTEGER);
  static const Case beyond[] = {{"?n > 1", "true"},
                                {"xsd:double(?n)", "INF^^double"}};
  check_cases(*state, beyond);
  bench_check_limit(*state, "?n + 1", "more than 2000 digits");
}

static void a_distant_digit_decides_a_tie(void **state) {
  bench_bind_repeated(*state, "0", 900, GKG_XSD_STRING);
  static const Case cases[] = {
      {"xsd:double(CONCAT('9007199254740993.', ?zeros))",
       "9.007199254740992E15^^double"},
      {"xsd:double(CONCAT('9007199254740993.', ?zeros, '1'))",
       "9.007199254740994E15^^double"},
  };
  check_cases(*state, cases);
}

/// A number within 2 of a power of two up to 2^64, of either sign.
static GkgTerm draw_near_edge(Bench *bench, uint64_t *seed, mpz_t value) {
  static const unsigned long powers[] = {0, 1, 31, 32, 62, 63, 63, 64};
  mpz_ui_pow_ui(value, 2, PICK(seed, powers));
  mpz_add_ui(value, value, random_below(seed, 5));
  mpz_sub_ui(value, value, 2);
  mpz_mul_si(value, value, random_below(seed, 2) ? 1 : -1);
  char text[32];
  return bench_value(bench, mpz_get_str(text, 10, value));
}

static void the_64_bit_path_agrees_with_gmp(void **state) {
  static void (*const oracles[])(mpz_ptr, mpz_srcptr,
                                 mpz_srcptr) = {mpz_add, mpz_sub, mpz_mul};
  Bench *bench = *state;
  const GkgExpr *exprs[] = {bench_parse(bench, "?a + ?b"),
                            bench_parse(bench, "?a - ?b"),
                            bench_parse(bench, "?a * ?b")};
  uint64_t seed = 4;
  mpz_t a;
  mpz_t b;
  mpz_inits(a, b, NULL);
  for (size_t i = 0; i < 3000; ++i) {
    bench->row[0] = draw_near_edge(bench, &seed, a);
    bench->row[1] = draw_near_edge(bench, &seed, b);
    GkgTerm value = GKG_ANY;
    assert_ok(gkg_expr_value(&bench->scope, exprs[i % 3], bench->row, &value),
              bench->error);
    char expected[64];
    oracles[i % 3](a, a, b);
    assert_string_equal(gkg_terms_text(bench->terms, value),
                        mpz_get_str(expected, 10, a));
  }
  mpz_clears(a, b, NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      bench_test(integers_are_exact_at_any_size),
      bench_test(the_64_bit_path_agrees_with_gmp),
      bench_test(decimals_are_exact),
      bench_test(reals_follow_ieee_754),
      bench_test(ill_typed_numbers_have_no_value),
      bench_test(rounding_keeps_the_type),
      bench_test(casts_follow_xpath),
      bench_test(long_numbers_compare_but_do_not_grow_without_end),
      bench_test(a_distant_digit_decides_a_tie),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
