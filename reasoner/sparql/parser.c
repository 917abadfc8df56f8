#include "sparql/parser.h"

#include "base/text.h"

#include <stdarg.h>

enum {
  DEEPEST_NESTING = 128,
  LONGEST_QUOTE = 40,
  FREE_EXPANSION = 32 << 20,
  EXPANSION_PER_BYTE = 64,
};

bool gkg_parser_note(GkgParser *parser, GkgStatus status) {
  parser->status = status;
  if (status != GKG_OK) {
    parser->lexer.kind = GKG_TOKEN_END;
  }
  return status == GKG_OK;
}

void gkg_parser_fail(GkgParser *parser, size_t offset, const char *help,
                     const char *format, ...) {
  if (parser->status != GKG_OK) {
    return;
  }
  GkgError *error = parser->error;
  *error = (GkgError){.status = GKG_BAD_INPUT};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  gkg_error_help(error, "%s", help ? help : "");
  gkg_error_point(error, parser->lexer.text, parser->lexer.length, offset);
  gkg_parser_note(parser, GKG_BAD_INPUT);
}

/// The usual reason for finding the current token out of place, or NULL.
static const char *likely_cause(const GkgParser *parser) {
  static const char modifiers[] =
      "after the { } come GROUP BY, HAVING, ORDER BY, then LIMIT";
  static const struct {
    const char *token, *help;
  } causes[] = {
      {"<", "an IRI ends with '>' and holds no spaces"},
      {"=", "equality is a single '=', inside FILTER(...)"},
      {"AND", "write && for AND"},
      {"OR", "write || for OR"},
      {"LIKE", "match text with CONTAINS(?x, \"...\") or REGEX(?x, \"...\")"},
      {"PREFIX", "declare prefixes before the query"},
      {"SELECT", "a subquery stands alone inside its own { }"},
      {"UNION", "both sides of UNION stand inside { }"},
      {"FILTER", "FILTER goes inside the { } of WHERE"},
      {"GROUP", modifiers},
      {"HAVING", modifiers},
      {"ORDER", modifiers},
      {"LIMIT", modifiers},
      {"OFFSET", modifiers},
      {"NOT", "write FILTER NOT EXISTS { ... }, or ! before a condition"},
      {"FROM", "FROM goes before WHERE, and not in a subquery"},
      {"AS", "name a value in brackets: (expression AS ?name)"},
  };
  for (size_t i = 0; i < GKG_COUNT(causes); ++i) {
    if (gkg_parser_at(parser, causes[i].token)) {
      return causes[i].help;
    }
  }
  if (parser->lexer.kind == GKG_TOKEN_LANGUAGE) {
    return "declare a prefix as PREFIX name: <IRI>, without '@' or a dot";
  }
  if (parser->lexer.kind == GKG_TOKEN_WORD && parser->depth) {
    return "write a variable as ?name, text as \"text\" and a term as "
           "prefix:name";
  }
  return NULL;
}

void gkg_parser_expected(GkgParser *parser, const char *wanted) {
  const GkgLexer *lexer = &parser->lexer;
  if (lexer->kind == GKG_TOKEN_END) {
    gkg_parser_fail(parser, lexer->start, NULL,
                    "expected %s, but the query ends here", wanted);
    return;
  }
  const char *token = lexer->text + lexer->start;
  const size_t length = lexer->end - lexer->start;
  const size_t shown = gkg_utf8_valid_length(
      token, length < LONGEST_QUOTE ? length : LONGEST_QUOTE);
  gkg_parser_fail(parser, lexer->start, likely_cause(parser),
                  "expected %s, found '%.*s%s'", wanted, (int)shown, token,
                  shown < length ? "..." : "");
}

static void *check_allocation(GkgParser *parser, void *memory) {
  if (!memory && parser->status == GKG_OK) {
    gkg_parser_note(parser, GKG_OUT_OF_MEMORY(parser->error));
  }
  return memory;
}

void gkg_parser_charge(GkgParser *parser, size_t size) {
  parser->expanded += size;
  if (parser->expanded >
      FREE_EXPANSION + EXPANSION_PER_BYTE * parser->lexer.length) {
    gkg_parser_fail(
        parser, parser->lexer.start, "split the query",
        "the query is too large once its abbreviations are written out");
  }
}

void *gkg_parser_keep(GkgParser *parser, const void *bytes, size_t size) {
  gkg_parser_charge(parser, size);
  return check_allocation(parser,
                          gkg_arena_copy(&parser->query->arena, bytes, size));
}

void *gkg_parser_grow(GkgParser *parser, void *items, size_t count,
                      size_t *capacity, size_t item_size) {
  if (count < *capacity) {
    return items;
  }
  const size_t larger = count ? count * 2 : 2;
  void *moved = check_allocation(
      parser, gkg_arena_array(&parser->query->arena, larger, item_size));
  if (!moved) {
    return items;
  }
  *capacity = larger;
  return count ? memcpy(moved, items, count * item_size) : moved;
}

void gkg_parser_advance(GkgParser *parser) {
  GkgLexer *lexer = &parser->lexer;
  if (parser->status == GKG_OK &&
      !gkg_parser_note(parser, gkg_lexer_next(lexer, parser->error))) {
    gkg_error_point(parser->error, lexer->text, lexer->length, lexer->start);
  }
}

bool gkg_parser_at(const GkgParser *parser, const char *token) {
  const GkgLexer *lexer = &parser->lexer;
  return (lexer->kind == GKG_TOKEN_WORD || lexer->kind == GKG_TOKEN_SYMBOL) &&
         strcmp(lexer->value.data, token) == 0;
}

bool gkg_parser_accept(GkgParser *parser, const char *token) {
  const bool found = gkg_parser_at(parser, token);
  if (found) {
    gkg_parser_advance(parser);
  }
  return found;
}

void gkg_parser_expect(GkgParser *parser, const char *token) {
  if (!gkg_parser_accept(parser, token)) {
    char quoted[LONGEST_QUOTE];
    snprintf(quoted, sizeof quoted, "'%s'", token);
    gkg_parser_expected(parser, quoted);
  }
}

void gkg_parser_open(GkgParser *parser, const char *bracket) {
  if (parser->depth >= DEEPEST_NESTING) {
    gkg_parser_fail(parser, parser->lexer.start, "flatten the query",
                    "brackets nest more than %d deep", DEEPEST_NESTING);
  }
  gkg_parser_expect(parser, bracket);
  ++parser->depth;
}

void gkg_parser_close(GkgParser *parser, const char *bracket) {
  gkg_parser_expect(parser, bracket);
  --parser->depth;
}

bool gkg_parser_before(const GkgParser *parser, const char *closer) {
  return parser->lexer.kind != GKG_TOKEN_END && !gkg_parser_at(parser, closer);
}
