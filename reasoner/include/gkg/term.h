// RDF terms and statements, as text and as numbers.
#ifndef GKG_TERM_H
#define GKG_TERM_H

#include <gkg/error.h>

#include <stdbool.h>
#include <string.h>

typedef enum { GKG_ABSENT, GKG_IRI, GKG_BLANK, GKG_LITERAL } GkgKind;

/// A term spelled out in UTF-8. It borrows its strings.
typedef struct {
  GkgKind kind;
  const char *text; ///< IRI, label or lexical form. A literal may hold NUL.
  size_t length;
  const char *datatype; ///< NULL for a plain or language-tagged string.
  const char *language; ///< NULL unless tagged.
} GkgNode;

static inline GkgNode gkg_node_iri(const char *iri) {
  return (GkgNode){GKG_IRI, iri, strlen(iri), NULL, NULL};
}

/// `datatype` is NULL for a plain string.
static inline GkgNode gkg_node_literal(const char *text, const char *datatype) {
  return (GkgNode){GKG_LITERAL, text, strlen(text), datatype, NULL};
}

/// A term's number within one graph. Equal terms have equal numbers.
typedef uint32_t GkgTerm;

/// No term: unbound in a row, and a wildcard in a pattern.
#define GKG_ANY ((GkgTerm)0)

typedef struct {
  GkgTerm subject, predicate, object;
} GkgTriple;

/// Called for each match. A scan goes on while this gives GKG_OK, and otherwise
/// returns what it gave.
typedef GkgStatus (*GkgTripleSink)(void *context, GkgTriple triple);

/// Receives the projected terms of one solution, GKG_ANY where unbound. Any
/// status but GKG_OK ends the query; GKG_STOP ends it without failing.
typedef GkgStatus (*GkgSolutionSink)(void *context, const GkgTerm *terms,
                                     size_t count);

/// One assertion from a reader, with the place it came from.
typedef struct {
  GkgNode subject, predicate, object;
  GkgNode graph;    ///< GKG_ABSENT unless the input names a graph.
  uint32_t line;    ///< 0 when there is none.
  const char *call; ///< The driver call or system file read, or NULL.
} GkgStatement;

/// Where probes, importers and parsers send what they find. Arguments are valid
/// only during the call.
typedef struct {
  GkgStatus (*statement)(void *context, const GkgStatement *statement,
                         GkgError *error);
  /// A prefix that the input declares. May be NULL.
  GkgStatus (*prefix)(void *context, const char *name, const char *iri,
                      GkgError *error);
  /// One line for the user: what was skipped or failed, and why. May be NULL.
  void (*note)(void *context, const char *text);
  void *context;
} GkgSink;

typedef struct {
  const char *name; ///< Without the colon.
  const char *iri;
} GkgPrefix;

#endif
