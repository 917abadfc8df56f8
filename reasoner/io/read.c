#include "base/text.h"
#include "io/reader.h"

#include <stdarg.h>

GkgStatus gkg_reader_fail(const GkgRdfReader *reader, size_t offset,
                          const char *help, const char *format, ...) {
  char message[sizeof reader->error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  gkg_error_set(reader->error, GKG_BAD_INPUT, "%s", message);
  gkg_error_point(reader->error, reader->input.text, reader->input.length,
                  offset);
  gkg_error_help(reader->error, "%s", help);
  return GKG_BAD_INPUT;
}

GkgStatus gkg_reader_declare(const GkgRdfReader *reader, const char *name,
                             const char *iri) {
  const GkgSink *sink = reader->sink;
  return sink->prefix ? sink->prefix(sink->context, name, iri, reader->error)
                      : GKG_OK;
}

static GkgStatus read_text(GkgRdfReader *reader) {
  GkgRdfInput *input = &reader->input;
  const size_t valid = gkg_utf8_valid_length(input->text, input->length);
  if (valid < input->length) {
    return gkg_reader_fail(reader, valid, "save the file as UTF-8",
                           "this is not valid UTF-8 text");
  }
  if (input->syntax == GKG_SYNTAX_GUESS) {
    input->syntax = gkg_reader_guess(input);
  }
  switch (input->syntax) {
  case GKG_SYNTAX_RDFXML:
    return gkg_reader_read_xml(reader);
  case GKG_SYNTAX_DOT:
    gkg_error_set(reader->error, GKG_BAD_INPUT, "DOT is written but not read");
    gkg_error_help(reader->error,
                   "use Turtle, TriG, N-Triples, N-Quads or RDF/XML");
    return GKG_BAD_INPUT;
  default:
    return gkg_reader_read_turtle(reader);
  }
}

GkgStatus gkg_rdf_read(const GkgRdfInput *input, const GkgSink *sink,
                       GkgError *error) {
  if (!input->length) {
    return GKG_OK;
  }
  GkgRdfReader reader = {.input = *input, .sink = sink, .error = error};
  const GkgStatus status = read_text(&reader);
  if (status != GKG_OK && status != GKG_STOP) {
    gkg_error_at(error, input->name, 0);
  }
  return status;
}
