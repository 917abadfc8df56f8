#include "io/reading.h"

#include <malloc.h>
#include <pthread.h>
#include <raptor2.h>

#define XML GKG_SYNTAX_RDFXML
#define ROOT "<rdf:RDF xmlns:rdf='" GKG_NS_RDF "' xmlns='x:' xmlns:e='x:'>"
#define ABOUT "<rdf:Description rdf:about='x:s'>"
#define END "</rdf:Description></rdf:RDF>"

static void statements_have_the_line_of_their_element(void **state) {
  (void)state;
  const char *text = "<?xml version='1.0' encoding='UTF-16'?>\n"
                     "<!-- two\nlines -->" ROOT "\n"
                     "<T rdf:about='x:s'\n   e:a='1'>\n"
                     "  <p>two\nlines</p>\n"
                     "  <p rdf:resource='x:o'/>\n"
                     "  <p>\n"
                     "    <T rdf:about='x:t'>\n"
                     "      <p rdf:datatype='x:t'><![CDATA[<&>]]></p>\n"
                     "    </T>\n"
                     "  </p>\n"
                     "</T></rdf:RDF>\n";
  assert_reads(text, XML,
               "4 :s rdf:type :T\n4 :s :a \"1\"\n6 :s :p \"two\\nlines\"\n"
               "8 :s :p :o\n10 :s :p :t\n10 :t rdf:type :T\n"
               "11 :t :p \"<&>\"^^:t\n");
  Reading reading = read_text(text, GKG_SYNTAX_GUESS);
  assert_string_equal(reading.prefixes.data, "rdf=" GKG_NS_RDF "\n=x:\ne=x:\n");
  reading_free(&reading);
}

static void languages_reach_attributes_too(void **state) {
  (void)state;
  assert_reads(ROOT "<rdf:Description rdf:about='x:s' xml:lang='de' e:a='x y'>"
                    "<p>z</p><p xml:lang=''>w</p><q e:a='v'/><r/>" END,
               XML,
               "1 :s :a \"x y\"@de\n1 :s :p \"z\"@de\n1 :s :p \"w\"\n"
               "1 :s :q _:_1\n1 _:_1 :a \"v\"@de\n1 :s :r \"\"@de\n");
}

static void iris_resolve_against_xml_base(void **state) {
  (void)state;
  assert_reads(ROOT
               "<rdf:Description rdf:about='' xml:base='http://h//d//f?q'>"
               "<p rdf:resource='../x'/><p rdf:resource='http://h/a/../b'/>"
               "<p xml:base='sub/' rdf:resource='#y'/>" END,
               XML,
               "1 <http://h//d//f?q> :p <http://h//d/x>\n"
               "1 <http://h//d//f?q> :p <http://h/a/../b>\n"
               "1 <http://h//d//f?q> :p <http://h//d//sub/#y>\n");
  assert_reads(ROOT "<T rdf:about='x:s#' rdf:type='x:U?'/></rdf:RDF>", XML,
               "1 <x:s#> rdf:type :T\n1 <x:s#> rdf:type <x:U?>\n");
  assert_reads(ROOT "<T rdf:ID='a'/></rdf:RDF>", XML,
               "1 <" BASE "#a> rdf:type :T\n");
}

static void parse_types_are_honoured(void **state) {
  (void)state;
  assert_reads(ROOT ABOUT
               "<p rdf:parseType='Resource'><q rdf:nodeID='_1'/></p>"
               "<r rdf:parseType='Collection'><T rdf:about='x:i'/></r>" END,
               XML,
               "1 :s :p _:_1\n1 _:_1 :q _:__1\n1 :s :r _:_2\n1 :i rdf:type :T\n"
               "1 _:_2 rdf:first :i\n1 _:_2 rdf:rest rdf:nil\n");
  assert_reads(ROOT ABOUT "<p xml:lang='de' rdf:parseType='Literal'>a &lt; "
                          "<b about='c'/></p>" END,
               XML,
               "1 :s :p \"a &lt; <b xmlns=\\\"x:\\\" about=\\\"c\\\"></b>\""
               "^^rdf:XMLLiteral\n");
  assert_reads(
      ROOT ABOUT
      "<p rdf:parseType='Literal'><!--a\n-->b<!-- c --></p>\n<q/>" END,
      XML,
      "1 :s :p \"<!--a\\n-->b<!-- c -->\"^^rdf:XMLLiteral\n3 :s :q \"\"\n");
}

static void internal_entities_are_expanded(void **state) {
  (void)state;
  assert_reads(
      "<!DOCTYPE r [<!ENTITY x 'x:'><!ENTITY t 'a\n&x;'>]>\n" ROOT ABOUT
      "<p rdf:resource='&x;o'/><p>&t;</p>\n<p>b</p>" END,
      XML, "3 :s :p :o\n3 :s :p \"a\\nx:\"\n4 :s :p \"b\"\n");
}

