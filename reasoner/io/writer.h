// What the writers of all syntaxes share.
#ifndef GKG_IO_WRITER_H
#define GKG_IO_WRITER_H

#include "io/ranked.h"
#include "store/spell.h"

typedef struct {
  GkgRanked quads;
  GkgPrefixes prefixes;
  GkgBuffer spellings; ///< Of every term, by rank.
  size_t *starts;      ///< Where each begins, and the last one ends.
  GkgBuffer pending;   ///< Output that the stream has yet to be given.
  FILE *stream;
  int failure; ///< The errno of the first write that failed.
} GkgRdfWriter;

void gkg_writer_add(GkgRdfWriter *writer, const char *text, size_t length);

static inline void gkg_writer_text(GkgRdfWriter *writer, const char *text) {
  gkg_writer_add(writer, text, strlen(text));
}

static inline void gkg_writer_term(GkgRdfWriter *writer, uint32_t rank) {
  gkg_writer_add(writer, writer->spellings.data + writer->starts[rank],
                 writer->starts[rank + 1] - writer->starts[rank]);
}

/// Writes Turtle, which is TriG if some row has a graph.
GKG_NODISCARD GkgStatus gkg_writer_turtle(GkgRdfWriter *writer,
                                          GkgError *error);

GKG_NODISCARD GkgStatus gkg_writer_dot(GkgRdfWriter *writer, GkgError *error);

#endif
