// The prologue, IRIs, literals and variables.
#include "sparql/parser.h"

#include "store/iri.h"

bool gkg_parser_at_iri(const GkgParser *parser) {
  return parser->lexer.kind == GKG_TOKEN_IRI ||
         parser->lexer.kind == GKG_TOKEN_PREFIXED;
}

bool gkg_parser_at_number(const GkgParser *parser) {
  return parser->lexer.kind == GKG_TOKEN_NUMBER;
}

bool gkg_parser_at_constant(const GkgParser *parser) {
  return gkg_parser_at_iri(parser) || gkg_parser_at_number(parser) ||
         parser->lexer.kind == GKG_TOKEN_STRING ||
         gkg_parser_at(parser, "TRUE") || gkg_parser_at(parser, "FALSE");
}

GkgTerm gkg_parser_term(GkgParser *parser, GkgNode node) {
  GkgTerm term = GKG_ANY;
  return GKG_PARSER_TRY(
             parser, gkg_terms_add(parser->terms, node, &term, parser->error))
             ? term
             : GKG_ANY;
}

static void refuse_prefix(GkgParser *parser, const char *name) {
  GkgBuffer help = {0};
  gkg_buffer_printf(&help, "start the query with PREFIX %s: <IRI>", name);
  for (size_t i = 0; i < parser->prefixes.count; ++i) {
    gkg_buffer_printf(&help, "%s %s:", i ? "" : ", or use one of",
                      parser->prefixes.items[i].name);
  }
  gkg_parser_fail(parser, parser->lexer.start, help.data,
                  "unknown prefix '%s:'", name);
  gkg_buffer_free(&help);
}

static void expand_prefixed(GkgParser *parser, const char *text) {
  const size_t length = strcspn(text, ":");
  const GkgTerm name = gkg_parser_name(parser, text, length);
  const uint32_t at = gkg_parser_find(parser, GKG_SPACE_PREFIXES, name);
  if (at == GKG_NOT_FOUND) {
    refuse_prefix(parser, gkg_terms_text(parser->notes->names, name));
    return;
  }
  gkg_buffer_add_text(&parser->scratch, parser->prefixes.items[at].iri);
  gkg_buffer_add_text(&parser->scratch, text + length + 1);
}

/// Reads an IRI into `scratch`. Without a base, a relative one stays relative.
static GkgNode read_iri(GkgParser *parser) {
  const char *text = gkg_buffer_text(&parser->lexer.value);
  const size_t length = parser->lexer.value.length;
  GkgBuffer *iri = &parser->scratch;
  gkg_buffer_truncate(iri, 0);
  if (parser->lexer.kind == GKG_TOKEN_PREFIXED) {
    expand_prefixed(parser, text);
  } else if (parser->lexer.kind != GKG_TOKEN_IRI) {
    gkg_parser_expected(parser, "an IRI");
  } else if (parser->base && !gkg_iri_is_absolute(text, length)) {
    gkg_iri_resolve(iri, parser->base, text, length);
  } else {
    gkg_buffer_add(iri, text, length);
  }
  gkg_parser_charge(parser, iri->length);
  if (GKG_PARSER_TRY(parser, gkg_buffer_status(iri, parser->error))) {
    gkg_parser_advance(parser);
  }
  return gkg_node_iri(gkg_buffer_text(iri));
}

GkgTerm gkg_parse_iri(GkgParser *parser) {
  return gkg_parser_term(parser, read_iri(parser));
}

static const char *keep_text(GkgParser *parser, const char *text) {
  return gkg_parser_keep(parser, text, strlen(text));
}

void gkg_parser_declare_prefix(GkgParser *parser, GkgPrefix prefix) {
  const GkgTerm name =
      gkg_parser_name(parser, prefix.name, strlen(prefix.name));
  const uint32_t at = gkg_parser_find(parser, GKG_SPACE_PREFIXES, name);
  const GkgPrefix kept = {keep_text(parser, prefix.name),
                          keep_text(parser, prefix.iri)};
  if (parser->status != GKG_OK) {
    return;
  }
  if (at != GKG_NOT_FOUND) {
    parser->prefixes.items[at] = kept;
    return;
  }
  GKG_APPEND(parser, parser->prefixes, kept);
  gkg_parser_define(parser, GKG_SPACE_PREFIXES, name,
                    (uint32_t)parser->prefixes.count - 1);
}

