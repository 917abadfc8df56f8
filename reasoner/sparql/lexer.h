// The tokens of SPARQL 1.1.
#ifndef GKG_SPARQL_LEXER_H
#define GKG_SPARQL_LEXER_H

#include "base/buffer.h"

/// Each comment says what the token's value holds. Escapes are undone.
typedef enum {
  GKG_TOKEN_END,
  GKG_TOKEN_WORD,     ///< In upper case, except for the keyword "a".
  GKG_TOKEN_SYMBOL,   ///< Punctuation or an operator.
  GKG_TOKEN_IRI,      ///< Without the brackets.
  GKG_TOKEN_PREFIXED, ///< prefix:local
  GKG_TOKEN_BLANK,    ///< The label.
  GKG_TOKEN_VARIABLE, ///< The name.
  GKG_TOKEN_LANGUAGE, ///< The tag.
  GKG_TOKEN_STRING,   ///< Without the quotes.
  GKG_TOKEN_NUMBER,   ///< As written, with any sign.
} GkgTokenKind;

/// Starts with `text` and `length` set. Release it by freeing `value`.
typedef struct {
  const char *text; ///< Valid UTF-8.
  size_t length;
  GkgTokenKind kind;
  size_t start, end; ///< The token's place in `text`.
  GkgBuffer value;
  const char *datatype; ///< The IRI of a number's type.
} GkgLexer;

/// Reads the token after `end`. On failure, `start` is where the fault lies.
GKG_NODISCARD GkgStatus gkg_lexer_next(GkgLexer *lexer, GkgError *error);

#endif
