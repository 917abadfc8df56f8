#include "bench.h"

static void logic_has_three_values(void **state) {
  static const Case cases[] = {
      {"?unbound || true", "true"},
      {"?unbound || false", "error"},
      {"?unbound && false", "false"},
      {"true && ?unbound", "error"},
      {"false || false || 1", "true"},
      {"!?unbound", "error"},
      {"BOUND(?unbound)", "false"},
      {"!''", "true"},
      {"!'a'@en", "false"},
      {"!0.0", "true"},
      {"!(0e0 / 0)", "true"},
      {"!'x'^^xsd:integer", "true"},
      {"!'x'^^xsd:boolean", "true"},
      {"!'x'^^<t>", "error"},
      {"!<x>", "error"},
      {"!NOW()", "error"},
      {"IF(1, 'a', 1 / 0)", "'a'"},
      {"IF('', 1 / 0, 'b')", "'b'"},
      {"IF(1 / 0, 'a', 'b')", "error"},
      {"COALESCE(?unbound, 1 / 0, 03, 4)", "03^^integer"},
      {"COALESCE()", "error"},
      {"2 IN (1 / 0, 2.0)", "true"},
      {"2 IN (1 / 0, 3)", "error"},
      {"2 NOT IN (<x>, 'a', 3)", "true"},
      {"?unbound IN ()", "false"},
      {"<unknown>(1)", "error"},
  };
  check_cases(*state, cases);
}

static void equality_claims_only_what_is_known(void **state) {
  static const Case cases[] = {
      {"<a> = <a>", "true"},
      {"<a> != <b>", "true"},
      {"<a> = IRI('a')", "true"},
      {"<a> = 'http://e/a/a'", "false"},
      {"<a> < <b>", "error"},
      {"?unbound = ?unbound", "error"},
      {"'1' = 1", "false"},
      {"'1' < 1", "error"},
      {"'a'@en = 'a'@EN", "true"},
      {"'a'@en != 'a'", "true"},
      {"'a'@en != 'a'^^<t>", "true"},
      {"'a'@en < 'b'@en", "error"},
      {"'a'^^<t> = 'a'^^<t>", "true"},
      {"'a'^^<t> != 'b'^^<t>", "error"},
      {"'a'^^<t> != <a>", "true"},
      {"'a'^^xsd:integer != 1 + 1", "error"},
      {"'1'^^xsd:boolean = true", "true"},
      {"false < true", "true"},
      {"'B' < 'a'", "true"},
      {"'a' < 'ab'", "true"},
      {"'\\uFFFD' < '😀'", "true"},
      {"sameTerm(1, 01)", "false"},
      {"sameTerm(1 + 1, 2)", "true"},
      {"sameTerm(1 + 1, 2.0)", "false"},
      {"sameTerm(STR(<a>), <a>)", "false"},
  };
  check_cases(*state, cases);
}

static void terms_are_taken_apart_and_made(void **state) {
  static const Case cases[] = {
      {"DATATYPE('a')", "<http://www.w3.org/2001/XMLSchema#string>"},
      {"DATATYPE('a'@en) = rdf:langString", "true"},
      {"DATATYPE(1 / 2) = xsd:decimal", "true"},
      {"DATATYPE(<a>)", "error"},
      {"LANG('a'@en-GB)", "'en-gb'"},
      {"LANG(1)", "''"},
      {"LANG(<a>)", "error"},
      {"STR(BNODE())", "error"},
      {"IRI('../c#d')", "<http://e/c#d>"},
      {"IRI('a b')", "error"},
      {"IRI('a>b')", "error"},
      {"IRI('a'@en)", "error"},
      {"STRDT('7', xsd:integer) + 1", "8^^integer"},
      {"STRDT('a'@en, xsd:string)", "error"},
      {"STRDT('a', rdf:langString)", "error"},
      {"STRLANG('a', 'de-CH-1996')", "'a'@de-ch-1996"},
      {"STRLANG('a', '')", "error"},
      {"STRLANG('a', 'en-')", "error"},
      {"STRLANG('a', 'e n')", "error"},
      {"isIRI(UUID()) && isBlank(BNODE()) && isLiteral(1 + 1)", "true"},
      {"isLiteral(<a>) || isIRI('a') || isBlank(<a>) || isNumeric('1')",
       "false"},
      {"isIRI(?unbound)", "error"},
      {"BNODE('a') = BNODE('a')", "true"},
      {"BNODE('a') = BNODE('b') || BNODE() = BNODE()", "false"},
      {"BNODE(1)", "error"},
      {"UUID() = UUID()", "false"},
      {"REGEX(STRUUID(), "
       "'^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$'"
       ")",
       "true"},
      {"RAND() >= 0 && RAND() < 1 && RAND() != RAND()", "true"},
  };
  check_cases(*state, cases);
}

static void minting_needs_every_key(void **state) {
  static const Case cases[] = {
      {"STRSTARTS(STR(gkg:mint(<Fit>, 1)), 'urn:gkg:Fit:')", "true"},
      {"gkg:mint(<Fit>, 1 + 1) = gkg:mint(<Fit>, 2)", "true"},
      {"gkg:mint(<Fit>, 1, 2) = gkg:mint(<Fit>, 2, 1)", "false"},
      {"isIRI(gkg:mint(<Fit>, 1, 2, 3, 4, 5, 6, 7))", "true"},
      {"gkg:mint(<Fit>, 1, 2, 3, 4, 5, 6, 7, 8)", "error"},
      {"gkg:mint(<Fit>, ?unbound)", "error"},
      {"gkg:mint()", "error"},
  };
  check_cases(*state, cases);
}

