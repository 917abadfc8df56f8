#include "bench.h"

static void lengths_count_characters(void **state) {
  static const Case cases[] = {
      {"STRLEN('a😀é')", "3^^integer"},
      {"STRLEN('a\\u0000b')", "3^^integer"},
      {"STRLEN(1)", "error"},
      {"SUBSTR('a😀é'@fr, 2, 1)", "'😀'@fr"},
      {"SUBSTR('device', 3)", "'vice'"},
      {"SUBSTR('device', 0, 3)", "'de'"},
      {"SUBSTR('device', -3, 5)", "'d'"},
      {"SUBSTR('device', 5, -3)", "''"},
      {"SUBSTR('device', 7)", "''"},
      {"SUBSTR('device', 1.5, 2.6)", "'evi'"},
      {"SUBSTR('device', 2, 99999999999999999999999)", "'evice'"},
      {"SUBSTR('device', 0e0 / 0)", "''"},
      {"SUBSTR('device', -1e0 / 0, 1e0 / 0)", "''"},
      {"SUBSTR('device', '1')", "error"},
  };
  check_cases(*state, cases);
}

static void case_mapping_is_unicode_s(void **state) {
  static const Case cases[] = {
      {"UCASE('straße'@de)", "'STRASSE'@de"},
      {"LCASE('ΟΔΟΣ')", "'οδος'"},
      {"LCASE('𐐀 H100')", "'𐐨 h100'"},
      {"UCASE('gfx90a')", "'GFX90A'"},
      {"UCASE('')", "''"},
      {"LCASE(<a>)", "error"},
  };
  check_cases(*state, cases);
}

static void languages_must_be_compatible(void **state) {
  static const Case cases[] = {
      {"CONTAINS('abc'@en, 'b')", "true"},
      {"CONTAINS('abc', 'b'@en)", "error"},
      {"CONTAINS('abc'@fr, 'b'@en)", "error"},
      {"CONTAINS('', '')", "true"},
      {"CONTAINS('a\\u0000b', 'b')", "true"},
      {"STRSTARTS('ab', 'abc')", "false"},
      {"STRSTARTS('abc', 'ab')", "true"},
      {"STRENDS('abc', 'bc')", "true"},
      {"STRENDS('c', 'bc')", "false"},
      {"STRBEFORE('abc'@en, 'c')", "'ab'@en"},
      {"STRBEFORE('abc'@en, '')", "''@en"},
      {"STRBEFORE('abc'@en, 'z')", "''"},
      {"STRAFTER('a.b.c', '.')", "'b.c'"},
      {"CONCAT('a'@en, 'b'@en)", "'ab'@en"},
      {"CONCAT('a'@en, 'b', 'c'@en)", "'abc'"},
      {"CONCAT()", "''"},
      {"CONCAT('a', 1)", "error"},
      {"LANGMATCHES('en-GB', 'EN')", "true"},
      {"LANGMATCHES('eng', 'en')", "false"},
      {"LANGMATCHES('', '*')", "false"},
      {"LANGMATCHES('de', '*')", "true"},
  };
  check_cases(*state, cases);
}

static void encodings_and_hashes_use_utf_8(void **state) {
  static const Case cases[] = {
      {"ENCODE_FOR_URI('a b/é~'@fr)", "'a%20b%2F%C3%A9~'"},
      {"MD5('abc')", "'900150983cd24fb0d6963f7d28e17f72'"},
      {"SHA1('abc')", "'a9993e364706816aba3e25717850c26c9cd0d89d'"},
      {"SUBSTR(SHA256('abc'), 57)", "'f20015ad'"},
      {"SUBSTR(SHA384('abc'), 89)", "'34c825a7'"},
      {"SUBSTR(SHA512('abc'), 121)", "'a54ca49f'"},
      {"MD5('abc'@en)", "error"},
  };
  check_cases(*state, cases);
}

static void patterns_mean_what_xpath_says(void **state) {
  static const Case cases[] = {
      {"REGEX('Ä100'@de, '^ä\\\\d+$', 'i')", "true"},
      {"REGEX('😀', '^.$')", "true"},
      {"REGEX('\\r', '.')", "false"},
      {"REGEX('\\n', '.', 's')", "true"},
      {"REGEX('a\\n', 'a$')", "false"},
      {"REGEX('a\\nb', '^b$', 'm')", "true"},
      {"REGEX('a\\n', '^$', 'm')", "false"},
      {"REGEX('a b', 'a b', 'x')", "false"},
      {"REGEX('a b#', '^a [ ] b #$', 'x')", "true"},
      {"REGEX('A.C', 'a.c', 'qi')", "true"},
      {"REGEX('abc', 'a.c', 'q')", "false"},
      {"REGEX('_', '\\\\w')", "false"},
      {"REGEX('é', '^\\\\w$')", "true"},
      {"REGEX('\\f', '\\\\s')", "false"},
      {"REGEX('😀', '^[\\\\S]$')", "true"},
      {"REGEX('a-1', '^\\\\i\\\\c+$')", "true"},
      {"REGEX('1 ', '^\\\\I\\\\C$')", "true"},
      {"REGEX('e', '[a-z-[aeiou]]')", "false"},
      {"REGEX('xyz', '^[a-z-[aeiou]]+$')", "true"},
      {"REGEX('e', '[a-z-[aeiou-[e]]]')", "true"},
      {"REGEX('5', '[^a-z-[0-9]]')", "false"},
      {"REGEX('-', '[a-]')", "true"},
      {"REGEX('^', '[-^]')", "true"},
      {"REGEX('λ', '\\\\p{IsGreek}')", "true"},
      {"REGEX('a', '\\\\P{IsBasicLatin}')", "false"},
      {"REGEX('A', '\\\\p{Lu}')", "true"},
      {"REGEX('aa0', '^(a)\\\\10$')", "true"},
      {"REGEX('b', '^(a)?b\\\\1$')", "true"},
      {"REGEX('A100', '\\\\bA10\\\\b')", "false"},
      {"REGEX('ab', '^(?:a|b)+?$')", "true"},
      {"REGEX('', '')", "true"},
  };
  check_cases(*state, cases);
}

