// The result formats, byte for byte.
#include "fixture.h"

#include "sparql/escape.h"

static const char every_kind[] =
    "SELECT ?a ?b { VALUES (?a ?b) { (<urn:a&b> 'x') (UNDEF 'y'@en) "
    "(1.50 'z'^^:t) ('<\"a,b\">\\\\\\r\\n\\t\\u0085\\u00e9' UNDEF) } }";

static const char blank_node[] = "SELECT ?a { BIND(BNODE() AS ?a) }";

static void writes_json(void **state) {
  assert_string_equal(
      answer(*state, every_kind, GKG_RESULTS_JSON),
      "{\"head\":{\"vars\":[\"a\",\"b\"]},\"results\":{\"bindings\":[\n"
      "{\"a\":{\"type\":\"uri\",\"value\":\"urn:a&b\"},"
      "\"b\":{\"type\":\"literal\",\"value\":\"x\"}},\n"
      "{\"b\":{\"type\":\"literal\",\"value\":\"y\",\"xml:lang\":\"en\"}},\n"
      "{\"a\":{\"type\":\"literal\",\"value\":\"1.50\","
      "\"datatype\":\"" GKG_NS_XSD "decimal\"},"
      "\"b\":{\"type\":\"literal\",\"value\":\"z\","
      "\"datatype\":\"http://e/t\"}},\n"
      "{\"a\":{\"type\":\"literal\","
      "\"value\":\"<\\\"a,b\\\">\\\\\\r\\n\\t\\u0085\xc3\xa9\"}}\n]}}\n");
  assert_contains(answer(*state, blank_node, GKG_RESULTS_JSON),
                  "{\"type\":\"bnode\",\"value\":\"n1\"}");
  assert_contains(
      answer(*state, "SELECT ('a\\u0000b' AS ?x) {}", GKG_RESULTS_JSON),
      "\"a\\u0000b\"");
}

static void writes_xml(void **state) {
  assert_string_equal(
      answer(*state, every_kind, GKG_RESULTS_XML),
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<sparql xmlns=\"http://www.w3.org/2005/sparql-results#\">\n"
      "<head><variable name=\"a\"/><variable name=\"b\"/></head>\n<results>\n"
      "<result><binding name=\"a\"><uri>urn:a&amp;b</uri></binding>"
      "<binding name=\"b\"><literal>x</literal></binding></result>\n"
      "<result><binding name=\"b\"><literal xml:lang=\"en\">y</literal>"
      "</binding></result>\n"
      "<result><binding name=\"a\"><literal datatype=\"" GKG_NS_XSD
      "decimal\">1.50</literal></binding><binding name=\"b\">"
      "<literal datatype=\"http://e/t\">z</literal></binding></result>\n"
      "<result><binding name=\"a\"><literal>"
      "&lt;&quot;a,b&quot;&gt;\\&#13;&#10;&#9;&#133;\xc3\xa9"
      "</literal></binding></result>\n</results>\n</sparql>\n");
  assert_contains(answer(*state, blank_node, GKG_RESULTS_XML),
                  "<bnode>n1</bnode>");
}

static void refuses_what_xml_cannot_hold(void **state) {
  Fixture *fixture = *state;
  assert_int_equal(try_answer(fixture, "SELECT * { VALUES ?x { 1 '\\u001B' } }",
                              GKG_RESULTS_XML),
                   GKG_BAD_INPUT);
  assert_contains(fixture->error.message, "?x in row 2 holds U+001B");
  assert_string_equal(fixture->output, "");
  assert_int_equal(
      try_answer(fixture, "SELECT ('\\uFFFF' AS ?x) {}", GKG_RESULTS_XML),
      GKG_BAD_INPUT);
  assert_contains(fixture->error.message, "U+FFFF");
}

static void writes_csv(void **state) {
  assert_string_equal(answer(*state, every_kind, GKG_RESULTS_CSV),
                      "a,b\r\nurn:a&b,x\r\n,y\r\n1.50,z\r\n"
                      "\"<\"\"a,b\"\">\\\r\n\t\xc2\x85\xc3\xa9\",\r\n");
  assert_string_equal(answer(*state, blank_node, GKG_RESULTS_CSV),
                      "a\r\n_:n1\r\n");
}

static void writes_tsv(void **state) {
  assert_string_equal(answer(*state, every_kind, GKG_RESULTS_TSV),
                      "?a\t?b\n<urn:a&b>\t\"x\"\n\t\"y\"@en\n"
                      "1.50\t\"z\"^^<http://e/t>\n"
                      "\"<\\\"a,b\\\">\\\\\\r\\n\\t\\u0085\xc3\xa9\"\t\n");
}

