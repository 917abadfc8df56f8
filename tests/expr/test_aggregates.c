#include "bench.h"
#include "join/accumulate.h"

typedef struct {
  GkgAggregateKind kind;
  const char *expected;
  const char *values[4];
} Aggregation;

static const char *aggregate_from(Bench *bench, const Aggregation *aggregation,
                                  size_t start) {
  const GkgAggregate aggregate = {.kind = aggregation->kind,
                                  .separator = bench_value(bench, "', '")};
  const size_t count = GKG_COUNT(aggregation->values);
  GkgAccumulator accumulator = {0};
  for (size_t i = 0; i < count; ++i) {
    const char *text = aggregation->values[(start + i) % count];
    if (text) {
      assert_ok(gkg_accumulator_add(&bench->scope, &aggregate, &accumulator,
                                    bench_value(bench, text)),
                bench->error);
    }
  }
  GkgTerm value = GKG_ANY;
  assert_ok(
      gkg_accumulator_value(&bench->scope, &aggregate, &accumulator, &value),
      bench->error);
  gkg_accumulator_free(&accumulator);
  return bench_spell(bench, value);
}

static void most_aggregates_ignore_the_order_of_rows(void **state) {
  static const Aggregation cases[] = {
      {GKG_AGGREGATE_COUNT, "2^^integer", {"1", "?unbound", "<a>"}},
      {GKG_AGGREGATE_SUM, "0^^integer", {NULL}},
      {GKG_AGGREGATE_SUM,
       "18446744073709551613^^integer",
       {"9223372036854775807", "9223372036854775807", "-1"}},
      {GKG_AGGREGATE_SUM, "1.3^^decimal", {"0.1", "0.2", "1"}},
      {GKG_AGGREGATE_SUM,
       "0.75^^decimal",
       {"0.5", "100000000000000000000000000000000000000", "0.25",
        "-100000000000000000000000000000000000000"}},
      {GKG_AGGREGATE_SUM, "1.0E0^^double", {"1e100", "1e0", "-1e100"}},
      {GKG_AGGREGATE_SUM, "1.0E308^^double", {"1e308", "1e308", "-1e308"}},
      {GKG_AGGREGATE_SUM, "6.0E-1^^double", {"0.1e0", "0.2e0", "0.3e0"}},
      {GKG_AGGREGATE_SUM, "-1.0E-323^^double", {"-5e-324", "-5e-324", "0e0"}},
      {GKG_AGGREGATE_SUM,
       "9.007199254740994E15^^double",
       {"9007199254740992e0", "1e0", "1e-300"}},
      {GKG_AGGREGATE_SUM, "3.5E0^^float", {"xsd:float(1)", "2", "0.5"}},
      {GKG_AGGREGATE_SUM, "INF^^double", {"1e0 / 0", "-1e308", "-1e308"}},
      {GKG_AGGREGATE_SUM, "NaN^^double", {"1e0 / 0", "-1e0 / 0"}},
      {GKG_AGGREGATE_SUM, "error", {"1.5", "'2'"}},
      {GKG_AGGREGATE_SUM, "error", {"1", "?unbound"}},
      {GKG_AGGREGATE_AVG, "0^^integer", {NULL}},
      {GKG_AGGREGATE_AVG, "1.5^^decimal", {"1", "2"}},
      {GKG_AGGREGATE_AVG,
       "9223372036854775807.0^^decimal",
       {"9223372036854775807", "9223372036854775807"}},
      {GKG_AGGREGATE_MIN, "9^^integer", {"10", "9", "9.5"}},
      {GKG_AGGREGATE_MIN, "01^^integer", {"1", "01", "1.0"}},
      {GKG_AGGREGATE_MIN, "error", {"1", "?unbound"}},
      {GKG_AGGREGATE_MAX, "1e1^^double", {"1e1", "9", "?unbound"}},
      {GKG_AGGREGATE_MAX, "error", {NULL}},
      {GKG_AGGREGATE_SAMPLE, "'a'", {"?unbound", "'a'"}},
      {GKG_AGGREGATE_GROUP_CONCAT, "''", {NULL}},
      {GKG_AGGREGATE_GROUP_CONCAT, "error", {"'a'", "BNODE()"}},
  };
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    for (size_t start = 0; start < GKG_COUNT(cases[i].values); ++start) {
      assert_string_equal(aggregate_from(*state, &cases[i], start),
                          cases[i].expected);
    }
  }
}

static void group_concat_joins_lexical_forms(void **state) {
  static const Aggregation mixed = {GKG_AGGREGATE_GROUP_CONCAT,
                                    "', a, 01, http://e/a/x'",
                                    {"''", "'a'@en", "01", "<x>"}};
  assert_string_equal(aggregate_from(*state, &mixed, 0), mixed.expected);
}

static void the_order_of_terms_is_total(void **state) {
  static const char *const ascending[] = {
      "?unbound",
      "BNODE()",
      "<a>",
      "<b>",
      "0e0 / 0",
      "-1e0 / 0",
      "-99999999999999999999999999999999999999999",
      "-1",
      "0.5",
      "01",
      "1",
      "1.0",
      "1e0",
      "9",
      "10",
      "9007199254740992",
      "9007199254740993",
      "+9007199254740992e0",
      "1e0 / 0",
      "'2026-03-01T12:00:00+09:00'^^xsd:dateTime",
      "'2026-03-01T04:00:00'^^xsd:dateTime",
      "'2026-03-01T00:00:00-05:00'^^xsd:dateTime",
      "'2020-01-01'^^xsd:date",
      "false",
      "'1'^^xsd:boolean",
      "true",
      "''",
      "'10'",
      "'9'",
      "'a'@de",
      "'a'@en",
      "'a'",
      "'b'^^xsd:integer",
      "'é'"};
  Bench *bench = *state;
  GkgTerm terms[GKG_COUNT(ascending)];
  for (size_t i = 0; i < GKG_COUNT(terms); ++i) {
    terms[i] = bench_value(bench, ascending[i]);
  }
  for (size_t i = 0; i < GKG_COUNT(terms); ++i) {
    for (size_t j = 0; j < GKG_COUNT(terms); ++j) {
      const int order =
          gkg_expr_order(bench->scope.evaluator, terms[i], terms[j]);
      if ((order < 0) != (i < j) || (order > 0) != (i > j)) {
        fail_msg("%s against %s gives %d", ascending[i], ascending[j], order);
      }
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      bench_test(most_aggregates_ignore_the_order_of_rows),
      bench_test(group_concat_joins_lexical_forms),
      bench_test(the_order_of_terms_is_total),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
