// Whether two spellings, or two numbers, mean one value.
#include "fleet/policy.h"

#include "base/ascii.h"

#include <math.h>

static bool is_letter(uint32_t c) {
  return gkg_is_letter(c) || (c & 0x80);
}

bool gkg_number_read(const char *text, double *number) {
  const bool negative = *text == '-';
  double digits = 0;
  double scale = 1;
  bool point = false;
  bool seen = false;
  for (text += negative; gkg_is_digit(*text) || (*text == '.' && !point);
       ++text) {
    if (*text == '.') {
      point = true;
    } else {
      digits = digits * 10 + (*text - '0');
      scale *= point ? 10 : 1;
      seen = true;
    }
  }
  *number = (negative ? -digits : digits) / scale;
  return seen && !*text;
}

/// A run of letters, or of digits without leading zeros.
typedef struct {
  const char *text;
  size_t length;
} Word;

static bool same_word(Word left, Word right) {
  for (size_t i = 0; left.length == right.length && i < left.length; ++i) {
    if ((left.text[i] | 0x20) != (right.text[i] | 0x20)) {
      return false;
    }
  }
  return left.length == right.length;
}

static bool is_ignored(const GkgTermPolicy *property, Word word) {
  const GkgWord *ignored = property->ignored_words;
  while (ignored &&
         !same_word(word, (Word){ignored->text, strlen(ignored->text)})) {
    ignored = ignored->next;
  }
  return ignored != NULL;
}

// At the end of the text, its length is 0.
static Word next_word(const GkgTermPolicy *property, const char **text) {
  Word word;
  do {
    const char *at = *text;
    while ((*at && !gkg_is_digit(*at) && !is_letter(*at)) ||
           (*at == '0' && gkg_is_digit(at[1]))) {
      ++at;
    }
    bool (*const belongs)(uint32_t) =
        gkg_is_digit(*at) ? gkg_is_digit : is_letter;
    for (word = (Word){at}; belongs(at[word.length]);) {
      ++word.length;
    }
    *text = at + word.length;
  } while (word.length && is_ignored(property, word));
  return word;
}

static bool starts_with(const GkgTermPolicy *property, const char *whole,
                        const char *part) {
  Word word = next_word(property, &part);
  while (word.length && same_word(word, next_word(property, &whole))) {
    word = next_word(property, &part);
  }
  return word.length == 0;
}

bool gkg_name_holds(const GkgTermPolicy *property, const char *whole,
                    const char *part) {
  const char *rest = part;
  bool more = next_word(property, &rest).length > 0;
  while (more && !starts_with(property, whole, part)) {
    more = next_word(property, &whole).length > 0;
  }
  return more;
}

bool gkg_values_agree(const GkgTermPolicy *property, const GkgNode *left,
                      const GkgNode *right) {
  const bool same = strcmp(left->text, right->text) == 0;
  if (same || left->kind != GKG_LITERAL || right->kind != GKG_LITERAL) {
    return same;
  }
  double one = 0;
  double other = 0;
  if (left->datatype && right->datatype && gkg_number_read(left->text, &one) &&
      gkg_number_read(right->text, &other)) {
    return fabs(one - other) <=
           property->tolerance * fmax(fabs(one), fabs(other));
  }
  return starts_with(property, left->text, right->text) &&
         starts_with(property, right->text, left->text);
}
