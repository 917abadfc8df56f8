// Random queries over random data give what the naive evaluator gives, with
// and without seeds. GKG_TEST_ROUNDS in the environment runs more of them.
#include "naive.h"

enum { VARIABLES = 5, QUERIES_PER_WORLD = 25, SEEDINGS = 4, DEEPEST = 3 };

/// A bit for each of the variables ?a to ?e.
typedef unsigned Scope;

typedef struct {
  uint64_t seed;
  GkgBuffer text;
} Maker;

static const char *const nodes[] = {":n0", ":n1", ":n2", "1", "2", ":g0"};

static unsigned roll(Maker *maker, unsigned sides) {
  return random_below(&maker->seed, sides);
}

static void put(Maker *maker, const char *text) {
  gkg_buffer_printf(&maker->text, "%s ", text);
}

#define PUT_ONE_OF(maker, ...)                                                 \
  put(maker, (const char *[]){__VA_ARGS__}[roll(                               \
                 maker, GKG_COUNT(((const char *[]){__VA_ARGS__})))])

static Scope put_variable_outside(Maker *maker, Scope taken) {
  unsigned variable = roll(maker, VARIABLES);
  while (taken >> variable & 1) {
    variable = (variable + 1) % VARIABLES;
  }
  gkg_buffer_printf(&maker->text, "?%c ", 'a' + variable);
  return 1U << variable;
}

static Scope put_variable(Maker *maker) {
  return put_variable_outside(maker, 0);
}

static void put_node(Maker *maker) {
  put(maker, nodes[roll(maker, GKG_COUNT(nodes))]);
}

static Scope put_term(Maker *maker) {
  if (roll(maker, 6)) {
    return put_variable(maker);
  }
  put_node(maker);
  return 0;
}

static void put_path(Maker *maker, int depth) {
  if (!depth || !roll(maker, 3)) {
    PUT_ONE_OF(maker, ":p", ":q", "^:p", "!:p", "!(:q|^:p)");
    return;
  }
  put(maker, "(");
  put_path(maker, depth - 1);
  if (roll(maker, 2)) {
    PUT_ONE_OF(maker, "/", "|");
    put_path(maker, depth - 1);
  }
  PUT_ONE_OF(maker, ")", ")*", ")+", ")?");
}

static Scope put_triple(Maker *maker) {
  Scope scope = put_term(maker);
  const unsigned kind = roll(maker, 12);
  if (kind == 0) {
    scope |= put_variable(maker);
  } else if (kind < 3) {
    put_path(maker, 3);
  } else {
    PUT_ONE_OF(maker, ":p", ":q");
  }
  scope |= put_term(maker);
  put(maker, ".");
  return scope;
}

static Scope put_group(Maker *maker, int depth);

static void put_test(Maker *maker, int depth) {
  const unsigned kind = roll(maker, depth ? 7 : 4);
  put(maker, "(");
  if (kind < 2 && !roll(maker, 5)) {
    PUT_ONE_OF(maker, "?a IN (:n0, :n1,", "sameTerm(?a,", "sameTerm(?b,");
    put_term(maker);
    put(maker, ")");
  } else if (kind < 2) {
    put_term(maker);
    PUT_ONE_OF(maker, "=", "=", "!=", "!=", "<", ">=");
    put_term(maker);
  } else if (kind < 4) {
    PUT_ONE_OF(maker, "BOUND(", "!BOUND(");
    put_variable(maker);
    put(maker, ")");
  } else if (kind == 4) {
    put_test(maker, depth - 1);
    PUT_ONE_OF(maker, "&&", "||", "||");
    put_test(maker, depth - 1);
  } else {
    PUT_ONE_OF(maker, "EXISTS", "NOT EXISTS");
    put_group(maker, depth - 1);
  }
  put(maker, ")");
}

static void put_value(Maker *maker, int depth) {
  const unsigned kind = roll(maker, 5);
  if (kind == 0) {
    put_test(maker, depth);
  } else if (kind < 3) {
    PUT_ONE_OF(maker, "COALESCE(", "gkg:mint(");
    put_term(maker);
    put(maker, ",");
    put_term(maker);
    put(maker, ")");
  } else {
    put_term(maker);
    PUT_ONE_OF(maker, "", "", "+ 1");
  }
}

