#include "sparql/lexer.h"

#include "base/ascii.h"
#include "base/text.h"
#include "store/name_chars.h"
#include "store/spell.h"

#include <string.h>

/// One character of the text, written as itself or as a \u escape.
typedef struct {
  uint32_t code;
  size_t size; ///< In bytes; 0 at the end of the text.
} Character;

typedef bool (*CharacterClass)(uint32_t code);

static uint32_t byte_at(const GkgLexer *lexer, size_t at) {
  return at < lexer->length ? (unsigned char)lexer->text[at] : 0;
}

static bool is_one_of(uint32_t code, const char *set) {
  return code && code < 0x80 && strchr(set, (int)code);
}

static bool is_alphanumeric(uint32_t code) {
  return gkg_is_letter(code) || gkg_is_digit(code);
}

/// Has size 0 unless \uXXXX or \UXXXXXXXX names a character at `at`.
static Character code_point_escape(const GkgLexer *lexer, size_t at) {
  const uint32_t letter = byte_at(lexer, at + 1);
  if (byte_at(lexer, at) != '\\' || (letter != 'u' && letter != 'U')) {
    return (Character){0};
  }
  Character escape = {.size = letter == 'u' ? 6 : 10};
  for (size_t i = 2; i < escape.size; ++i) {
    const uint32_t digit = byte_at(lexer, at + i);
    if (!gkg_is_hex(digit)) {
      return (Character){0};
    }
    escape.code = escape.code << 4 | (uint32_t)gkg_hex_value(digit);
  }
  const bool surrogate = escape.code >= 0xd800 && escape.code <= 0xdfff;
  return surrogate || escape.code > 0x10ffff ? (Character){0} : escape;
}

static Character character_at(const GkgLexer *lexer, size_t at) {
  Character found = code_point_escape(lexer, at);
  if (!found.size && at < lexer->length) {
    found.size =
        gkg_utf8_decode(lexer->text + at, lexer->length - at, &found.code);
  }
  return found;
}

static uint32_t peek(const GkgLexer *lexer) {
  return character_at(lexer, lexer->end).code;
}

/// Moves the next character into the token's value.
static void take(GkgLexer *lexer) {
  const Character next = character_at(lexer, lexer->end);
  gkg_buffer_add_utf8(&lexer->value, next.code);
  lexer->end += next.size;
}

static void take_while(GkgLexer *lexer, CharacterClass belongs) {
  while (belongs(peek(lexer))) {
    take(lexer);
  }
}

static void restart(GkgLexer *lexer) {
  lexer->end = lexer->start;
  gkg_buffer_truncate(&lexer->value, 0);
}

static bool take_name_part(GkgLexer *lexer, bool local) {
  const uint32_t code = peek(lexer);
  const uint32_t second = byte_at(lexer, lexer->end + 1);
  if (local && code == '\\' && is_one_of(second, "_~.-!$&'()*+,;=/?#@%")) {
    ++lexer->end;
  } else if (local && code == '%') {
    if (!gkg_is_hex(second) || !gkg_is_hex(byte_at(lexer, lexer->end + 2))) {
      return false;
    }
  } else if (!gkg_continues_name(code) && !(local && code == ':')) {
    return false;
  }
  take(lexer);
  return true;
}

/// Takes a prefix, label or `local` name. Dots may stand inside, but not last.
static void take_name(GkgLexer *lexer, bool local) {
  size_t end = 0;
  size_t length = 0;
  do {
    end = lexer->end;
    length = lexer->value.length;
    while (peek(lexer) == '.') {
      take(lexer);
    }
  } while (take_name_part(lexer, local));
  lexer->end = end;
  gkg_buffer_truncate(&lexer->value, length);
}

static bool read_prefixed(GkgLexer *lexer) {
  if (gkg_starts_prefix(peek(lexer))) {
    take_name(lexer, false);
  }
  if (peek(lexer) != ':') {
    restart(lexer);
    return false;
  }
  take(lexer);
  if (gkg_starts_name(peek(lexer)) || is_one_of(peek(lexer), ":%\\")) {
    take_name(lexer, true);
  }
  lexer->kind = GKG_TOKEN_PREFIXED;
  return true;
}

