#include "io/reading.h"

static const GkgPrefix known[] = {
    {"e", "http://e/"}, {"deep", "http://e/deep_"}, {"xsd", GKG_NS_XSD}};

static void assert_turtle(GkgNode node, const char *expected) {
  GkgBuffer out = {0};
  gkg_spell_turtle(&out, node, (GkgPrefixes){known, GKG_COUNT(known)});
  assert_string_equal(gkg_buffer_text(&out), expected);
  gkg_buffer_free(&out);
}

static void iris_are_shortened_only_where_no_escape_is_needed(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"http://e/", "e:"},
      {"http://e/0000:3b:00.0", "e:0000:3b:00.0"},
      {"http://e/a%20b", "e:a%20b"},
      {"http://e/deep_x", "deep:x"},
      {"http://e/deep_-x", "e:deep_-x"},
      {"http://e/a/b", "<http://e/a/b>"},
      {"http://e/a.", "<http://e/a.>"},
      {"http://e/-a", "<http://e/-a>"},
      {"http://e/a%2", "<http://e/a%2>"},
      {"x:> \x1b", "<x:\\u003E\\u0020\\u001B>"}};
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    assert_turtle(gkg_node_iri(cases[i][0]), cases[i][1]);
  }
}

static void literals_are_bare_only_if_they_read_back(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {"-007", GKG_NS_XSD "integer", "-007"},
      {"1.50", GKG_NS_XSD "decimal", "1.50"},
      {"1.e-3", GKG_NS_XSD "double", "1.e-3"},
      {"true", GKG_NS_XSD "boolean", "true"},
      {"1.5", GKG_NS_XSD "double", "\"1.5\"^^xsd:double"},
      {"1", GKG_NS_XSD "decimal", "\"1\"^^xsd:decimal"},
      {"1.", GKG_NS_XSD "decimal", "\"1.\"^^xsd:decimal"},
      {"NaN", GKG_NS_XSD "double", "\"NaN\"^^xsd:double"},
      {"1", GKG_NS_XSD "boolean", "\"1\"^^xsd:boolean"},
      {"", GKG_NS_XSD "integer", "\"\"^^xsd:integer"},
      {"1", GKG_NS_XSD "string", "\"1\""},
      {"\"\\\n\x7f\xc2\x9b\xc2\xb5", NULL,
       "\"\\\"\\\\\\n\\u007F\\u009B\xc2\xb5\""}};
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    assert_turtle(gkg_node_literal(cases[i][0], cases[i][1]), cases[i][2]);
  }
}

static void any_blank_label_becomes_a_legal_one(void **state) {
  (void)state;
  static const char *const cases[][2] = {{"b-1", "_:b-1"},
                                         {"-1", "_:x.2D1"},
                                         {"a b.", "_:xa.20b.2E"},
                                         {"", "_:x.x"}};
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    assert_turtle((GkgNode){GKG_BLANK, cases[i][0], strlen(cases[i][0])},
                  cases[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(iris_are_shortened_only_where_no_escape_is_needed),
      cmocka_unit_test(literals_are_bare_only_if_they_read_back),
      cmocka_unit_test(any_blank_label_becomes_a_legal_one),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
