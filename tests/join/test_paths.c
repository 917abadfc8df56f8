#include "world.h"

static const char diamond[] = ":a :p :b, :c . :b :p :d . :c :p :d .";

static void closures_give_each_node_once(void **state) {
  world_add(*state, diamond);
  assert_answer(*state, "SELECT ?x { :a :p+ ?x }", ":b | :c | :d");
  assert_answer(*state, "SELECT ?x { ?x :p* :d }", ":a | :b | :c | :d");
  assert_answer(*state, "SELECT ?x { :a (:p/:p)? ?x }", ":a | :d");
  assert_answer(*state, "SELECT * { :a :p+ :d }", "()");
}

static void sequences_and_alternatives_count_every_way(void **state) {
  world_add(*state, diamond);
  assert_answer(*state, "SELECT ?x { :a :p/:p ?x }", ":d | :d");
  assert_answer(*state, "SELECT ?x { :b :p|:p ?x }", ":d | :d");
  assert_answer(*state, "SELECT * { :a (:p/:p)|:q :d }", "() | ()");
}

static void cycles_end(void **state) {
  world_add(*state, ":a :p :b . :b :p :a, :c .");
  assert_answer(*state, "SELECT ?x { :a :p+ ?x }", ":a | :b | :c");
  assert_answer(*state, "SELECT ?x { ?x :p+ ?x }", ":a | :b");
  assert_answer(*state, "SELECT ?x { :c ((:p|^:p)*)+ ?x }", ":a | :b | :c");
}

static void nested_closures_cost_no_more_than_their_size(void **state) {
  World *world = *state;
  world_add(world, ":a :p :a, :b . :b :p :a .");
  GkgBuffer text = {0};
  gkg_buffer_add_text(&text, "SELECT ?x { :a ");
  for (int i = 0; i < 40; ++i) {
    gkg_buffer_add_text(&text, i % 2 ? "(:q|" : "(:p/");
  }
  gkg_buffer_add_text(&text, ":p");
  for (int i = 0; i < 40; ++i) {
    gkg_buffer_add_text(&text, ")+");
  }
  gkg_buffer_add_text(&text, " ?x }");
  assert_answer(world, gkg_buffer_text(&text), ":a | :b");
  assert_in_range(world->budget.ticks, 1, 1000);
  gkg_buffer_free(&text);
}

static void no_edges_match_constants_and_nodes(void **state) {
  world_add(*state, ":a :other 1 .");
  assert_answer(*state, "SELECT ?x { :absent :p* ?x }", ":absent");
  assert_answer(*state, "SELECT ?x ?y { ?x :p? ?y }", "1 1 | :a :a");
  assert_answer(*state, "SELECT ?y { VALUES ?x { :absent 1 } ?x :p* ?y }", "1");
  assert_answer(*state, "SELECT ?y { ?x :p* ?y FILTER(?x = :absent) }", "");
}

static void negated_sets_go_either_way(void **state) {
  world_add(*state, ":a :p :b ; :q :c . :d :q :a . :e :r :a .");
  assert_answer(*state, "SELECT ?x { :a !:p ?x }", ":c");
  assert_answer(*state, "SELECT ?x { :a !(:p|^:q) ?x }", ":c | :e");
}

static void a_path_stays_in_its_graph(void **state) {
  world_add_named(*state, "one", ":a :p :b .");
  world_add_named(*state, "two", ":a :p :c . :b :p :d .");
  assert_answer(*state, "SELECT ?g ?x { GRAPH ?g { :a :p+ ?x } }",
                ":one :b | :two :c");
}

static void a_long_chain_needs_no_stack(void **state) {
  World *world = *state;
  const GkgTerm next = world_iri(world, "next");
  GkgTerm from = world_iri(world, "start");
  for (int i = 0; i < 200000; ++i) {
    GkgTerm to = GKG_ANY;
    assert_ok(gkg_terms_add_blank(world->terms, &to, &world->error),
              world->error);
    assert_ok(gkg_store_add(world->store, (GkgTriple){from, next, to}, 0,
                            &world->error),
              world->error);
    from = to;
  }
  assert_answer(world, "SELECT (COUNT(*) AS ?n) { :start :next+ ?x }",
                "200000");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      world_test(closures_give_each_node_once),
      world_test(sequences_and_alternatives_count_every_way),
      world_test(cycles_end),
      world_test(nested_closures_cost_no_more_than_their_size),
      world_test(no_edges_match_constants_and_nodes),
      world_test(negated_sets_go_either_way),
      world_test(a_path_stays_in_its_graph),
      world_test(a_long_chain_needs_no_stack),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
