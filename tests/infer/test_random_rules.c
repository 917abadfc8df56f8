// The engine against a naive evaluator: at first, and after every change.
#include "graph/handle.h"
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

static void flip_fact(Trial *trial, uint64_t *seed) {
  GkgError error;
  const int subject = (int)random_below(seed, NODES);
  const int predicate = (int)random_below(seed, PREDICATES);
  const int object = is_class(predicate) ? 0 : (int)random_below(seed, NODES);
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

static void flip_facts(Trial *trial, uint32_t count, uint64_t *seed) {
  while (count--) {
    flip_fact(trial, seed);
  }
}

static Trial start_trial(uint64_t seed) {
  Trial trial = {bare_graph(), .seed = seed};
  trial.rules = random_rules(&trial.seed);
  write_rules(&trial.rules, &trial.text);
  load(trial.graph, "rules", GKG_ROLE_RULES, trial.text.data);
  flip_facts(&trial, random_below(&trial.seed, 50), &trial.seed);
  return trial;
}

static void end_trial(Trial *trial) {
  gkg_buffer_free(&trial->text);
  gkg_graph_free(trial->graph);
}

static void closure_and_confidence_equal_the_naive_ones(void **state) {
  (void)state;
  uint64_t derived = 0;
  for (uint64_t seed = 0; seed < RULE_SETS; ++seed) {
    Trial trial = start_trial(seed);
    for (int round = 0; round < ROUNDS; ++round) {
      derived += compare(&trial);
      flip_facts(&trial, 1 + random_below(&trial.seed, 6), &trial.seed);
    }
    end_trial(&trial);
  }
  // Agreement on empty closures would show nothing.
  assert_true(derived > (uint64_t)RULE_SETS * ROUNDS * 2);
}

/// Says whether the record, and not the rules, brought the closure back.
static bool change_and_take_back(Trial *trial) {
  GkgError error;
  const GkgJournal *journal = &trial->graph->engine.journal;
  assert_ok(gkg_graph_mark(trial->graph, &error), error);
  uint64_t again = trial->seed;
  for (int round = 0; round < 2; ++round) {
    flip_facts(trial, 3, &trial->seed);
    compare(trial);
  }
  const bool recorded = journal->open;
  flip_facts(trial, 2 * 3, &again);
  compare(trial);
  return recorded && !journal->open;
}

static void changes_taken_back_after_a_mark_leave_no_trace(void **state) {
  (void)state;
  int played_back = 0;
  for (uint64_t seed = 0; seed < RULE_SETS / 2; ++seed) {
    Trial trial = start_trial(seed);
    played_back += change_and_take_back(&trial);
    flip_facts(&trial, 4, &trial.seed);
    compare(&trial);
    end_trial(&trial);
  }
  assert_true(played_back > RULE_SETS / 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(closure_and_confidence_equal_the_naive_ones),
      cmocka_unit_test(changes_taken_back_after_a_mark_leave_no_trace),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
