// What the parser makes of queries that are right.
#include "fixture.h"

static const GkgSelect *select_of(Fixture *fixture, const char *text) {
  assert_ok(parse(fixture, text), fixture->error);
  return fixture->query->root->select;
}

static void reads_every_kind_of_literal(void **state) {
  assert_rows(*state,
              "SELECT ?x { VALUES ?x { 1 -02 +.5 1.e2 1E-2 TRUE false } }",
              "+.5, -02, 1, 1.e2, 1E-2, false, true");
  assert_rows(*state,
              "SELECT ?x { VALUES ?x { 'a' \"b\"@EN-gb '''c'\n\"''' "
              "\"\"\"d\"\"e\"\"\" 'f'^^:t 'g'^^xsd:string '' } }",
              "\"\", \"a\", \"b\"@en-gb, \"c'\\n\\\"\", \"d\\\"\\\"e\", "
              "\"f\"^^:t, \"g\"");
}

static void a_dot_after_a_term_ends_the_triple(void **state) {
  load(*state, ":a :p 1, :b.c, true .");
  assert_rows(*state, "SELECT * {?s :p 1.?s :p :b.c.?s :p true.?s :p _:b.}",
              ":a, :a, :a");
}

static void undoes_escapes_once(void **state) {
  assert_rows(*state, "SELECT ('\\u0041\\U0001F600\\t\\'' AS ?x) {}",
              "\"A\xf0\x9f\x98\x80\\t'\"");
  assert_rows(*state, "SELECT ('\\\\u0041' AS ?x) ('\\u005Cn' AS ?y) {}",
              "\"\\\\u0041\" \"\\\\n\"");
  assert_rows(*state, "SELECT (STRLEN('a\\u0000b\\u0027') AS ?x) {}", "4");
  assert_rows(*state,
              "SELECT ?x { BIND(:\\u0061 = <http://e/\\u0061> AS ?\\u0078) }",
              "true");
  assert_rows(*state, "SELECT (STR(:a\\/b%20c:0\\.) AS ?x) {}",
              "\"http://e/a/b%20c:0.\"");
}

static void resolves_against_the_base_in_force(void **state) {
  assert_rows(*state,
              "BASE <http://h/a/b/c?q> PREFIX p: <../d#> BASE <x/> "
              "SELECT (p:e AS ?a) (<> AS ?b) (<//o/./p> AS ?c) "
              "(IRI('y') AS ?d) (<http://h/./z> AS ?e) {}",
              "<http://h/a/d#e> <http://h/a/b/x/> <http://o/p> "
              "<http://h/a/b/x/y> <http://h/./z>");
}

static void a_declared_prefix_replaces_a_predeclared_one(void **state) {
  Fixture *fixture = *state;
  assert_rows(fixture, "PREFIX : <urn:x:> SELECT (:a AS ?x) {}", "<urn:x:a>");
  assert_int_equal(fixture->query->prefixes.count, 3);
  assert_string_equal(fixture->query->prefixes.items[0].iri, "urn:x:");
}

static void reads_text_as_editors_save_it(void **state) {
  assert_rows(*state,
              "\xef\xbb\xbf# one\r\nselect $x # two\rwhere\t{\r\n"
              "bind('#' as ?x) }\r\n# no line end",
              "\"#\"");
}

static void operators_bind_by_precedence(void **state) {
  assert_rows(*state,
              "SELECT (10 - 3 - 2 AS ?a) (10 -3*2 AS ?b) (2+3*4 AS ?c) "
              "(- -2 AS ?d) (true || false && false AS ?e) (1<2 AS ?f) "
              "(!false = true AS ?g) (1 + 1 NOT IN (1, 3) AS ?h) {}",
              "5 4 14 2 true true true true");
}

static void star_selects_what_is_in_scope_in_written_order(void **state) {
  assert_string_equal(
      answer(*state,
             "SELECT * { ?b :p/:q [ ?a _:n ] FILTER(?no1) MINUS { ?b :p ?no2 } "
             "FILTER EXISTS { ?no3 :p ?b } { SELECT ?c { ?c :p ?no4 } } "
             "OPTIONAL { GRAPH ?d { ?b :p ?a } } BIND(?no5 AS ?e) } "
             "VALUES ?f {}",
             GKG_RESULTS_CSV),
      "b,a,c,d,e,f\r\n");
  assert_string_equal(
      answer(*state, "SELECT ?a (1 AS ?b) ?a ?b {}", GKG_RESULTS_CSV),
      "a,b\r\n,1\r\n");
}

static void a_subquery_shares_only_what_it_projects(void **state) {
  Fixture *fixture = *state;
  const GkgPattern *where =
      select_of(fixture, "ASK { ?s ?p ?o { SELECT * { ?s :p 1 FILTER(?o) } } }")
          ->where;
  const GkgSlot *outer = where->children[0]->atom.slots;
  const GkgPattern *inner = where->children[1]->children[0]->select->where;
  assert_int_equal(inner->children[0]->atom.slots[0].variable,
                   outer[0].variable);
  assert_int_not_equal(inner->children[1]->expr->variable, outer[2].variable);

  load(fixture, ":a :p 1 ; :q 2 .");
  assert_rows(fixture,
              "SELECT * { ?s :p ?o { SELECT (?o + 1 AS ?n) ?s "
              "{ { SELECT * { ?s :q ?o } } } } }",
              ":a 1 3");
}

