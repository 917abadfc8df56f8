#include "io/write.h"

#include "base/text.h"
#include "io/scan.h"
#include "io/writer.h"

#include <errno.h>

enum { PENDING_BYTES = 1 << 16 };

static void flush(GkgRdfWriter *writer) {
  GkgBuffer *pending = &writer->pending;
  if (!writer->failure && pending->length &&
      fwrite(pending->data, 1, pending->length, writer->stream) <
          pending->length) {
    writer->failure = errno ? errno : EIO;
  }
  gkg_buffer_truncate(pending, 0);
}

void gkg_writer_add(GkgRdfWriter *writer, const char *text, size_t length) {
  gkg_buffer_add(&writer->pending, text, length);
  if (writer->pending.length >= PENDING_BYTES) {
    flush(writer);
  }
}

static GkgStatus refuse(GkgNode node, const char *cause, GkgError *error) {
  GkgBuffer text = {0};
  gkg_spell_ntriples(&text, node);
  gkg_error_set(error, GKG_BAD_INPUT, "cannot write %.200s: %s",
                gkg_buffer_text(&text), cause);
  gkg_error_help(error, "correct the rule, query or program that made it");
  gkg_buffer_free(&text);
  return GKG_BAD_INPUT;
}

static GkgStatus check_term(GkgNode node, GkgError *error) {
  const GkgNode iri = node.datatype ? gkg_node_iri(node.datatype) : node;
  if (iri.kind == GKG_IRI &&
      gkg_scan_iri(iri.text, iri.text + iri.length) < iri.text + iri.length) {
    return refuse(iri, "no IRI can hold these characters", error);
  }
  if (node.language && !gkg_is_language(node.language)) {
    return refuse(node, "that is not a language tag", error);
  }
  return gkg_utf8_valid_length(node.text, node.length) == node.length
             ? GKG_OK
             : refuse(node, "it is not valid UTF-8", error);
}

static GkgStatus check_rows(const GkgRanked *quads, GkgError *error) {
  static const char *const causes[] = {"a literal cannot name a graph",
                                       "a literal cannot be a subject",
                                       "only an IRI can be a predicate"};
  for (size_t i = 0; i < quads->count; ++i) {
    for (size_t column = 0; column < GKG_COUNT(causes); ++column) {
      const uint32_t rank = quads->rows[i].ranks[column];
      const GkgKind kind = gkg_ranked_kind(quads, rank);
      if (column == GKG_ROW_PREDICATE ? kind != GKG_IRI : kind == GKG_LITERAL) {
        return refuse(gkg_ranked_node(quads, rank), causes[column], error);
      }
    }
  }
  return GKG_OK;
}

static GkgStatus spell_terms(GkgRdfWriter *writer, bool by_line,
                             GkgError *error) {
  const size_t count = writer->quads.terms.count;
  writer->starts = calloc(count + 1, sizeof *writer->starts);
  if (!writer->starts) {
    return GKG_OUT_OF_MEMORY(error);
  }
  for (uint32_t rank = 1; rank < count; ++rank) {
    const GkgNode node = gkg_ranked_node(&writer->quads, rank);
    GKG_TRY(check_term(node, error));
    if (by_line) {
      gkg_spell_ntriples(&writer->spellings, node);
      gkg_buffer_add_char(&writer->spellings, ' ');
    } else {
      gkg_spell_turtle(&writer->spellings, node, writer->prefixes);
    }
    writer->starts[rank + 1] = writer->spellings.length;
  }
  return gkg_buffer_status(&writer->spellings, error);
}

static void write_lines(GkgRdfWriter *writer) {
  for (size_t i = 0; i < writer->quads.count && !writer->failure; ++i) {
    const uint32_t *ranks = writer->quads.rows[i].ranks;
    gkg_writer_term(writer, ranks[GKG_ROW_SUBJECT]);
    gkg_writer_term(writer, ranks[GKG_ROW_PREDICATE]);
    gkg_writer_term(writer, ranks[GKG_ROW_OBJECT]);
    if (ranks[GKG_ROW_GRAPH]) {
      gkg_writer_term(writer, ranks[GKG_ROW_GRAPH]);
    }
    gkg_writer_text(writer, ".\n");
  }
}

static GkgStatus write_ranked(GkgRdfWriter *writer, GkgSyntax syntax,
                              GkgError *error) {
  const bool by_line =
      syntax == GKG_SYNTAX_NTRIPLES || syntax == GKG_SYNTAX_NQUADS;
  GKG_TRY(check_rows(&writer->quads, error));
  GKG_TRY(spell_terms(writer, by_line, error));
  if (by_line) {
    write_lines(writer);
  } else {
    GKG_TRY(syntax == GKG_SYNTAX_DOT ? gkg_writer_dot(writer, error)
                                     : gkg_writer_turtle(writer, error));
  }
  flush(writer);
  if (!writer->failure && fflush(writer->stream) != 0) {
    writer->failure = errno ? errno : EIO;
  }
  if (writer->failure) {
    return GKG_FAIL(error, GKG_IO_FAILED, "cannot write the output: %s",
                    strerror(writer->failure));
  }
  return gkg_buffer_status(&writer->pending, error);
}

GkgStatus gkg_rdf_write(const GkgTerms *terms, const GkgQuad *quads,
                        size_t count, GkgSyntax syntax, GkgPrefixes prefixes,
                        FILE *stream, GkgError *error) {
  if (syntax == GKG_SYNTAX_RDFXML) {
    gkg_error_set(error, GKG_BAD_INPUT, "RDF/XML is read but not written");
    gkg_error_help(error, "use Turtle, TriG, N-Triples, N-Quads or DOT");
    return GKG_BAD_INPUT;
  }
  GkgRdfWriter writer = {.prefixes = prefixes, .stream = stream};
  GkgStatus status = gkg_ranked_build(
      &writer.quads, terms, quads, count,
      syntax == GKG_SYNTAX_TRIG || syntax == GKG_SYNTAX_NQUADS, error);
  if (status == GKG_OK) {
    status = write_ranked(&writer, syntax, error);
  }
  gkg_ranked_free(&writer.quads);
  gkg_buffer_free(&writer.spellings);
  gkg_buffer_free(&writer.pending);
  free(writer.starts);
  return status;
}
