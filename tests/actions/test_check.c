#include "check.h"

#include <gkg/check.h>
#include <gkg/gpukg.h>

#include <stdlib.h>

typedef struct {
  GkgGraph *graph;
  GkgJob *job;
  GkgError error;
} Setting;

static int set_up(void **state) {
  Setting *setting = *state = calloc(1, sizeof(Setting));
  const GkgFile fleet = {GKG_SOURCE_DIR "/examples/fleet.ttl"};
  return !setting || !(setting->graph = gkg_graph_new(NULL)) ||
         !(setting->job = gkg_job_new()) ||
         gkg_graph_load_builtin(setting->graph, &setting->error) != GKG_OK ||
         gkg_graph_load_files(setting->graph, &fleet, 1, &setting->error) !=
             GKG_OK;
}

static int tear_down(void **state) {
  Setting *setting = *state;
  gkg_job_free(setting->job);
  gkg_graph_free(setting->graph);
  free(setting);
  return 0;
}

static void set(Setting *setting, const char *option, const char *value) {
  assert_ok(gkg_job_set(setting->job, option, value, &setting->error),
            setting->error);
}

static GkgReport *check(Setting *setting) {
  GkgReport *report = NULL;
  assert_ok(gkg_check(setting->graph, setting->job, &report, &setting->error),
            setting->error);
  return report;
}

static void assert_verdict(Setting *setting, GkgVerdict verdict) {
  GkgReport *report = check(setting);
  assert_int_equal(gkg_report_verdict(report), verdict);
  gkg_report_free(report);
}

static uint64_t count_facts(Setting *setting) {
  uint64_t count = 0;
  assert_ok(
      gkg_graph_count(setting->graph, GKG_FACTS_ALL, &count, &setting->error),
      setting->error);
  return count;
}

static void checks_leave_the_graph_as_it_was(void **state) {
  Setting *setting = *state;
  const uint64_t before = count_facts(setting);
  set(setting, "memory", "60GiB");
  assert_verdict(setting, GKG_FEASIBLE);
  set(setting, "memory", "80GiB");
  assert_verdict(setting, GKG_INFEASIBLE);
  set(setting, "memory", "60GiB");
  set(setting, "gpus", "4");
  set(setting, "nodes", "2");
  assert_verdict(setting, GKG_BUSY);
  assert_int_equal(count_facts(setting), before);
}

static void a_change_in_the_fleet_changes_the_verdict(void **state) {
  Setting *setting = *state;
  static const char failure[] =
      "<urn:example:ash-0> <https://w3id.org/gpukg/gpu#lost> true .";
  const GkgSource source = {"urn:example:failure", "failure"};
  set(setting, "memory", "60GiB");
  set(setting, "gpus", "2");
  assert_verdict(setting, GKG_FEASIBLE);
  assert_ok(gkg_graph_load_rdf(setting->graph, &source, failure,
                               strlen(failure), GKG_SYNTAX_TURTLE,
                               &setting->error),
            setting->error);
  assert_verdict(setting, GKG_BUSY);
  assert_ok(gkg_graph_drop(setting->graph, source.iri, &setting->error),
            setting->error);
  assert_verdict(setting, GKG_FEASIBLE);
}

static void a_report_outlives_its_graph(void **state) {
  Setting *setting = *state;
  set(setting, "gpus", "2");
  set(setting, "nodes", "1");
  assert_ok(gkg_job_read_file(setting->job,
                              GKG_SOURCE_DIR "/examples/training.json",
                              &setting->error),
            setting->error);
  GkgReport *report = check(setting);
  gkg_graph_free(setting->graph);
  setting->graph = NULL;
  assert_string_equal(gkg_report_placement(report, 0), "urn:example:ash-0");
  assert_string_equal(gkg_report_placement(report, 1), "urn:example:ash-1");
  assert_null(gkg_report_placement(report, 2));
  char *json = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&json, &length);
  assert_ok(gkg_report_write_json(report, false, stream, &setting->error),
            setting->error);
  fclose(stream);
  assert_contains(json, "\"needs bf16, which the device lacks\"");
  free(json);
  gkg_report_free(report);
}

static void a_refused_option_changes_nothing(void **state) {
  Setting *setting = *state;
  static const char *const refused[][2] = {{"needs", "fp8,fp65"},
                                           {"memory", NULL},
                                           {"memory", "999"},
                                           {"model", "config.json"},
                                           {"strict", "maybe"}};
  for (size_t i = 0; i < sizeof refused / sizeof *refused; ++i) {
    assert_int_equal(gkg_job_set(setting->job, refused[i][0], refused[i][1],
                                 &setting->error),
                     GKG_BAD_INPUT);
    assert_contains(setting->error.message, refused[i][0]);
  }
  assert_verdict(setting, GKG_FEASIBLE);
}

static void a_graph_without_the_rules_is_refused(void **state) {
  Setting *setting = *state;
  GkgGraph *empty = gkg_graph_new(NULL);
  GkgReport *report = NULL;
  assert_int_equal(gkg_check(empty, setting->job, &report, &setting->error),
                   GKG_BAD_INPUT);
  assert_null(report);
  assert_contains(setting->error.help, "built-in rules");
  gkg_graph_free(empty);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(checks_leave_the_graph_as_it_was),
      TEST(a_change_in_the_fleet_changes_the_verdict),
      TEST(a_report_outlives_its_graph), TEST(a_refused_option_changes_nothing),
      TEST(a_graph_without_the_rules_is_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
