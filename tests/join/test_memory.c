// Each allocation of planning and running fails in turn.
#include "countdown.h"
#include "world.h"

static GkgStatus count_row(void *context, const GkgTerm *row) {
  (void)row;
  ++*(size_t *)context;
  return GKG_OK;
}

/// Returns whether the allocation numbered `which` was reached.
static bool fail_one(World *world, unsigned which) {
  world_add(world, ":a :p :b, :c . :b :p :c, :d . :c :p :d, :e . :e :q 1 .");
  world_add_named(world, "g", ":a :r :b . :b :r :c . :c :r :d .");
  GkgQuery *query = world_parse(
      world,
      "SELECT DISTINCT ?x ?n { ?x :p+/:p? ?y FILTER(?x IN (:a, :b, :c)) "
      "{ SELECT ?x (COUNT(DISTINCT ?z) AS ?n) { ?x :p ?z } GROUP BY ?x } "
      "{ SELECT ?y { [] ?any ?y } ORDER BY ?y LIMIT 6 } "
      "{ GRAPH ?g { ?x :r* [] } } UNION { ?x :q [] } "
      "OPTIONAL { ?w :q ?v FILTER(?w = ?y) } MINUS { ?x :p :e } "
      "FILTER NOT EXISTS { ?x :q ?v } } ORDER BY DESC(?x)");
  const GkgPlanRequest request = {world->store, query->root,
                                  query->variable_count};
  GkgTerm row[32] = {0};
  size_t rows = 0;
  GkgRun run = world_run(world, NULL);
  run.sink = count_row;
  run.context = &rows;
  GkgPlan *plan = NULL;
  countdown = which;
  GkgStatus status = gkg_plan_new(&request, &plan, &world->error);
  status = status == GKG_OK ? gkg_plan_run(plan, &run, row) : status;
  const bool reached = countdown == 0;
  countdown = 0;
  if (status != GKG_OK) {
    assert_int_equal(status, GKG_NO_MEMORY);
    assert_int_equal(world->error.status, GKG_NO_MEMORY);
    rows = 0;
  }
  if (status != GKG_OK && plan) { // The plan is still good.
    assert_ok(gkg_plan_run(plan, &run, row), world->error);
  }
  assert_int_equal(rows, plan ? 2 : 0);
  gkg_plan_free(plan);
  gkg_query_free(query);
  return reached;
}

static void a_failed_allocation_gives_an_error_or_the_answer(void **state) {
  unsigned which = 0;
  for (bool reached = true; reached;) {
    assert_int_equal(world_setup(state), 0);
    reached = fail_one(*state, ++which);
    world_teardown(state);
  }
  assert_true(which > 50);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_failed_allocation_gives_an_error_or_the_answer)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
