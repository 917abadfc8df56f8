#include "io/reading.h"

#define TURTLE GKG_SYNTAX_TURTLE
#define TRIG GKG_SYNTAX_TRIG

// One node, when a syntax error follows a subject in square brackets.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
RAPTOR_LEAKS("raptor_new_term_from_counted_blank")

static void statements_have_the_line_of_their_object(void **state) {
  (void)state;
  assert_reads(PREFIX ":s\n"
                      "  a :T ; # a comment\n"
                      "  :p 1,\n"
                      "     \"\"\"two\nlines\"\"\",\n"
                      "     [\n"
                      "       :q :o ],\n"
                      "     [ :q\n"
                      "       () ] ;\n"
                      "  :r\n"
                      "  [] .\n",
               TURTLE,
               "3 :s rdf:type :T\n4 :s :p 1\n5 :s :p \"two\\nlines\"\n"
               "7 :s :p _:_2\n8 _:_2 :q :o\n9 :s :p _:_3\n"
               "10 _:_3 :q rdf:nil\n12 :s :r _:_1\n");
}

static void list_cells_have_the_line_of_their_item(void **state) {
  (void)state;
  assert_reads(PREFIX ":s :p\n(\n1\n[ :q 2 ]\n( 3 )\n) .", TURTLE,
               "3 :s :p _:_5\n4 _:_5 rdf:first 1\n5 _:_5 rdf:rest _:_4\n"
               "5 _:_4 rdf:first _:_1\n5 _:_1 :q 2\n6 _:_4 rdf:rest _:_3\n"
               "6 _:_3 rdf:first _:_2\n6 _:_3 rdf:rest rdf:nil\n"
               "6 _:_2 rdf:first 3\n6 _:_2 rdf:rest rdf:nil\n");
}

static void literals_keep_every_character(void **state) {
  (void)state;
  assert_reads(PREFIX ":s :p 'a\\u0000b', '\x01\\b\\f', '\\U0001F600'@en-GB, "
                      "'1'^^:t, +01, .50, 1.E0, true.",
               TURTLE,
               "2 :s :p \"a\\u0000b\"\n2 :s :p \"\\u0001\\b\\f\"\n"
               "2 :s :p \"\xf0\x9f\x98\x80\"@en-GB\n2 :s :p \"1\"^^:t\n"
               "2 :s :p +01\n2 :s :p .50\n2 :s :p 1.E0\n2 :s :p true\n");
}

static void iris_resolve_and_prefixes_reach_the_sink(void **state) {
  (void)state;
  const char *text = "PREFIX a: <sub/>\nbase <http://h//d//f>\n"
                     "@prefix b: <../x#> .\na:s\\/t b:p <x:/./o> .";
  assert_reads(text, TURTLE,
               "4 <http://base.example/dir/sub/s/t> <http://h//d/x#p> "
               "<x:/./o>\n");
  Reading reading = read_text(text, TURTLE);
  assert_string_equal(reading.prefixes.data,
                      "a=http://base.example/dir/sub/\nb=http://h//d/x#\n");
  reading_free(&reading);
}

static void labels_never_meet_unnamed_nodes(void **state) {
  (void)state;
  assert_reads("_:_1 <x:p> _:genid1 .\n[] <x:p> [ <x:p> _:_2 ] .\n", TURTLE,
               "1 _:__1 :p _:genid1\n2 _:_1 :p _:_2\n2 _:_2 :p _:__2\n");
}

static void unnamed_nodes_differ_throughout_a_long_file(void **state) {
  (void)state;
  GkgBuffer text = {0};
  repeat(&text, "[] <x:p> [ <x:p> ( 1 ) ] .\n", 1500);
  Reading reading = read_text(text.data, TURTLE);
  assert_ok(reading.status, reading.error);
  size_t blanks = 0;
  for (GkgTerm term = 1; term < reading.terms->data.count; ++term) {
    blanks += gkg_terms_kind(reading.terms, term) == GKG_BLANK;
  }
  assert_int_equal(blanks, 4500);
  assert_contains(reading.lines.data, "\n1500 ");
  reading_free(&reading);
  gkg_buffer_free(&text);
}

static void graphs_are_read_in_every_form(void **state) {
  (void)state;
  assert_reads(PREFIX
               "GRAPH :g { :s :p 1 }\n_:g { :s :p 2 . }\n"
               "graph [] {\n<x:s> <x:p> <x:o> .\n}\n{ :s :p 3 } :s :p 4.",
               TRIG,
               "2 :s :p 1 :g\n3 :s :p 2 _:g\n5 :s :p :o _:_1\n7 :s :p 3\n"
               "7 :s :p 4\n");
  assert_refused(PREFIX ":g { :s :p 1 }", TURTLE, 2, "unexpected '{'");
  assert_refused(PREFIX ":g {\n:s :p 1 .\n", TRIG, 2, "no closing '}'");
  assert_refused(PREFIX ":g { :h { } }", TRIG, 2, "unexpected '{'");
}

