// XPath's regular expressions in PCRE2's syntax. The two differ in what ., $,
// \s and \w match, and PCRE2 lacks \i, \c, blocks and class subtraction.
#include "base/text.h"

#include "base/ascii.h"
#include "join/regex.h"

#include <unictype.h>

enum { END = -1, LAST_CODE_POINT = 0x10ffff, DEEPEST_SUBTRACTION = 32 };

typedef struct {
  uint32_t first, last;
} Range;

static const Range spaces[] = {{'\t', '\n'}, {'\r', '\r'}, {' ', ' '}};

// XML 1.0's NameStartChar and NameChar.
#define WIDE_NAME_STARTS                                                       \
  {0x2070, 0x218f}, {0x2c00, 0x2fef}, {0x3001, 0xd7ff}, {0xf900, 0xfdcf},      \
      {0xfdf0, 0xfffd}, {                                                      \
    0x10000, 0xeffff                                                           \
  }
static const Range name_starts[] = {
    {':', ':'},      {'A', 'Z'},       {'_', '_'},      {'a', 'z'},
    {0xc0, 0xd6},    {0xd8, 0xf6},     {0xf8, 0x2ff},   {0x370, 0x37d},
    {0x37f, 0x1fff}, {0x200c, 0x200d}, WIDE_NAME_STARTS};
static const Range name_characters[] = {
    {'-', '.'},      {'0', ':'},      {'A', 'Z'},       {'_', '_'},
    {'a', 'z'},      {0xb7, 0xb7},    {0xc0, 0xd6},     {0xd8, 0xf6},
    {0xf8, 0x37d},   {0x37f, 0x1fff}, {0x200c, 0x200d}, {0x203f, 0x2040},
    WIDE_NAME_STARTS};

typedef struct {
  const char *at, *end;
  unsigned flags;
  int class_depth;
  uint32_t groups;
  GkgBuffer *out;
} Translator;

static bool is_one_of(int32_t c, const char *set) {
  return c > 0 && c < 0x80 && strchr(set, c);
}

static int32_t next(Translator *t) {
  while (t->flags & GKG_REGEX_SPACED && !t->class_depth && t->at < t->end &&
         is_one_of(*t->at, " \t\n\r")) {
    ++t->at;
  }
  uint32_t c = 0;
  const size_t size = gkg_utf8_decode(t->at, (size_t)(t->end - t->at), &c);
  t->at += size;
  return size ? (int32_t)c : END;
}

static int32_t peek(const Translator *t) {
  Translator ahead = *t;
  return next(&ahead);
}

static bool accept(Translator *t, int32_t expected) {
  return peek(t) == expected && next(t) == expected;
}

static bool emit(Translator *t, const char *text) {
  gkg_buffer_add_text(t->out, text);
  return true;
}

/// PCRE2 refuses a surrogate as the end of a range.
static void emit_range(Translator *t, uint32_t first, uint32_t last) {
  first = first >= 0xd800 && first <= 0xdfff ? 0xe000 : first;
  last = last >= 0xd800 && last <= 0xdfff ? 0xd7ff : last;
  if (first <= last) {
    gkg_buffer_printf(t->out, "\\x{%x}-\\x{%x}", first, last);
  }
}

/// `ranges` ascend.
static bool emit_ranges(Translator *t, const Range *ranges, size_t count,
                        bool complement) {
  uint32_t gap = 0;
  for (size_t i = 0; i < count; ++i) {
    if (!complement) {
      emit_range(t, ranges[i].first, ranges[i].last);
    } else if (ranges[i].first) {
      emit_range(t, gap, ranges[i].first - 1);
    }
    gap = ranges[i].last + 1;
  }
  if (complement) {
    emit_range(t, gap, LAST_CODE_POINT);
  }
  return true;
}

/// XSD writes the name of a block without its spaces.
static bool names_block(const char *name, const char *block) {
  for (; *block; ++block) {
    if (*block != ' ' && *block != *name++) {
      return false;
    }
  }
  return !*name;
}

