// The answer to a SELECT or ASK, written out.
#ifndef GKG_SPARQL_RESULTS_H
#define GKG_SPARQL_RESULTS_H

#include "sparql/query.h"

typedef struct {
  const GkgTerms *terms;
  const GkgQuery *query;
  const GkgTerm *cells; ///< Row by row; GKG_ANY where unbound.
  size_t width, height; ///< An ASK holds when it has a row.
} GkgAnswer;

static inline GkgTerm gkg_answer_cell(const GkgAnswer *answer, size_t row,
                                      size_t column) {
  return answer->cells[row * answer->width + column];
}

GKG_NODISCARD GkgStatus gkg_results_write(const GkgAnswer *answer,
                                          GkgResults format, FILE *stream,
                                          GkgError *error);

/// Text on its way to a stream, in large writes. Starts as {.stream = S}.
typedef struct {
  GkgBuffer text;
  FILE *stream;
  int failure; ///< The errno of the first write that failed.
} GkgOutput;

/// Writes the text once there is enough. False when writing cannot go on.
bool gkg_output_drain(GkgOutput *output);

/// Writes the rest, releases the memory, and reports any failure.
GKG_NODISCARD GkgStatus gkg_output_finish(GkgOutput *output, GkgError *error);

// One function for each format's SELECT answer.

void gkg_results_json(const GkgAnswer *answer, GkgOutput *output);
void gkg_results_xml(const GkgAnswer *answer, GkgOutput *output);
void gkg_results_csv(const GkgAnswer *answer, GkgOutput *output);
void gkg_results_tsv(const GkgAnswer *answer, GkgOutput *output);
void gkg_results_spreadsheet(const GkgAnswer *answer, GkgOutput *output);
void gkg_results_table(const GkgAnswer *answer, GkgOutput *output);

#define GKG_XML_RESULTS_START                                                  \
  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"                               \
  "<sparql xmlns=\"http://www.w3.org/2005/sparql-results#\">\n"

/// Refuses an answer that holds a character which XML 1.0 cannot spell.
GKG_NODISCARD GkgStatus gkg_results_check_xml(const GkgAnswer *answer,
                                              GkgError *error);

#endif
