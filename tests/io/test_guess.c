#include "io/reader.h"
#include "io/reading.h"

#define TRIPLE "<x:s> <x:p> <x:o> .\n"
#define QUAD "<x:s> <x:p> \"\\n\" <x:g> .\n"
#define RDF_ROOT "<rdf:RDF\n xmlns:rdf='" GKG_NS_RDF "'/>"

static void content_decides_and_then_the_name(void **state) {
  (void)state;
  static const struct {
    const char *text, *name;
    GkgSyntax syntax;
  } cases[] = {
      {RDF_ROOT, "a.ttl", GKG_SYNTAX_RDFXML},
      {"<?xml version='1.0'?>", NULL, GKG_SYNTAX_RDFXML},
      {PREFIX, "a.rdf", GKG_SYNTAX_TRIG},
      {PREFIX, "a.nt", GKG_SYNTAX_TRIG},
      {"<x:xmlns> <x:p> 1 .", "a.nt", GKG_SYNTAX_TRIG},
      {"# title\n" TRIPLE, "a.NT", GKG_SYNTAX_NTRIPLES},
      {TRIPLE, "a.nq", GKG_SYNTAX_NQUADS},
      {QUAD, "a.nt", GKG_SYNTAX_NQUADS},
      {TRIPLE TRIPLE QUAD, "-", GKG_SYNTAX_NQUADS},
      {TRIPLE PREFIX, "-", GKG_SYNTAX_TRIG},
      // In Turtle, a fourth term is a missing comma.
      {TRIPLE QUAD, "a.ttl", GKG_SYNTAX_TRIG},
  };
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    const GkgRdfInput input = {cases[i].text, strlen(cases[i].text),
                               cases[i].name};
    if (gkg_reader_guess(&input) != cases[i].syntax) {
      fail_msg("wrong guess for %s", cases[i].text);
    }
  }
}

static void rdf_is_told_from_other_formats(void **state) {
  (void)state;
  static const char *const rdf[] = {
      TRIPLE,
      PREFIX,
      "# title\nprefix a: <x:>",
      "BASE <x:>",
      "<#a> a <#b> .",
      "<a> <b> <c> .",
      "<a> <b> 1 .",
      "[ a <x:T> ] .",
      "GRAPH <x:g> { _:s <x:p> 1 }",
      (RDF_ROOT),
      ("<?xml version='1.0'?><!-- <a> --><!DOCTYPE r [<!ENTITY rdf '" GKG_NS_RDF
       "'>]><rdf:RDF xmlns:rdf='&rdf;'/>")};
  static const char *const others[] = {
      "",
      "# only a comment\n",
      "{\"name\": \"a\"}",
      "[{\"a\": [1]}]",
      "name, memory.total [MiB]\n",
      "base: 3\n",
      "Prefix Count\n",
      "a a b\n",
      "<log><gpu><name>A</name></gpu></log>",
      ("<?xml version='1.0'?><log><note>" GKG_NS_RDF "</note></log>")};
  for (size_t i = 0; i < GKG_COUNT(rdf); ++i) {
    if (!gkg_rdf_recognise(rdf[i], strlen(rdf[i]))) {
      fail_msg("not recognised: %s", rdf[i]);
    }
  }
  for (size_t i = 0; i < GKG_COUNT(others); ++i) {
    if (gkg_rdf_recognise(others[i], strlen(others[i]))) {
      fail_msg("taken for RDF: %s", others[i]);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(content_decides_and_then_the_name),
      cmocka_unit_test(rdf_is_told_from_other_formats),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
