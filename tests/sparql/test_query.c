// Query forms, datasets, refusals and limits.
#include "fixture.h"

static const char graphs[] =
    ":a :p 0 . :g1 { :a :p 1, 3 } :g2 { :a :p 2, 3 } :g3 { :a :p 4 }";

/// Has 10^12 solutions, and gives the first at once.
#define ENDLESS                                                                \
  "{ ?a :p ?b . ?c :p ?d . ?e :p ?f . ?g :p ?h . ?i :p ?j . ?k :p ?l }"

static Fixture *with_a_hundred_values(void **state) {
  for (int i = 0; i < 100; ++i) {
    char triple[32];
    snprintf(triple, sizeof triple, ":s%d :p %d .", i, i);
    load(*state, triple);
  }
  return *state;
}

static void from_merges_the_graphs_it_names(void **state) {
  load(*state, graphs);
  assert_rows(*state, "SELECT ?x FROM :g1 FROM :g2 { :a :p ?x }", "1, 2, 3");
  assert_rows(*state, "SELECT ?g FROM :g1 { GRAPH ?g {} }", "");
  assert_rows(*state, "SELECT ?x { :a :p ?x }", "0");
}

static void from_named_hides_the_other_graphs(void **state) {
  load(*state, graphs);
  assert_rows(*state,
              "SELECT * FROM NAMED :g1 FROM NAMED :g3 FROM NAMED :g3 "
              "{ { GRAPH ?g { :a :p ?x } } UNION { :a :p ?x } }",
              ":g1 1, :g1 3, :g3 4");
  assert_rows(*state, "SELECT * FROM NAMED :g1 { GRAPH :g2 { ?s ?p ?o } }", "");
  assert_rows(*state, "SELECT ?g { GRAPH ?g {} }", ":g1, :g2, :g3");
}

static void check_refused(Fixture *fixture, const char *text,
                          const char *message) {
  assert_int_equal(try_answer(fixture, text, GKG_RESULTS_CSV), GKG_BAD_INPUT);
  assert_contains(fixture->error.message, message);
  assert_string_equal(fixture->output, "");
}

static void refuses_what_would_reach_outside(void **state) {
  check_refused(*state, "ASK FROM <file:data.ttl> {}",
                "<file:data.ttl> is not loaded");
  check_refused(*state, "ASK FROM NAMED :g {}", "<http://e/g> is not loaded");
  check_refused(*state, "ASK { OPTIONAL { SERVICE SILENT :s {} } }",
                "SERVICE is refused");
}

static void refuses_an_unknown_function_even_if_never_called(void **state) {
  check_refused(*state, "ASK { ?s :none ?o FILTER(:f(?o)) }",
                "unknown function <http://e/f>");
  check_refused(*state, "SELECT (:median(DISTINCT ?o) AS ?m) {}",
                "unknown function <http://e/median>");
}

static void construct_gives_each_valid_triple_once(void **state) {
  load(*state, ":a :p 1, :b .");
  assert_rows(*state,
              "CONSTRUCT { ?s a :C . ?o :q ?s . :x ?o :y . ?s :r ?unbound } "
              "{ ?s :p ?o }",
              ":a rdf:type :C, :b :q :a, :x :b :y");
  assert_rows(*state, "CONSTRUCT WHERE { ?s :p ?o } ORDER BY ?o LIMIT 1",
              ":a :p :b");
}

static void construct_makes_new_blank_nodes_for_each_solution(void **state) {
  assert_rows(*state,
              "CONSTRUCT { _:b :v ?x ; :next [] . :a :has _:b } "
              "{ VALUES ?x { 1 2 } } ORDER BY ?x",
              "_:n1 :v 1, _:n1 :next _:n2, :a :has _:n1, "
              "_:n3 :v 2, _:n3 :next _:n4, :a :has _:n3");
}

static size_t count_triples(Fixture *fixture, const char *text) {
  const char *listed = rows(fixture, text);
  size_t count = *listed != '\0';
  for (; *listed; ++listed) {
    count += *listed == ',';
  }
  return count;
}