static bool emit_block(Translator *t, const char *name, bool complement) {
  const uc_block_t *blocks = NULL;
  size_t count = 0;
  uc_all_blocks(&blocks, &count);
  // XSD keeps the name that this block had in Unicode 3.
  name = strcmp(name, "Greek") == 0 ? "GreekandCoptic" : name;
  for (size_t i = 0; i < count; ++i) {
    if (names_block(name, blocks[i].name)) {
      const Range range = {blocks[i].start, blocks[i].end};
      return emit_ranges(t, &range, 1, complement);
    }
  }
  return false;
}

static bool translate_property(Translator *t, bool complement) {
  char name[64] = "";
  if (!accept(t, '{')) {
    return false;
  }
  for (size_t length = 0; !accept(t, '}'); ++length) {
    const int32_t c = next(t);
    if (length + 1 == sizeof name ||
        !(gkg_is_letter(c) || gkg_is_digit(c) || c == '-')) {
      return false;
    }
    name[length] = (char)c;
  }
  if (strncmp(name, "Is", 2) == 0) {
    return emit_block(t, name + 2, complement);
  }
  gkg_buffer_printf(t->out, "\\%c{%s}", complement ? 'P' : 'p', name);
  return true;
}

/// Emits, as the inside of a class, what the escape `letter` stands for.
static bool translate_set(Translator *t, int32_t letter) {
  const bool complement = letter < 'a';
  switch (complement ? letter - 'A' + 'a' : letter) {
  case 's':
    return emit_ranges(t, spaces, GKG_COUNT(spaces), complement);
  case 'i':
    return emit_ranges(t, name_starts, GKG_COUNT(name_starts), complement);
  case 'c':
    return emit_ranges(t, name_characters, GKG_COUNT(name_characters),
                       complement);
  case 'd':
    return emit(t, complement ? "\\P{Nd}" : "\\p{Nd}");
  case 'w':
    return emit(t,
                complement ? "\\p{P}\\p{Z}\\p{C}" : "\\p{L}\\p{M}\\p{N}\\p{S}");
  case 'p':
    return translate_property(t, complement);
  default:
    return false;
  }
}

/// The one character that a backslash and `c` stand for, or END.
static int32_t unescape(int32_t c) {
  switch (c) {
  case 'n':
    return '\n';
  case 'r':
    return '\r';
  case 't':
    return '\t';
  default:
    return gkg_is_letter(c) || gkg_is_digit(c) ? END : c;
  }
}

/// Whether a hyphen comes next that joins two characters into a range.
static bool at_range(const Translator *t) {
  return t->end - t->at >= 2 && t->at[0] == '-' && !is_one_of(t->at[1], "[]");
}

static bool translate_member(Translator *t) {
  int32_t first = next(t);
  if (first == '\\') {
    const int32_t escaped = next(t);
    first = unescape(escaped);
    if (first == END) {
      return gkg_is_letter(escaped) && translate_set(t, escaped);
    }
  } else if (first == END || first == '[' || first == ']') {
    return false;
  }
  int32_t last = first;
  if (at_range(t)) {
    ++t->at;
    last = accept(t, '\\') ? unescape(next(t)) : next(t);
  }
  if (last < first) {
    return false;
  }
  emit_range(t, (uint32_t)first, (uint32_t)last);
  return true;
}

static bool at_subtraction(const Translator *t) {
  return t->end - t->at >= 2 && memcmp(t->at, "-[", 2) == 0;
}

static void open_group_at(GkgBuffer *out, size_t start) {
  static const char opening[] = {'(', '?', ':'};
  const size_t moved = out->length - start;
  gkg_buffer_add(out, opening, sizeof opening);
  if (!out->failed) {
    memmove(out->data + start + sizeof opening, out->data + start, moved);
    memcpy(out->data + start, opening, sizeof opening);
  }
}

