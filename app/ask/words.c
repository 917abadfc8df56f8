#include "ask/words.h"

#include "base/ascii.h"
#include "base/caseless.h"
#include "base/status.h"

#include <string.h>

/// The bytes of the apostrophe or quotation mark at `text`, or 0.
static size_t quote_length(const char *text) {
  static const char *const marks[] = {"'", "\u2018", "\u2019", "\u201C",
                                      "\u201D"};
  for (size_t i = 0; i < GKG_COUNT(marks); ++i) {
    if (gkg_text_starts(text, marks[i])) {
      return strlen(marks[i]);
    }
  }
  return 0;
}

static bool is_in_word(const char *text, size_t at) {
  const char byte = text[at];
  return gkg_is_letter(byte) || gkg_is_digit(byte) ||
         (unsigned char)byte >= 0x80 ||
         (byte == '.' && gkg_is_digit(text[at + 1]));
}

/// A word with a digit stays whole, as an L40S is no plural of L40. Nor is
/// "what's" one of "what".
static void simplify(char *word) {
  const size_t length = strlen(word);
  if (strpbrk(word, "0123456789") || strcmp(word, "whats") == 0) {
    return;
  }
  for (char *z = strstr(word, "iz"); z; z = strstr(z, "iz")) {
    z[1] = 's';
  }
  if (length > 3 && word[length - 1] == 's' && word[length - 2] != 's') {
    word[length - 1] = '\0';
  }
}

/// Whether these are a count and an "x", as at the start of "2x40GB".
static bool is_multiplier(const char *word, size_t length) {
  return length > 1 && length <= 3 && word[length - 1] == 'x' &&
         word[0] != '0' && gkg_is_digit(word[0]) &&
         gkg_is_digit(word[length - 2]);
}

static bool read_word(const char *text, size_t *at, GkgWord *word) {
  size_t length = 0;
  while ((is_in_word(text, *at) || text[*at] == '\'') &&
         !is_multiplier(word->text, length)) {
    const size_t quote = quote_length(text + *at);
    if (quote) {
      *at += quote;
    } else if (length + 1 < sizeof word->text) {
      const char byte = text[(*at)++];
      word->text[length++] = (char)gkg_lower(byte);
      word->end = *at;
    } else {
      return false;
    }
  }
  word->text[length] = '\0';
  simplify(word->text);
  return true;
}

bool gkg_words_split(const char *text, GkgWords *words) {
  words->count = 0;
  for (size_t at = 0; text[at];) {
    const size_t quote = quote_length(text + at);
    if (quote || (text[at] != '%' && !is_in_word(text, at))) {
      at += quote ? quote : 1;
      continue;
    }
    if (words->count == GKG_MOST_WORDS) {
      return false;
    }
    GkgWord *word = &words->items[words->count++];
    word->start = at;
    if (text[at] == '%') {
      memcpy(word->text, "%", sizeof "%");
      word->end = ++at;
    } else if (!read_word(text, &at, word)) {
      return false;
    }
  }
  return true;
}

bool gkg_words_have_at(const GkgWords *words, size_t at,
                       const GkgWords *phrase) {
  size_t same = 0;
  while (same < phrase->count && at + same < words->count &&
         strcmp(words->items[at + same].text, phrase->items[same].text) == 0) {
    ++same;
  }
  return same && same == phrase->count;
}

bool gkg_words_have(const GkgWords *words, const char *word) {
  for (size_t i = 0; i < words->count; ++i) {
    if (strcmp(words->items[i].text, word) == 0) {
      return true;
    }
  }
  return false;
}
