// What the parser says about queries that are wrong.
#include "fixture.h"

/// A backquote in `marked` stands before the character that the error names.
typedef struct {
  const char *marked, *message, *help;
} Mistake;

static void check_mistakes(Fixture *fixture, const Mistake *mistakes,
                           size_t count) {
  for (const Mistake *mistake = mistakes; count--; ++mistake) {
    const int before = (int)strcspn(mistake->marked, "`");
    char text[256];
    snprintf(text, sizeof text, "%.*s%s", before, mistake->marked,
             mistake->marked + before + 1);
    if (parse(fixture, text) != GKG_BAD_INPUT ||
        fixture->error.column != (uint32_t)before + 1) {
      fail_msg("%s: column %u: %s", mistake->marked, fixture->error.column,
               fixture->error.message);
    }
    assert_null(fixture->query);
    assert_contains(fixture->error.message, mistake->message);
    assert_contains(fixture->error.help, mistake->help ? mistake->help : "");
  }
}

static void points_at_bad_tokens(void **state) {
  static const Mistake mistakes[] = {
      {"ASK { ?s ?p `'open }", "never closed", "closing quote"},
      {"ASK { ?s ?p `'two\nlines' }", "never closed", "three quotes"},
      {"ASK { FILTER REGEX(?x, '`\\d') }", "unknown escape", "twice"},
      {"ASK { ?s ?p '`\\uD800' }", "names no character", "surrogates"},
      {"ASK { ?s ?p '`\\U00110000' }", "names no character"},
      {"ASK { ?s ?p '`\\u12' }", "names no character"},
      {"ASK { ?s ?p `\xe2\x80\x9cx\xe2\x80\x9d }", "U+201C", "curly quote"},
      {"ASK {`\xc2\xa0}", "U+00A0", "no-break space"},
      {"ASK { ?s ?p '`\xff' }", "not valid UTF-8", "save"},
      {"ASK { ?s ?p `<a b> }", "found '<'", "no spaces"},
      {"ASK { ?s ?p `<a\\u0020b> }", "found '<'", "no spaces"},
      {"ASK { FILTER(?a `& ?b) }", "unexpected character '&'"},
  };
  check_mistakes(*state, mistakes, GKG_COUNT(mistakes));
}

static void explains_common_slips(void **state) {
  static const Mistake mistakes[] = {
      {"`", "expected SELECT, ASK, CONSTRUCT or DESCRIBE"},
      {"SELECT * { ?s ?p ?o`  ", "the query ends here"},
      {"SELECT * { ?s `gpu:model ?o }", "unknown prefix 'gpu:'",
       "PREFIX gpu: <IRI>, or use one of : rdf: xsd:"},
      {"`@prefix x: <urn:x> . ASK {}", "expected SELECT", "PREFIX name:"},
      {"PREFIX `x <urn:x> ASK {}", "a prefix that ends with ':'"},
      {"`INSERT DATA { :a :b :c }", "SPARQL Update", "only reads"},
      {"PREFIX x: <x> `delete WHERE {}", "DELETE starts a SPARQL Update"},
      {"SELECT ?a`, ?b {}", "no commas", "spaces"},
      {"SELECT `COUNT(*) {}", "brackets and a name", "(COUNT(?x) AS"},
      {"SELECT `WHERE {}", "the variables to select"},
      {"SELECT * {} ORDER BY ?x DESC`", "in brackets", "DESC(?x)"},
      {"SELECT * {} LIMIT 1 `ORDER BY ?x", "the end", "then LIMIT"},
      {"SELECT * { ?s ?p ?o `LIMIT 1 }", "after a triple", "after the { }"},
      {"ASK { `NOT EXISTS {} }", "found 'NOT'", "FILTER NOT EXISTS"},
      {"SELECT * {} LIMIT `-1", "a number of rows"},
      {"SELECT * {} LIMIT 1 OFFSET 1 `LIMIT 1", "the end"},
      {"ASK { ?a :p ?b `?b :p ?c }", "'.' or '}' after a triple"},
      {"ASK { ?a :p `H100 }", "found 'H100'", "\"text\""},
      {"ASK { ?a `A :C }", "expected a predicate"},
      {"ASK { FILTER(?a `AND ?b) }", "expected ')'", "&&"},
      {"ASK { FILTER(?a =`= ?b) }", "expected an expression", "single '='"},
      {"ASK { FILTER(?a `<> ?b) }", "reads as an IRI", "'!='"},
      {"ASK { FILTER(?a`<?b&&?c>0) }", "reads as an IRI", "a space after"},
      {"ASK { FILTER(`lower(?a)) }", "no function LOWER"},
      {"ASK { FILTER(`STRLEN(?a, 1)) }", "STRLEN takes 1 argument, not 2"},
      {"ASK { FILTER(`REGEX(?a)) }", "takes 2 or 3 arguments, not 1"},
      {"ASK { FILTER(BOUND(`1)) }", "expected a variable"},
      {"CONSTRUCT { ?s :p`/:q ?o } {}", "found '/'"},
      {"CONSTRUCT WHERE { ?s :p ?o `FILTER(?o) }", "found 'FILTER'"},
  };
  check_mistakes(*state, mistakes, GKG_COUNT(mistakes));
}

