// What rules may say, and how a rule set is refused.
#include "infer/world.h"

#include <stdlib.h>

static GkgError refusal(const char *rules) {
  GkgError error = {0};
  GkgGraph *graph = bare_graph();
  load(graph, "site.ttl", GKG_ROLE_RULES, rules);
  assert_int_equal(gkg_graph_reason(graph, &error), GKG_BAD_INPUT);
  assert_string_equal(error.file, "site.ttl");
  assert_true(error.line > 0 && error.help[0]);
  gkg_graph_free(graph);
  return error;
}

static void bad_rules_are_refused_by_name(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {RULE(":bad", "?x :p ?y", "?x :q ?z"), "nothing binds ?y"},
      {RULE(":bad", "?x :p ?y", "?x :q ?z FILTER NOT EXISTS { ?x :r ?y }"),
       "nothing binds ?y"},
      {RULE(":bad", "?x :p 1", "?x :q ?size FILTER (?szie > 1)"),
       "nothing binds ?szie"},
      {RULE(":bad", "?x :p []", "?x :q ?z"), "blank node"},
      {RULE(":bad", "?x :p ?t", "?x :q ?z BIND (NOW() AS ?t)"), "NOW"},
      {RULE(":bad", "?x :p 1", "?x :q ?z FILTER (RAND() < 1)"), "RAND"},
      {RULE(":bad", "?x :p ?t", "?x :q ?z BIND (UUID() AS ?t)"), "UUID"},
      {RULE(":bad", "?x :p ?t", "?x :q ?z BIND (STRUUID() AS ?t)"), "STRUUID"},
      {RULE(":bad", "?x :p ?t", "?x :q ?z BIND (BNODE() AS ?t)"), "BNODE"},
      {RULE(":bad", ":a :p ?t", "SELECT (SAMPLE(?z) AS ?t) { ?x :q ?z }"),
       "SAMPLE"},
      {RULE(":bad", ":a :p ?t", "SELECT (GROUP_CONCAT(?z) AS ?t) { ?x :q ?z }"),
       "GROUP_CONCAT"},
      {RULE(":bad", "?x :p 1", "SELECT ?x { ?x :q ?z } LIMIT 1"), "LIMIT"},
      {RULE(":bad", "?x :p 1", "GRAPH ?g { ?x :q ?z }"), "GRAPH"},
      {RULE(":bad", "?x :p 1", "SERVICE :s { ?x :q ?z }"), "SERVICE"},
      {RULE(":bad", "?x :p 1", "?x :q ?z FILTER :f(?z)"), "unknown function"},
      {RULE(":bad", "?x :p 1", "?x :q"), "not valid SPARQL"},
      {RULE(":bad", "?x :p 1", "?x :q ?z FILTER NOT EXISTS { ?x :p ?y }"),
       "cannot be stratified"},
      {RULE(":bad", "?x :p ?n",
            "SELECT ?x (COUNT(*) AS ?n) { ?x :p ?z } "
            "GROUP BY ?x"),
       "cannot be stratified"},
      {RULE(":bad", "?x :p ?m", "?x :p ?n BIND (?n + 1 AS ?m)"),
       "may never terminate"},
      {RULE(":bad", "?x :p ?k",
            "?x :p ?n BIND (CONCAT(?n, \"a\") AS ?m) "
            "BIND (STR(?m) AS ?k)"),
       "may never terminate"},
      {RULE(":bad", "?y a :C", "?x a :C BIND (gkg:mint(:C, ?x) AS ?y)"),
       "may never terminate"},
      {RULE_WITH(":bad", "gkg:fillsGap true ;", "?x :p 1", "?x :q ?z"),
       "no gap"},
      {RULE_WITH(":bad", "gkg:weight 1.5 ;", "?x :p 1", "?x :q ?z"), "1.5"},
      {":bad a sh:SPARQLRule ; sh:construct 'ASK {}' .", "not a CONSTRUCT"},
      {":bad a sh:SPARQLRule .", "no sh:construct"},
      {":bad a sh:TripleRule .", "no sh:construct"},
      {":shape sh:rule :bad . " RULE(":bad", "$this :p 1", "$this :q ?z"),
       "only global rules"},
  };
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    const GkgError error = refusal(cases[i][0]);
    assert_contains(error.message, ":bad");
    assert_contains(error.message, cases[i][1]);
  }
}

