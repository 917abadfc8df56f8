// The lexer's readers of single terminals. Each starts at `lexer->at` and moves
// it on. Text that they give lives in the input or in `lexer->texts`.
#ifndef GKG_IO_TERMINALS_H
#define GKG_IO_TERMINALS_H

#include "io/lexer.h"

/// Reports a fault at `at`. The arguments after it are gkg_reader_fail's.
#define GKG_TERMINAL_FAIL(lexer, at, ...)                                      \
  (gkg_reader_fail((lexer)->reader,                                            \
                   (size_t)((at) - (lexer)->reader->input.text), __VA_ARGS__), \
   GKG_BAD_INPUT)

/// Whether the unread text starts with `text`.
static inline bool gkg_terminal_sees(const GkgRdfLexer *lexer,
                                     const char *text) {
  const size_t length = strlen(text);
  return (size_t)(lexer->end - lexer->at) >= length &&
         memcmp(lexer->at, text, length) == 0;
}

/// Moves the scratch text into `node`, where it ends in NUL.
GKG_NODISCARD GkgStatus gkg_terminal_keep(GkgRdfLexer *lexer, GkgNode *node);

/// Reads "<...>" and resolves it. The text ends in NUL.
GKG_NODISCARD GkgStatus gkg_terminal_iri(GkgRdfLexer *lexer,
                                         GkgRdfToken *token);

/// Reads a string in any of the four kinds of quotes.
GKG_NODISCARD GkgStatus gkg_terminal_string(GkgRdfLexer *lexer,
                                            GkgRdfToken *token);

/// Reads "_:label".
GKG_NODISCARD GkgStatus gkg_terminal_label(GkgRdfLexer *lexer,
                                           GkgRdfToken *token);

/// The size of the word or prefix name that the unread text starts with.
size_t gkg_terminal_word_size(const GkgRdfLexer *lexer);

/// Appends the local part of a prefixed name to the scratch text.
GKG_NODISCARD GkgStatus gkg_terminal_local_name(GkgRdfLexer *lexer);

#endif