static void describe_follows_blank_nodes_but_not_iris(void **state) {
  load(*state,
       ":a :p _:x, :b . _:x :p _:y . _:y :p _:x . :b :q 1 . :c :p :a .");
  assert_int_equal(count_triples(*state, "DESCRIBE :a"), 4);
  assert_rows(*state, "DESCRIBE * { ?s :q ?o }", ":b :q 1");
  assert_rows(*state, "DESCRIBE :b ?s { ?s :none ?o }", ":b :q 1");
  assert_rows(*state, "DESCRIBE :c ?s { ?s :q 1 }", ":b :q 1, :c :p :a");
  assert_rows(*state, "DESCRIBE :nothing", "");
}

static void ask_stops_at_the_first_solution(void **state) {
  assert_string_equal(
      answer(with_a_hundred_values(state), "ASK " ENDLESS, GKG_RESULTS_TABLE),
      "true\n");
}

static GkgStatus stop_at_three(void *context, const GkgTerm *terms,
                               size_t count) {
  assert_true(count == 1 && terms[0]);
  return ++*(int *)context == 3 ? GKG_STOP : GKG_OK;
}

static void a_sink_can_stop_the_query(void **state) {
  Fixture *fixture = with_a_hundred_values(state);
  int seen = 0;
  assert_ok(parse(fixture, "SELECT ?a " ENDLESS), fixture->error);
  assert_ok(gkg_query_solve(fixture->store, fixture->query, &fixture->run,
                            stop_at_three, &seen, &fixture->error),
            fixture->error);
  assert_int_equal(seen, 3);
}

static void check_stopped(Fixture *fixture, const char *message) {
  assert_int_equal(try_answer(fixture, "SELECT * " ENDLESS, GKG_RESULTS_CSV),
                   GKG_OVER_LIMIT);
  assert_contains(fixture->error.message, message);
  assert_string_equal(fixture->output, "");

  GkgTriples triples = {0};
  assert_ok(parse(fixture, "CONSTRUCT { [] :p ?b } " ENDLESS), fixture->error);
  assert_int_equal(gkg_query_triples(fixture->store, fixture->query,
                                     &fixture->run, &triples, &fixture->error),
                   GKG_OVER_LIMIT);
  assert_int_equal(triples.count, 0);
}

static void the_time_limit_leaves_no_output(void **state) {
  Fixture *fixture = with_a_hundred_values(state);
  fixture->run.limits.seconds = 0.02;
  check_stopped(fixture, "time limit");
}

static void the_memory_limit_leaves_no_output(void **state) {
  Fixture *fixture = with_a_hundred_values(state);
  fixture->run.limits.memory_bytes = 4 << 20;
  check_stopped(fixture, "memory limit");
}

static void now_is_the_callers(void **state) {
  Fixture *fixture = *state;
  fixture->run.now = 86400;
  assert_rows(fixture, "SELECT (STR(NOW()) AS ?t) {}",
              "\"1970-01-02T00:00:00Z\"");
}

static void the_plan_starts_with_the_rarest_pattern(void **state) {
  Fixture *fixture = with_a_hundred_values(state);
  load(fixture, ":s1 :rare true .");
  assert_ok(parse(fixture, "SELECT * { ?s :p ?o . ?s :rare ?r }"),
            fixture->error);
  size_t size = 0;
  FILE *stream = open_memstream(&fixture->output, &size);
  assert_ok(
      gkg_query_plan(fixture->store, fixture->query, stream, &fixture->error),
      fixture->error);
  assert_int_equal(fclose(stream), 0);
  const char *first = strstr(fixture->output, "?s :rare ?r");
  assert_true(first && strstr(first, "?s :p ?o"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(from_merges_the_graphs_it_names),
      FIXTURE_TEST(from_named_hides_the_other_graphs),
      FIXTURE_TEST(refuses_what_would_reach_outside),
      FIXTURE_TEST(refuses_an_unknown_function_even_if_never_called),
      FIXTURE_TEST(construct_gives_each_valid_triple_once),
      FIXTURE_TEST(construct_makes_new_blank_nodes_for_each_solution),
      FIXTURE_TEST(describe_follows_blank_nodes_but_not_iris),
      FIXTURE_TEST(ask_stops_at_the_first_solution),
      FIXTURE_TEST(a_sink_can_stop_the_query),
      FIXTURE_TEST(the_time_limit_leaves_no_output),
      FIXTURE_TEST(the_memory_limit_leaves_no_output),
      FIXTURE_TEST(now_is_the_callers),
      FIXTURE_TEST(the_plan_starts_with_the_rarest_pattern),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
