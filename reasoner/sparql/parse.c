#include "sparql/parse.h"

#include "base/text.h"
#include "sparql/parser.h"

static GkgLexer start_lexer(const GkgQueryText *text) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  const size_t size = sizeof byte_order_mark - 1;
  const size_t skipped =
      text->length >= size && memcmp(text->text, byte_order_mark, size) == 0
          ? size
          : 0;
  return (GkgLexer){.text = text->length ? text->text + skipped : "",
                    .length = text->length - skipped};
}

static void keep_names(GkgParser *parser) {
  GKG_VECTOR(const char *) names = {0};
  for (GkgVariable i = 0; i < parser->variables.count; ++i) {
    const char *name = gkg_scope_name(parser, i);
    GKG_APPEND(parser, names, gkg_parser_keep(parser, name, strlen(name)));
  }
  parser->query->variable_names = names.items;
  parser->query->variable_count = names.count;
  parser->query->prefixes =
      (GkgPrefixes){parser->prefixes.items, parser->prefixes.count};
}

static void parse_text(GkgParser *parser, GkgPrefixes predeclared) {
  const GkgLexer *lexer = &parser->lexer;
  const size_t valid = gkg_utf8_valid_length(lexer->text, lexer->length);
  if (valid < lexer->length) {
    gkg_parser_fail(parser, valid, "save the query as UTF-8",
                    "the query is not valid UTF-8");
  }
  for (size_t i = 0; i < predeclared.count; ++i) {
    gkg_parser_declare_prefix(parser, predeclared.items[i]);
  }
  gkg_parser_advance(parser);
  gkg_parse_prologue(parser);
  gkg_parse_query(parser);
  if (lexer->kind != GKG_TOKEN_END) {
    gkg_parser_expected(parser, "the end of the query");
  }
  keep_names(parser);
}

/// Replaces whatever `query` holds.
static GkgStatus run_pass(GkgTerms *terms, const GkgQueryText *text,
                          GkgParseNotes *notes, GkgQuery *query,
                          GkgError *error) {
  gkg_arena_free(&query->arena);
  *query = (GkgQuery){0};
  GkgParser parser = {.lexer = start_lexer(text),
                      .terms = terms,
                      .query = query,
                      .error = error,
                      .base = text->base && text->base[0] ? text->base : NULL,
                      .notes = notes,
                      .symbols.width = 2};
  parse_text(&parser, text->prefixes);
  gkg_buffer_free(&parser.lexer.value);
  gkg_buffer_free(&parser.scratch);
  gkg_tuples_free(&parser.symbols);
  return parser.status;
}

GkgStatus gkg_query_parse(GkgTerms *terms, const GkgQueryText *text,
                          GkgQuery **query, GkgError *error) {
  GkgParseNotes notes = {gkg_terms_new(), {.width = 2}};
  *query = calloc(1, sizeof **query);
  GkgStatus status = *query && notes.names
                         ? run_pass(terms, text, &notes, *query, error)
                         : GKG_OUT_OF_MEMORY(error);
  if (status == GKG_OK && notes.projected.count) {
    status = run_pass(terms, text, &notes, *query, error);
  }
  gkg_terms_free(notes.names);
  gkg_tuples_free(&notes.projected);
  if (status != GKG_OK) {
    gkg_error_at(error, text->name, 0);
    gkg_query_free(*query);
    *query = NULL;
  }
  return status;
}

void gkg_query_free(GkgQuery *query) {
  if (query) {
    gkg_arena_free(&query->arena);
    free(query);
  }
}