static void a_bad_pattern_is_a_type_error(void **state) {
  static const Case cases[] = {
      {"REGEX('a', '(')", "error"},
      {"REGEX('a', '[a')", "error"},
      {"REGEX('a', '[]')", "error"},
      {"REGEX('a', '[z-a]')", "error"},
      {"REGEX('a', '[[:alpha:]]')", "error"},
      {"REGEX('a', 'a\\\\')", "error"},
      {"REGEX('a', '\\\\Qa')", "error"},
      {"REGEX('a', '\\\\1')", "error"},
      {"REGEX('a', '(*ACCEPT)')", "error"},
      {"REGEX('a', '\\\\p{IsNowhere}')", "error"},
      {"REGEX('a', 'a', 'g')", "error"},
      {"REGEX('a', 'a'@en)", "error"},
      {"REGEX(<a>, 'a')", "error"},
  };
  check_cases(*state, cases);
}

static void replace_expands_groups(void **state) {
  static const Case cases[] = {
      {"REPLACE('banana'@en, 'an', '😀')", "'b😀😀a'@en"},
      {"REPLACE('ab', '(a)|(b)', '[$2$1]')", "'[a][b]'"},
      {"REPLACE('ab', '(a)', '$0$10$7')", "'aa0b'"},
      {"REPLACE('abcdefghij', '(a)(b)(c)(d)(e)(f)(g)(h)(i)(j)', '$10')", "'j'"},
      {"REPLACE('a', 'a', '\\\\$\\\\\\\\')", "'$\\'"},
      {"REPLACE('a.b', '.', '$1', 'q')", "'a$1b'"},
      {"REPLACE('aaa', '^a', '')", "'aa'"},
      {"REPLACE('', 'a', 'b')", "''"},
      {"REPLACE('a', 'a', '$')", "error"},
      {"REPLACE('z', 'a', '\\\\n')", "error"},
      {"REPLACE('abc', 'x*', '-')", "error"},
      {"REPLACE('abc', '', '-')", "error"},
  };
  check_cases(*state, cases);
}

static void long_subjects_are_searched_to_the_end(void **state) {
  bench_bind_repeated(*state, "é-", 20000, GKG_XSD_STRING);
  static const Case cases[] = {
      {"REGEX(CONCAT(?text, 'x'), '-x$')", "true"},
      {"REGEX(?text, '^-')", "false"},
      {"REGEX(?text, '^(é|-)*$')", "true"},
      {"STRLEN(REPLACE(?text, '-é', ''))", "2^^integer"},
      {"STRLEN(UCASE(?text))", "40000^^integer"},
  };
  check_cases(*state, cases);
}

static void more_patterns_than_the_cache_holds_still_match(void **state) {
  Bench *bench = *state;
  const GkgExpr *expr =
      bench_parse(bench, "REGEX(STR(?n), CONCAT('^', STR(?n), '$'))");
  for (int i = 0; i < 4200; ++i) {
    bool holds = false;
    assert_ok(gkg_terms_add_integer(bench->terms, i, bench->row, &bench->error),
              bench->error);
    assert_ok(gkg_expr_holds(&bench->scope, expr, bench->row, &holds),
              bench->error);
    assert_true(holds);
  }
}

static void runaway_work_ends_in_a_clear_error(void **state) {
  Bench *bench = *state;
  bench_bind_repeated(bench, "a", 60, GKG_XSD_STRING);
  bench_check_limit(bench, "REGEX(CONCAT(?text, '!'), '^(a|aa)+$')",
                    "backtracks too much");
  bench_bind_repeated(bench, "a", 70000, GKG_XSD_STRING);
  bench_check_limit(bench, "REGEX(?text, ?text)", "is too large");
  bench_check_limit(bench, "REPLACE(?text, 'a', ?text, 'q')",
                    "longer than 64 MiB");

  bench->budget = gkg_budget_start((GkgLimits){.seconds = 1});
  bench->budget.started_ns -= 2000000000;
  bench_check_limit(bench, "MD5(?text)", "time limit");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      bench_test(lengths_count_characters),
      bench_test(case_mapping_is_unicode_s),
      bench_test(languages_must_be_compatible),
      bench_test(encodings_and_hashes_use_utf_8),
      bench_test(patterns_mean_what_xpath_says),
      bench_test(a_bad_pattern_is_a_type_error),
      bench_test(replace_expands_groups),
      bench_test(long_subjects_are_searched_to_the_end),
      bench_test(more_patterns_than_the_cache_holds_still_match),
      bench_test(runaway_work_ends_in_a_clear_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
