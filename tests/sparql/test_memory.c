// Each allocation of parsing and answering fails in turn.
#include "countdown.h"
#include "fixture.h"

static const char query[] =
    "SELECT ?s (COUNT(DISTINCT ?o) + 1 AS ?n) FROM :g FROM NAMED :g { "
    "?s :p/:q*|!:r [ :q ?o ] OPTIONAL { _:b :p (1) } "
    "{ SELECT * { GRAPH ?g { ?s :p ?x } } } UNION { VALUES ?s { :a 'x'@en } } "
    "FILTER(?o IN (1, 2) && NOT EXISTS { ?s :r 1 }) BIND(STR(?s) AS ?t) } "
    "GROUP BY ?s HAVING(MAX(?o) > 0) ORDER BY DESC(?n)";

static void parsing_survives_any_failure(void **state) {
  Fixture *fixture = *state;
  // The padding moves the ends of the arena's blocks over each kind of node.
  for (int padding = 0; padding < 1024; padding += 40) {
    char text[2048];
    snprintf(text, sizeof text, "PREFIX p: <urn:%0*d> %s", padding, 0, query);
    for (unsigned at = 1;; ++at) {
      countdown = at;
      const GkgStatus status = parse(fixture, text);
      const bool failed = countdown == 0;
      countdown = 0;
      assert_int_equal(status, failed ? GKG_NO_MEMORY : GKG_OK);
      if (!failed) {
        assert_true(at > 1);
        break;
      }
    }
  }
}

static void answering_is_right_or_says_it_failed(void **state) {
  Fixture *fixture = *state;
  load(fixture, ":g { :a :p :b . :b :q 1, 2 }");
  assert_rows(fixture, query, ":a 3");
  for (GkgResults format = 0; format <= GKG_RESULTS_TSV; ++format) {
    char expected[1024];
    snprintf(expected, sizeof expected, "%s", answer(fixture, query, format));
    unsigned refused = 0;
    for (unsigned at = 1, left = 0; !left; ++at) {
      char written[sizeof expected] = "";
      FILE *stream = fmemopen(written, sizeof written, "w");
      countdown = at;
      const GkgStatus status =
          gkg_query_answer(fixture->store, fixture->query, &fixture->run,
                           format, stream, &fixture->error);
      left = countdown;
      countdown = 0;
      assert_int_equal(fclose(stream), 0);
      assert_true(status == GKG_OK || (status == GKG_NO_MEMORY && !left));
      assert_string_equal(written, status == GKG_OK ? expected : "");
      refused += status != GKG_OK;
    }
    assert_true(refused > 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(parsing_survives_any_failure),
      FIXTURE_TEST(answering_is_right_or_says_it_failed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
