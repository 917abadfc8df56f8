// Graph patterns whose scoping is easy to get wrong, with answers worked out
// from the specification.
#include "world.h"

static const char people[] = ":ann :knows :bob, :cy ; :age 30 ."
                             ":bob :knows :cy ; :age 40 ; :mail 'b' ."
                             ":cy :knows :cy .";

static void matches_triples(void **state) {
  world_add(*state, people);
  assert_answer(*state, "SELECT ?x ?z { ?x :knows ?y . ?y :age ?z }",
                ":ann 40");
  assert_answer(*state, "SELECT ?x { ?x :knows ?x }", ":cy");
  assert_answer(*state, "SELECT ?p { :bob ?p [] }", ":age | :knows | :mail");
  assert_answer(*state, "SELECT ?x { ?x :never ?y }", "");
  assert_answer(*state, "SELECT * {}", "()");
}

static void an_optional_filter_sees_the_left_side(void **state) {
  world_add(*state, people);
  assert_answer(*state,
                "SELECT ?x ?y { ?x :age ?a "
                "OPTIONAL { ?x :knows ?y FILTER(?a > 35) } }",
                ":ann - | :bob :cy");
  assert_answer(*state,
                "SELECT ?x ?y { ?x :age ?a "
                "OPTIONAL { { ?x :knows ?y FILTER(?a > 35) } } }",
                ":ann - | :bob -");
}

static void a_nested_optional_does_not_see_the_outside(void **state) {
  world_add(*state, people);
  // The inner pattern binds ?x to :bob whoever is outside, so :ann loses ?y.
  assert_answer(*state,
                "SELECT ?x ?y { ?x :age [] OPTIONAL { ?y :knows ?y "
                "OPTIONAL { ?x :mail [] } } }",
                ":ann - | :bob :cy");
}

static void a_later_triple_does_not_move_before_an_optional(void **state) {
  world_add(*state, people);
  assert_answer(*state,
                "SELECT ?x ?v { ?x :age [] OPTIONAL { ?x :mail ?v } "
                ":ann :age ?v }",
                ":ann 30");
  // The second OPTIONAL binds ?v for :ann, whatever comes after it.
  assert_answer(*state,
                "SELECT ?x { ?x :knows [] OPTIONAL { ?x :mail ?v } "
                "OPTIONAL { ?x :age ?v } VALUES ?v { :other } }",
                ":cy");
}

static void bind_sees_only_what_precedes_it(void **state) {
  world_add(*state, people);
  assert_answer(*state, "SELECT ?n { BIND(?a + 1 AS ?n) :ann :age ?a }", "-");
  assert_answer(*state, "SELECT ?n { :ann :age ?a { BIND(?a + 1 AS ?n) } }",
                "-");
  assert_answer(*state, "SELECT ?x { BIND(20 + 20 AS ?a) ?x :age ?a }", ":bob");
  assert_answer(*state, "SELECT ?x { BIND(1 / 0 AS ?a) ?x :age ?a }",
                ":ann | :bob");
}

static void minus_needs_a_shared_variable(void **state) {
  world_add(*state, people);
  assert_answer(*state, "SELECT ?x { ?x :age [] MINUS { ?y :mail [] } }",
                ":ann | :bob");
  assert_answer(*state, "SELECT ?x { ?x :age [] MINUS { ?x :mail [] } }",
                ":ann");
  assert_answer(
      *state, "SELECT ?x { ?x :age [] FILTER NOT EXISTS { ?y :mail [] } }", "");
  assert_answer(*state,
                "SELECT ?x { ?x :age [] OPTIONAL { ?x :mail ?m } "
                "MINUS { [] :mail ?m } }",
                ":ann");
}

static void exists_substitutes_into_nested_scopes(void **state) {
  world_add(*state, people);
  assert_answer(*state,
                "SELECT ?x { ?x :age ?a "
                "FILTER EXISTS { { [] :age ?b FILTER(?b > ?a) } } }",
                ":ann");
  assert_answer(*state,
                "SELECT ?x ?has { ?x :age [] "
                "BIND(EXISTS { ?x :mail [] } AS ?has) }",
                ":ann false | :bob true");
}

