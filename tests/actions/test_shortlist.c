// A summary of a large fleet says what the full check says.
#include "check.h"

#include "actions/check.h"
#include "base/buffer.h"

#include <gkg/gpukg.h>

enum { HOSTS = 128, DEVICES_ON_A_HOST = 8, GIB = 1 << 30 };

static void write_device(GkgBuffer *text, int host, int index, uint64_t *seed) {
  static const struct {
    const char *name;
    long gib;
  } models[] = {{"Tesla T4", 15}, {"NVIDIA L40S", 45}, {"NVIDIA H100", 80}};
  const long capacity = models[host % 3].gib;
  const long used = random_below(seed, 2) ? random_below(seed, capacity) : 0;
  gkg_buffer_printf(text,
                    ":d%d-%d a gpu:GPUDevice ; gpu:host :h%d ; gpu:model '%s' ;"
                    " gpu:deviceIndex %d ; gpu:memoryCapacity %ld ;"
                    " gpu:freeMemory %ld ; gpu:%s gpu:BF16 .\n",
                    host, index, host, models[host % 3].name, index,
                    capacity * GIB, (capacity - used) * GIB,
                    host % 3 ? "supports" : "lacks");
  if (!random_below(seed, 4)) {
    gkg_buffer_printf(text, ":d%d-%d gpu:utilisation 99 .\n", host, index);
  }
  if (!random_below(seed, 16)) {
    gkg_buffer_printf(text,
                      ":a%d-%d gpu:allocatedDevice :d%d-%d ;"
                      " gpu:allocatedTo :other .\n",
                      host, index, host, index);
  }
}

static int load_fleet(void **state) {
  GkgError error;
  GkgBuffer text = {0};
  uint64_t seed = 1;
  gkg_buffer_add_text(&text, "@prefix : <urn:test:> . "
                             "@prefix gpu: <https://w3id.org/gpukg/gpu#> .\n"
                             ":d100-5 gpu:supports gpu:FP4 .\n");
  for (int host = 0; host < HOSTS; ++host) {
    gkg_buffer_printf(&text, ":h%d gpu:hostName 'gpu%d' .\n", host, host);
    for (int index = 0; index < DEVICES_ON_A_HOST; ++index) {
      write_device(&text, host, index, &seed);
    }
  }
  GkgGraph *graph = *state = gkg_graph_new(NULL);
  assert_ok(gkg_graph_load_builtin(graph, &error), error);
  assert_ok(gkg_graph_load_rdf(graph, &(GkgSource){"urn:test:fleet"}, text.data,
                               text.length, GKG_SYNTAX_TURTLE, &error),
            error);
  gkg_buffer_free(&text);
  return 0;
}

static int free_fleet(void **state) {
  gkg_graph_free(*state);
  return 0;
}

typedef struct {
  GkgVerdict verdict;
  size_t assessed;
  char *json;
} Answer;

/// `words` are options and their values.
static Answer ask(GkgGraph *graph, const char *const *words, GkgScoring how) {
  GkgError error;
  GkgJob *job = gkg_job_new();
  GkgReport *report = NULL;
  for (; *words; words += 2) {
    assert_ok(gkg_job_set(job, words[0], words[1], &error), error);
  }
  assert_ok(gkg_check_and_drop(graph, job, how, &report, &error), error);
  Answer answer = {report->verdict, report->count};
  size_t length = 0;
  FILE *stream = open_memstream(&answer.json, &length);
  assert_ok(gkg_report_write_json(report, true, stream, &error), error);
  assert_int_equal(fclose(stream), 0);
  gkg_report_free(report);
  gkg_job_free(job);
  return answer;
}

static void a_summary_is_the_full_answer_from_fewer_devices(void **state) {
  static const struct {
    const char *words[8];
    GkgVerdict verdict;
    bool is_short;
  } jobs[] = {
      {{"memory", "1GiB"}, GKG_FEASIBLE, true},
      {{"memory", "10GiB", "gpus", "3", "needs", "bf16"}, GKG_FEASIBLE, true},
      {{"memory", "60GiB", "gpus", "12", "nodes", "3"}, GKG_FEASIBLE, true},
      // The one device that can do it is on no shortlist.
      {{"memory", "1MiB", "needs", "fp4"}, GKG_FEASIBLE, false},
      {{"memory", "79GiB", "gpus", "64", "nodes", "8"}, GKG_BUSY, false},
      {{"memory", "81GiB"}, GKG_INFEASIBLE, false}};
  GkgError error;
  uint64_t before = 0;
  uint64_t after = 0;
  assert_ok(gkg_graph_count(*state, GKG_FACTS_ALL, &before, &error), error);
  for (size_t i = 0; i < GKG_COUNT(jobs); ++i) {
    const Answer summary = ask(*state, jobs[i].words, GKG_SCORE_SUMMARY);
    const Answer full = ask(*state, jobs[i].words, GKG_SCORE_PLACED);
    assert_string_equal(summary.json, full.json);
    assert_int_equal(summary.verdict, jobs[i].verdict);
    assert_int_equal(full.assessed, HOSTS * DEVICES_ON_A_HOST);
    assert_int_equal(summary.assessed < full.assessed / 4, jobs[i].is_short);
    free(summary.json);
    free(full.json);
  }
  assert_ok(gkg_graph_count(*state, GKG_FACTS_ALL, &after, &error), error);
  assert_int_equal(after, before);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_summary_is_the_full_answer_from_fewer_devices),
  };
  return cmocka_run_group_tests(tests, load_fleet, free_fleet);
}
