// The syntaxes that gpukg reads and writes.
#ifndef GKG_FORMAT_H
#define GKG_FORMAT_H

typedef enum {
  GKG_SYNTAX_GUESS, ///< Reading: by content, then by name. Writing: Turtle.
  GKG_SYNTAX_TURTLE,
  GKG_SYNTAX_NTRIPLES,
  GKG_SYNTAX_NQUADS,
  GKG_SYNTAX_TRIG,
  GKG_SYNTAX_RDFXML, ///< Read only.
  GKG_SYNTAX_DOT,    ///< Written only.
} GkgSyntax;

/// For the answers to SELECT and ASK.
typedef enum {
  GKG_RESULTS_TABLE,
  GKG_RESULTS_JSON,
  GKG_RESULTS_XML,
  GKG_RESULTS_CSV,
  GKG_RESULTS_TSV,
  GKG_RESULTS_SPREADSHEET, ///< CSV in which no cell can be a formula.
} GkgResults;

#endif
