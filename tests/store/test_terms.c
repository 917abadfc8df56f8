#include "check.h"
#include "store/mint.h"

static GkgTerm add(GkgTerms *terms, GkgNode node) {
  GkgTerm term = GKG_ANY;
  GkgError error;
  assert_ok(gkg_terms_add(terms, node, &term, &error), error);
  return term;
}

static GkgTerm add_string(GkgTerms *terms, const char *text) {
  return add(terms, gkg_node_literal(text, NULL));
}

static GkgTerm mint(GkgTerms *terms, const GkgTerm *keys, size_t count) {
  GkgTerm minted = GKG_ANY;
  GkgError error;
  assert_ok(gkg_mint(terms, keys, count, &minted, &error), error);
  return minted;
}

static const GkgNode different[] = {
    {GKG_IRI, "1", 1},
    {GKG_BLANK, "1", 1},
    {GKG_LITERAL, "1", 1},
    {GKG_LITERAL, "", 0},
    {GKG_LITERAL, "1\0", 2},
    {GKG_LITERAL, "1", 1, NULL, "en"},
    {GKG_LITERAL, "1", 1, NULL, "de"},
    {GKG_LITERAL, "1", 1, GKG_NS_XSD "integer"},
    {GKG_LITERAL, "01", 2, GKG_NS_XSD "integer"},
    {GKG_LITERAL, "1", 1, "urn:example:unit"},
};
enum { DIFFERENT = GKG_COUNT(different) };

static int sign(int order) {
  return (order > 0) - (order < 0);
}

static void terms_differ_and_sort_alike_in_every_table(void **state) {
  GkgTerms *terms = *state;
  GkgTerms *reversed = gkg_terms_new();
  GkgTerm here[DIFFERENT];
  GkgTerm there[DIFFERENT];
  for (size_t i = 0; i < DIFFERENT; ++i) {
    assert_int_equal(gkg_terms_find(terms, different[i]), GKG_ANY);
    here[i] = add(terms, different[i]);
    there[DIFFERENT - 1 - i] = add(reversed, different[DIFFERENT - 1 - i]);
  }
  for (size_t i = 0; i < DIFFERENT; ++i) {
    assert_int_equal(gkg_terms_find(terms, gkg_terms_node(terms, here[i])),
                     here[i]);
    for (size_t j = 0; j < DIFFERENT; ++j) {
      const int order = sign(gkg_terms_compare(terms, here[i], here[j]));
      assert_int_equal(order == 0, i == j);
      assert_int_equal(order,
                       -sign(gkg_terms_compare(reversed, there[j], there[i])));
    }
  }
  gkg_terms_free(reversed);
}

static void one_term_may_be_spelled_two_ways(void **state) {
  GkgTerms *terms = *state;
  assert_int_equal(add_string(terms, "x"),
                   add(terms, gkg_node_literal("x", GKG_NS_XSD "string")));
  assert_int_equal(add(terms, (GkgNode){GKG_LITERAL, "x", 1, NULL, "en-GB"}),
                   add(terms, (GkgNode){GKG_LITERAL, "x", 1, NULL, "EN-gb"}));
  assert_int_equal(add(terms, gkg_node_iri(GKG_NS_RDF "type")), GKG_RDF_TYPE);
}

static void integers_are_read_within_their_type(void **state) {
  static const struct {
    const char *text, *datatype;
    bool valid;
    int64_t value;
  } cases[] = {
      {"+007", GKG_NS_XSD "integer", true, 7},
      {"-9223372036854775808", GKG_NS_XSD "integer", true, INT64_MIN},
      {"9223372036854775807", GKG_NS_XSD "long", true, INT64_MAX},
      {"9223372036854775808", GKG_NS_XSD "integer"},
      {"255", GKG_NS_XSD "unsignedByte", true, 255},
      {"128", GKG_NS_XSD "byte"},
      {"0", GKG_NS_XSD "positiveInteger"},
      {"-", GKG_NS_XSD "integer"},
      {"1.0", GKG_NS_XSD "integer"},
      {"1", GKG_NS_XSD "decimal"},
  };
  GkgTerms *terms = *state;
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    const GkgTermData *data = gkg_terms_data(
        terms, add(terms, gkg_node_literal(cases[i].text, cases[i].datatype)));
    assert_int_equal(data->is_integer, cases[i].valid);
    assert_true(!cases[i].valid || data->integer == cases[i].value);
    assert_string_equal(data->text, cases[i].text);
  }
}

