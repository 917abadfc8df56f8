#include "base/status.h"
#include "check.h"
#include "store/time.h"

#include <time.h>

static void times_agree_with_the_c_library(void **state) {
  (void)state;
  uint64_t seed = 3;
  for (int i = 0; i < 20000; ++i) {
    // The years 1011 to 9000 or so.
    const time_t seconds =
        ((time_t)random_below(&seed, 2900000) - 350000) * 86400 +
        random_below(&seed, 86400);
    struct tm parts;
    char expected[GKG_TIME_SIZE];
    char text[GKG_TIME_SIZE];
    strftime(expected, sizeof expected, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&seconds, &parts));
    gkg_time_format(seconds, text);
    assert_string_equal(text, expected);
    int64_t read = 0;
    assert_true(gkg_time_parse(text, strlen(text), &read));
    assert_int_equal(read, seconds);
  }
}

static void every_lexical_form_is_read(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"2026-03-01T09:30:00", "2026-03-01T09:30:00Z"},
      {"2026-03-01T00:15:00+05:45", "2026-02-28T18:30:00Z"},
      {"2024-02-28T24:00:00.0-14:00", "2024-02-29T14:00:00Z"},
      {"1969-12-31T23:59:59.999Z", "1969-12-31T23:59:59Z"},
      {"0000-02-29T00:00:00Z", "0000-02-29T00:00:00Z"},
      {"-0044-03-15T12:00:00Z", "-0044-03-15T12:00:00Z"},
      {"99999999999-12-31T23:59:59Z", "99999999999-12-31T23:59:59Z"},
  };
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    int64_t seconds = 0;
    char text[GKG_TIME_SIZE];
    assert_true(gkg_time_parse(cases[i][0], strlen(cases[i][0]), &seconds));
    gkg_time_format(seconds, text);
    assert_string_equal(text, cases[i][1]);
  }
}

static void impossible_times_are_refused(void **state) {
  (void)state;
  static const char *const cases[] = {"",
                                      "2026-03-01",
                                      "2026-03-01 09:30:00",
                                      "2026-03-01T09:30",
                                      "2026-3-01T09:30:00",
                                      "026-03-01T09:30:00",
                                      "02026-03-01T09:30:00",
                                      "2026-13-01T09:30:00",
                                      "2026-04-31T09:30:00",
                                      "2100-02-29T09:30:00",
                                      "2026-03-01T24:00:01",
                                      "2026-03-01T09:30:60",
                                      "2026-03-01T09:30:00.Z",
                                      "2026-03-01T09:30:00+14:01",
                                      "2026-03-01T09:30:00+0100",
                                      "2026-03-01T09:30:00Zx",
                                      "999999999999-01-01T00:00:00"};
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    int64_t seconds = 0;
    if (gkg_time_parse(cases[i], strlen(cases[i]), &seconds)) {
      fail_msg("%s was accepted", cases[i]);
    }
  }
}

static void the_ends_of_time_can_be_written(void **state) {
  (void)state;
  char text[GKG_TIME_SIZE];
  gkg_time_format(INT64_MAX, text);
  assert_string_equal(text, "292277026596-12-04T15:30:07Z");
  gkg_time_format(INT64_MIN, text);
  assert_string_equal(text, "-292277022657-01-27T08:29:52Z");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(times_agree_with_the_c_library),
      cmocka_unit_test(every_lexical_form_is_read),
      cmocka_unit_test(impossible_times_are_refused),
      cmocka_unit_test(the_ends_of_time_can_be_written),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