static void writes_booleans(void **state) {
  assert_string_equal(answer(*state, "ASK {}", GKG_RESULTS_JSON),
                      "{\"head\":{},\"boolean\":true}\n");
  assert_contains(answer(*state, "ASK { :a :p 1 }", GKG_RESULTS_XML),
                  "<head/>\n<boolean>false</boolean>\n</sparql>\n");
  assert_string_equal(answer(*state, "ASK {}", GKG_RESULTS_CSV), "true\r\n");
  assert_string_equal(answer(*state, "ASK {} LIMIT 0", GKG_RESULTS_TSV),
                      "false\n");
}

static void tells_no_rows_from_one_empty_row(void **state) {
  assert_contains(answer(*state, "SELECT * {}", GKG_RESULTS_JSON),
                  "\"bindings\":[\n{}\n]");
  assert_contains(answer(*state, "SELECT * {} LIMIT 0", GKG_RESULTS_JSON),
                  "\"bindings\":[\n]");
  assert_string_equal(answer(*state, "SELECT * {}", GKG_RESULTS_TABLE),
                      "(1 row)\n");
  assert_string_equal(
      answer(*state, "SELECT * { ?one :p ?two }", GKG_RESULTS_TABLE),
      "one  two\n---  ---\n(0 rows)\n");
}

static void a_table_aligns_by_display_width(void **state) {
  assert_string_equal(
      answer(*state,
             "SELECT * { VALUES (?name ?n ?what) { ('\\u8A08\\u7B97\\u6A5F' 1 "
             ":a) ('e\\u0301' 2.25 '') ('x'@en '7'^^xsd:int UNDEF) } }",
             GKG_RESULTS_TABLE),
      "name       n  what\n"
      "------  ----  ----\n"
      "\xe8\xa8\x88\xe7\xae\x97\xe6\xa9\x9f     1  :a\n"
      "e\xcc\x81       2.25  \"\"\n"
      "\"x\"@en     7\n"
      "(3 rows)\n");
}

static void a_table_cannot_drive_the_terminal(void **state) {
  assert_contains(
      answer(*state, "SELECT ('\\u001B[2J\\n\\u009B\\u202E\\u0000' AS ?x) {}",
             GKG_RESULTS_TABLE),
      "\n\\u001B[2J\\n\\u009B\\u202E\\u0000\n");
}

static void writes_an_answer_longer_than_its_buffer(void **state) {
  const char *text = answer(*state,
                            "SELECT * { VALUES ?a { 0 1 2 3 4 5 6 7 8 9 } "
                            "VALUES ?b { 0 1 2 3 4 5 6 7 8 9 } "
                            "VALUES ?c { 0 1 2 3 4 5 6 7 8 9 } "
                            "VALUES ?d { 0 1 2 3 4 5 6 7 8 9 } }",
                            GKG_RESULTS_CSV);
  assert_int_equal(strlen(text), 10001 * strlen("a,b,c,d\r\n"));
}

static void reports_a_stream_that_takes_no_more(void **state) {
  Fixture *fixture = *state;
  char room[8];
  FILE *stream = fmemopen(room, sizeof room, "w");
  assert_ok(parse(fixture, every_kind), fixture->error);
  assert_int_equal(gkg_query_answer(fixture->store, fixture->query,
                                    &fixture->run, GKG_RESULTS_JSON, stream,
                                    &fixture->error),
                   GKG_IO_FAILED);
  assert_contains(fixture->error.message, "cannot write the answer");
  (void)fclose(stream);
}

static void finds_a_special_byte_at_every_place(void **state) {
  (void)state;
  static const char special[4] = "\"&";
  static const char stops[] = "\"&\x1f\x7f\x80\xff";
  char text[50];
  for (size_t length = 0; length <= sizeof text; ++length) {
    memset(text, '~', sizeof text);
    assert_int_equal(gkg_escape_plain_size(text, length, special), length);
    for (size_t at = 0; at < length; ++at) {
      for (size_t i = 0; i < sizeof stops; ++i) {
        text[at] = stops[i];
        assert_int_equal(gkg_escape_plain_size(text, length, special), at);
      }
      text[at] = ' ';
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(writes_json),
      FIXTURE_TEST(writes_xml),
      FIXTURE_TEST(refuses_what_xml_cannot_hold),
      FIXTURE_TEST(writes_csv),
      FIXTURE_TEST(writes_tsv),
      FIXTURE_TEST(writes_booleans),
      FIXTURE_TEST(tells_no_rows_from_one_empty_row),
      FIXTURE_TEST(a_table_aligns_by_display_width),
      FIXTURE_TEST(a_table_cannot_drive_the_terminal),
      FIXTURE_TEST(writes_an_answer_longer_than_its_buffer),
      FIXTURE_TEST(reports_a_stream_that_takes_no_more),
      FIXTURE_TEST(finds_a_special_byte_at_every_place),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