static void files_read_as_people_save_them(void **state) {
  (void)state;
  assert_reads("\xef\xbb\xbf<x:s> <x:p> 1 .\r\n\r\n"
               "\xef\xbb\xbf# joined\r\n\t<x:s> <x:p> 2 .",
               GKG_SYNTAX_GUESS, "1 :s :p 1\n4 :s :p 2\n");
  assert_reads("", TURTLE, "");
  assert_reads("# only a comment", GKG_SYNTAX_GUESS, "");
}

static void faults_name_their_line_and_cause(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"ex:s :p :o .", "the prefix 'ex:' is not declared"},
      {":s :p <x:a b> .", "cannot hold a space"},
      {":s :p <x:a\\u003Eb> .", "cannot hold '>'"},
      {":s :p <x:a", "no closing '>'"},
      {":s :p \"open\n\" .", "no closing \""},
      {":s :p '''open\n\n", "no closing '''"},
      {":s :p '\\ud800' .", "\\ud800 is not a Unicode character"},
      {":s :p '\\u12' .", "needs 4 hexadecimal digits"},
      {":s :p 'C:\\data' .", "no known escape"},
      {":s :p 'caf\xe9' .", "not valid UTF-8"},
      {":s :p 'a'@1 .", "not a language tag"},
      {":s :p 'a'^^1 .", "datatype is missing"},
      {":s :p stray :o .", "unexpected word 'stray'"},
      {":s :p \xe2\x80\x9cquoted\xe2\x80\x9d .", "unexpected character"},
      {":s\xc2\xa0:p :o .", "U+00A0"},
      {":s :p :o\n\n", "ends in the middle"},
      {":s :p :o :extra .", "unexpected ':extra'"},
      {"'text' :p :o .", "unexpected ''text''"},
      {":s _:p :o .", "unexpected '_:p'"},
      {":s () :o .", "unexpected '()'"},
      {":s :p [ :q :o . ] .", "unexpected '.'"},
      {":s :p ( :o ] .", "unexpected ']'"},
      {":s :p . \n:t :p 'later fault", "unexpected '.'"},
      {"@prefix a: <x:>\n:s :p :o .", "no final '.'"},
  };
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    char text[256];
    snprintf(text, sizeof text, PREFIX ":s :p :o .\n%s", cases[i][0]);
    assert_refused(text, TURTLE, 3, cases[i][1]);
  }
}

static void a_missing_dot_is_pointed_at(void **state) {
  (void)state;
  Reading reading = read_text(PREFIX ":a :p 1\n  :b :p 2 .\n", TURTLE);
  assert_int_equal(reading.error.line, 3);
  assert_int_equal(reading.error.column, 3);
  assert_string_equal(reading.error.excerpt, "  :b :p 2 .");
  assert_contains(reading.error.help, "end the line before it");
  reading_free(&reading);
}

static void nul_is_refused_outside_strings(void **state) {
  (void)state;
  static const char damaged[] = "<x:s> <x:p> '\0' .\n# a hole\0\0\0\n";
  Reading reading = read_bytes(damaged, sizeof damaged - 1, "f", TURTLE);
  assert_int_equal(reading.error.line, 2);
  assert_contains(reading.error.message, "NUL byte");
  reading_free(&reading);
}

static void nesting_is_bounded(void **state) {
  (void)state;
  GkgBuffer text = {0};
  repeat(&text, "[ <x:p> ", 250);
  repeat(&text, "1", 1);
  repeat(&text, "]", 250);
  repeat(&text, ".\n", 1);
  Reading reading = read_text(text.data, TURTLE);
  assert_int_equal(reading.quads.count, 250);
  repeat(&text, "(", 100000);
  assert_refused(text.data, TURTLE, 2, "more than 250 deep");
  reading_free(&reading);
  gkg_buffer_free(&text);
}

static void a_cut_is_refused_unless_between_statements(void **state) {
  (void)state;
  static const char text[] = "<x:g> { _:s a <x:T> ; <x:p> [ <x:q> ( 1.5e3 "
                             "'''a\\n'''@en \"\\u00e9\"^^<x:t> ) ] . }";
  for (size_t length = 1; length < sizeof text; ++length) {
    Reading reading = read_bytes(text, length, "f", TRIG);
    assert_int_equal(reading.status,
                     length == sizeof text - 1 ? GKG_OK : GKG_BAD_INPUT);
    reading_free(&reading);
  }
}

// Turtle's grammar over one character per token: i is an IRI, b a blank node
// and 1 a literal. Each function consumes what it accepts.

static bool take(const char **at, const char *any) {
  const bool found = **at && strchr(any, **at);
  *at += found;
  return found;
}

