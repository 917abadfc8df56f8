// Very deep queries are refused, and very long ones work.
#include "fixture.h"

enum { MANY = 100000 };

/// The text `start`, `open` many times, `middle`, `close` as often, `end`.
typedef struct {
  const char *start, *open, *middle, *close, *end;
} Shape;

static GkgBuffer expand(Shape shape, int count) {
  GkgBuffer text = {0};
  gkg_buffer_add_text(&text, shape.start);
  for (int i = 0; i < count; ++i) {
    gkg_buffer_add_text(&text, shape.open);
  }
  gkg_buffer_add_text(&text, shape.middle);
  for (int i = 0; i < count; ++i) {
    gkg_buffer_add_text(&text, shape.close);
  }
  gkg_buffer_add_text(&text, shape.end);
  return text;
}

static void check_answers(Fixture *fixture, Shape shape, int count,
                          const char *expected) {
  GkgBuffer text = expand(shape, count);
  assert_string_equal(answer(fixture, text.data, GKG_RESULTS_TSV), expected);
  gkg_buffer_free(&text);
}

static void check_refused(Fixture *fixture, Shape shape, int count,
                          const char *message) {
  GkgBuffer text = expand(shape, count);
  assert_int_equal(parse(fixture, text.data), GKG_BAD_INPUT);
  assert_contains(fixture->error.message, message);
  gkg_buffer_free(&text);
}

static void nesting_works_up_to_its_bound(void **state) {
  static const Shape shapes[] = {
      {"ASK {", "{", "", "}", "}"},
      {"ASK {", "?s :p ?o OPTIONAL {", "", "}", "}"},
      {"ASK {", "{ :a :q 1 } UNION {", "", "}", "}"},
      {"ASK {", "FILTER EXISTS {", "", "}", "}"},
      {"ASK {", "SELECT * {", "?s :p ?o", "}", "}"},
      {"ASK { FILTER", "(", "true", ")", "}"},
      {"ASK { FILTER(", "ABS(", "1", ")", ")}"},
      {"ASK { FILTER(", "true IN (", "true", ")", ")}"},
      {"ASK { :a ", "(:q|", ":p", ")+", " :a }"},
      {"ASK { :a :p ", "[ :p ", ":a", "]", "}"},
      {"ASK { :a :p ", "(", ":a", ")", "}"},
  };
  load(*state, ":a :p :a ; rdf:first :a ; rdf:rest rdf:nil .");
  for (size_t i = 0; i < GKG_COUNT(shapes); ++i) {
    check_answers(*state, shapes[i], 126, "true\n");
    check_refused(*state, shapes[i], MANY, "nest more than 128 deep");
  }
}

static void arithmetic_works_up_to_its_bound(void **state) {
  const Shape sum = {"SELECT (", "1 + ", "1", "", " AS ?x) {}"};
  check_answers(*state, sum, 1000, "?x\n1001\n");
  check_refused(*state, sum, MANY, "more than 1000 operations");
  // Short chains that stand on each other make a tall tree too.
  const Shape stack = {"SELECT (", "(", "1", "*1*1*1*1*1+1+1+1+1+1)",
                       " AS ?x) {}"};
  check_answers(*state, stack, 100, "?x\n501\n");
  check_refused(*state, stack, 101, "more than 1000 operations");
}

static void abbreviations_cannot_multiply_without_bound(void **state) {
  const Shape path = {"ASK { ?s ", ":p/", ":p 1", ",1", "}"};
  check_refused(*state, path, MANY / 5, "too large");
  const Shape prefix = {"PREFIX p: <urn:", "long", "> ASK { VALUES ?x {",
                        " p:", "}}"};
  check_refused(*state, prefix, MANY / 5, "too large");
}

static void flat_lists_have_no_bound(void **state) {
  static const Shape shapes[] = {
      {"ASK { FILTER(", "1 + 1 = 3 || ", "true", "", ")}"},
      {"ASK { FILTER(", "true && ", "true", "", ")}"},
      {"ASK { FILTER(1 IN (", "2, ", "1", "", "))}"},
      {"ASK { VALUES ?x {", "1 ", "", "", "}}"},
      {"ASK {", "{ ?s :q ?o } UNION ", "{ ?s :p ?o }", "", "}"},
      {"ASK { :a ", ":q|", ":p", "", " :a }"},
  };
  load(*state, ":a :p :a .");
  for (size_t i = 0; i < GKG_COUNT(shapes); ++i) {
    check_answers(*state, shapes[i], MANY / 5, "true\n");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(nesting_works_up_to_its_bound),
      FIXTURE_TEST(arithmetic_works_up_to_its_bound),
      FIXTURE_TEST(abbreviations_cannot_multiply_without_bound),
      FIXTURE_TEST(flat_lists_have_no_bound),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
