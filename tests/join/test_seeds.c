// Plans as the rule engine runs them. Work is measured in budget ticks, which
// count the rows looked at.
#include "world.h"

#include "store/mint.h"

/// A query's WHERE clause, planned with one variable seeded.
typedef struct {
  World *world;
  GkgQuery *query;
  GkgVariable seed;
  GkgPlan *plan;
  GkgView view;
  uint64_t epoch;
} Body;

enum { MOST_VARIABLES = 16 };

static Body plan_body(World *world, const char *text, const char *seed,
                      bool exact) {
  Body body = {world, world_parse(world, "%s", text), .view = GKG_VIEW_NOW};
  bool seeded[MOST_VARIABLES] = {0};
  body.seed = variable_named(body.query, seed);
  seeded[body.seed] = true;
  body.plan =
      world_plan(world, body.query,
                 (GkgPlanRequest){.pattern = body.query->root->select->where,
                                  .seeded = seeded,
                                  .exact = exact});
  return body;
}

static void free_body(const Body *body) {
  gkg_plan_free(body->plan);
  gkg_query_free(body->query);
}

static const char *run_from(const Body *body, GkgTerm seed) {
  GkgTerm row[MOST_VARIABLES] = {0};
  Rows rows = {body->query->variable_count};
  GkgRun run = world_run(body->world, &rows);
  run.view = body->view;
  run.epoch = body->epoch;
  row[body->seed] = seed;
  assert_ok(gkg_plan_run(body->plan, &run, row), body->world->error);
  const char *answer = world_spell(body->world, body->query, &rows);
  rows_free(&rows);
  return answer;
}

static const char *run_named(const Body *body, const char *seed) {
  return run_from(body, world_iri(body->world, seed));
}

/// 100 hosts with 4 cards each.
static void add_fleet(World *world) {
  GkgBuffer text = {0};
  for (int i = 0; i < 400; ++i) {
    gkg_buffer_printf(&text, ":c%d :host :h%d ; :size %d .", i, i / 4, i);
  }
  world_add(world, gkg_buffer_text(&text));
  gkg_buffer_free(&text);
}

static void a_filter_does_not_see_a_seed_it_would_not_have(void **state) {
  world_add(*state, ":a :p 1 . :b :p 2 ; :q :v .");
  static const char text[] =
      "SELECT ?x ?v { ?x :p [] OPTIONAL { ?x :q ?v } FILTER(!BOUND(?v)) }";
  const Body joined = plan_body(*state, text, "v", false);
  assert_string_equal(run_named(&joined, "v"), ":a :v");
  free_body(&joined);
  const Body exact = plan_body(*state, text, "v", true);
  assert_string_equal(run_named(&exact, "v"), "");
  free_body(&exact);
}

static void mint_runs_backwards(void **state) {
  World *world = *state;
  add_fleet(world);
  GkgTerm keys[] = {world_iri(world, "Pair"), world_iri(world, "c1"),
                    world_iri(world, "c9")};
  GkgTerm pair = GKG_ANY;
  assert_ok(gkg_mint(world->terms, keys, 3, &pair, &world->error),
            world->error);
  const Body body =
      plan_body(world,
                "SELECT ?s ?t ?n { ?a :size ?s . ?b :size ?t "
                "BIND(gkg:mint(:Pair, ?a, ?b) AS ?m) BIND(?m AS ?n) }",
                "n", true);
  assert_contains(run_from(&body, pair), "1 9 <urn:gkg:Pair:");
  assert_string_equal(run_named(&body, "c1"), "");
  assert_in_range(world->budget.ticks, 1, 10);
  free_body(&body);
}

static void a_seeded_constant_skips_the_other_branches(void **state) {
  World *world = *state;
  add_fleet(world);
  const Body body = plan_body(world,
                              "SELECT ?c ?code { "
                              "{ ?c :size 3 BIND(:three AS ?code) } UNION "
                              "{ ?c :size ?any BIND(:any AS ?code) } UNION "
                              "{ ?c :host ?any } }",
                              "code", true);
  assert_string_equal(run_named(&body, "three"), ":c3 :three");
  assert_in_range(world->budget.ticks, 1, 10);
  free_body(&body);
}

static const char totals[] =
    "SELECT ?h ?total { { SELECT ?h (SUM(?s) AS ?total) "
    "{ ?c :host ?h ; :size ?s } GROUP BY ?h } }";

static void one_group_does_not_cost_the_whole_aggregate(void **state) {
  World *world = *state;
  add_fleet(world);
  const Body body = plan_body(world, totals, "h", false);
  assert_string_equal(run_named(&body, "h1"), ":h1 22");
  assert_string_equal(run_named(&body, "none"), "");
  assert_in_range(world->budget.ticks, 1, 20);
  free_body(&body);
}

static void a_table_takes_over_and_lasts_for_its_epoch(void **state) {
  World *world = *state;
  add_fleet(world);
  Body body = plan_body(world, totals, "h", false);
  body.epoch = 1;
  for (int i = 0; i < 1000; ++i) {
    assert_string_equal(run_named(&body, "h1"), ":h1 22");
  }
  const uint32_t ticks = world->budget.ticks;
  assert_string_equal(run_named(&body, "h0"), ":h0 6");
  assert_int_equal(world->budget.ticks - ticks, 1);
  world_add(world, ":extra :host :h1 ; :size 100 .");
  body.epoch = 2;
  assert_string_equal(run_named(&body, "h1"), ":h1 122");
  free_body(&body);
}