static void a_doctype_that_could_reach_outside_is_refused(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"<!DOCTYPE r SYSTEM 'absent.dtd'>", "external DTD"},
      {"<!DOCTYPE r PUBLIC 'a' 'absent.dtd'>", "external DTD"},
      {"<!DOCTYPE r [<!ENTITY e SYSTEM 'absent.txt'>]>", "external entity"},
      {"<!DOCTYPE r [<!ENTITY % e SYSTEM 'absent.dtd'> %e;]>", "parameter"},
      {"<!DOCTYPE r [<!ENTITY % e 'text'>]>", "parameter entity"},
      {"<!DOCTYPE r [%e; <!ENTITY f SYSTEM 'absent.txt'>]>", "parameter"},
  };
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    char text[512];
    snprintf(text, sizeof text, "\n%s" ROOT ABOUT END, cases[i][0]);
    assert_refused(text, GKG_SYNTAX_GUESS, 2, cases[i][1]);
  }
}

static void runaway_entities_and_nesting_are_refused(void **state) {
  (void)state;
  GkgBuffer text = {0};
  repeat(&text, "<!DOCTYPE r [<!ENTITY e0 '", 1);
  repeat(&text, "x", 2000);
  for (int i = 1; i < 30; ++i) {
    gkg_buffer_printf(&text, "'><!ENTITY e%d '&e%d;&e%d;", i, i - 1, i - 1);
  }
  repeat(&text, "'>]>" ROOT ABOUT "<p>&e29;</p>" END, 1);
  assert_refused(text.data, XML, 1, "amplification");
  gkg_buffer_truncate(&text, 0);
  repeat(&text, ROOT, 1);
  repeat(&text, "<T><p>", 10000);
  assert_refused(text.data, XML, 1, "more than 250 deep");
  gkg_buffer_free(&text);
}

static void faults_name_their_line_and_cause(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"<p></q>" END, "mismatched tag"},
      {"<p>cut", "bad XML"},
      {"<p>&unknown;</p>" END, "undefined entity"},
      {"<u:p/>" END, "unbound prefix"},
      {"<p rdf:resource='a b'/>" END, "no IRI can"},
      {"<p xml:lang='en US'>a</p>" END, "not a language tag"},
      {"<p size='1'/>" END, "without a namespace"},
      {"<p><T/><T/></p>" END, "bad RDF/XML"},
      {"<p>lost text<T/></p>" END, "bad RDF/XML"},
      {"<p rdf:resource='x:o'>lost text</p>" END, "bad RDF/XML"},
      {"lost text" END, "bad RDF/XML"},
  };
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    char text[512];
    snprintf(text, sizeof text, ROOT "\n" ABOUT "\n%s", cases[i][0]);
    assert_refused(text, XML, 3, cases[i][1]);
  }
}

enum { READINGS = 300, SPARE_BYTES = 100 << 10 };

static void *read_once(void *sound) {
  Reading reading = read_text(ROOT ABOUT "<p>a</p>" END, XML);
  *(bool *)sound = reading.status == GKG_OK;
  reading_free(&reading);
  return NULL;
}

static void read_in_a_new_thread(void) {
  pthread_t thread;
  bool sound = false;
  assert_int_equal(pthread_create(&thread, NULL, read_once, &sound), 0);
  assert_int_equal(pthread_join(thread, NULL), 0);
  assert_true(sound);
}

/// Opening it starts libxml2, and closing it shuts libxml2 down.
static raptor_world *open_own_world(void) {
  raptor_world *world = raptor_new_world();
  raptor_world_set_flag(world, RAPTOR_WORLD_FLAG_WWW_SKIP_INIT_FINISH, 1);
  assert_int_equal(raptor_world_open(world), 0);
  return world;
}

/// libxml2 keeps about 1 KB for each thread but the one that started it.
static void reading_in_other_threads_keeps_no_memory(void **state) {
  (void)state;
  raptor_world *worlds[READINGS];
  read_in_a_new_thread();
  const size_t before = mallinfo2().uordblks;
  for (int i = 0; i < READINGS; ++i) {
    worlds[i] = open_own_world();
    read_in_a_new_thread();
  }
  for (int i = READINGS; i--;) {
    raptor_free_world(worlds[i]);
  }
  assert_in_range(mallinfo2().uordblks, 0, before + SPARE_BYTES);
}

static void reading_outlasts_a_world_of_the_program(void **state) {
  (void)state;
  for (int i = 0; i < 2; ++i) {
    assert_reads(ROOT ABOUT "<p>a</p>" END, XML, "1 :s :p \"a\"\n");
    raptor_free_world(open_own_world());
  }
}

static void a_language_tag_that_raptor_cannot_hold_is_refused(void **state) {
  (void)state;
  char text[1024];
  snprintf(text, sizeof text,
           ROOT "\n" ABOUT "\n<p xml:lang='a-%0254d'>a</p>" END, 0);
  assert_refused(text, XML, 3, "longer than 255 bytes");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(statements_have_the_line_of_their_element),
      cmocka_unit_test(a_language_tag_that_raptor_cannot_hold_is_refused),
      cmocka_unit_test(languages_reach_attributes_too),
      cmocka_unit_test(iris_resolve_against_xml_base),
      cmocka_unit_test(parse_types_are_honoured),
      cmocka_unit_test(internal_entities_are_expanded),
      cmocka_unit_test(a_doctype_that_could_reach_outside_is_refused),
      cmocka_unit_test(runaway_entities_and_nesting_are_refused),
      cmocka_unit_test(faults_name_their_line_and_cause),
      cmocka_unit_test(reading_in_other_threads_keeps_no_memory),
      cmocka_unit_test(reading_outlasts_a_world_of_the_program),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
