// What the readers of all syntaxes share.
#ifndef GKG_IO_READER_H
#define GKG_IO_READER_H

#include "io/read.h"

/// How deep brackets, lists and XML elements may nest.
enum { GKG_DEEPEST_RDF = 250 };

/// Starts the label of each unnamed blank node, before its number. A label of
/// the input's own that starts with it gets a second one.
#define GKG_UNNAMED_MARK "_"

/// One reading of one input, whose syntax is known.
typedef struct {
  GkgRdfInput input;
  const GkgSink *sink;
  GkgError *error;
  size_t unnamed; ///< How many unnamed blank nodes have been numbered.
} GkgRdfReader;

/// Reports a fault at byte `offset` of the input, and returns GKG_BAD_INPUT.
GKG_PRINTF(4)
GkgStatus gkg_reader_fail(const GkgRdfReader *reader, size_t offset,
                          const char *help, const char *format, ...);

/// Sends `statement` to the sink, and gives a refusal its line.
static inline GkgStatus gkg_reader_send(const GkgRdfReader *reader,
                                        const GkgStatement *statement) {
  const GkgStatus status =
      reader->sink->statement(reader->sink->context, statement, reader->error);
  if (status != GKG_OK && status != GKG_STOP && !reader->error->line) {
    gkg_error_at(reader->error, NULL, statement->line);
  }
  return status;
}

GKG_NODISCARD GkgStatus gkg_reader_declare(const GkgRdfReader *reader,
                                           const char *name, const char *iri);

/// The syntax of an input that does not state one.
GkgSyntax gkg_reader_guess(const GkgRdfInput *input);

/// Reads Turtle, TriG, N-Triples or N-Quads.
GKG_NODISCARD GkgStatus gkg_reader_read_turtle(GkgRdfReader *reader);

GKG_NODISCARD GkgStatus gkg_reader_read_xml(GkgRdfReader *reader);

#endif
