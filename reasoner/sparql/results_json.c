// SPARQL 1.1 Query Results JSON Format, one solution a line.
#include "sparql/results.h"

#include "sparql/escape.h"

static void replace(GkgBuffer *out, uint32_t code_point) {
  static const char named[] = "\"\\\b\f\n\r\t";
  const char *name =
      code_point && code_point < 0x80 ? strchr(named, (int)code_point) : NULL;
  if (name) {
    gkg_buffer_add(out, (char[]){'\\', "\"\\bfnrt"[name - named]}, 2);
  } else {
    gkg_buffer_printf(out, "\\u%04x", code_point);
  }
}

static void add_text(GkgBuffer *out, const GkgTerms *terms, GkgTerm term) {
  static const GkgEscaping escaping = {"\"\\", replace};
  const GkgTermData *data = gkg_terms_data(terms, term);
  gkg_escape_add(out, data->text, data->length, &escaping);
}

static void add_term(GkgBuffer *out, const GkgTerms *terms, GkgTerm term) {
  const GkgTermData *data = gkg_terms_data(terms, term);
  if (data->kind == GKG_IRI) {
    GKG_ADD(out, "\":{\"type\":\"uri\",\"value\":\"");
  } else if (data->kind == GKG_BLANK) {
    GKG_ADD(out, "\":{\"type\":\"bnode\",\"value\":\"");
  } else {
    GKG_ADD(out, "\":{\"type\":\"literal\",\"value\":\"");
  }
  add_text(out, terms, term);
  if (data->language) {
    GKG_ADD(out, "\",\"xml:lang\":\"");
    add_text(out, terms, data->language);
  } else if (data->datatype && data->datatype != GKG_XSD_STRING) {
    GKG_ADD(out, "\",\"datatype\":\"");
    add_text(out, terms, data->datatype);
  }
  GKG_ADD(out, "\"}");
}

static void add_row(GkgBuffer *out, const GkgAnswer *answer, size_t row) {
  gkg_buffer_add_text(out, row ? ",\n{" : "\n{");
  const char *opening = "\"";
  for (size_t column = 0; column < answer->width; ++column) {
    const GkgTerm term = gkg_answer_cell(answer, row, column);
    if (term) {
      gkg_buffer_add_text(out, opening);
      gkg_buffer_add_text(out, gkg_query_column(answer->query, column));
      add_term(out, answer->terms, term);
      opening = ",\"";
    }
  }
  GKG_ADD(out, "}");
}

void gkg_results_json(const GkgAnswer *answer, GkgOutput *output) {
  GkgBuffer *out = &output->text;
  GKG_ADD(out, "{\"head\":{\"vars\":[");
  for (size_t column = 0; column < answer->width; ++column) {
    gkg_buffer_printf(out, "%s\"%s\"", column ? "," : "",
                      gkg_query_column(answer->query, column));
  }
  GKG_ADD(out, "]},\"results\":{\"bindings\":[");
  for (size_t row = 0; row < answer->height && gkg_output_drain(output);
       ++row) {
    add_row(out, answer, row);
  }
  GKG_ADD(out, "\n]}}\n");
}
