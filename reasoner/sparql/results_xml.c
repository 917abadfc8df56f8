// SPARQL Query Results XML Format, one solution a line.
#include "sparql/results.h"

#include "sparql/escape.h"

/// A character of `term` that not even a reference can spell, or -1.
static int32_t forbidden_character(const GkgTerms *terms, GkgTerm term) {
  static const char none[4] = "";
  const GkgTermData *data = gkg_terms_data(terms, term);
  const unsigned char *bytes = (const unsigned char *)data->text;
  for (size_t at = gkg_escape_plain_size(data->text, data->length, none);
       at < data->length; ++at) {
    if (bytes[at] < ' ' && bytes[at] != '\t' && bytes[at] != '\n' &&
        bytes[at] != '\r') {
      return bytes[at];
    }
    if (bytes[at] == 0xef && bytes[at + 1] == 0xbf && bytes[at + 2] >= 0xbe) {
      return 0xfffe + (bytes[at + 2] & 1);
    }
  }
  return data->datatype ? forbidden_character(terms, data->datatype) : -1;
}

GkgStatus gkg_results_check_xml(const GkgAnswer *answer, GkgError *error) {
  for (size_t i = 0; i < answer->width * answer->height; ++i) {
    const int32_t found = forbidden_character(answer->terms, answer->cells[i]);
    if (found >= 0) {
      gkg_error_set(error, GKG_BAD_INPUT,
                    "?%s in row %zu holds U+%04X, which XML cannot represent",
                    gkg_query_column(answer->query, i % answer->width),
                    i / answer->width + 1, (unsigned)found);
      gkg_error_help(error, "ask for the results as JSON or TSV");
      return GKG_BAD_INPUT;
    }
  }
  return GKG_OK;
}

static void replace(GkgBuffer *out, uint32_t code_point) {
  const char *entity = code_point == '&'   ? "&amp;"
                       : code_point == '<' ? "&lt;"
                       : code_point == '>' ? "&gt;"
                       : code_point == '"' ? "&quot;"
                                           : NULL;
  if (entity) {
    gkg_buffer_add_text(out, entity);
  } else {
    gkg_buffer_printf(out, "&#%u;", code_point);
  }
}

static void add_between(GkgBuffer *out, const char *before,
                        const GkgTermData *data, const char *after) {
  static const GkgEscaping escaping = {{'&', '<', '>', '"'}, replace};
  gkg_buffer_add_text(out, before);
  gkg_escape_add(out, data->text, data->length, &escaping);
  gkg_buffer_add_text(out, after);
}

static void add_term(GkgBuffer *out, const GkgTerms *terms, GkgTerm term) {
  const GkgTermData *data = gkg_terms_data(terms, term);
  if (data->kind == GKG_IRI) {
    add_between(out, "<uri>", data, "</uri>");
    return;
  }
  if (data->kind == GKG_BLANK) {
    add_between(out, "<bnode>", data, "</bnode>");
    return;
  }
  GKG_ADD(out, "<literal");
  if (data->language) {
    add_between(out, " xml:lang=\"", gkg_terms_data(terms, data->language),
                "\"");
  } else if (data->datatype != GKG_XSD_STRING) {
    add_between(out, " datatype=\"", gkg_terms_data(terms, data->datatype),
                "\"");
  }
  add_between(out, ">", data, "</literal>");
}

static void add_row(GkgBuffer *out, const GkgAnswer *answer, size_t row) {
  GKG_ADD(out, "<result>");
  for (size_t column = 0; column < answer->width; ++column) {
    const GkgTerm term = gkg_answer_cell(answer, row, column);
    if (term) {
      GKG_ADD(out, "<binding name=\"");
      gkg_buffer_add_text(out, gkg_query_column(answer->query, column));
      GKG_ADD(out, "\">");
      add_term(out, answer->terms, term);
      GKG_ADD(out, "</binding>");
    }
  }
  GKG_ADD(out, "</result>\n");
}

void gkg_results_xml(const GkgAnswer *answer, GkgOutput *output) {
  GkgBuffer *out = &output->text;
  GKG_ADD(out, GKG_XML_RESULTS_START "<head>");
  for (size_t column = 0; column < answer->width; ++column) {
    gkg_buffer_printf(out, "<variable name=\"%s\"/>",
                      gkg_query_column(answer->query, column));
  }
  GKG_ADD(out, "</head>\n<results>\n");
  for (size_t row = 0; row < answer->height && gkg_output_drain(output);
       ++row) {
    add_row(out, answer, row);
  }
  GKG_ADD(out, "</results>\n</sparql>\n");
}