static void an_equality_filter_compares_values(void **state) {
  world_add(*state, ":a :n 1 . :b :n 1.0 . :c :n '01'^^xsd:int . :d :n '1' .");
  assert_answer(*state, "SELECT ?x { ?x :n ?n FILTER(?n = 1) }",
                ":a | :b | :c");
  assert_answer(*state, "SELECT ?x { ?x :n ?n FILTER(sameTerm(?n, 1)) }", ":a");
  assert_answer(*state, "SELECT ?x { ?x :n ?n FILTER('1' = ?n) }", ":d");
  assert_answer(*state, "SELECT ?x { ?x :n [] FILTER(?x < :c) }", "");
}

static void values_join_and_undef_matches_anything(void **state) {
  world_add(*state, people);
  assert_answer(*state,
                "SELECT ?x ?a { ?x :age ?a "
                "VALUES (?x ?a) { (:ann UNDEF) (UNDEF 30) (:bob 1) } }",
                ":ann 30 | :ann 30");
  assert_answer(*state, "SELECT ?x { ?x :age [] VALUES () { () () } }",
                ":ann | :ann | :bob | :bob");
  assert_answer(*state, "SELECT ?v { FILTER(BOUND(?v)) } VALUES ?v { 1 }", "");
}

static void graph_sees_the_named_graphs_alone(void **state) {
  World *world = *state;
  world_add(world, ":a :p 0 .");
  world_add_named(world, "one", ":a :p 1 . :one :p 11 .");
  world_add_named(world, "empty", "");
  const GkgTerm p = world_iri(world, "p");
  const GkgQuad unlisted = {{p, p, p}, world_iri(world, "unlisted")};
  assert_ok(gkg_quads_add(&world->store->quads, &unlisted, NULL, &world->error),
            world->error);
  assert_answer(world, "SELECT ?g ?v { GRAPH ?g { [] :p ?v } }",
                ":one 1 | :one 11");
  assert_answer(world, "SELECT ?v { GRAPH :unlisted { [] :p ?v } }", "");
  assert_answer(world, "SELECT ?g { GRAPH ?g {} }", ":empty | :one");
  assert_answer(world, "SELECT ?v { GRAPH ?g { ?g :p ?v } }", "11");
  assert_answer(world, "SELECT ?g { GRAPH ?g { ?s ?p ?o FILTER(BOUND(?g)) } }",
                "");
  assert_answer(world,
                "SELECT ?g ?n { GRAPH ?g { "
                "SELECT (COUNT(*) AS ?n) { ?s ?p ?o } } }",
                ":empty 0 | :one 2");
}

static void random_values_are_made_for_each_solution(void **state) {
  world_add(*state, people);
  assert_answer(*state,
                "SELECT (COUNT(DISTINCT ?b) AS ?n) "
                "{ ?x :knows ?y BIND(BNODE() AS ?b) }",
                "4");
  assert_answer(*state,
                "SELECT (COUNT(DISTINCT ?b) AS ?n) "
                "{ BIND(BNODE() AS ?b) ?x :knows ?y }",
                "1");
  assert_answer(*state,
                "SELECT (COUNT(DISTINCT ?b) AS ?n) { "
                "{ SELECT (BNODE('x') AS ?b) (BNODE('x') AS ?c) "
                "{ ?x :knows ?y } } FILTER(?b = ?c) }",
                "4");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      world_test(matches_triples),
      world_test(an_optional_filter_sees_the_left_side),
      world_test(a_nested_optional_does_not_see_the_outside),
      world_test(a_later_triple_does_not_move_before_an_optional),
      world_test(bind_sees_only_what_precedes_it),
      world_test(minus_needs_a_shared_variable),
      world_test(exists_substitutes_into_nested_scopes),
      world_test(an_equality_filter_compares_values),
      world_test(values_join_and_undef_matches_anything),
      world_test(graph_sees_the_named_graphs_alone),
      world_test(random_values_are_made_for_each_solution),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