static Scope put_values(Maker *maker) {
  put(maker, "VALUES (");
  Scope scope = put_variable(maker);
  scope |= put_variable_outside(maker, scope);
  put(maker, ") {");
  for (unsigned rows = roll(maker, 8); rows; --rows) {
    put(maker, "(");
    for (int column = 0; column < 2; ++column) {
      PUT_ONE_OF(maker, ":n0", ":n1", ":n2", "1", "2", "7", "UNDEF");
    }
    put(maker, ")");
  }
  put(maker, "}");
  return scope;
}

static Scope put_select(Maker *maker, int depth) {
  const bool grouped = roll(maker, 2);
  const unsigned key = roll(maker, VARIABLES + 1);
  const char name[] = {'?', (char)('a' + key), '\0'};
  const bool keyed = key < VARIABLES;
  Scope scope = keyed ? 1U << key : 0;
  PUT_ONE_OF(maker, "{ SELECT", "{ SELECT DISTINCT");
  put(maker, keyed ? name : "");
  if (grouped) {
    PUT_ONE_OF(maker, "(COUNT(*)", "(COUNT(DISTINCT ?a)", "(MAX(?b)",
               "(SUM(?c)");
    put(maker, "AS ?total)");
  } else {
    scope |= put_variable_outside(maker, scope);
  }
  put_group(maker, depth);
  if (grouped && keyed) {
    put(maker, "GROUP BY");
    put(maker, name);
    PUT_ONE_OF(maker, "", "", "HAVING (COUNT(*) > 1)");
  }
  if (!roll(maker, 8)) {
    put_values(maker);
  }
  put(maker, "}");
  return scope;
}

static Scope put_compound(Maker *maker, int depth) {
  Scope scope = 0;
  switch (roll(maker, 9)) {
  case 0:
    put(maker, "MINUS");
    put_group(maker, depth);
    return 0;
  case 1:
    put(maker, "GRAPH");
    if (roll(maker, 3)) {
      scope = put_variable(maker);
    } else {
      PUT_ONE_OF(maker, ":g0", ":g0", ":n0");
    }
    break;
  case 2:
  case 3:
    return put_select(maker, depth);
  case 4:
    scope = put_group(maker, depth);
    put(maker, "UNION");
    break;
  case 5:
    break;
  default:
    put(maker, "OPTIONAL");
  }
  return scope | put_group(maker, depth);
}

static Scope put_group(Maker *maker, int depth) {
  Scope scope = 0;
  put(maker, "{");
  for (unsigned left = roll(maker, 12) ? 1 + roll(maker, 3) : 0; left; --left) {
    const unsigned kind = roll(maker, depth ? 20 : 11);
    if (kind == 0) {
      scope |= put_values(maker);
    } else if (kind < 3) {
      put(maker, "FILTER");
      put_test(maker, depth);
    } else if (kind < 5 && scope != (1U << VARIABLES) - 1) {
      put(maker, "BIND(");
      put_value(maker, depth);
      put(maker, "AS");
      scope |= put_variable_outside(maker, scope);
      put(maker, ")");
    } else {
      scope |= kind < 11 ? put_triple(maker) : put_compound(maker, depth - 1);
    }
  }
  put(maker, "}");
  return scope;
}

static const char *make_triples(Maker *maker, unsigned count) {
  gkg_buffer_truncate(&maker->text, 0);
  while (count--) {
    PUT_ONE_OF(maker, ":n0", ":n1", ":n2");
    PUT_ONE_OF(maker, ":p", ":q");
    put_node(maker);
    put(maker, ".");
  }
  return gkg_buffer_text(&maker->text);
}

/// One query, and all the solutions of its WHERE clause.
typedef struct {
  World *world;
  Maker *maker;
  GkgQuery *query;
  Rows solutions;
} Trial;

static void assert_same(const Trial *trial, const GkgPlan *plan,
                        const Rows *found, const Rows *expected) {
  char *wanted = strdup(world_spell(trial->world, trial->query, expected));
  assert_non_null(wanted);
  if (strcmp(wanted, world_spell(trial->world, trial->query, found)) != 0) {
    (void)fprintf(stderr, "%s\nexpected %s\nfound    %s\n",
                  gkg_buffer_text(&trial->maker->text), wanted,
                  gkg_buffer_text(&trial->world->text));
    (void)fputs(world_describe(trial->world, trial->query, plan), stderr);
    fail();
  }
  free(wanted);
}

