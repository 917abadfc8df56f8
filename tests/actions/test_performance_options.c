#include "check.h"
#include "common/quantity.h"
#include "jobs/options.h"

#include <string.h>

#define OPERATIONS GKG_TAKES_OPERATIONS
#define TRAFFIC GKG_TAKES_TRAFFIC
#define SHARE GKG_TAKES_SHARE
#define TIME GKG_TAKES_TIME

static void reads_the_forms_that_people_write(void **state) {
  (void)state;
  static const struct {
    GkgJobOptionType type;
    const char *text;
    double value;
  } cases[] = {{OPERATIONS, "2e12", 2e12},
               {OPERATIONS, "2E+12", 2e12},
               {OPERATIONS, "2T", 2e12},
               {OPERATIONS, "1.1 tflop", 1.1e12},
               {OPERATIONS, "2TFLOPs", 2e12},
               {OPERATIONS, "3E", 3e18},
               {OPERATIONS, "3eflop", 3e18},
               {OPERATIONS, "3.14e23", 3.14e23},
               {OPERATIONS, "12 flop", 12},
               {OPERATIONS, "0", 0},
               {TRAFFIC, "2T", 0x1p41},
               {TRAFFIC, "2TB", 2e12},
               {TRAFFIC, "2e12", 2e12},
               {TRAFFIC, "1e3 GB", 1e12},
               {TRAFFIC, "1e22B", 1e22},
               {TRAFFIC, "12000000", 12e6},
               {TRAFFIC, "4096", 4096},
               {TRAFFIC, "0.1GB", 1e8},
               {TRAFFIC, "0", 0},
               {SHARE, "0.0001", 0.0001},
               {SHARE, "7%", 0.07},
               {SHARE, ".5", 0.5},
               {SHARE, "1e-3", 0.001},
               {SHARE, "0", 0},
               {SHARE, "100 %", 1},
               {TIME, "90s", 90},
               {TIME, "90", 90},
               {TIME, "1e-3", 0.001},
               {TIME, "1.5 Hours", 5400},
               {TIME, "1h30m", 5400},
               {TIME, "1d 2h 3min 4s", 93784},
               {TIME, "0.3ms", 0.0003},
               {TIME, "20\u00b5s", 2e-5},
               {TIME, "1e-3s", 0.001},
               {TIME, "1:30:00", 5400},
               {TIME, "100:00:01.5", 360001.5},
               {TIME, "2-12:00:00", 216000},
               {TIME, "2-12:30", 217800},
               {TIME, "2-12", 216000}};
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    GkgError error;
    GkgJobValue value;
    assert_ok(gkg_job_value_parse(cases[i].type, cases[i].text, &value, &error),
              error);
    if (value.real != cases[i].value) {
      fail_msg("%s gives %.17g", cases[i].text, value.real);
    }
  }
}

static void refuses_what_is_ambiguous_or_no_value(void **state) {
  (void)state;
  static const struct {
    GkgJobOptionType type;
    const char *text, *saying;
  } cases[] = {{OPERATIONS, "2TFLOP/s", "is a rate"},
               {OPERATIONS, "2e", "not a count"},
               {OPERATIONS, "2B", "not a count"},
               {OPERATIONS, "2Ti", "not a count"},
               {OPERATIONS, "1,000", "not a count"},
               {OPERATIONS, "-1", "not a count"},
               {OPERATIONS, "nan", "not a count"},
               {OPERATIONS, "", "not a count"},
               {OPERATIONS, ".", "not a count"},
               {OPERATIONS, "1e999", "1e40"},
               {OPERATIONS, "0.5", "1e40"},
               {TRAFFIC, "24", "no unit"},
               {TRAFFIC, "2GB/s", "not a size"},
               {TRAFFIC, "1,5GB", "not a size"},
               {TRAFFIC, "1e999GB", "1e40"},
               {TRAFFIC, "", "not a size"},
               {SHARE, "5", "not a fraction"},
               {SHARE, "101%", "not a fraction"},
               {SHARE, "0,05", "not a fraction"},
               {TIME, "0", "from 1ns"},
               {TIME, "1:30", "may be hours"},
               {TIME, "1h30", "not a length"},
               {TIME, "30m1h", "not a length"},
               {TIME, "1:90:00", "not a length"},
               {TIME, "1:00:00:00", "not a length"},
               {TIME, "2026-12-25", "not a length"},
               {TIME, "1 month", "not a length"},
               {TIME, "1:", "not a length"},
               {TIME, "5 secondsandmuchmorethanthat", "not a length"},
               {TIME, "", "not a length"},
               {TIME, "0s", "from 1ns"}};
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    GkgError error = {0};
    GkgJobValue value;
    if (gkg_job_value_parse(cases[i].type, cases[i].text, &value, &error) !=
            GKG_BAD_INPUT ||
        !strstr(error.message, cases[i].saying)) {
      fail_msg("%s gives \"%s\"", cases[i].text, error.message);
    }
  }
}

static void writes_three_digits(void **state) {
  (void)state;
  static const double numbers[] = {0, 1.0 / 12, 1.2449, 999.6, 123456, -0.25};
  static const double times[] = {5e-10, 0.0125, 90, 5400, 864000};
  GkgBuffer text = {0};
  for (size_t i = 0; i < GKG_COUNT(numbers); ++i) {
    gkg_quantity_add(&text, numbers[i]);
    gkg_buffer_add_char(&text, '|');
  }
  for (size_t i = 0; i < GKG_COUNT(times); ++i) {
    gkg_quantity_add_time(&text, times[i]);
    gkg_buffer_add_char(&text, '|');
  }
  gkg_quantity_add_prefixed(&text, 999.9e9, "B/s");
  assert_string_equal(text.data, "0|0.0833|1.24|1000|123000|-0.25|"
                                 "0.5 ns|12.5 ms|90 s|90 min|10 d|1 TB/s");
  gkg_buffer_free(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_the_forms_that_people_write),
      cmocka_unit_test(refuses_what_is_ambiguous_or_no_value),
      cmocka_unit_test(writes_three_digits)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