static void a_refused_cycle_names_every_rule_on_it(void **state) {
  (void)state;
  const GkgError error =
      refusal(RULE(":one", "?x a :Odd", "?x a :N MINUS { ?x a :Even }")
                  RULE(":two", "?x a :Even", "?x a :Odd"));
  assert_contains(error.message,
                  ":one negates or aggregates :Even, which comes from :two");
}

static void a_cycle_through_a_link_is_blamed_on_the_link(void **state) {
  (void)state;
  GkgError error;
  GkgGraph *graph = guarded_graph(
      RULE(":fit", "?x a :Fit", "?x a :Thing MINUS { ?x a :Unfit }"));
  load(graph, "data", GKG_ROLE_DATA, "\n:Fit rdfs:subClassOf :Unfit .");
  assert_int_equal(gkg_graph_reason(graph, &error), GKG_BAD_INPUT);
  assert_string_equal(error.file, "data");
  assert_int_equal(error.line, 2);
  assert_contains(error.message, "the link :Fit rdfs:subClassOf :Unfit");
  gkg_graph_free(graph);
}

static void a_syntax_error_has_its_line_in_the_file(void **state) {
  (void)state;
  const GkgError error = refusal(
      "\n:r sh:construct '''\nCONSTRUCT { ?x :p 1 }\nWHERE { ?x ) }''' .");
  assert_int_equal(error.line, 4);
  assert_int_equal(error.column, 12);
}

static void types_are_stratified_by_class(void **state) {
  (void)state;
  GkgGraph *graph = guarded_graph(":Broken rdfs:subClassOf :Unfit .");
  load(graph, "rules", GKG_ROLE_RULES,
       RULE(":fit", "?x a :Fit", "?x a :Thing MINUS { ?x a :Unfit }")
           RULE(":broken", "?x a :Broken", "?x :error ?any"));
  load(graph, "data", GKG_ROLE_DATA, ":a a :Thing . :b a :Thing ; :error 1 .");
  assert_holds(graph, ":a a :Fit");
  assert_absent(graph, ":b a :Fit");
  gkg_graph_free(graph);
}

static void arithmetic_is_exact_and_may_test_within_recursion(void **state) {
  (void)state;
  GkgGraph *graph = bare_graph();
  load(graph, "rules", GKG_ROLE_RULES,
       RULE(":bytes", "?x :bytes ?b", "?x :mib ?m BIND (?m*1024*1024 AS ?b)")
           RULE(":near", "?y a :Near",
                "?x a :Near ; :at ?a . ?y :at ?b FILTER (?a + 1 = ?b)"));
  load(graph, "data", GKG_ROLE_DATA,
       ":a :mib 81920 ; a :Near ; :at 1 . :b :at 2 . :c :at 3 . :d :at 5 .");
  assert_holds(graph, ":a :bytes 85899345920");
  assert_int_equal(matches(graph, "?x a :Near"), 3);
  gkg_graph_free(graph);
}

static void variable_predicates_are_followed_through_changes(void **state) {
  (void)state;
  GkgGraph *graph = bare_graph();
  load(graph, "rules", GKG_ROLE_RULES,
       RULE(":inverse", "?o ?q ?s", "?p :inverse ?q . ?s ?p ?o"));
  load(graph, "schema", GKG_ROLE_DATA,
       ":in :inverse :has . :has :inverse :at .");
  load(graph, "data", GKG_ROLE_DATA, ":a :in :b . :a :in 'a literal' .");
  assert_holds(graph, ":a :at :b");
  assert_int_equal(matches(graph, "?x :has ?y"), 1);
  load(graph, "data", GKG_ROLE_DATA, ":c :in :b .");
  assert_absent(graph, ":a :at :b");
  assert_holds(graph, ":c :at :b");
  gkg_graph_free(graph);
}

static void minted_nodes_are_the_same_in_every_graph(void **state) {
  (void)state;
  char *exports[2];
  for (int i = 0; i < 2; ++i) {
    GkgGraph *graph = bare_graph();
    load(graph, "data", GKG_ROLE_DATA,
         i ? ":b :q 2 . :a :q 1 ." : ":a :q 1 . :b :q 2 .");
    load(graph, "rules", GKG_ROLE_RULES,
         RULE(":r", "?n :of ?x", "?x :q ?v BIND (gkg:mint(:Note, ?x) AS ?n)"));
    assert_int_equal(matches(graph, "?n :of ?x"), 2);
    exports[i] = export_all(graph);
    gkg_graph_free(graph);
  }
  assert_string_equal(exports[0], exports[1]);
  free(exports[0]);
  free(exports[1]);
}

