// The tokens of Turtle and its relatives, with each term checked and decoded.
#ifndef GKG_IO_LEXER_H
#define GKG_IO_LEXER_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/tuples.h"
#include "base/vector.h"
#include "io/reader.h"

/// Punctuation and the word `a` stand for themselves, as characters.
enum {
  GKG_RDF_TOKEN_END = 128,
  GKG_RDF_TOKEN_IRI,
  GKG_RDF_TOKEN_BLANK, ///< With a label, or "[]".
  GKG_RDF_TOKEN_NIL,   ///< "()".
  GKG_RDF_TOKEN_LITERAL,
  GKG_RDF_TOKEN_PREFIX,
  GKG_RDF_TOKEN_BASE,
  GKG_RDF_TOKEN_GRAPH,
};

typedef struct {
  GkgNode node; ///< GKG_ABSENT unless the token is a term.
  size_t offset, size;
  uint32_t line;
  uint8_t kind;
  bool starts_line;
  bool in_ntriples; ///< N-Triples allows this spelling of a term.
} GkgRdfToken;

typedef struct {
  GkgRdfReader *reader;
  const char *at, *end;
  uint32_t line;
  bool starts_line; ///< No token has been read on this line.
  GkgArena texts;   ///< Of tokens. The caller resets it when it holds none.
  GkgBuffer scratch;
  const char *base;
  GkgArena declared;              ///< The text of `base` and `prefixes`.
  GKG_VECTOR(GkgPrefix) prefixes; ///< In the order of `hashes`.
  GkgTuples hashes;
} GkgRdfLexer;

GkgRdfLexer gkg_rdf_lexer_start(GkgRdfReader *reader);
void gkg_rdf_lexer_free(GkgRdfLexer *lexer);

/// Moves past white space and comments.
void gkg_rdf_lexer_skip(GkgRdfLexer *lexer);

GKG_NODISCARD GkgStatus gkg_rdf_lexer_next(GkgRdfLexer *lexer,
                                           GkgRdfToken *token);

/// Reads the rest of the directive that `keyword` starts, and applies it.
GKG_NODISCARD GkgStatus gkg_rdf_lexer_directive(GkgRdfLexer *lexer,
                                                const GkgRdfToken *keyword);

/// Reports that `token` cannot stand where it does; returns GKG_BAD_INPUT.
GkgStatus gkg_rdf_token_refuse(const GkgRdfReader *reader,
                               const GkgRdfToken *token, const char *help);

#endif