static void checks_scope_and_grouping(void **state) {
  static const Mistake mistakes[] = {
      {"ASK { _:a :p 1 OPTIONAL { `_:a :p 2 } }", "another block", "variable"},
      {"ASK { _:a :p 1 BIND(1 AS ?x) `_:a :p 2 }", "another block"},
      {"ASK { ?s :p ?o BIND(1 AS `?o) }", "?o is already bound", "FILTER"},
      {"ASK { {} UNION { ?s :p 1 } BIND(1 AS `?s) }", "?s is already bound"},
      {"ASK { { SELECT ?s {} } BIND(1 AS `?s) }", "?s is already bound"},
      {"SELECT (1 AS `?s) { ?s :p 1 }", "?s is already bound", "new name"},
      {"SELECT ?s (1 AS `?s) {}", "?s is already bound"},
      {"SELECT ?s { ?s :p 1 } GROUP BY (1 AS `?s)", "?s is already bound"},
      {"SELECT `?s (COUNT(*) AS ?n) {}", "?s has no single value", "GROUP BY"},
      {"SELECT (MAX(?a) + `?b AS ?n) {} GROUP BY ?a", "?b has no single"},
      {"SELECT `?s {} GROUP BY STR(?s)", "?s has no single value"},
      {"SELECT `* {} GROUP BY ?s", "cannot be used with grouping"},
      {"ASK { FILTER(`COUNT(*) > 1) }", "COUNT is not allowed", "HAVING"},
      {"SELECT (SUM(`MAX(?x)) AS ?n) {}", "MAX is not allowed", "subquery"},
      {"SELECT ?s {} GROUP BY `MIN(?s)", "MIN is not allowed"},
      {"SELECT (EXISTS { FILTER(`SUM(1)) } AS ?n) {}", "SUM is not allowed"},
      {"ASK { VALUES (?a ?b) { (1 2) `(3) } }", "1 value for 2", "UNDEF"},
      {"ASK { VALUES (?a `?a) {} }", "names ?a twice"},
      {"ASK { VALUES ?a { `_:b } }", "an IRI or a literal"},
  };
  check_mistakes(*state, mistakes, GKG_COUNT(mistakes));
}

static void counts_lines_and_characters(void **state) {
  Fixture *fixture = *state;
  assert_int_equal(parse(fixture, "ASK {\r\n  ?\xc3\xa9 :p ] .\r\n}"),
                   GKG_BAD_INPUT);
  assert_string_equal(fixture->error.file, "query.rq");
  assert_int_equal(fixture->error.line, 2);
  assert_int_equal(fixture->error.column, 9);
  assert_string_equal(fixture->error.excerpt, "  ?\xc3\xa9 :p ] .");
  assert_int_equal(fixture->error.caret, 9);
}

static void a_nul_byte_does_not_end_the_query(void **state) {
  Fixture *fixture = *state;
  static const char text[] = "ASK {}\0 LIMIT 0";
  assert_int_equal(parse_bytes(fixture, text, sizeof text - 1), GKG_BAD_INPUT);
  assert_contains(fixture->error.message, "U+0000");
}

static const char every_construct[] =
    "BASE <http://b/> PREFIX p: <x#> SELECT DISTINCT ?s (GROUP_CONCAT(DISTINCT "
    "?o; SEPARATOR='''\\u00e9''') AS ?n) FROM NAMED <g> { ?s a p:c ; "
    "^p:a/(!(a|^p:b))*|p:d? [ ?p (1 -2.5e0 _:b 'x'@en-GB) ], 'y'^^p:t . "
    "OPTIONAL { GRAPH ?g { SELECT * { ?s ?p ?o } LIMIT 1 } } {} UNION {} "
    "MINUS { VALUES (?s) { (UNDEF) } } BIND(IF(!BOUND(?o), -?o * 2, p:f(1)) AS "
    "?v) FILTER(?v NOT IN (1) || NOT EXISTS { SERVICE SILENT <s> {} }) } GROUP "
    "BY ?s (?v AS ?w) HAVING(COUNT(*) >= 1) ORDER BY DESC(?n) VALUES ?z { 1 }";

/// The copy has no byte to spare, so the sanitizer sees any read past its end.
static void check_parses_or_points(Fixture *fixture, const char *text,
                                   size_t length) {
  char *copy = malloc(length ? length : 1);
  if (copy && parse_bytes(fixture, memcpy(copy, text, length), length)) {
    assert_int_equal(fixture->error.status, GKG_BAD_INPUT);
    assert_true(fixture->error.line && fixture->error.column);
  }
  free(copy);
}

static void damaged_queries_parse_or_point_somewhere(void **state) {
  Fixture *fixture = *state;
  assert_ok(parse(fixture, every_construct), fixture->error);
  const uint32_t length = sizeof every_construct - 1;
  for (size_t cut = 0; cut < length; ++cut) {
    check_parses_or_points(fixture, every_construct, cut);
  }
  uint64_t seed = 1;
  for (int round = 0; round < 2000; ++round) {
    char text[sizeof every_construct];
    memcpy(text, every_construct, sizeof text);
    const uint32_t size = 1 + random_below(&seed, 12);
    const uint32_t from = random_below(&seed, length - size);
    memcpy(text + random_below(&seed, length - size), every_construct + from,
           size);
    check_parses_or_points(fixture, text, length);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(points_at_bad_tokens),
      FIXTURE_TEST(explains_common_slips),
      FIXTURE_TEST(checks_scope_and_grouping),
      FIXTURE_TEST(counts_lines_and_characters),
      FIXTURE_TEST(a_nul_byte_does_not_end_the_query),
      FIXTURE_TEST(damaged_queries_parse_or_point_somewhere),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