static void rules_come_and_go_with_their_source(void **state) {
  (void)state;
  GkgError error;
  GkgGraph *graph = guarded_graph(RULE(":shipped", "?x a :B", "?x a :A"));
  load(graph, "data", GKG_ROLE_DATA,
       ":x a :A . :shipped sh:deactivated true . " RULE(":inert", "?x a :C",
                                                        "?x a :A"));
  assert_holds(graph, ":x a :B");
  assert_absent(graph, ":x a :C");
  load(graph, "site", GKG_ROLE_RULES,
       ":shipped sh:deactivated true . " RULE(":own", "?x a :D", "?x a :A"));
  assert_absent(graph, ":x a :B");
  assert_holds(graph, ":x a :D");
  assert_ok(gkg_graph_drop(graph, "urn:source:site", &error), error);
  assert_holds(graph, ":x a :B");
  assert_absent(graph, ":x a :D");
  gkg_graph_free(graph);
}

static void a_runaway_rule_stops_and_loses_nothing(void **state) {
  (void)state;
  GkgError error;
  GkgGraph *graph = gkg_graph_new(&(GkgGraphOptions){true, {.seconds = 1e-9}});
  GkgBuffer data = {0};
  for (int i = 0; i < 100; ++i) {
    gkg_buffer_printf(&data, ":n%d :p %d . ", i, i);
  }
  load(graph, "data", GKG_ROLE_DATA, data.data);
  load(graph, "rules", GKG_ROLE_RULES,
       RULE(":all", "?a :q ?d",
            "?a :p ?b . ?c :p ?d . ?e :p ?f FILTER (?f != ?d)"));
  assert_int_equal(gkg_graph_reason(graph, &error), GKG_OVER_LIMIT);
  assert_ok(gkg_graph_drop(graph, "urn:source:rules", &error), error);
  uint64_t count = 0;
  assert_ok(gkg_graph_count(graph, GKG_FACTS_ALL, &count, &error), error);
  assert_int_equal(count, 100);
  gkg_buffer_free(&data);
  gkg_graph_free(graph);
}

/// Reasons with 30 subjects that have a :p.
static GkgError reason_within(size_t most_derived, const char *rules) {
  GkgError error = {0};
  GkgGraph *graph = guarded_graph("");
  GkgBuffer data = {0};
  for (int i = 0; i < 30; ++i) {
    gkg_buffer_printf(&data, ":n%d :p %d . ", i, i);
  }
  load(graph, "data", GKG_ROLE_DATA, data.data);
  load(graph, "site.ttl", GKG_ROLE_RULES, rules);
  gkg_graph_limit_derived(graph, most_derived);
  error.status = gkg_graph_reason(graph, &error);
  gkg_buffer_free(&data);
  gkg_graph_free(graph);
  return error;
}

static void the_limit_on_facts_names_the_rule_that_derived_most(void **state) {
  (void)state;
  static const char *const rules[] = {
      RULE(":last", "?a :r 1", "?a :q ?c")
          RULE(":pairs", "?a :q ?c", "?a :p ?b . ?c :p ?d"),
      RULE(":last", "?a :r 1", "?a :p ?b")
          RULE(":pairs", "?a ?c 1", "?a :p ?b . ?c :p ?d")};
  for (size_t i = 0; i < GKG_COUNT(rules); ++i) {
    assert_int_equal(reason_within(930, rules[i]).status, GKG_OK);
    const GkgError error = reason_within(929, rules[i]);
    assert_int_equal(error.status, GKG_OVER_LIMIT);
    assert_string_equal(error.message,
                        "stopped at the limit of 929 derived facts, in rule "
                        ":pairs, which had derived 900");
    assert_string_equal(error.file, "site.ttl");
    assert_int_equal(error.line, 2);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bad_rules_are_refused_by_name),
      cmocka_unit_test(a_refused_cycle_names_every_rule_on_it),
      cmocka_unit_test(a_cycle_through_a_link_is_blamed_on_the_link),
      cmocka_unit_test(a_syntax_error_has_its_line_in_the_file),
      cmocka_unit_test(types_are_stratified_by_class),
      cmocka_unit_test(arithmetic_is_exact_and_may_test_within_recursion),
      cmocka_unit_test(variable_predicates_are_followed_through_changes),
      cmocka_unit_test(minted_nodes_are_the_same_in_every_graph),
      cmocka_unit_test(rules_come_and_go_with_their_source),
      cmocka_unit_test(a_runaway_rule_stops_and_loses_nothing),
      cmocka_unit_test(the_limit_on_facts_names_the_rule_that_derived_most),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
