#include "io/reading.h"

static const GkgPrefix known[] = {
    {"xsd", GKG_NS_XSD}, {"rdf", GKG_NS_RDF}, {"unused", "y:"}, {"", "x:"}};
static const GkgPrefixes prefixes = {known, GKG_COUNT(known)};

static char *rewritten(const char *text, GkgSyntax syntax) {
  Reading reading = read_text(text, GKG_SYNTAX_TRIG);
  assert_ok(reading.status, reading.error);
  char *output = written(&reading, syntax, prefixes);
  reading_free(&reading);
  return output;
}

static void assert_writes(const char *text, GkgSyntax syntax,
                          const char *expected) {
  char *output = rewritten(text, syntax);
  assert_string_equal(output, expected);
  free(output);
}

static void turtle_is_grouped_and_nested(void **state) {
  (void)state;
  assert_writes(PREFIX
                ":t :p (1 () 'a') . :s :q [ :p [] ; a :T ] ; :p 2, 1, 2 ;"
                "a :T . [] :p '1'^^<" GKG_NS_XSD "int> .",
                GKG_SYNTAX_TURTLE,
                "@prefix : <x:> .\n"
                "@prefix xsd: <" GKG_NS_XSD "> .\n"
                "\n"
                ":s a :T ;\n"
                "    :p 1, 2 ;\n"
                "    :q [\n"
                "        a :T ;\n"
                "        :p []\n"
                "    ] .\n"
                "\n"
                ":t :p ( 1 () \"a\" ) .\n"
                "\n"
                "[] :p \"1\"^^xsd:int .\n");
  assert_writes("", GKG_SYNTAX_TURTLE, "");
}

static void graphs_are_kept_or_merged(void **state) {
  (void)state;
  const char *text = PREFIX ":g { :s :p _:b } :s :p _:b .";
  assert_writes(text, GKG_SYNTAX_TRIG,
                PREFIX "\n:s :p _:b .\n\n:g {\n    :s :p _:b .\n}\n");
  assert_writes(text, GKG_SYNTAX_NQUADS,
                "<x:s> <x:p> _:b .\n<x:s> <x:p> _:b <x:g> .\n");
  assert_writes(text, GKG_SYNTAX_TURTLE, PREFIX "\n:s :p [] .\n");
  assert_writes(text, GKG_SYNTAX_NTRIPLES, "<x:s> <x:p> _:b .\n");
}

static void a_cycle_that_nothing_points_to_survives(void **state) {
  (void)state;
  assert_writes(PREFIX "_:a :p _:b . _:b :p _:a .", GKG_SYNTAX_TURTLE,
                PREFIX "\n_:a :p [\n        :p _:a\n    ] .\n");
}

static void a_list_with_two_referrers_is_named(void **state) {
  (void)state;
  assert_writes(PREFIX "@prefix rdf: <" GKG_NS_RDF "> . :s :p _:l ; :q _:l . "
                       "_:l rdf:first 1 ; rdf:rest (2) .",
                GKG_SYNTAX_TURTLE,
                PREFIX "@prefix rdf: <" GKG_NS_RDF "> .\n\n"
                       ":s :p _:l ;\n    :q _:l .\n\n"
                       "_:l rdf:first 1 ;\n    rdf:rest ( 2 ) .\n");
}

static void long_chains_give_output_of_linear_size(void **state) {
  (void)state;
  enum { LINKS = 10000 };
  static const char *const links[] = {
      "<x:p>", "<" GKG_NS_RDF "first> 1 ; <" GKG_NS_RDF "rest>"};
  for (size_t kind = 0; kind < GKG_COUNT(links); ++kind) {
    GkgBuffer text = {0};
    for (int i = 0; i < LINKS; ++i) {
      gkg_buffer_printf(&text, "_:n%d %s _:n%d .\n", i, links[kind], i + 1);
    }
    char *output = rewritten(text.data, GKG_SYNTAX_TURTLE);
    assert_in_range(strlen(output), LINKS, LINKS * 100);
    Reading again = read_text(output, GKG_SYNTAX_TURTLE);
    assert_int_equal(again.quads.count, LINKS * (kind + 1));
    reading_free(&again);
    free(output);
    gkg_buffer_free(&text);
  }
}

static void dot_labels_stay_text(void **state) {
  (void)state;
  assert_writes(PREFIX ":s a :T ; :p '\"]; \\\\N &lt;\\n' .", GKG_SYNTAX_DOT,
                "digraph {\n  rankdir=LR;\n"
                "  n4 [label=\":s\"];\n"
                "  n2 [label=\":T\"];\n"
                "  n4 -> n2 [label=\"a\"];\n"
                "  n7 [shape=box, label="
                "\"\\\"\\\\\\\"]; \\\\\\\\N &amp;lt;\\\\n\\\"\"];\n"
                "  n4 -> n7 [label=\":p\"];\n}\n");
}

static void what_would_not_read_back_is_refused(void **state) {
  (void)state;
  const GkgNode iri = gkg_node_iri("x:a");
  const GkgNode cases[][3] = {
      {gkg_node_literal("a", NULL), iri, iri},
      {iri, {GKG_BLANK, "b", 1}, iri},
      {iri, iri, gkg_node_iri("x:a b")},
      {iri, iri, gkg_node_literal("a", "x:<")},
      {iri, iri, gkg_node_literal("\xff", NULL)},
      {iri, iri, {GKG_LITERAL, "a", 1, NULL, "en . <x:s>"}}};
  GkgTerms *terms = gkg_terms_new();
  FILE *stream = tmpfile();
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    GkgError error;
    GkgTerm parts[3] = {0};
    for (size_t part = 0; part < 3; ++part) {
      assert_ok(gkg_terms_add(terms, cases[i][part], &parts[part], &error),
                error);
    }
    const GkgQuad quad = {{parts[0], parts[1], parts[2]}};
    assert_int_equal(gkg_rdf_write(terms, &quad, 1, GKG_SYNTAX_TURTLE, prefixes,
                                   stream, &error),
                     GKG_BAD_INPUT);
    assert_int_equal(ftell(stream), 0);
  }
  fclose(stream);
  gkg_terms_free(terms);
}

static void a_full_disk_is_reported(void **state) {
  (void)state;
  Reading reading = read_text("<x:s> <x:p> 1 .", GKG_SYNTAX_TURTLE);
  FILE *full = fopen("/dev/full", "w");
  assert_non_null(full);
  GkgError error;
  assert_int_equal(gkg_rdf_write(reading.terms, reading.quads.items, 1,
                                 GKG_SYNTAX_TURTLE, prefixes, full, &error),
                   GKG_IO_FAILED);
  fclose(full);
  reading_free(&reading);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(turtle_is_grouped_and_nested),
      cmocka_unit_test(graphs_are_kept_or_merged),
      cmocka_unit_test(a_cycle_that_nothing_points_to_survives),
      cmocka_unit_test(a_list_with_two_referrers_is_named),
      cmocka_unit_test(long_chains_give_output_of_linear_size),
      cmocka_unit_test(dot_labels_stay_text),
      cmocka_unit_test(what_would_not_read_back_is_refused),
      cmocka_unit_test(a_full_disk_is_reported),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
