// Text as the words by which phrases are compared.
#ifndef GKG_ASK_WORDS_H
#define GKG_ASK_WORDS_H

#include <stdbool.h>
#include <stddef.h>

enum { GKG_MOST_WORDS = 64, GKG_WORD_BYTES = 64 };

typedef struct {
  /// In lower case, without apostrophes, a plural's "s" or American "z".
  char text[GKG_WORD_BYTES];
  size_t start, end; ///< In the text that was split.
} GkgWord;

typedef struct {
  GkgWord items[GKG_MOST_WORDS];
  size_t count;
} GkgWords;

/// Splits at spaces and punctuation, but not inside a decimal number, and keeps
/// "%" as a word. False if there are too many words, or one is too long.
bool gkg_words_split(const char *text, GkgWords *words);

/// Whether `phrase` stands in `words` from position `at` on.
bool gkg_words_have_at(const GkgWords *words, size_t at,
                       const GkgWords *phrase);

/// Whether `word` is one of `words`.
bool gkg_words_have(const GkgWords *words, const char *word);

#endif
