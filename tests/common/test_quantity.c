#include "check.h"
#include "common/quantity.h"

static void reads_the_nearest_double_and_leaves_the_rest(void **state) {
  (void)state;
  static const struct {
    const char *text;
    double value;
    const char *rest;
  } cases[] = {{"42", 42, ""},
               {"-1.5 W", -1.5, " W"},
               {"+.25", 0.25, ""},
               {"8.5899345920e+10", 85899345920, ""},
               {"0.1234567890123456789012345", 0.1234567890123456789012345, ""},
               {"17E-1MB", 1.7, "MB"},
               {"3e", 3, "e"},
               {"3e\f1", 3, "e\f1"},
               {"1e9999", 1, "e9999"}};
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    double value = 0;
    const char *rest = gkg_quantity_read_signed(cases[i].text, &value);
    assert_non_null(rest);
    assert_string_equal(rest, cases[i].rest);
    assert_true(value == cases[i].value);
  }
}

static void reads_nothing_from_what_is_no_number(void **state) {
  (void)state;
  static const char *const texts[] = {"", "-", ".", "+-1", " 1", "+Inf", "NaN"};
  for (size_t i = 0; i < GKG_COUNT(texts); ++i) {
    double value = 7;
    assert_null(gkg_quantity_read_signed(texts[i], &value));
    assert_true(value == 7);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_the_nearest_double_and_leaves_the_rest),
      cmocka_unit_test(reads_nothing_from_what_is_no_number)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
