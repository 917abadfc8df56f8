// With every shipped rule on, a graph that follows changes equals a fresh one:
// conclusions, blocks and confidence scores alike. Each of them has a proof.
#include "check.h"

#include "base/buffer.h"

#include <gkg/gpukg.h>
#include <gkg/proof.h>

#include <stdlib.h>

enum { SOURCES = 5, STEPS = 40 };

static const char *const device_facts[] = {
    "a gpu:GPUDevice ; gpu:host :h0 ; gpu:memoryCapacity 16000",
    "a gpu:GPUDevice ; gpu:host :h1 ; gpu:memoryCapacity 80000",
    "a gpu:GPUDevice ; gpu:model 'Tesla T4' ; gpu:cudaVersion '12.4'",
    "a gpu:GPUDevice ; gpu:model 'NVIDIA L40S' ; gkg:trust 0.5",
    "gpu:computeCapability '9.0'",
    "gpu:freeMemory 9000 ; gkg:observedAt '1970-01-01T00:01:00Z'^^xsd:dateTime",
    "gpu:freeMemory 15000",
    "gpu:utilisation 97",
    "gpu:supports gpu:BF16",
    "gpu:lacks gpu:FP64",
    "gpu:uncorrectedErrors 2",
    "gpu:healthChecked true",
};

static const char *const rare_facts[] = {
    "gpu:lost true",
    "gpu:migEnabled true",
    "a gpu:CPUDevice",
    "owl:sameAs :d0",
    "a :Card . :Card rdfs:subClassOf gpu:GPUDevice",
    "a gpu:GPUCore . gpu:GPUCore owl:equivalentClass gpu:CPUCore"};

static const char *const job_facts[] = {
    "gpu:requiredMemory 8500", "gpu:requiredMemory 20000",
    "gpu:requires gpu:BF16",   "gpu:requires gpu:FP64",
    "gpu:gpuCount 2",          "gpu:strict true"};

static void write_source(uint64_t *seed, GkgBuffer *text) {
  gkg_buffer_truncate(text, 0);
  gkg_buffer_add_text(
      text,
      "@prefix : <urn:test:> . @prefix gpu: <https://w3id.org/gpukg/gpu#> ."
      "@prefix gkg: <https://w3id.org/gpukg/engine#> ."
      "@prefix owl: <http://www.w3.org/2002/07/owl#> ."
      "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."
      "@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n");
  for (uint32_t count = random_below(seed, 9); count > 0; --count) {
    const uint32_t device = random_below(seed, 4);
    gkg_buffer_printf(text, ":d%u %s .\n", device,
                      random_below(seed, 25) ? PICK(seed, device_facts)
                                             : PICK(seed, rare_facts));
  }
  if (random_below(seed, 2)) {
    const uint32_t job = random_below(seed, 2);
    gkg_buffer_printf(
        text,
        ":j%u a gpu:GPUWorkload ; gpu:hasParallelOperations true ; %s .\n", job,
        PICK(seed, job_facts));
  }
}

static void load(GkgGraph *graph, int source, const GkgBuffer *text) {
  GkgError error;
  char iri[32];
  snprintf(iri, sizeof iri, "urn:source:%d", source);
  assert_ok(gkg_graph_load_rdf(graph, &(GkgSource){iri}, gkg_buffer_text(text),
                               text->length, GKG_SYNTAX_TURTLE, &error),
            error);
}

static char *conclusions(GkgGraph *graph) {
  GkgError error;
  char *text = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&text, &length);
  const GkgExport what = {GKG_FACTS_DERIVED, GKG_SYNTAX_NTRIPLES};
  assert_ok(gkg_graph_export(graph, &what, stream, &error), error);
  fclose(stream);
  return text;
}

static GkgGraph *fresh_graph(const GkgBuffer *texts, int64_t now) {
  GkgError error;
  GkgGraph *graph = gkg_graph_new(NULL);
  assert_ok(gkg_graph_load_builtin(graph, &error), error);
  for (int source = SOURCES - 1; source >= 0; --source) {
    load(graph, source, &texts[source]);
  }
  gkg_graph_set_time(graph, now);
  return graph;
}

static void following_changes_equals_starting_over(void **state) {
  (void)state;
  static const int64_t times[] = {60, 400, 900, 2000, 5000, 100000};
  GkgBuffer texts[SOURCES] = {{0}};
  uint64_t seed = 7;
  int64_t now = times[0];
  int scored = 0;
  GkgGraph *kept = fresh_graph(texts, now);
  for (int step = 0; step < STEPS; ++step) {
    const int source = (int)random_below(&seed, SOURCES);
    write_source(&seed, &texts[source]);
    load(kept, source, &texts[source]);
    now = random_below(&seed, 3) ? now : PICK(&seed, times);
    gkg_graph_set_time(kept, now);

    GkgGraph *fresh = fresh_graph(texts, now);
    char *expected = conclusions(fresh);
    char *found = conclusions(kept);
    size_t same = 0;
    while (expected[same] && expected[same] == found[same]) {
      ++same;
    }
    if (expected[same] != found[same]) {
      same = same > 200 ? same - 200 : 0;
      fail_msg("step %d gives\n%.400s\nand not\n%.400s", step, found + same,
               expected + same);
    }
    scored += strstr(found, "#gpuConfidence> \"0.") != NULL;
    free(expected);
    free(found);
    gkg_graph_free(fresh);
  }
  assert_true(scored > STEPS / 4);
  gkg_graph_free(kept);
  for (int source = 0; source < SOURCES; ++source) {
    gkg_buffer_free(&texts[source]);
  }
}

static void assert_grounded(GkgGraph *graph, const GkgStep *step) {
  const char *predicate = gkg_graph_node(graph, step->triple.predicate).text;
  assert_int_not_equal(step->kind, GKG_STEP_MISSING);
  if (step->kind == GKG_STEP_ASSERTED) {
    assert_true(step->origin[0] && step->line > 0);
  }
  if (step->kind == GKG_STEP_DERIVED ||
      (step->kind == GKG_STEP_COMPUTED && strstr(step->text, "score"))) {
    if (!step->count) {
      fail_msg("nothing supports a value of %s", predicate);
    }
  }
  for (size_t i = 0; i < step->count; ++i) {
    assert_grounded(graph, &step->children[i]);
  }
}

static GkgStatus prove(void *graph, GkgTriple fact) {
  GkgError error;
  GkgProof *proof = NULL;
  assert_ok(gkg_graph_explain(graph, fact, &proof, &error), error);
  assert_grounded(graph, gkg_proof_root(proof));
  gkg_proof_free(proof);
  return GKG_OK;
}

static void every_conclusion_is_proved_down_to_lines(void **state) {
  (void)state;
  GkgError error;
  GkgBuffer texts[SOURCES] = {{0}};
  for (uint64_t trial = 0, seed = 3; trial < 6; ++trial) {
    for (int source = 0; source < SOURCES; ++source) {
      write_source(&seed, &texts[source]);
    }
    GkgGraph *graph = fresh_graph(texts, (int64_t)trial * 400);
    uint64_t derived = 0;
    assert_ok(gkg_graph_count(graph, GKG_FACTS_DERIVED, &derived, &error),
              error);
    assert_true(derived > 0);
    assert_ok(gkg_graph_match(graph, (GkgTriple){0}, GKG_FACTS_DERIVED, prove,
                              graph, &error),
              error);
    gkg_graph_free(graph);
  }
  for (int source = 0; source < SOURCES; ++source) {
    gkg_buffer_free(&texts[source]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(following_changes_equals_starting_over),
      cmocka_unit_test(every_conclusion_is_proved_down_to_lines),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
