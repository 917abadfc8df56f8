// SPARQL 1.1 Query Results CSV and TSV Formats, and CSV for spreadsheets.
#include "sparql/results.h"

#include "base/ascii.h"
#include "base/control.h"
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

static void double_quotes(GkgBuffer *out, uint32_t code_point) {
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

/// Whether a spreadsheet could take a cell that starts with `text` for a
/// formula.
static bool starts_formula(const char *text) {
  // Some also take the full-width forms.
  static const char *const signs[] = {"=",      "+",      "-",      "@",
                                      "\uff1d", "\uff0b", "\uff0d", "\uff20"};
  text += strspn(text, " \"");
  for (size_t i = 0; i < GKG_COUNT(signs); ++i) {
    if (gkg_text_starts(text, signs[i])) {
      return true;
    }
  }
  return false;
}

/// Such as -1.5e3, which starts with a sign and is no formula.
static bool is_numeral(GkgNode node) {
  static const char digits[] = "0123456789.";
  const char *at = node.text + (*node.text == '-' || *node.text == '+');
  const size_t length = strspn(at, digits);
  at += length;
  if (*at == 'e' || *at == 'E') {
    at += 1 + (at[1] == '-' || at[1] == '+');
    at += strspn(at, digits);
  }
  return length && at == node.text + node.length;
}

static void add_cell(GkgBuffer *out, GkgNode node) {
  if (!node.length || node.kind == GKG_BLANK || is_numeral(node)) {
    add_csv_node(out, node);
    return;
  }
  GKG_ADD(out, "\"");
  for (size_t at = 0; at < node.length; ++at) {
    const char *text = node.text + at;
    // Where the comma is the decimal mark, cells end at semicolons instead.
    if ((!at || text[-1] == ';') && starts_formula(text)) {
      GKG_ADD(out, "'");
    }
    uint32_t code_point = 0;
    const size_t size = gkg_control_size(text, node.length - at, &code_point);
    if (size) {
      gkg_buffer_printf(out, "\\u%04X", code_point);
      at += size - 1;
    } else {
      gkg_buffer_add(out, "\"", *text == '"');
      gkg_buffer_add_char(out, *text);
    }
  }
  GKG_ADD(out, "\"");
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

void gkg_results_spreadsheet(const GkgAnswer *answer, GkgOutput *output) {
  // Without the byte-order mark, Excel does not read the file as UTF-8.
  GKG_ADD(&output->text, "\xef\xbb\xbf");
  write_separated(answer, output, &(Dialect){',', "\r\n", "", add_cell});
}

void gkg_results_tsv(const GkgAnswer *answer, GkgOutput *output) {
  write_separated(answer, output, &(Dialect){'\t', "\n", "?", add_tsv_node});
}
