#include "infer/world.h"

#include "base/text.h"

#include <stdlib.h>

static const GkgPrefix prefixes[] = {
    {"", "urn:test:"},
    {"gkg", "https://w3id.org/gpukg/engine#"},
    {"owl", "http://www.w3.org/2002/07/owl#"},
    {"rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"},
    {"rdfs", "http://www.w3.org/2000/01/rdf-schema#"},
    {"sh", "http://www.w3.org/ns/shacl#"},
    {"xsd", "http://www.w3.org/2001/XMLSchema#"},
    {"gpu", "https://w3id.org/gpukg/gpu#"},
};

static GkgGraph *new_graph(bool bare) {
  GkgError error;
  GkgGraph *graph = gkg_graph_new(&(GkgGraphOptions){.bare = bare});
  assert_non_null(graph);
  for (size_t i = 0; i < GKG_COUNT(prefixes); ++i) {
    assert_ok(gkg_graph_declare(graph, prefixes[i], &error), error);
  }
  return graph;
}

GkgGraph *bare_graph(void) {
  return new_graph(true);
}

GkgGraph *guarded_graph(const char *shipped) {
  GkgError error;
  GkgBuffer links = {0};
  GkgGraph *graph = new_graph(false);
  assert_ok(gkg_file_read(GKG_SOURCE_DIR "/rules/links.ttl", &links, &error),
            error);
  load(graph, "links", GKG_ROLE_SHIPPED, links.data);
  load(graph, "shipped", GKG_ROLE_SHIPPED, shipped);
  gkg_buffer_free(&links);
  return graph;
}

void load(GkgGraph *graph, const char *name, GkgRole role, const char *turtle) {
  GkgError error;
  GkgBuffer text = {0};
  char iri[64];
  snprintf(iri, sizeof iri, "urn:source:%s", name);
  for (size_t i = 0; i < GKG_COUNT(prefixes); ++i) {
    gkg_buffer_printf(&text, "@prefix %s: <%s> . ", prefixes[i].name,
                      prefixes[i].iri);
  }
  gkg_buffer_add_text(&text, turtle);
  assert_ok(gkg_graph_load_rdf(graph, &(GkgSource){iri, name, role}, text.data,
                               text.length, GKG_SYNTAX_GUESS, &error),
            error);
  gkg_buffer_free(&text);
}

GkgTriple triple(GkgGraph *graph, const char *text) {
  GkgError error;
  GkgTriple parsed;
  assert_ok(gkg_graph_parse_triple(graph, text, &parsed, &error), error);
  return parsed;
}

static GkgStatus count_match(void *count, GkgTriple match) {
  (void)match;
  ++*(size_t *)count;
  return GKG_OK;
}

size_t matches(GkgGraph *graph, const char *pattern) {
  GkgError error;
  size_t count = 0;
  assert_ok(gkg_graph_match(graph, triple(graph, pattern), GKG_FACTS_ALL,
                            count_match, &count, &error),
            error);
  return count;
}

uint32_t confidence(GkgGraph *graph, const char *fact) {
  GkgError error;
  uint32_t value = 0;
  assert_ok(gkg_graph_confidence(graph, triple(graph, fact), &value, &error),
            error);
  return value;
}

static void add_term(GkgGraph *graph, GkgTerm term, GkgBuffer *out) {
  char *text = gkg_graph_spell(graph, term);
  gkg_buffer_printf(out, " %s", text);
  free(text);
}

static void add_step(GkgGraph *graph, const GkgStep *step, int depth,
                     GkgBuffer *out) {
  static const char *const kinds[] = {
      "asserted", "derived", "computed", "repeated", "condition",
      "missing",  "attempt", "failed",   "blocked",  "note"};
  gkg_buffer_printf(out, "%*s%s", depth * 2, "", kinds[step->kind]);
  if (step->triple.predicate) {
    add_term(graph, step->triple.subject, out);
    add_term(graph, step->triple.predicate, out);
    add_term(graph, step->triple.object, out);
  }
  if (step->rule) {
    gkg_buffer_add_text(out, " by");
    add_term(graph, step->rule, out);
  } else if (step->text) {
    gkg_buffer_printf(out, " %s", step->text);
  } else if (step->origin) {
    gkg_buffer_printf(out, " at %s:%u", step->origin, step->line);
  }
  gkg_buffer_add_text(out, step->possible ? " (possible)\n" : "\n");
  for (size_t i = 0; i < step->count; ++i) {
    add_step(graph, &step->children[i], depth + 1, out);
  }
}

char *explanation(GkgGraph *graph, const char *pattern) {
  GkgError error;
  GkgProof *proof = NULL;
  GkgBuffer text = {0};
  assert_ok(gkg_graph_explain(graph, triple(graph, pattern), &proof, &error),
            error);
  add_step(graph, gkg_proof_root(proof), 0, &text);
  gkg_proof_free(proof);
  return text.data;
}

char *export_all(GkgGraph *graph) {
  GkgError error;
  char *text = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&text, &length);
  const GkgExport what = {GKG_FACTS_ALL, GKG_SYNTAX_NTRIPLES, true};
  assert_ok(gkg_graph_export(graph, &what, stream, &error), error);
  fclose(stream);
  return text;
}
