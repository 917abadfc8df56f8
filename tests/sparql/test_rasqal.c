// Queries on which Rasqal 0.9.33, Redland's SPARQL engine, gives a wrong
// answer, refuses, crashes or hangs.
#include "fixture.h"

static Fixture *with_fleet(void **state) {
  load(*state, ":big :host :h1 ; :mib 81920 ; :units 132 ; :job :j .\n"
               ":idle :host :h1 ; :mib 1024 ; :units 8 .\n"
               ":mid :host :h2 ; :mib 24576 ; :units 84 .\n"
               ":h1 :rack :r ; :name 'one'^^xsd:string . :h2 :rack :r .");
  return *state;
}

static void multiplies_past_32_bits(void **state) {
  assert_rows(with_fleet(state),
              "SELECT (?mib * 1024 * 1024 AS ?bytes) { :big :mib ?mib }",
              "85899345920");
}

static void filters_on_a_product_past_32_bits(void **state) {
  assert_rows(with_fleet(state),
              "SELECT ?d { ?d :mib ?mib FILTER(?mib * 1048576 >= 2000000000) }",
              ":big, :mid");
}

static void sums_past_32_bits(void **state) {
  assert_rows(*state,
              "SELECT (SUM(?x) AS ?n) { VALUES ?x { 2000000000 2000000001 } }",
              "4000000001");
}

static void a_large_integer_stays_an_integer(void **state) {
  assert_rows(*state, "SELECT (DATATYPE(85899345920) AS ?t) {}", "xsd:integer");
}

static void counts_no_matches_as_zero(void **state) {
  assert_rows(with_fleet(state), "SELECT (COUNT(*) AS ?n) { ?d :none ?x }",
              "0");
}

static void does_not_count_unbound_values(void **state) {
  assert_rows(with_fleet(state),
              "SELECT ?h (COUNT(?job) AS ?n) "
              "{ ?d :host ?h OPTIONAL { ?d :job ?job } } GROUP BY ?h",
              ":h1 1, :h2 0");
}

static void groups_by_an_expression(void **state) {
  assert_rows(with_fleet(state),
              "SELECT ?big (COUNT(*) AS ?n) { ?d :units ?units } "
              "GROUP BY (?units > 50 AS ?big)",
              "false 1, true 2");
}

static void joins_with_a_grouped_subquery(void **state) {
  assert_rows(with_fleet(state),
              "SELECT ?d ?n { ?d :host ?h "
              "{ SELECT ?h (COUNT(?d) AS ?n) { ?d :host ?h } GROUP BY ?h } }",
              ":big 2, :idle 2, :mid 1");
}

static void a_failed_bind_keeps_its_row(void **state) {
  assert_rows(with_fleet(state),
              "SELECT ?u ?x { :big :units ?u BIND(?u / 0 AS ?x) }", "132 -");
}

static void regex_knows_digit_classes_and_counts(void **state) {
  assert_rows(*state, "SELECT (REGEX('RTX 4090', '\\\\d{4}') AS ?x) {}",
              "true");
}

static void a_plain_string_is_an_xsd_string(void **state) {
  assert_rows(with_fleet(state), "SELECT ?h { ?h :name 'one' }", ":h1");
}

static void casts_a_decimal_to_an_integer(void **state) {
  assert_rows(*state, "SELECT (xsd:integer(61.5) AS ?x) {}", "61");
}

static void empty_values_give_no_rows(void **state) {
  assert_string_equal(
      answer(*state, "SELECT * { VALUES ?a {} }", GKG_RESULTS_TSV), "?a\n");
}

// XPath makes it an error for the pattern to match the empty string (FORX0003).
static void replacing_an_empty_match_is_an_error(void **state) {
  assert_rows(*state, "SELECT (REPLACE('a', 'x*', 'y') AS ?x) {}", "-");
}

static void has_paths_and_negation(void **state) {
  Fixture *fixture = with_fleet(state);
  assert_rows(fixture, "SELECT * { :big (:host|:rack)+ ?x }", ":h1, :r");
  assert_rows(fixture, "SELECT ?d { ?d :mib [] FILTER EXISTS { ?d :job [] } }",
              ":big");
  assert_rows(fixture,
              "SELECT ?d { ?d :mib [] FILTER NOT EXISTS { ?d :job [] } }",
              ":idle, :mid");
  assert_rows(fixture, "SELECT ?d { ?d :mib [] MINUS { ?d :host :h1 } }",
              ":mid");
}

static void sorts_and_filters_by_unselected_aggregates(void **state) {
  Fixture *fixture = with_fleet(state);
  assert_rows(fixture,
              "SELECT ?h { ?d :host ?h } GROUP BY ?h ORDER BY COUNT(*)",
              ":h2, :h1");
  assert_rows(fixture,
              "SELECT ?h { ?d :host ?h } GROUP BY ?h HAVING(COUNT(*) > 1)",
              ":h1");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(multiplies_past_32_bits),
      FIXTURE_TEST(filters_on_a_product_past_32_bits),
      FIXTURE_TEST(sums_past_32_bits),
      FIXTURE_TEST(a_large_integer_stays_an_integer),
      FIXTURE_TEST(counts_no_matches_as_zero),
      FIXTURE_TEST(does_not_count_unbound_values),
      FIXTURE_TEST(groups_by_an_expression),
      FIXTURE_TEST(joins_with_a_grouped_subquery),
      FIXTURE_TEST(a_failed_bind_keeps_its_row),
      FIXTURE_TEST(regex_knows_digit_classes_and_counts),
      FIXTURE_TEST(a_plain_string_is_an_xsd_string),
      FIXTURE_TEST(casts_a_decimal_to_an_integer),
      FIXTURE_TEST(empty_values_give_no_rows),
      FIXTURE_TEST(replacing_an_empty_match_is_an_error),
      FIXTURE_TEST(has_paths_and_negation),
      FIXTURE_TEST(sorts_and_filters_by_unselected_aggregates),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