static bool take_properties(const char **at);

static bool take_object(const char **at) {
  if (take(at, "[")) {
    return take(at, "]") || (take_properties(at) && take(at, "]"));
  }
  if (!take(at, "(")) {
    return take(at, "ib1");
  }
  while (!take(at, ")")) {
    if (!take_object(at)) {
      return false;
    }
  }
  return true;
}

static bool take_properties(const char **at) {
  for (bool more = true; more;) {
    if (!take(at, "ia")) {
      return false;
    }
    do {
      if (!take_object(at)) {
        return false;
      }
    } while (take(at, ","));
    more = false;
    while (take(at, ";")) {
      more = **at == 'i' || **at == 'a';
    }
  }
  return true;
}

static bool is_turtle(const char *at) {
  while (*at) {
    const bool may_stand_alone = at[0] == '[' && at[1] != ']';
    if (*at == '1' || !take_object(&at) ||
        !((may_stand_alone && *at == '.') || take_properties(&at)) ||
        !take(&at, ".")) {
      return false;
    }
  }
  return true;
}

static void edited_statements_are_judged_as_the_grammar_does(void **state) {
  (void)state;
  static const char *const starts[] = {"ii1,b;ai;.", "[i1].bi[ai;i()].",
                                       "(1(b)[])i[i(i)].", "[ii]ii.[]ai."};
  uint64_t seed = 1;
  size_t valid = 0;
  for (int round = 0; round < 3000; ++round) {
    char shape[32];
    snprintf(shape, sizeof shape, "%s", PICK(&seed, starts));
    for (uint32_t edits = 1 + random_below(&seed, 2); edits; --edits) {
      char *at = shape + random_below(&seed, (uint32_t)strlen(shape));
      const uint32_t edit = random_below(&seed, 3);
      memmove(at + (edit == 0), at + (edit == 1), strlen(at) + (edit != 1));
      if (edit != 1) {
        *at = "iab1.;,[]()"[random_below(&seed, 11)];
      }
    }
    GkgBuffer text = {0};
    for (const char *at = shape; *at; ++at) {
      const char mark[] = {*at, '\0'};
      gkg_buffer_printf(&text, "%s ",
                        *at == 'i' ? "<x:i>" : (*at == 'b' ? "_:b" : mark));
    }
    Reading reading = read_text(text.data, TURTLE);
    if (reading.status != (is_turtle(shape) ? GKG_OK : GKG_BAD_INPUT)) {
      fail_msg("status %d for %s", reading.status, text.data);
    }
    valid += reading.status == GKG_OK;
    reading_free(&reading);
    gkg_buffer_free(&text);
  }
  assert_in_range(valid, 100, 2900);
}

static GkgStatus refuse_all(void *calls, const GkgStatement *statement,
                            GkgError *error) {
  (void)statement;
  ++*(int *)calls;
  return GKG_FAIL(error, GKG_OVER_LIMIT, "full");
}

static void a_refusal_by_the_sink_ends_the_reading(void **state) {
  (void)state;
  static const char *const texts[] = {
      "\n<x:s> <x:p> 1, 2 .", "\n<x:s> <x:p> <x:o> .\n<x:s> <x:p> <x:s> .\n",
      "\n<a xmlns='x:'><p>1</p></a>"};
  for (size_t i = 0; i < GKG_COUNT(texts); ++i) {
    int calls = 0;
    const GkgSink sink = {.statement = refuse_all, .context = &calls};
    const GkgRdfInput input = {texts[i], strlen(texts[i]), "f", BASE};
    GkgError error;
    assert_int_equal(gkg_rdf_read(&input, &sink, &error), GKG_OVER_LIMIT);
    assert_int_equal(calls, 1);
    assert_int_equal(error.line, 2);
    assert_string_equal(error.message, "full");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(statements_have_the_line_of_their_object),
      cmocka_unit_test(list_cells_have_the_line_of_their_item),
      cmocka_unit_test(literals_keep_every_character),
      cmocka_unit_test(iris_resolve_and_prefixes_reach_the_sink),
      cmocka_unit_test(labels_never_meet_unnamed_nodes),
      cmocka_unit_test(unnamed_nodes_differ_throughout_a_long_file),
      cmocka_unit_test(graphs_are_read_in_every_form),
      cmocka_unit_test(files_read_as_people_save_them),
      cmocka_unit_test(faults_name_their_line_and_cause),
      cmocka_unit_test(a_missing_dot_is_pointed_at),
      cmocka_unit_test(nul_is_refused_outside_strings),
      cmocka_unit_test(nesting_is_bounded),
      cmocka_unit_test(a_cut_is_refused_unless_between_statements),
      cmocka_unit_test(edited_statements_are_judged_as_the_grammar_does),
      cmocka_unit_test(a_refusal_by_the_sink_ends_the_reading),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