/// Runs `plan` from `seeds`. It must give the join of the two.
static void check_run(const Trial *trial, GkgPlan *plan, const GkgTerm *seeds,
                      bool exact) {
  const size_t width = trial->solutions.width;
  GkgTerm row[NAIVE_MOST_VARIABLES] = {0};
  Rows expected = {width};
  for (size_t i = 0; i < trial->solutions.count; ++i) {
    const GkgTerm *solution = rows_at(&trial->solutions, i);
    if (naive_merge(width, solution, seeds, row) &&
        (!exact || memcmp(row, solution, width * sizeof *row) == 0)) {
      rows_add(&expected, row);
    }
  }
  Rows found = {width};
  GkgRun run = world_run(trial->world, &found);
  run.epoch = 1;
  memcpy(row, seeds, width * sizeof *row);
  assert_ok(gkg_plan_run(plan, &run, row), trial->world->error);
  assert_memory_equal(row, seeds, (width + 1) * sizeof *row);
  assert_same(trial, plan, &found, &expected);
  rows_free(&found);
  rows_free(&expected);
}

/// Seeds some variables with values from the solutions, or with others.
static void check_seeded(const Trial *trial, bool exact) {
  Maker *maker = trial->maker;
  const GkgSelect *select = trial->query->root->select;
  bool seeded[NAIVE_MOST_VARIABLES] = {0};
  for (size_t i = 0; i < select->projection_count; ++i) {
    seeded[select->projection[i].variable] = !roll(maker, 3);
  }
  GkgPlan *plan = world_plan(trial->world, trial->query,
                             (GkgPlanRequest){.pattern = select->where,
                                              .seeded = seeded,
                                              .exact = exact});
  const Rows *solutions = &trial->solutions;
  for (int round = 0; round < SEEDINGS; ++round) {
    GkgTerm seeds[NAIVE_MOST_VARIABLES + 1] = {0};
    const size_t model = roll(maker, (unsigned)solutions->count + 1);
    for (size_t i = 0; i < solutions->width; ++i) {
      const GkgTerm value =
          model < solutions->count ? rows_at(solutions, model)[i] : GKG_ANY;
      if (seeded[i]) {
        seeds[i] = value ? value : world_iri(trial->world, "n1");
      }
    }
    check_run(trial, plan, seeds, exact);
  }
  gkg_plan_free(plan);
}

/// Returns how many solutions the query had.
static size_t check_query(World *world, Maker *maker) {
  static const GkgTerm no_seeds[NAIVE_MOST_VARIABLES + 1] = {0};
  gkg_buffer_truncate(&maker->text, 0);
  put(maker, "SELECT *");
  put_group(maker, DEEPEST);
  const char *text = gkg_buffer_text(&maker->text);
  Trial trial = {world, maker, world_parse(world, "%s", text)};
  if (naive_evaluate(world, trial.query->root->select->where,
                     trial.query->variable_count, &trial.solutions)) {
    GkgPlan *plan = world_plan(world, trial.query, (GkgPlanRequest){0});
    check_run(&trial, plan, no_seeds, false);
    gkg_plan_free(plan);
    check_seeded(&trial, true);
    if (!strstr(text,
                "BIND")) { // A seeded BIND must succeed, unlike in a join.
      check_seeded(&trial, false);
    }
  }
  const size_t count = trial.solutions.count;
  rows_free(&trial.solutions);
  gkg_query_free(trial.query);
  return count;
}

static void agrees_with_the_naive_evaluator(void **state) {
  const char *setting = getenv("GKG_TEST_ROUNDS");
  const uint64_t rounds = setting ? strtoull(setting, NULL, 10) : 80;
  uint64_t answered = 0;
  for (uint64_t round = 0; round < rounds; ++round) {
    Maker maker = {round};
    assert_int_equal(world_setup(state), 0);
    world_add(*state, make_triples(&maker, 4 + roll(&maker, 12)));
    world_add_named(*state, "g0", make_triples(&maker, 8));
    world_add_named(*state, "n1", make_triples(&maker, roll(&maker, 6)));
    for (int i = 0; i < QUERIES_PER_WORLD; ++i) {
      answered += check_query(*state, &maker) != 0;
    }
    gkg_buffer_free(&maker.text);
    world_teardown(state);
  }
  assert_true(answered > rounds * QUERIES_PER_WORLD / 3);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(agrees_with_the_naive_evaluator)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
