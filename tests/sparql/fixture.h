// A store to put questions to.
#ifndef GKG_TESTS_SPARQL_FIXTURE_H
#define GKG_TESTS_SPARQL_FIXTURE_H

#include "check.h"
#include "sparql/query.h"

/// Data and queries may use the prefixes ":" (http://e/), "rdf:" and "xsd:".
typedef struct {
  GkgTerms *terms;
  GkgStore *store;
  GkgQuery *query; ///< The last one parsed.
  GkgQueryRun run;
  GkgError error;
  char *output; ///< Of the last query run.
} Fixture;

int fixture_setup(void **state);
int fixture_teardown(void **state);

#define FIXTURE_TEST(test)                                                     \
  cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

void load(Fixture *fixture, const char *trig);

GkgStatus parse_bytes(Fixture *fixture, const char *text, size_t length);
GkgStatus parse(Fixture *fixture, const char *text);

/// Parses and runs a SELECT or ASK, and leaves what it wrote in `output`.
GkgStatus try_answer(Fixture *fixture, const char *text, GkgResults format);

/// As try_answer, but it must succeed.
const char *answer(Fixture *fixture, const char *text, GkgResults format);

/// The solutions or triples of a query of any form: terms in Turtle and "-" for
/// unbound, separated by " ", and rows by ", ". Rows are sorted as text unless
/// the query has ORDER BY.
const char *rows(Fixture *fixture, const char *text);

#define assert_rows(fixture, text, expected)                                   \
  assert_string_equal(rows((fixture), (text)), (expected))

#endif
