#include "check.h"
#include "common/size.h"

static uint64_t parsed(const char *text) {
  GkgError error;
  uint64_t bytes = 0;
  assert_ok(gkg_size_parse(text, &bytes, &error), error);
  return bytes;
}

static void reads_units_exactly(void **state) {
  (void)state;
  static const struct {
    const char *text;
    uint64_t bytes;
  } sizes[] = {{"24G", 25769803776},
               {"24Gi", 25769803776},
               {"24 gib", 25769803776},
               {"24GB", 24000000000},
               {"24gb", 24000000000},
               {"1k", 1024},
               {"1kB", 1000},
               {"3M", 3145728},
               {"4TiB", 4398046511104},
               {"2TB", 2000000000000},
               {"1.5GiB", 1610612736},
               {".5Ki", 512},
               {"0.1GB", 100000000},
               {"0.1GiB", 107374183},
               {"1.000000000000000000000000000001KB", 1001},
               {"007B", 7},
               {"0B", 0},
               {"9223372036854775807B", INT64_MAX}};
  for (size_t i = 0; i < GKG_COUNT(sizes); ++i) {
    assert_int_equal(parsed(sizes[i].text), sizes[i].bytes);
  }
}

static void refuses_what_is_no_size(void **state) {
  (void)state;
  static const char *const refusals[][2] = {
      {"24", "has no unit"},
      {"1.5", "has no unit"},
      {"", "is not a size"},
      {"GiB", "is not a size"},
      {".GiB", "is not a size"},
      {"-1GiB", "is not a size"},
      {"1,5GiB", "is not a size"},
      {"1e9B", "is not a size"},
      {"1.2.3GiB", "is not a size"},
      {"24GiBs", "is not a size"},
      {"24iB", "is not a size"},
      {"9223372036854775808B", "too large"},
      {"9223372036854775807.5B", "too large"},
      {"16777216TiB", "too large"},
      {"99999999999999999999999K", "too large"}};
  for (size_t i = 0; i < GKG_COUNT(refusals); ++i) {
    GkgError error;
    uint64_t bytes = 7;
    assert_int_equal(gkg_size_parse(refusals[i][0], &bytes, &error),
                     GKG_BAD_INPUT);
    assert_contains(error.message, refusals[i][1]);
    assert_int_equal(bytes, 7);
  }
}

static void assert_shown(GkgSizeText size, const char *text) {
  assert_string_equal(size.text, text);
}

static void writes_binary_units(void **state) {
  (void)state;
  assert_shown(gkg_size_text(0), "0 B");
  assert_shown(gkg_size_text(1000), "1000 B");
  assert_shown(gkg_size_text(parsed("80GiB")), "80 GiB");
  assert_shown(gkg_size_text(parsed("40GB")), "37.25 GiB");
  assert_shown(gkg_size_text(parsed("1GiB") - 1), "1023.99 MiB");
  assert_shown(gkg_size_text(UINT64_MAX), "15.99 EiB");
  assert_shown(gkg_size_text_beside(parsed("81921MiB"), parsed("80GiB")),
               "80.0009 GiB");
  assert_shown(gkg_size_text_beside(parsed("1GiB") + 1, parsed("1GiB")),
               "1073741825 B");
  assert_shown(gkg_size_argument(parsed("20GiB")), "20GiB");
  assert_shown(gkg_size_argument(parsed("81079MiB") + 5), "81079MiB");
}

static void different_sizes_never_look_equal(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (int i = 0; i < 20000; ++i) {
    const uint64_t less = (uint64_t)random_below(&seed, 5000)
                          << random_below(&seed, 50);
    const uint64_t more = less + ((uint64_t)1 << random_below(&seed, 40));
    const GkgSizeText low = gkg_size_text_beside(less, more);
    const GkgSizeText high = gkg_size_text_beside(more, less);
    const GkgSizeText argument = gkg_size_argument(more);
    assert_string_not_equal(low.text, high.text);
    assert_in_range(parsed(argument.text), more - more / 1000, more);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_units_exactly),
      cmocka_unit_test(refuses_what_is_no_size),
      cmocka_unit_test(writes_binary_units),
      cmocka_unit_test(different_sizes_never_look_equal)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
