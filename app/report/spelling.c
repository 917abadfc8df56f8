#include "report/spelling.h"

#include "store/vocabulary.h"

#include <stdlib.h>

void gkg_spelling_add_term(GkgBuffer *out, const GkgGraph *graph,
                           GkgTerm term) {
  if (term == GKG_ANY) {
    gkg_buffer_add_text(out, "[]");
    return;
  }
  char *text = gkg_graph_spell(graph, term);
  if (text) {
    gkg_buffer_add_text(out, text);
  } else {
    out->failed = true;
  }
  free(text);
}

void gkg_spelling_add_triple(GkgBuffer *out, const GkgGraph *graph,
                             GkgTriple triple) {
  gkg_spelling_add_term(out, graph, triple.subject);
  gkg_buffer_add_char(out, ' ');
  if (triple.predicate == GKG_RDF_TYPE) {
    gkg_buffer_add_char(out, 'a');
  } else {
    gkg_spelling_add_term(out, graph, triple.predicate);
  }
  gkg_buffer_add_char(out, ' ');
  gkg_spelling_add_term(out, graph, triple.object);
}
