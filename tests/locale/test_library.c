// A program that calls setlocale gets the same results from the library.
#include "check.h"

#include <gkg/check.h>
#include <gkg/gpukg.h>

#include <locale.h>
#include <stdlib.h>

static const char model[] = GKG_SOURCE_DIR "/examples/config.json";

static void write_results(FILE *out) {
  static const char *const options[][2] = {
      {"model", model},      {"quantization", "INT8"},
      {"kind", "INFERENCE"}, {"buffer", "1.5GIB"},
      {"flops", "1.5e12"},   {"serial-fraction", "0.25"},
      {"deadline", "2.5s"}};
  const GkgFile files[] = {
      {GKG_SOURCE_DIR "/tests/fixtures/nvidia-smi/mixed.xml"},
      {GKG_SOURCE_DIR "/tests/fixtures/nvidia-smi/samples.csv"},
      {GKG_SOURCE_DIR "/tests/fixtures/schedulers/cluster.txt"}};
  const GkgQueryRequest query = {
      "select distinct (1.5e0 / 4 as ?x) (lcase('I') as ?i) { filter "
      "(isiri(<a:b>)) } limit 1",
      .results = GKG_RESULTS_CSV};
  GkgError error;
  GkgGraph *graph = gkg_graph_new(NULL);
  GkgJob *job = gkg_job_new();
  GkgReport *report = NULL;
  for (size_t i = 0; i < sizeof options / sizeof *options; ++i) {
    assert_ok(gkg_job_set(job, options[i][0], options[i][1], &error), error);
  }
  assert_ok(gkg_graph_load_builtin(graph, &error), error);
  assert_ok(
      gkg_graph_load_files(graph, files, sizeof files / sizeof *files, &error),
      error);
  assert_ok(gkg_check(graph, job, &report, &error), error);
  assert_ok(gkg_report_write_json(report, false, out, &error), error);
  assert_ok(gkg_graph_query(graph, &query, out, &error), error);
  assert_ok(gkg_graph_export(graph,
                             &(GkgExport){.syntax = GKG_SYNTAX_NTRIPLES,
                                          .omit_shipped = true},
                             out, &error),
            error);
  gkg_report_free(report);
  gkg_job_free(job);
  gkg_graph_free(graph);
}

static char *results_in(const char *locale) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  assert_non_null(setlocale(LC_ALL, locale));
  write_results(out);
  assert_int_equal(fclose(out), 0);
  return text;
}

/// Turkish has a decimal comma, and an "I" that is no capital "i".
static void a_turkish_locale_changes_nothing(void **state) {
  (void)state;
  char *turkish = results_in("tr_TR.UTF-8");
  assert_string_equal(localeconv()->decimal_point, ",");
  char *plain = results_in("C");
  assert_string_equal(turkish, plain);
  free(turkish);
  free(plain);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_turkish_locale_changes_nothing)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
