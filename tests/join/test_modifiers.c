// Grouping, ordering, DISTINCT, OFFSET and LIMIT.
#include "world.h"

static const char cards[] = ":a :host :x ; :size 10 . :b :host :x ; :size 10 ."
                            ":c :host :y ; :size 5 . :d :size 7 .";

static void groups_and_aggregates(void **state) {
  world_add(*state, cards);
  assert_answer(*state,
                "SELECT ?h (SUM(?s) AS ?all) (SUM(DISTINCT ?s) AS ?once) "
                "{ ?c :size ?s OPTIONAL { ?c :host ?h } } GROUP BY ?h",
                "- 7 7 | :x 20 10 | :y 5 5");
  assert_answer(*state,
                "SELECT ?big (COUNT(*) AS ?n) { ?c :size ?s } "
                "GROUP BY (?s > 6 AS ?big) HAVING (COUNT(*) > 1)",
                "true 3");
  assert_answer(*state,
                "SELECT (COUNT(*) AS ?n) { ?c :size ?s } GROUP BY (?s > 6)",
                "1 | 3");
  assert_answer(*state,
                "SELECT (COUNT(DISTINCT *) AS ?n) "
                "{ { ?c :size ?s } UNION { ?c :size ?s } }",
                "4");
}

static void count_star_does_not_tell_blank_nodes_apart(void **state) {
  world_add(*state, cards);
  assert_answer(*state, "SELECT (COUNT(DISTINCT *) AS ?n) { [] :size ?s }",
                "3");
  assert_answer(*state,
                "SELECT (COUNT(DISTINCT *) AS ?n) { ?h ^:host/:size ?s }", "2");
}

static void equal_values_are_ordered_by_the_next_key(void **state) {
  world_add(*state, ":a :v 1.0 . :b :v 1 . :c :v 1.00 . :d :v 0.5 .");
  assert_answer(*state, "SELECT ?x { ?x :v ?v } ORDER BY ?v ?x",
                ":d | :a | :b | :c");
}

static void no_rows_are_one_group_only_without_keys(void **state) {
  assert_answer(*state, "SELECT (COUNT(*) AS ?n) (MAX(?o) AS ?m) { ?s :p ?o }",
                "0 -");
  assert_answer(*state, "SELECT (COUNT(*) AS ?n) { ?s :p ?o } GROUP BY ?s", "");
}

static void orders_before_projecting_and_slices_after(void **state) {
  world_add(*state, cards);
  assert_answer(*state, "SELECT ?c { ?c :size ?s } ORDER BY DESC(?s) ?c",
                ":a | :b | :d | :c");
  assert_answer(*state,
                "SELECT DISTINCT ?s { ?c :size ?s } ORDER BY DESC(?s) "
                "OFFSET 1 LIMIT 1",
                "7");
  assert_answer(*state,
                "SELECT ?c { ?c :size [] OPTIONAL { ?c :host ?h } } "
                "ORDER BY ?h DESC(?c) LIMIT 2",
                ":d | :b");
  assert_answer(*state, "SELECT ?c { ?c :size ?s } ORDER BY ?s LIMIT 0", "");
  assert_answer(*state, "SELECT ?c { ?c :size ?s } OFFSET 4", "");
}

static void a_limit_in_a_subquery_applies_before_the_join(void **state) {
  world_add(*state, cards);
  assert_answer(*state,
                "SELECT ?c { ?c :host :x "
                "{ SELECT ?c { ?c :size ?s } ORDER BY ?s ?c LIMIT 3 } }",
                ":a");
  assert_answer(*state,
                "SELECT ?s { ?c :host :y "
                "{ SELECT ?s { ?c :size ?s } ORDER BY DESC(?s) LIMIT 1 } }",
                "10");
}

static void add_numbers(World *world, int count) {
  uint64_t seed = 1;
  GkgBuffer text = {0};
  for (int i = 0; i < count; ++i) {
    gkg_buffer_printf(&text, ":n%d :v %u .", i, random_below(&seed, 40));
  }
  world_add(world, gkg_buffer_text(&text));
  gkg_buffer_free(&text);
}

static void the_first_rows_are_those_of_a_full_sort(void **state) {
  add_numbers(*state, 1500);
  char *all = strdup(
      world_answer(*state, "SELECT ?v ?n { ?n :v ?v } ORDER BY DESC(?v)"));
  assert_non_null(all);
  static const size_t limits[] = {1, 2, 37, 64, 700, 1500};
  for (size_t i = 0; i < GKG_COUNT(limits); ++i) {
    char query[128];
    (void)snprintf(query, sizeof query,
                   "SELECT ?v ?n { ?n :v ?v } ORDER BY DESC(?v) LIMIT %zu",
                   limits[i]);
    const char *first = world_answer(*state, query);
    size_t rows = 1;
    for (const char *at = first; *at; ++at) {
      rows += *at == '|';
    }
    assert_int_equal(rows, limits[i]);
    assert_memory_equal(first, all, strlen(first));
  }
  free(all);
}

static void a_limit_stops_the_search(void **state) {
  World *world = *state;
  add_numbers(world, 1000);
  assert_answer(world,
                "SELECT (1 AS ?x) { ?a :v ?b . ?c :v ?d . ?e :v ?f } LIMIT 2",
                "1 | 1");
  assert_in_range(world->budget.ticks, 1, 20);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      world_test(groups_and_aggregates),
      world_test(count_star_does_not_tell_blank_nodes_apart),
      world_test(equal_values_are_ordered_by_the_next_key),
      world_test(no_rows_are_one_group_only_without_keys),
      world_test(orders_before_projecting_and_slices_after),
      world_test(a_limit_in_a_subquery_applies_before_the_join),
      world_test(the_first_rows_are_those_of_a_full_sort),
      world_test(a_limit_stops_the_search),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
