#include "io/terminals.h"

#include "base/text.h"
#include "io/scan.h"
#include "store/iri.h"
#include "store/name_chars.h"

static const char cut_short_help[] =
    "close it; if the file was cut short, copy it again";

/// The size of the character at `at` if `accepts` it, and otherwise 0.
static inline size_t size_if(const char *at, const char *end,
                             bool (*accepts)(uint32_t)) {
  if (at == end) {
    return 0;
  }
  uint32_t code = (unsigned char)*at;
  const size_t size =
      code < 0x80 ? 1 : gkg_utf8_decode(at, (size_t)(end - at), &code);
  return gkg_is_letter(code) || accepts(code) ? size : 0;
}

/// The end of the name whose first character is one that `starts` it. It may
/// hold dots but not end in one.
static const char *name_end(const char *at, const char *end,
                            bool (*starts)(uint32_t)) {
  size_t size = size_if(at, end, starts);
  const char *after = at;
  while (size) {
    after = at += size;
    while (at < end && *at == '.') {
      ++at;
    }
    size = size_if(at, end, gkg_continues_name);
  }
  return after;
}

size_t gkg_terminal_word_size(const GkgRdfLexer *lexer) {
  return (size_t)(name_end(lexer->at, lexer->end, gkg_starts_prefix) -
                  lexer->at);
}

GkgStatus gkg_terminal_keep(GkgRdfLexer *lexer, GkgNode *node) {
  GkgBuffer *scratch = &lexer->scratch;
  node->length = scratch->length;
  node->text =
      gkg_arena_copy(&lexer->texts, gkg_buffer_text(scratch), scratch->length);
  gkg_buffer_truncate(scratch, 0);
  return node->text && !scratch->failed
             ? GKG_OK
             : GKG_OUT_OF_MEMORY(lexer->reader->error);
}

/// Appends the unread text up to `stop` to the scratch text.
static void take_until(GkgRdfLexer *lexer, const char *stop) {
  gkg_buffer_add(&lexer->scratch, lexer->at, (size_t)(stop - lexer->at));
  lexer->at = stop;
}

/// Whether `count` hexadecimal digits lie between `at` and `end`.
static bool read_hex(const char *at, const char *end, long count,
                     uint32_t *value) {
  *value = 0;
  for (long i = 0; i < count; ++i) {
    const uint32_t code = i < end - at ? (unsigned char)at[i] : 0;
    if (!gkg_is_hex(code)) {
      return false;
    }
    *value = *value << 4 | (uint32_t)gkg_hex_value(code);
  }
  return true;
}

static bool sees_numeric_escape(const GkgRdfLexer *lexer) {
  return gkg_terminal_sees(lexer, "\\u") || gkg_terminal_sees(lexer, "\\U");
}

static GkgStatus read_numeric_escape(GkgRdfLexer *lexer, uint32_t *code) {
  const char *start = lexer->at;
  const int digits = start[1] == 'u' ? 4 : 8;
  if (!read_hex(start + 2, lexer->end, digits, code)) {
    return GKG_TERMINAL_FAIL(
        lexer, start, "complete it, or write a backslash of the text as \\\\",
        "\\%c needs %d hexadecimal digits", start[1], digits);
  }
  if (*code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff)) {
    return GKG_TERMINAL_FAIL(
        lexer, start,
        "write the character itself, or one \\U escape for a surrogate pair",
        "%.*s is not a Unicode character", digits + 2, start);
  }
  lexer->at += digits + 2;
  gkg_buffer_add_utf8(&lexer->scratch, *code);
  return GKG_OK;
}

/// Reads up to and including the ">", into the scratch text.
static GkgStatus read_reference(GkgRdfLexer *lexer) {
  const char *start = lexer->at++;
  for (;;) {
    take_until(lexer, gkg_scan_iri(lexer->at, lexer->end));
    const char *stop = lexer->at;
    if (stop == lexer->end || *stop == '\n' || *stop == '\r') {
      return GKG_TERMINAL_FAIL(lexer, start, cut_short_help,
                               "this IRI has no closing '>'");
    }
    if (*stop == '>') {
      ++lexer->at;
      return GKG_OK;
    }
    uint32_t code = (unsigned char)*stop;
    if (sees_numeric_escape(lexer)) {
      GKG_TRY(read_numeric_escape(lexer, &code));
    }
    if (GKG_BREAKS_IRI(code)) {
      char help[64];
      snprintf(help, sizeof help, "write it as %%%02X, or add a missing '>'",
               code);
      return code > ' '
                 ? GKG_TERMINAL_FAIL(lexer, stop, help,
                                     "an IRI cannot hold '%c'", (char)code)
                 : GKG_TERMINAL_FAIL(lexer, stop, help, "an IRI cannot hold %s",
                                     code == ' ' ? "a space"
                                                 : "a control character");
    }
  }
}