static void splits_sequences_and_inverses_into_triples(void **state) {
  Fixture *fixture = *state;
  const GkgPattern *where =
      select_of(fixture, "ASK { ?a ^(:p/:q)/:r* ?b }")->where;
  assert_int_equal(where->count, 3);
  assert_int_equal(where->children[0]->kind, GKG_PATTERN_TRIPLE);
  assert_int_equal(where->children[1]->kind, GKG_PATTERN_TRIPLE);
  assert_int_equal(where->children[2]->path->kind, GKG_PATH_ZERO_OR_MORE);

  load(fixture, ":x :p :y . :y :q :z . :x :r :w .");
  assert_rows(fixture, "SELECT * { ?a ^(:p/:q)/:r* ?b }", ":z :w, :z :x");
  assert_rows(fixture, "SELECT * { :y !(:p|^:q) ?b }", ":x, :z");
  assert_rows(fixture, "SELECT * { :y !^:q ?b }", ":x");
  assert_rows(fixture, "SELECT * { :y !() ?b }", ":z");
}

static void expands_lists_and_blank_nodes(void **state) {
  load(*state, ":a :p (1 [ :q 2 ] ()) ; a :C .");
  assert_rows(*state, "SELECT * { ?s :p (?x [ :q ?y ] ( )) ;; a ?c ; }",
              ":a 1 2 :C");
  assert_rows(*state, "SELECT * { [ a ?c ] . (?x [] ?z) }", ":C 1 rdf:nil");
}

static void a_filter_does_not_end_a_block_of_triples(void **state) {
  load(*state, ":a :p 1 ; :q 2 . :b :q 3 .");
  assert_rows(*state,
              "SELECT * { _:n :p 1 FILTER EXISTS { [] :q 3 } _:n :q ?x }", "2");
}

static void computes_a_repeated_aggregate_once(void **state) {
  Fixture *fixture = *state;
  const GkgSelect *select = select_of(
      fixture, "SELECT (SUM(?x) AS ?n) {} GROUP BY STR(?y) (?z) "
               "HAVING(SUM(?x) > 1) (MAX(?x)) ORDER BY SUM(DISTINCT ?x)");
  assert_int_equal(select->aggregate_count, 3);
  assert_memory_equal(fixture->query->variable_names[select->keys[0].variable],
                      "_:", 2);
  assert_null(select->keys[1].expr);
}

static void an_aggregate_may_take_the_name_of_its_input(void **state) {
  assert_rows(*state,
              "SELECT ?k (SUM(?x) AS ?x) (?x * 2 AS ?y) "
              "{ VALUES (?k ?x) { (1 2) (1 3) } } GROUP BY ?k",
              "1 5 10");
}

static void having_comes_before_the_names_of_select(void **state) {
  assert_rows(*state, "SELECT (COUNT(*) AS ?n) {} HAVING(?n = 1)", "");
  assert_rows(*state, "SELECT (COUNT(*) AS ?n) {} HAVING(COUNT(*) = 1)", "1");
}

static void a_grouping_knows_the_variables_that_have_names(void **state) {
  Fixture *fixture = *state;
  const GkgSelect *select =
      select_of(fixture, "SELECT (COUNT(DISTINCT *) AS ?n) { ?s :p/:q [], ?s } "
                         "GROUP BY (1 AS ?k)");
  assert_int_equal(select->named_count, 1);
  assert_string_equal(fixture->query->variable_names[select->named[0].variable],
                      "s");
}

static void takes_any_limit_and_offset(void **state) {
  assert_rows(*state,
              "SELECT * { VALUES ?x { 1 2 3 } } ORDER BY DESC(?x) "
              "OFFSET 1 LIMIT 99999999999999999999999",
              "2, 1");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(reads_every_kind_of_literal),
      FIXTURE_TEST(a_dot_after_a_term_ends_the_triple),
      FIXTURE_TEST(undoes_escapes_once),
      FIXTURE_TEST(resolves_against_the_base_in_force),
      FIXTURE_TEST(a_declared_prefix_replaces_a_predeclared_one),
      FIXTURE_TEST(reads_text_as_editors_save_it),
      FIXTURE_TEST(operators_bind_by_precedence),
      FIXTURE_TEST(star_selects_what_is_in_scope_in_written_order),
      FIXTURE_TEST(a_subquery_shares_only_what_it_projects),
      FIXTURE_TEST(splits_sequences_and_inverses_into_triples),
      FIXTURE_TEST(expands_lists_and_blank_nodes),
      FIXTURE_TEST(a_filter_does_not_end_a_block_of_triples),
      FIXTURE_TEST(computes_a_repeated_aggregate_once),
      FIXTURE_TEST(an_aggregate_may_take_the_name_of_its_input),
      FIXTURE_TEST(having_comes_before_the_names_of_select),
      FIXTURE_TEST(a_grouping_knows_the_variables_that_have_names),
      FIXTURE_TEST(takes_any_limit_and_offset),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