static void times_respect_their_zones(void **state) {
  static const Case cases[] = {
      {"NOW()", "2026-03-01T09:30:00Z^^dateTime"},
      {"NOW() = xsd:dateTime('2026-02-28T23:30:00-10:00')", "true"},
      {"NOW() = xsd:dateTime('2026-03-01T09:30:00.000')", "true"},
      {"NOW() < xsd:dateTime('2026-03-01T09:30:00.0000000000000000000001Z')",
       "true"},
      {"NOW() < '2026-02-30T00:00:00Z'^^xsd:dateTime", "error"},
      {"NOW() != xsd:date(NOW())", "true"},
      {"xsd:date('2026-03-01') = xsd:date('2026-03-01Z')", "error"},
      {"xsd:date('2026-03-01') < xsd:date('2026-03-02Z')", "true"},
      {"xsd:dateTime(' 2025-12-31T24:00:00+00:00 ')",
       "2026-01-01T00:00:00Z^^dateTime"},
      {"xsd:dateTime('2026-03-01T01:02:03.50-03:30')",
       "2026-03-01T01:02:03.5-03:30^^dateTime"},
      {"xsd:dateTime('2026-03-01')", "error"},
      {"xsd:dateTime(xsd:date('2026-03-01'))", "2026-03-01T00:00:00^^dateTime"},
      {"xsd:dateTime(1)", "error"},
      {"xsd:date(NOW())", "2026-03-01Z^^date"},
      {"xsd:string(NOW())", "'2026-03-01T09:30:00Z'"},
      {"YEAR(xsd:date('-0044-03-15'))", "-44^^integer"},
      {"MONTH(NOW()) * 100 + DAY(NOW())", "301^^integer"},
      {"HOURS(xsd:dateTime('2026-03-01T23:59:00-08:00'))", "23^^integer"},
      {"HOURS(xsd:date('2026-03-01'))", "error"},
      {"MINUTES(NOW())", "30^^integer"},
      {"SECONDS(xsd:dateTime('1969-03-01T00:00:07.250'))", "7.25^^decimal"},
      {"TIMEZONE(NOW())", "PT0S^^dayTimeDuration"},
      {"TIMEZONE(xsd:dateTime('2026-03-01T00:00:00-03:30'))",
       "-PT3H30M^^dayTimeDuration"},
      {"TIMEZONE(xsd:dateTime('2026-03-01T00:00:00'))", "error"},
      {"TZ(xsd:dateTime('2026-03-01T00:00:00+05:45'))", "'+05:45'"},
      {"TZ(xsd:dateTime('2026-03-01T00:00:00'))", "''"},
      {"YEAR('2026-03-01T00:00:00Z')", "error"},
  };
  check_cases(*state, cases);
}

static void a_filter_takes_an_error_for_false(void **state) {
  Bench *bench = *state;
  static const char *const texts[] = {"1 / 0", "!(1 / 0)", "''", "2 > 1"};
  for (size_t i = 0; i < GKG_COUNT(texts); ++i) {
    bool holds = false;
    assert_ok(gkg_expr_holds(&bench->scope, bench_parse(bench, texts[i]),
                             bench->row, &holds),
              bench->error);
    assert_int_equal(holds, i == 3);
  }
}

static void intermediate_values_are_not_interned(void **state) {
  Bench *bench = *state;
  const GkgExpr *expr = bench_parse(
      bench, "REGEX(UCASE(CONCAT(STR(12 * 1.5e0 / 7), STR(<a>))), 'HTTP') && "
             "xsd:decimal(SUBSTR('8.61', 1, 3)) / 3 > 2");
  const size_t before = bench->terms->data.count;
  bool holds = false;
  assert_ok(gkg_expr_holds(&bench->scope, expr, bench->row, &holds),
            bench->error);
  assert_true(holds);
  assert_int_equal(bench->terms->data.count, before);
}

static void each_solution_has_its_own_blank_nodes(void **state) {
  Bench *bench = *state;
  const GkgTerm first = bench_value(bench, "BNODE('a')");
  assert_int_equal(bench_value(bench, "BNODE('a')"), first);
  gkg_evaluator_next_solution(bench->scope.evaluator);
  assert_int_not_equal(bench_value(bench, "BNODE('a')"), first);
}

static GkgStatus evaluate_others(void *context, const GkgExpr *expr,
                                 const GkgTerm *row, bool *found) {
  (void)expr;
  (void)row;
  Bench *bench = context;
  gkg_evaluator_next_solution(bench->scope.evaluator);
  *found = bench_value(bench, "REPLACE(UCASE('something else'), 'E', '')") !=
           GKG_ANY;
  return GKG_OK;
}

static void exists_may_evaluate_other_expressions(void **state) {
  Bench *bench = *state;
  bench->scope.exists = evaluate_others;
  static const Case cases[] = {
      {"CONCAT(UCASE('kept'), STR(EXISTS {}), STR(NOT EXISTS {}))",
       "'KEPTtruefalse'"},
      {"BNODE('a') = IF(EXISTS {}, BNODE('a'), 0)", "true"},
  };
  check_cases(bench, cases);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      bench_test(logic_has_three_values),
      bench_test(equality_claims_only_what_is_known),
      bench_test(terms_are_taken_apart_and_made),
      bench_test(minting_needs_every_key),
      bench_test(times_respect_their_zones),
      bench_test(a_filter_takes_an_error_for_false),
      bench_test(intermediate_values_are_not_interned),
      bench_test(each_solution_has_its_own_blank_nodes),
      bench_test(exists_may_evaluate_other_expressions),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