GkgStatus gkg_terminal_iri(GkgRdfLexer *lexer, GkgRdfToken *token) {
  const char *start = lexer->at;
  GkgNode *node = &token->node;
  token->kind = GKG_RDF_TOKEN_IRI;
  node->kind = GKG_IRI;
  GKG_TRY(read_reference(lexer));
  GKG_TRY(gkg_terminal_keep(lexer, node));
  token->in_ntriples = gkg_iri_is_absolute(node->text, node->length);
  if (token->in_ntriples) {
    return GKG_OK;
  }
  if (!lexer->base) {
    return GKG_TERMINAL_FAIL(lexer, start, "write it in full, or add @base",
                             "this IRI is relative, and there is no base");
  }
  gkg_iri_resolve(&lexer->scratch, lexer->base, node->text, node->length);
  return gkg_terminal_keep(lexer, node);
}

static GkgStatus read_string_escape(GkgRdfLexer *lexer) {
  static const char names[] = "tbnrf\"'\\";
  if (sees_numeric_escape(lexer)) {
    uint32_t code = 0;
    return read_numeric_escape(lexer, &code);
  }
  const char *name = lexer->end - lexer->at > 1
                         ? memchr(names, lexer->at[1], sizeof names - 1)
                         : NULL;
  if (!name) {
    return GKG_TERMINAL_FAIL(lexer, lexer->at,
                             "write a backslash of the text as \\\\",
                             "this backslash starts no known escape");
  }
  gkg_buffer_add_char(&lexer->scratch, "\t\b\n\r\f\"'\\"[name - names]);
  lexer->at += 2;
  return GKG_OK;
}

GkgStatus gkg_terminal_string(GkgRdfLexer *lexer, GkgRdfToken *token) {
  const char *start = lexer->at;
  char quotes[] = {*start, *start, *start, '\0'};
  const bool is_long = gkg_terminal_sees(lexer, quotes);
  quotes[is_long ? 3 : 1] = '\0';
  token->kind = GKG_RDF_TOKEN_LITERAL;
  token->node.kind = GKG_LITERAL;
  token->in_ntriples = !is_long && *start == '"';
  lexer->at += strlen(quotes);
  for (;;) {
    take_until(lexer,
               gkg_scan_string(lexer->at, lexer->end, (unsigned char)*start));
    if (gkg_terminal_sees(lexer, quotes)) {
      lexer->at += strlen(quotes);
      return gkg_terminal_keep(lexer, &token->node);
    }
    if (lexer->at == lexer->end) {
      return GKG_TERMINAL_FAIL(lexer, start, cut_short_help,
                               "this string has no closing %s", quotes);
    }
    if (!is_long && (*lexer->at == '\n' || *lexer->at == '\r')) {
      return GKG_TERMINAL_FAIL(
          lexer, start, "close it, or write a line break in it as \\n",
          "this string has no closing %s on its line", quotes);
    }
    if (*lexer->at == '\\') {
      GKG_TRY(read_string_escape(lexer));
    } else {
      lexer->line += *lexer->at == '\n';
      take_until(lexer, lexer->at + 1);
    }
  }
}

GkgStatus gkg_terminal_label(GkgRdfLexer *lexer, GkgRdfToken *token) {
  const char *label = lexer->at + 2;
  const char *after = name_end(label, lexer->end, gkg_starts_name);
  if (after == label) {
    return GKG_TERMINAL_FAIL(lexer, lexer->at,
                             "follow \"_:\" with a letter or a digit",
                             "this blank node has no label");
  }
  token->kind = GKG_RDF_TOKEN_BLANK;
  token->node.kind = GKG_BLANK;
  token->in_ntriples = true;
  if (*label == GKG_UNNAMED_MARK[0]) {
    gkg_buffer_add_text(&lexer->scratch, GKG_UNNAMED_MARK);
  }
  lexer->at = label;
  take_until(lexer, after);
  return gkg_terminal_keep(lexer, &token->node);
}

/// Checks the "%" or backslash at `at` in a local name, and gives its size.
static GkgStatus measure_name_escape(const GkgRdfLexer *lexer, const char *at,
                                     size_t *size) {
  static const char escapable[] = "_~.-!$&'()*+,;=/?#@%";
  uint32_t code = 0;
  *size = *at == '%' ? 3 : 2;
  if (*at == '%' ? read_hex(at + 1, lexer->end, 2, &code)
                 : lexer->end - at > 1 &&
                       memchr(escapable, at[1], sizeof escapable - 1)) {
    return GKG_OK;
  }
  return GKG_TERMINAL_FAIL(lexer, at, "write the whole IRI between < and >",
                           "this '%c' starts no escape that a name allows",
                           *at);
}

GkgStatus gkg_terminal_local_name(GkgRdfLexer *lexer) {
  const char *start = lexer->at;
  const char *after = start;
  for (const char *at = start; at < lexer->end;) {
    size_t size = 1;
    if (*at == '.' && at > start) {
      ++at;
      continue;
    }
    if (*at == '%' || *at == '\\') {
      GKG_TRY(measure_name_escape(lexer, at, &size));
    } else if (*at != ':') {
      size = at == start ? size_if(at, lexer->end, gkg_starts_name)
                         : size_if(at, lexer->end, gkg_continues_name);
    }
    if (!size) {
      break;
    }
    if (*at == '\\') {
      take_until(lexer, at);
      ++lexer->at;
    }
    after = at += size;
  }
  take_until(lexer, after);
  return GKG_OK;
}
