// Turtle statements, parsed by Raptor from their outline.
//
// Raptor misreads some terms and knows only the line where a statement ends. So
// it is given each term as the number of its token, one token to a line, and
// the triples and faults that it finds are traced back to those tokens.
#ifndef GKG_IO_OUTLINE_H
#define GKG_IO_OUTLINE_H

#include "io/lexer.h"
#include "io/world.h"

typedef struct {
  GkgRdfReader *reader;
  GkgRaptor raptor;
  GKG_VECTOR(GkgRdfToken) tokens;
  GkgBuffer text;
  GkgNode graph; ///< Of every statement held.
  GkgBuffer graph_text;

  /// The open brackets, each followed by its list's items, as token numbers.
  GkgNumbers open;
  uint32_t brackets[GKG_DEEPEST_RDF]; ///< Their positions in `open`.
  uint32_t depth;
  /// The line of each unnamed node, in the order in which Raptor makes them.
  GkgNumbers unnamed_lines;

  // During a parse.
  size_t unnamed_made;
  size_t fault; ///< The token at which Raptor gave up, or SIZE_MAX.
  GkgStatus status;
} GkgOutline;

void gkg_outline_start(GkgOutline *outline, GkgRdfReader *reader);
void gkg_outline_free(GkgOutline *outline);

/// Appends a term or punctuation. Its text must last until the next flush.
GKG_NODISCARD GkgStatus gkg_outline_add(GkgOutline *outline,
                                        const GkgRdfToken *token);

/// Parses the whole statements held, sends their triples and drops them.
GKG_NODISCARD GkgStatus gkg_outline_flush(GkgOutline *outline);

/// Puts the statements that follow in `graph`, which is copied.
GKG_NODISCARD GkgStatus gkg_outline_set_graph(GkgOutline *outline,
                                              GkgNode graph);

/// After a fault in later text: reports instead any fault in the tokens held.
void gkg_outline_report_earlier_fault(GkgOutline *outline);

#endif
