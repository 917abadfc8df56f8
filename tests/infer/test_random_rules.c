// The engine against a naive evaluator: at first, and after every change.
#include "infer/naive.h"
#include "infer/world.h"

#include <stdlib.h>

enum { RULE_SETS = 300, ROUNDS = 8 };

typedef struct {
  GkgGraph *graph;
  RuleSet rules;
  GkgBuffer text;
  Facts asserted;
  uint64_t seed;
} Trial;

static GkgTriple fact_of(GkgGraph *graph, int subject, int predicate,
                         int object) {
  GkgBuffer text = {0};
  write_fact(subject, predicate, object, &text);
  const GkgTriple fact = triple(graph, text.data);
  gkg_buffer_free(&text);
  return fact;
}

static void flip_fact(Trial *trial) {
  GkgError error;
  const int subject = (int)random_below(&trial->seed, NODES);
  const int predicate = (int)random_below(&trial->seed, PREDICATES);
  const int object =
      is_class(predicate) ? 0 : (int)random_below(&trial->seed, NODES);
  uint32_t *held = &trial->asserted.of[subject][predicate][object];
  const GkgTriple fact = fact_of(trial->graph, subject, predicate, object);
  assert_ok(*held ? gkg_graph_remove(trial->graph, "urn:data", fact, &error)
                  : gkg_graph_add(trial->graph, "urn:data", fact, &error),
            error);
  *held = *held ? 0 : GKG_CERTAIN;
}

/// Returns how many facts are derived.
static uint64_t compare(Trial *trial) {
  GkgError error;
  const Facts expected = naive_closure(&trial->rules, &trial->asserted);
  uint64_t count = 0;
  for (int i = 0; i < NODES * PREDICATES * TERMS; ++i) {
    const int subject = i / TERMS / PREDICATES;
    const int predicate = i / TERMS % PREDICATES;
    const uint32_t wanted = expected.of[subject][predicate][i % TERMS];
    uint32_t found = 0;
    if (!wanted) {
      continue;
    }
    ++count;
    assert_ok(gkg_graph_confidence(
                  trial->graph,
                  fact_of(trial->graph, subject, predicate, i % TERMS), &found,
                  &error),
              error);
    // A path is worth its shortest witness, which the naive side does not pick.
    if (trial->rules.has_path ? !found : found != wanted) {
      fail_msg("%d %d %d has confidence %u, not %u, under\n%s\nin\n%s", subject,
               predicate, i % TERMS, found, wanted, trial->text.data,
               export_all(trial->graph));
    }
  }
  uint64_t found = 0;
  assert_ok(gkg_graph_count(trial->graph, GKG_FACTS_ALL, &found, &error),
            error);
  if (found != count) {
    fail_msg("%d facts too many under\n%s\nin\n%s", (int)(found - count),
             trial->text.data, export_all(trial->graph));
  }
  assert_ok(gkg_graph_count(trial->graph, GKG_FACTS_DERIVED, &found, &error),
            error);
  return found;
}

static void closure_and_confidence_equal_the_naive_ones(void **state) {
  (void)state;
  uint64_t derived = 0;
  for (uint64_t seed = 0; seed < RULE_SETS; ++seed) {
    Trial trial = {bare_graph(), .seed = seed};
    trial.rules = random_rules(&trial.seed);
    write_rules(&trial.rules, &trial.text);
    load(trial.graph, "rules", GKG_ROLE_RULES, trial.text.data);
    for (int round = 0; round < ROUNDS; ++round) {
      for (uint32_t flips = round ? 1 + random_below(&trial.seed, 6)
                                  : random_below(&trial.seed, 50);
           flips > 0; --flips) {
        flip_fact(&trial);
      }
      derived += compare(&trial);
    }
    gkg_buffer_free(&trial.text);
    gkg_graph_free(trial.graph);
  }
  // Agreement on empty closures would show nothing.
  assert_true(derived > (uint64_t)RULE_SETS * ROUNDS * 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(closure_and_confidence_equal_the_naive_ones),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
