#include "check.h"
#include "launch/figures.h"

static const uint64_t wall_ns = 100000000000;

static void every_spelling_gives_the_same_figures(void **state) {
  (void)state;
  static const char *const texts[] = {
      "seconds=12.5\nthroughput=830 images/s\n",
      "Seconds: 12.5 s\r\nTHROUGHPUT : 830 images/s\r\n",
      "# results\n\n  time 12500ms\nrate\t830images/s",
      "elapsed,1.25e1\nthroughput,830\nunit,images/s\n",
      "\"duration\";\"12.5\"\r830 images/s\r",
      "{\"seconds\": 12.5, \"throughput\": 830, \"unit\": \"images/s\"}",
      "{\n  \"seconds\": 12.5,\n  \"throughput\": \"830 images/s\"\n}\n",
      "seconds=1\nthroughput=2 steps/s\nseconds=12.5\nrate=830 images/s\n"};
  for (size_t i = 0; i < GKG_COUNT(texts); ++i) {
    GkgFigures figures;
    GkgError error = {0};
    assert_ok(gkg_figures_parse(texts[i], wall_ns, &figures, &error), error);
    assert_int_equal(figures.elapsed_ns.value, 12500000000);
    assert_string_equal(figures.throughput, "830");
    assert_string_equal(figures.unit, "images/s");
    assert_false(figures.communication_ns.known);
  }
}

static void what_is_not_given_stays_unknown(void **state) {
  (void)state;
  GkgFigures figures;
  GkgError error = {0};
  assert_ok(gkg_figures_parse("communication=0", wall_ns, &figures, &error),
            error);
  assert_true(figures.communication_ns.known);
  assert_false(figures.elapsed_ns.known);
  assert_string_equal(figures.throughput, "");
}

static void a_doubtful_file_gives_no_figure(void **state) {
  (void)state;
  static const struct {
    const char *text, *saying;
    uint32_t line;
  } cases[] = {{"rate=5\nseconds=1,5", "seconds=1,5", 2},
               {"throughput=1,234 tokens/s", "1,234", 1},
               {"throughput=1 234", "1 234", 1},
               {"throughput=5 seconds=2", "seconds=2", 1},
               {"seconds=0", "seconds=0", 1},
               {"seconds=-1", "seconds=-1", 1},
               {"seconds=nan", "nan", 1},
               {"seconds=1.2.3", "1.2.3", 1},
               {"rate=1e999", "1e999", 1},
               {"seconds=3 weeks", "weeks", 1},
               {"\r\n\r\nsecnds=3", "secnds", 3},
               {"12.5", "12.5", 1},
               {"seconds=101", "more than the command ran for", 0},
               {"seconds=2\ncommunication=3", "longer than the whole", 0}};
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    GkgFigures figures;
    GkgError error = {0};
    assert_int_equal(
        gkg_figures_parse(cases[i].text, wall_ns, &figures, &error),
        GKG_BAD_INPUT);
    assert_contains(error.message, cases[i].saying);
    assert_int_equal(error.line, cases[i].line);
    assert_false(figures.elapsed_ns.known || *figures.throughput);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_spelling_gives_the_same_figures),
      cmocka_unit_test(what_is_not_given_stays_unknown),
      cmocka_unit_test(a_doubtful_file_gives_no_figure)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