static void numbers_and_text_survive_growth(void **state) {
  enum { COUNT = 20000 };
  GkgTerms *terms = *state;
  GkgError error;
  const GkgTerm first = add_string(terms, "first");
  const char *text = gkg_terms_text(terms, first);
  for (int64_t i = 0; i < 2 * COUNT; ++i) {
    GkgTerm term = GKG_ANY;
    assert_ok(gkg_terms_add_integer(terms, -(i % COUNT), &term, &error), error);
    assert_int_equal(term, first + 1 + i % COUNT);
  }
  assert_ptr_equal(gkg_terms_text(terms, first), text);
  assert_string_equal(gkg_terms_text(terms, first + COUNT), "-19999");
}

static void a_new_blank_node_avoids_labels_in_use(void **state) {
  GkgTerms *terms = *state;
  GkgError error;
  GkgTerm made = GKG_ANY;
  const GkgTerm taken = add(terms, (GkgNode){GKG_BLANK, "n1", 2});
  assert_ok(gkg_terms_add_blank(terms, &made, &error), error);
  assert_int_not_equal(made, taken);
  assert_int_equal(gkg_terms_kind(terms, made), GKG_BLANK);
}

// Exported graphs hold minted IRIs, so these must not change between releases.
static void a_minted_iri_depends_on_spelling_alone(void **state) {
  GkgTerms *terms = *state;
  const GkgTerm keys[] = {
      add(terms, gkg_node_iri("urn:example#Fit")),
      add(terms, gkg_node_literal("7", GKG_NS_XSD "integer"))};
  const GkgTerm minted = mint(terms, keys, 2);
  assert_string_equal(gkg_terms_text(terms, minted),
                      "urn:gkg:Fit:fb35f19bcffd3596dd2e659834afc6d4");
  assert_int_equal(mint(terms, keys, 2), minted);
  GkgTerm found[GKG_MINT_MAX_KEYS];
  assert_int_equal(gkg_mint_keys(terms, minted, found), 2);
  assert_memory_equal(found, keys, sizeof keys);
  assert_int_equal(gkg_mint_keys(terms, keys[0], found), 0);
}

static void different_keys_mint_different_iris(void **state) {
  GkgTerms *terms = *state;
  const GkgTerm type = add(terms, gkg_node_iri("urn:example#Fit"));
  const GkgTerm left[] = {type, add_string(terms, "ab"),
                          add_string(terms, "c")};
  const GkgTerm right[] = {type, add_string(terms, "a"),
                           add_string(terms, "bc")};
  assert_int_not_equal(mint(terms, left, 3), mint(terms, right, 3));
  assert_int_not_equal(mint(terms, left, 3), mint(terms, left, 2));
  for (size_t i = 0; i < DIFFERENT; ++i) {
    const GkgTerm keys[] = {type, add(terms, different[i])};
    const size_t known = terms->data.count;
    assert_int_equal(mint(terms, keys, 2), known);
  }
}

static int make_terms(void **state) {
  *state = gkg_terms_new();
  return *state == NULL;
}

static int free_terms(void **state) {
  gkg_terms_free(*state);
  return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_terms, free_terms)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(terms_differ_and_sort_alike_in_every_table),
      TEST(one_term_may_be_spelled_two_ways),
      TEST(integers_are_read_within_their_type),
      TEST(numbers_and_text_survive_growth),
      TEST(a_new_blank_node_avoids_labels_in_use),
      TEST(a_minted_iri_depends_on_spelling_alone),
      TEST(different_keys_mint_different_iris),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