static void read_word(GkgLexer *lexer) {
  take_while(lexer, gkg_starts_name);
  char *word = lexer->value.data;
  if (word && strcmp(word, "a") != 0) {
    for (; *word; ++word) {
      *word = (char)(*word >= 'a' && *word <= 'z' ? *word - 32 : *word);
    }
  }
  lexer->kind = GKG_TOKEN_WORD;
}

/// False where "<" can only be an operator.
static bool read_iri(GkgLexer *lexer) {
  ++lexer->end;
  while (peek(lexer) > ' ' && !is_one_of(peek(lexer), "<>\"{}|^`\\")) {
    take(lexer);
  }
  if (byte_at(lexer, lexer->end) != '>') {
    restart(lexer);
    return false;
  }
  ++lexer->end;
  lexer->kind = GKG_TOKEN_IRI;
  return true;
}

static bool read_number(GkgLexer *lexer) {
  const char *text = lexer->text + lexer->start;
  const size_t size = gkg_spell_number_size(text, lexer->length - lexer->start,
                                            &lexer->datatype);
  gkg_buffer_add(&lexer->value, text, size);
  lexer->end += size;
  lexer->kind = GKG_TOKEN_NUMBER;
  return size;
}

static GkgStatus read_escape(GkgLexer *lexer, GkgError *error) {
  static const char letters[] = "tbnrf\"'\\";
  static const char meanings[] = "\t\b\n\r\f\"'\\";
  const uint32_t letter = byte_at(lexer, lexer->end + 1);
  if (is_one_of(letter, letters)) {
    gkg_buffer_add_char(&lexer->value,
                        meanings[strchr(letters, (int)letter) - letters]);
    lexer->end += 2;
    return GKG_OK;
  }
  lexer->start = lexer->end;
  if (is_one_of(letter, "uU")) {
    gkg_error_set(error, GKG_BAD_INPUT, "this escape names no character");
    gkg_error_help(error, "write \\u with 4 hex digits or \\U with 8; "
                          "surrogates are not characters");
  } else {
    gkg_error_set(error, GKG_BAD_INPUT, "unknown escape in a string");
    gkg_error_help(error, "write a backslash twice, also in a regular "
                          "expression: \"\\\\d+\"");
  }
  return GKG_BAD_INPUT;
}

static bool repeats(const GkgLexer *lexer, uint32_t quote, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (byte_at(lexer, lexer->end + i) != quote) {
      return false;
    }
  }
  return true;
}

static GkgStatus read_string(GkgLexer *lexer, GkgError *error) {
  const uint32_t quote = byte_at(lexer, lexer->start);
  const size_t quotes = repeats(lexer, quote, 3) ? 3 : 1;
  lexer->end += quotes;
  while (!repeats(lexer, quote, quotes)) {
    const uint32_t byte = byte_at(lexer, lexer->end);
    if (lexer->end == lexer->length ||
        (quotes == 1 && is_one_of(byte, "\r\n"))) {
      gkg_error_set(error, GKG_BAD_INPUT, "this string is never closed");
      gkg_error_help(error, "add the closing quote; a string that spans lines "
                            "needs three quotes at each end");
      return GKG_BAD_INPUT;
    }
    if (byte == '\\' && !code_point_escape(lexer, lexer->end).size) {
      GKG_TRY(read_escape(lexer, error));
    } else {
      take(lexer);
    }
  }
  lexer->end += quotes;
  lexer->kind = GKG_TOKEN_STRING;
  return GKG_OK;
}

/// Skips `mark` if it stands next, followed by a character that `starts`.
static bool skip_mark(GkgLexer *lexer, const char *mark,
                      CharacterClass starts) {
  const size_t size = strlen(mark);
  if (lexer->length - lexer->end < size ||
      memcmp(lexer->text + lexer->end, mark, size) != 0 ||
      !starts(character_at(lexer, lexer->end + size).code)) {
    return false;
  }
  lexer->end += size;
  return true;
}

