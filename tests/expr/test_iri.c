#include "check.h"
#include "store/iri.h"

#define BASE "http://lab/racks/r1/node;v?all#top"

static void references_resolve_against_the_base(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {BASE, "gpu", "http://lab/racks/r1/gpu"},
      {BASE, "", "http://lab/racks/r1/node;v?all"},
      {BASE, "#x", "http://lab/racks/r1/node;v?all#x"},
      {BASE, "?", "http://lab/racks/r1/node;v?"},
      {BASE, ".", "http://lab/racks/r1/"},
      {BASE, "..", "http://lab/racks/"},
      {BASE, "../../../../gpu", "http://lab/gpu"},
      {BASE, "/a/./b/../c", "http://lab/a/c"},
      {BASE, "a//../b", "http://lab/racks/r1/a/b"},
      {BASE, "..a/.b/c.", "http://lab/racks/r1/..a/.b/c."},
      {BASE, "a?b/../c#d/../e", "http://lab/racks/r1/a?b/../c#d/../e"},
      {BASE, "//other", "http://other"},
      {BASE, "//other/a/../b", "http://other/b"},
      {BASE, "./a:b", "http://lab/racks/r1/a:b"},
      {BASE, "urn:a/../b", "urn:a/../b"},
      {"http://lab", "gpu", "http://lab/gpu"},
      {"file:///data/a.ttl", "b.ttl", "file:///data/b.ttl"},
      {"urn:lab:a", "../b", "urn:b"},
      {NULL, "../gpu", "../gpu"},
  };
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    GkgBuffer out = {0};
    gkg_buffer_add_char(&out, '/');
    gkg_iri_resolve(&out, cases[i][0], cases[i][1], strlen(cases[i][1]));
    assert_string_equal(gkg_buffer_text(&out) + 1, cases[i][2]);
    gkg_buffer_free(&out);
  }
}

static void only_a_scheme_makes_an_iri_absolute(void **state) {
  (void)state;
  assert_true(gkg_iri_is_absolute("git+ssh.2:", 10));
  assert_false(gkg_iri_is_absolute("urn:a", 3));
  assert_false(gkg_iri_is_absolute(":a", 2));
  assert_false(gkg_iri_is_absolute("1a:b", 4));
  assert_false(gkg_iri_is_absolute("a/b:c", 5));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(references_resolve_against_the_base),
      cmocka_unit_test(only_a_scheme_makes_an_iri_absolute),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