/// After its opening bracket. [A-[B]] becomes (?:[A](?<![B])). A plain class
/// stays outside a group, where PCRE2 repeats it without using stack.
static bool translate_class(Translator *t) {
  if (++t->class_depth > DEEPEST_SUBTRACTION) {
    return false;
  }
  const size_t start = t->out->length;
  emit(t, accept(t, '^') ? "[^" : "[");
  do {
    if (!translate_member(t)) {
      return false;
    }
  } while (peek(t) != ']' && !at_subtraction(t));
  emit(t, "]");
  if (at_subtraction(t)) {
    t->at += 2;
    open_group_at(t->out, start);
    emit(t, "(?<!");
    if (!translate_class(t)) {
      return false;
    }
    emit(t, "))");
  }
  const bool closed = accept(t, ']');
  --t->class_depth;
  return closed;
}

/// Further digits belong to the number while there is such a group.
static bool translate_back_reference(Translator *t, uint32_t group) {
  while (gkg_is_digit(peek(t)) &&
         (uint64_t)group * 10 + (uint64_t)(peek(t) - '0') <= t->groups) {
    group = group * 10 + (uint32_t)(next(t) - '0');
  }
  gkg_buffer_printf(t->out, "\\g{%u}", group);
  return group && group <= t->groups;
}

static bool translate_escape(Translator *t) {
  const int32_t c = next(t);
  if (unescape(c) != END) {
    gkg_buffer_printf(t->out, "\\x{%x}", (unsigned)unescape(c));
    return true;
  }
  if (gkg_is_digit(c)) {
    return translate_back_reference(t, (uint32_t)(c - '0'));
  }
  if (c == 'b' || c == 'B') {
    return emit(t, c == 'b' ? "\\b" : "\\B");
  }
  return gkg_is_letter(c) && emit(t, "[") && translate_set(t, c) &&
         emit(t, "]");
}

/// A callout, where the search can be stopped. Between two of them PCRE2 passes
/// over the text once at most.
#define PAUSE "(?C)"

/// Whether the output ends in "(" or "(?", so that what follows is syntax.
static bool opens_group(const Translator *t) {
  const char *end = gkg_buffer_text(t->out) + t->out->length;
  const size_t mark = t->out->length && end[-1] == '?';
  return t->out->length > mark && end[-1 - (ptrdiff_t)mark] == '(';
}

static bool add_character(Translator *t, int32_t c) {
  const bool ends_repeat =
      is_one_of(c, "*+?}") && !is_one_of(peek(t), "*+?{") && !opens_group(t);
  gkg_buffer_add_utf8(t->out, (uint32_t)c);
  return emit(t, ends_repeat ? PAUSE : "");
}

static bool translate_item(Translator *t, int32_t c) {
  switch (c) {
  case '\\':
    return translate_escape(t);
  case '[':
    return translate_class(t);
  case '.':
    return emit(t, t->flags & GKG_REGEX_DOT_ALL ? "." : "[^\\n\\r]");
  case '$':
    return emit(t, t->flags & GKG_REGEX_MULTI_LINE ? "(?:(?=\\n)|(?<!\\n)\\z)"
                                                   : "(?:$)");
  case '(':
    // PCRE2 would read (* as an instruction.
    t->groups += peek(t) != '?';
    return peek(t) != '*' && emit(t, opens_group(t) ? "(" : PAUSE "(");
  default:
    return add_character(t, c);
  }
}

bool gkg_regex_translate(GkgBuffer *out, const char *pattern, size_t length,
                         unsigned flags) {
  if (flags & GKG_REGEX_QUOTED) {
    gkg_buffer_add(out, pattern, length);
    return true;
  }
  Translator t = {pattern, pattern + length, flags, 0, 0, out};
  for (int32_t c = next(&t); c != END; c = next(&t)) {
    if (!translate_item(&t, c)) {
      return false;
    }
  }
  return t.at == t.end;
}