/// Reads a variable, a blank-node label or a language tag.
static bool read_marked(GkgLexer *lexer) {
  if (skip_mark(lexer, "?", gkg_starts_name) ||
      skip_mark(lexer, "$", gkg_starts_name)) {
    lexer->kind = GKG_TOKEN_VARIABLE;
    take_while(lexer, gkg_continues_variable);
  } else if (skip_mark(lexer, "_:", gkg_starts_name)) {
    lexer->kind = GKG_TOKEN_BLANK;
    take_name(lexer, false);
  } else if (skip_mark(lexer, "@", gkg_is_letter)) {
    lexer->kind = GKG_TOKEN_LANGUAGE;
    take_while(lexer, gkg_is_letter);
    while (skip_mark(lexer, "-", is_alphanumeric)) {
      gkg_buffer_add_char(&lexer->value, '-');
      take_while(lexer, is_alphanumeric);
    }
  }
  return lexer->end > lexer->start;
}

static bool read_symbol(GkgLexer *lexer) {
  static const char *const pairs[] = {"||", "&&", "!=", "<=", ">=", "^^"};
  const uint32_t first = byte_at(lexer, lexer->start);
  size_t size = is_one_of(first, "{}()[].,;*/+-?|^!=<>");
  for (size_t i = 0; i < GKG_COUNT(pairs); ++i) {
    if (first == (uint32_t)pairs[i][0] &&
        byte_at(lexer, lexer->start + 1) == (uint32_t)pairs[i][1]) {
      size = 2;
    }
  }
  gkg_buffer_add(&lexer->value, lexer->text + lexer->start, size);
  lexer->end += size;
  lexer->kind = GKG_TOKEN_SYMBOL;
  return size;
}

static GkgStatus refuse_character(const GkgLexer *lexer, GkgError *error) {
  const uint32_t code = peek(lexer);
  if (code > ' ' && code < 0x7f) {
    gkg_error_set(error, GKG_BAD_INPUT, "unexpected character '%c'", (int)code);
  } else {
    gkg_error_set(error, GKG_BAD_INPUT, "unexpected character U+%04X", code);
  }
  if (code >= 0x2018 && code <= 0x201e) {
    gkg_error_help(error, "this is a curly quote; write a straight one");
  } else if (code == 0xa0) {
    gkg_error_help(error, "this is a no-break space; write a plain one");
  }
  return GKG_BAD_INPUT;
}

static void skip_space(GkgLexer *lexer) {
  bool in_comment = false;
  for (; lexer->end < lexer->length; ++lexer->end) {
    const uint32_t byte = byte_at(lexer, lexer->end);
    in_comment = (in_comment || byte == '#') && byte != '\n' && byte != '\r';
    if (!in_comment && !is_one_of(byte, " \t\r\n")) {
      return;
    }
  }
}

GkgStatus gkg_lexer_next(GkgLexer *lexer, GkgError *error) {
  const size_t previous_end = lexer->end;
  skip_space(lexer);
  lexer->start = lexer->end;
  restart(lexer);
  const uint32_t first = byte_at(lexer, lexer->start);
  if (lexer->start == lexer->length) {
    // An error about the end points just after the last token.
    lexer->start = previous_end;
    lexer->kind = GKG_TOKEN_END;
  } else if (first == '"' || first == '\'') {
    GKG_TRY(read_string(lexer, error));
  } else if (!(first == '<' && read_iri(lexer)) && !read_number(lexer) &&
             !read_marked(lexer) && !read_symbol(lexer) &&
             !read_prefixed(lexer)) {
    if (!gkg_starts_prefix(peek(lexer))) {
      return refuse_character(lexer, error);
    }
    read_word(lexer);
  }
  return gkg_buffer_status(&lexer->value, error);
}
