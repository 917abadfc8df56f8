// N-Triples and N-Quads.
#include "io/plain.h"
#include "io/reading.h"

#define NTRIPLES GKG_SYNTAX_NTRIPLES
#define NQUADS GKG_SYNTAX_NQUADS
#define GOOD "<x:s> <x:p> <x:o> .\n"

static void plain_and_unusual_lines_mix(void **state) {
  (void)state;
  assert_reads(GOOD "<x:s>\t<x:p> \"a\\n\" <x:g>. # note\r\n"
                    "\n_:b <x:p> \"b\"@en _:g .\r\n" GOOD
                    "<x:s> <x:p> \"1\"^^<x:t> .",
               NQUADS,
               "1 :s :p :o\n2 :s :p \"a\\n\" :g\n"
               "4 _:b :p \"b\"@en _:g\n5 :s :p :o\n6 :s :p \"1\"^^:t\n");
}

static void what_only_turtle_allows_is_refused(void **state) {
  (void)state;
  assert_refused(GOOD "<s> <x:p> <x:o> .\n", NTRIPLES, 2, "unexpected '<s>'");
  assert_refused(GOOD "<x:s> <x:p> 1 .\n", NTRIPLES, 2, "unexpected '1'");
  assert_refused(GOOD "<x:s> <x:p>\n<x:o> .\n", NTRIPLES, 2, "line ends");
  assert_refused("<x:s> <x:p> <x:o> . " GOOD, NTRIPLES, 1, "unexpected");
  assert_refused(GOOD "<x:s> <x:p> <x:o> <x:g> .\n", NTRIPLES, 2, "'<x:g>'");
  assert_refused(GOOD "<x:s> <x:p> <x:o> \"g\" .\n", NQUADS, 2, "'\"g\"'");
  assert_refused(GOOD "\"s\" <x:p> <x:o> .\n" GOOD, NQUADS, 2, "'\"s\"'");
}

static void a_cut_line_is_refused(void **state) {
  (void)state;
  static const char line[] = "_:s <x:p> \"o\"^^<x:t> <x:g> .";
  for (size_t length = 1; length < sizeof line; ++length) {
    Reading reading = read_bytes(line, length, "f", NQUADS);
    assert_int_equal(reading.status,
                     length == sizeof line - 1 ? GKG_OK : GKG_BAD_INPUT);
    reading_free(&reading);
  }
}

static void a_very_long_line_is_read_whole(void **state) {
  (void)state;
  GkgBuffer text = {0};
  repeat(&text, "<x:s> <x:p> \"", 1);
  repeat(&text,
         "sixty-three bytes of text and then an escaped line break ....\\n",
         1 << 16);
  repeat(&text, "\" .\n", 1);
  Reading reading = read_text(text.data, NTRIPLES);
  assert_ok(reading.status, reading.error);
  const GkgTerm object = reading.quads.items[0].triple.object;
  assert_int_equal(gkg_terms_data(reading.terms, object)->length,
                   text.length - 17 - (1 << 16));
  reading_free(&reading);
  gkg_buffer_free(&text);
}

static void add_random_line(GkgBuffer *text, uint64_t *seed) {
  static const char *const resources[] = {
      "<x:a>", "<http://example.org/a/rather/long/path#name>", "<urn:\xc3\xa9>",
      "_:b", "_:b-1_"};
  static const char *const literals[] = {
      "\"\"", "\"more than sixteen bytes <of> text\"", "\"a\"@en-GB",
      "\"1\"^^<x:type>"};
  static const char noise[] = " \t\r\n<>\"\\^@_:.-#|{`a1\x01\x7f";
  gkg_buffer_printf(text, "%s <x:p> ", PICK(seed, resources));
  gkg_buffer_add_text(text, random_below(seed, 2) ? PICK(seed, resources)
                                                  : PICK(seed, literals));
  if (!random_below(seed, 4)) {
    gkg_buffer_printf(text, " %s", PICK(seed, resources));
  }
  gkg_buffer_add_text(text, random_below(seed, 2) ? " .\n" : " .\r\n");
  for (uint32_t edits = random_below(seed, 3); edits; --edits) {
    text->data[random_below(seed, (uint32_t)text->length)] = PICK(seed, noise);
  }
}

/// A line with no line end never takes the direct path.
static void the_direct_path_agrees_with_raptor(void **state) {
  (void)state;
  static const GkgSyntax syntaxes[] = {NTRIPLES, NQUADS, GKG_SYNTAX_TURTLE};
  uint64_t seed = 2;
  size_t plain = 0;
  for (int round = 0; round < 6000; ++round) {
    GkgBuffer text = {0};
    add_random_line(&text, &seed);
    const char *end = text.data + text.length;
    GkgPlainLine line;
    if (gkg_plain_read(text.data, end, &line) == end) {
      assert_null(gkg_plain_read(text.data, end - 1, &line));
      const GkgSyntax syntax = PICK(&seed, syntaxes);
      Reading direct = read_bytes(text.data, text.length, "f", syntax);
      Reading parsed = read_bytes(text.data, text.length - 1, "f", syntax);
      assert_int_equal(direct.status, parsed.status);
      assert_string_equal(gkg_buffer_text(&direct.lines),
                          gkg_buffer_text(&parsed.lines));
      plain += direct.status == GKG_OK;
      reading_free(&direct);
      reading_free(&parsed);
    }
    gkg_buffer_free(&text);
  }
  assert_in_range(plain, 1000, 5000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(plain_and_unusual_lines_mix),
      cmocka_unit_test(what_only_turtle_allows_is_refused),
      cmocka_unit_test(a_cut_line_is_refused),
      cmocka_unit_test(a_very_long_line_is_read_whole),
      cmocka_unit_test(the_direct_path_agrees_with_raptor),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
