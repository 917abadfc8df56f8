// SPARQL 1.1 Query Results CSV and TSV Formats.
#include "sparql/results.h"

#include "sparql/escape.h"

typedef struct {
  char separator;
  const char *line_end;
  const char *variable_mark;
  void (*add_node)(GkgBuffer *out, GkgNode node);
} Dialect;

static bool needs_quotes(GkgNode node) {
  static const char special[4] = "\",";
  for (size_t at = gkg_escape_plain_size(node.text, node.length, special);
       at < node.length; ++at) {
    if (node.text[at] && strchr("\",\r\n", node.text[at])) {
      return true;
    }
  }
  return false;
}

static void double_quotes(GkgBuffer *out, unsigned char code_point) {
  if (code_point == '"') {
    GKG_ADD(out, "\"");
  }
  gkg_buffer_add_utf8(out, code_point);
}

static void add_csv_node(GkgBuffer *out, GkgNode node) {
  static const GkgEscaping escaping = {"\"", double_quotes};
  if (node.kind == GKG_BLANK) {
    gkg_spell_ntriples(out, node);
  } else if (needs_quotes(node)) {
    GKG_ADD(out, "\"");
    gkg_escape_add(out, node.text, node.length, &escaping);
    GKG_ADD(out, "\"");
  } else {
    gkg_buffer_add(out, node.text, node.length);
  }
}

static void add_tsv_node(GkgBuffer *out, GkgNode node) {
  gkg_spell_turtle(out, node, (GkgPrefixes){0});
}

static void write_separated(const GkgAnswer *answer, GkgOutput *output,
                            const Dialect *dialect) {
  GkgBuffer *out = &output->text;
  for (size_t column = 0; column < answer->width; ++column) {
    gkg_buffer_add(out, &dialect->separator, column > 0);
    gkg_buffer_add_text(out, dialect->variable_mark);
    gkg_buffer_add_text(out, gkg_query_column(answer->query, column));
  }
  gkg_buffer_add_text(out, dialect->line_end);
  for (size_t row = 0; row < answer->height && gkg_output_drain(output);
       ++row) {
    for (size_t column = 0; column < answer->width; ++column) {
      const GkgTerm term = gkg_answer_cell(answer, row, column);
      gkg_buffer_add(out, &dialect->separator, column > 0);
      dialect->add_node(out, gkg_terms_node(answer->terms, term));
    }
    gkg_buffer_add_text(out, dialect->line_end);
  }
}

void gkg_results_csv(const GkgAnswer *answer, GkgOutput *output) {
  write_separated(answer, output, &(Dialect){',', "\r\n", "", add_csv_node});
}

void gkg_results_tsv(const GkgAnswer *answer, GkgOutput *output) {
  write_separated(answer, output, &(Dialect){'\t', "\n", "?", add_tsv_node});
}