static void views_apply_to_every_kind_of_scan(void **state) {
  World *world = *state;
  world_add(world, ":a :p :old .");
  gkg_store_commit(world->store);
  world_add(world, ":a :p :new .");
  const GkgTriple old = {world_iri(world, "a"), world_iri(world, "p"),
                         world_iri(world, "old")};
  assert_ok(gkg_store_remove(world->store, old, &world->error), world->error);
  static const char *const patterns[] = {
      "?s :p ?o",  "?s ?p ?o",
      "?s :p+ ?o", "?s !:q ?o",
      "[] :p ?o",  "VALUES ?o { :old :new } FILTER EXISTS { :a :p ?o }"};
  for (size_t i = 0; i < GKG_COUNT(patterns); ++i) {
    char text[128];
    (void)snprintf(text, sizeof text, "SELECT ?s ?o { %s }", patterns[i]);
    Body body = plan_body(world, text, "s", false);
    body.epoch = 1;
    assert_string_equal(run_named(&body, "a"), ":a :new");
    body.view = GKG_VIEW_BEFORE;
    assert_string_equal(run_named(&body, "a"), ":a :old");
    free_body(&body);
  }
}

static void given_only_skips_derived_facts(void **state) {
  World *world = *state;
  world_add(world, ":a :p :given .");
  const GkgTriple derived = {world_iri(world, "a"), world_iri(world, "p"),
                             world_iri(world, "derived")};
  assert_ok(
      gkg_store_add(world->store, derived, GKG_ROW_DERIVED, &world->error),
      world->error);
  Body body = {world, world_parse(world, "SELECT ?o { ?s :p ?o }"),
               .view = GKG_VIEW_NOW};
  GkgPattern triple = *body.query->root->select->where->children[0];
  triple.given_only = true;
  body.plan =
      world_plan(world, body.query, (GkgPlanRequest){.pattern = &triple});
  assert_string_equal(run_from(&body, GKG_ANY), ":given");
  free_body(&body);
}

static void a_known_triple_is_not_looked_up(void **state) {
  World *world = *state;
  world_add(world, ":b :edge :c .");
  Body body = {world,
               world_parse(world, "SELECT ?y ?z { :a :path ?y . ?y :edge ?z }"),
               .view = GKG_VIEW_NOW};
  const GkgPattern *where = body.query->root->select->where;
  bool seeded[MOST_VARIABLES] = {0};
  seeded[body.seed = variable_named(body.query, "y")] = true;
  body.plan = world_plan(world, body.query,
                         (GkgPlanRequest){.pattern = where,
                                          .seeded = seeded,
                                          .known = where->children[0]});
  assert_string_equal(run_named(&body, "b"), ":b :c");
  free_body(&body);
}

typedef struct {
  World *world;
  GkgTerm subject, predicate;
  size_t rows;
} Grower;

static GkgStatus add_many(void *context, const GkgTerm *row) {
  (void)row;
  Grower *grower = context;
  World *world = grower->world;
  ++grower->rows;
  for (int i = 0; i < 500; ++i) {
    GkgTriple triple = {grower->subject, grower->predicate};
    GKG_TRY(gkg_terms_add_blank(world->terms, &triple.object, &world->error));
    GKG_TRY(gkg_store_add(world->store, triple, 0, &world->error));
  }
  return GKG_OK;
}

static void the_sink_may_grow_the_relation_being_scanned(void **state) {
  World *world = *state;
  world_add(world, ":a :p 1, 2, 3 .");
  const Body body = plan_body(world, "SELECT ?s { ?s :p ?o }", "s", false);
  Grower grower = {world, world_iri(world, "a"), world_iri(world, "p")};
  GkgRun run = world_run(world, NULL);
  run.sink = add_many;
  run.context = &grower;
  GkgTerm row[MOST_VARIABLES] = {0};
  row[body.seed] = grower.subject;
  assert_false(gkg_plan_is_stale(body.plan));
  assert_ok(gkg_plan_run(body.plan, &run, row), world->error);
  assert_int_equal(grower.rows, 3);
  assert_true(gkg_plan_is_stale(body.plan));
  free_body(&body);
}

static void a_relation_filled_after_planning_is_seen(void **state) {
  const Body body = plan_body(*state, "SELECT ?s ?o { ?s :p ?o }", "s", false);
  assert_string_equal(run_named(&body, "a"), "");
  world_add(*state, ":a :p 1 .");
  assert_string_equal(run_named(&body, "a"), ":a 1");
  gkg_store_clear(body.world->store);
  world_add(*state, ":a :p 2 .");
  assert_string_equal(run_named(&body, "a"), ":a 2");
  free_body(&body);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      world_test(a_filter_does_not_see_a_seed_it_would_not_have),
      world_test(mint_runs_backwards),
      world_test(a_seeded_constant_skips_the_other_branches),
      world_test(one_group_does_not_cost_the_whole_aggregate),
      world_test(a_table_takes_over_and_lasts_for_its_epoch),
      world_test(views_apply_to_every_kind_of_scan),
      world_test(given_only_skips_derived_facts),
      world_test(a_known_triple_is_not_looked_up),
      world_test(the_sink_may_grow_the_relation_being_scanned),
      world_test(a_relation_filled_after_planning_is_seen),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