static const char *read_declared_iri(GkgParser *parser) {
  if (parser->lexer.kind != GKG_TOKEN_IRI) {
    gkg_parser_expected(parser, "an IRI in < >");
  }
  return read_iri(parser).text;
}

static void parse_prefix(GkgParser *parser) {
  const char *text = gkg_buffer_text(&parser->lexer.value);
  const size_t length = strcspn(text, ":");
  if (parser->lexer.kind != GKG_TOKEN_PREFIXED || text[length + 1]) {
    gkg_parser_expected(parser, "a prefix that ends with ':'");
  }
  const GkgTerm name = gkg_parser_name(parser, text, length);
  gkg_parser_advance(parser);
  gkg_parser_declare_prefix(
      parser, (GkgPrefix){gkg_terms_text(parser->notes->names, name),
                          read_declared_iri(parser)});
}

void gkg_parse_prologue(GkgParser *parser) {
  for (;;) {
    if (gkg_parser_accept(parser, "BASE")) {
      parser->base = keep_text(parser, read_declared_iri(parser));
    } else if (gkg_parser_accept(parser, "PREFIX")) {
      parse_prefix(parser);
    } else {
      return;
    }
  }
}

/// Takes the current token as a literal of `datatype`.
static GkgTerm take_literal(GkgParser *parser, const char *datatype) {
  const GkgBuffer *value = &parser->lexer.value;
  const GkgTerm term =
      gkg_parser_term(parser, (GkgNode){GKG_LITERAL, gkg_buffer_text(value),
                                        value->length, datatype, NULL});
  gkg_parser_advance(parser);
  return term;
}

GkgTerm gkg_parse_string(GkgParser *parser) {
  if (parser->lexer.kind != GKG_TOKEN_STRING) {
    gkg_parser_expected(parser, "a string");
  }
  return take_literal(parser, NULL);
}

static GkgTerm parse_rdf_literal(GkgParser *parser) {
  const GkgTerm plain = gkg_parse_string(parser);
  GkgNode node = gkg_terms_node(parser->terms, plain);
  if (gkg_parser_accept(parser, "^^")) {
    node.datatype = read_iri(parser).text;
    return gkg_parser_term(parser, node);
  }
  if (parser->lexer.kind != GKG_TOKEN_LANGUAGE) {
    return plain;
  }
  node.language = gkg_buffer_text(&parser->lexer.value);
  const GkgTerm tagged = gkg_parser_term(parser, node);
  gkg_parser_advance(parser);
  return tagged;
}

GkgTerm gkg_parse_constant(GkgParser *parser) {
  if (parser->lexer.kind == GKG_TOKEN_STRING) {
    return parse_rdf_literal(parser);
  }
  if (gkg_parser_at_number(parser)) {
    return take_literal(parser, parser->lexer.datatype);
  }
  if (!gkg_parser_at_constant(parser)) {
    gkg_parser_expected(parser, "an IRI or a literal");
  }
  return gkg_parser_accept(parser, "TRUE")    ? GKG_TRUE
         : gkg_parser_accept(parser, "FALSE") ? GKG_FALSE
                                              : gkg_parse_iri(parser);
}

GkgMention gkg_parse_variable(GkgParser *parser) {
  const GkgLexer *lexer = &parser->lexer;
  if (lexer->kind != GKG_TOKEN_VARIABLE) {
    gkg_parser_expected(parser, "a variable");
  }
  const GkgTerm name =
      gkg_parser_name(parser, lexer->value.data, lexer->value.length);
  const GkgMention mention = {gkg_scope_variable(parser, name), lexer->start};
  gkg_parser_advance(parser);
  return mention;
}

GkgSlot gkg_parse_variable_or_iri(GkgParser *parser) {
  if (gkg_parser_at_iri(parser)) {
    return gkg_constant_slot(gkg_parse_iri(parser));
  }
  if (parser->lexer.kind != GKG_TOKEN_VARIABLE) {
    gkg_parser_expected(parser, "a variable or an IRI");
  }
  const GkgVariable variable = gkg_parse_variable(parser).variable;
  gkg_scope_bind(parser, variable);
  return gkg_variable_slot(variable);
}
