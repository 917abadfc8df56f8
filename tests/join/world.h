// A store to run queries against, and their solutions as text.
#ifndef GKG_TESTS_JOIN_WORLD_H
#define GKG_TESTS_JOIN_WORLD_H

#include "check.h"
#include "join/plan.h"
#include "sparql/parse.h"

typedef struct {
  GkgTerms *terms;
  GkgStore *store;
  GkgEvaluator *evaluator;
  GkgBudget budget;
  GkgError error;
  GkgBuffer text; ///< The last text given out.
} World;

/// Rows of `width` terms.
typedef struct {
  size_t width, count;
  GkgNumbers cells;
} Rows;

/// cmocka fixtures; the state is a World.
int world_setup(void **state);
int world_teardown(void **state);
#define world_test(test)                                                       \
  cmocka_unit_test_setup_teardown(test, world_setup, world_teardown)

/// The IRI that queries write as :name.
GkgTerm world_iri(World *world, const char *name);

/// Adds triples in SPARQL's syntax to the default graph, or to :graph.
void world_add(World *world, const char *triples);
void world_add_named(World *world, const char *graph, const char *triples);

GKG_PRINTF(2) GkgQuery *world_parse(World *world, const char *format, ...);
GkgVariable variable_named(const GkgQuery *query, const char *name);

/// Plans `request` over the world's store.
GkgPlan *world_plan(World *world, const GkgQuery *query,
                    GkgPlanRequest request);

/// A run that appends to `rows`.
GkgRun world_run(World *world, Rows *rows);

void rows_add(Rows *rows, const GkgTerm *row);
const GkgTerm *rows_at(const Rows *rows, size_t at);
void rows_free(Rows *rows);

/// The query's projected columns, as "a b | c -" where - is unbound. The rows
/// are sorted unless the query has ORDER BY.
const char *world_spell(World *world, const GkgQuery *query, const Rows *rows);

/// Runs the query and spells its solutions.
const char *world_answer(World *world, const char *text);

const char *world_describe(World *world, const GkgQuery *query,
                           const GkgPlan *plan);

#define assert_answer(world, query, expected)                                  \
  assert_string_equal(world_answer((world), (query)), (expected))

#endif
