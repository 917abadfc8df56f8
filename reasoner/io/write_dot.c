// Graphviz: resources as nodes, and each literal as a box of its own, so that
// common values do not tie the picture into a knot.
#include "base/text.h"
#include "io/writer.h"

enum { LONGEST_LABEL = 120 };

/// Spellings hold no control characters, and Graphviz gives a meaning to just
/// these three others.
static void write_label(GkgRdfWriter *writer, uint32_t rank) {
  const char *text = writer->spellings.data + writer->starts[rank];
  const size_t length = writer->starts[rank + 1] - writer->starts[rank];
  const size_t shown = length > LONGEST_LABEL
                           ? gkg_utf8_valid_length(text, LONGEST_LABEL)
                           : length;
  for (size_t i = 0; i < shown; ++i) {
    if (text[i] == '"' || text[i] == '\\') {
      gkg_writer_text(writer, "\\");
    }
    gkg_writer_add(writer, &text[i], 1);
    if (text[i] == '&') {
      gkg_writer_text(writer, "amp;");
    }
  }
  gkg_writer_text(writer, shown < length ? "..." : "");
}

static void write_node(GkgRdfWriter *writer, size_t name, uint32_t rank) {
  const bool is_literal = gkg_ranked_kind(&writer->quads, rank) == GKG_LITERAL;
  gkg_buffer_printf(&writer->pending, "  n%zu [%slabel=\"", name,
                    is_literal ? "shape=box, " : "");
  write_label(writer, rank);
  gkg_writer_text(writer, "\"];\n");
}

static void write_edge(GkgRdfWriter *writer, size_t row, bool *drawn) {
  const GkgRanked *quads = &writer->quads;
  const uint32_t *ranks = quads->rows[row].ranks;
  const uint32_t ends[] = {ranks[GKG_ROW_SUBJECT], ranks[GKG_ROW_OBJECT]};
  size_t names[2];
  for (size_t i = 0; i < 2; ++i) {
    const bool is_literal = gkg_ranked_kind(quads, ends[i]) == GKG_LITERAL;
    names[i] = is_literal ? quads->terms.count + row : ends[i];
    if (is_literal || !drawn[ends[i]]) {
      drawn[ends[i]] = true;
      write_node(writer, names[i], ends[i]);
    }
  }
  gkg_buffer_printf(&writer->pending, "  n%zu -> n%zu [label=\"", names[0],
                    names[1]);
  if (quads->terms.items[ranks[GKG_ROW_PREDICATE]] == GKG_RDF_TYPE) {
    gkg_writer_text(writer, "a");
  } else {
    write_label(writer, ranks[GKG_ROW_PREDICATE]);
  }
  gkg_writer_text(writer, "\"];\n");
}

GkgStatus gkg_writer_dot(GkgRdfWriter *writer, GkgError *error) {
  bool *drawn = calloc(writer->quads.terms.count, sizeof *drawn);
  if (!drawn) {
    return GKG_OUT_OF_MEMORY(error);
  }
  gkg_writer_text(writer, "digraph {\n  rankdir=LR;\n");
  for (size_t row = 0; row < writer->quads.count && !writer->failure; ++row) {
    write_edge(writer, row, drawn);
  }
  gkg_writer_text(writer, "}\n");
  free(drawn);
  return GKG_OK;
}
