#include "base/hash.h"
#include "base/text.h"
#include "io/scan.h"
#include "io/terminals.h"
#include "store/spell.h"
#include "store/vocabulary.h"

enum { LONGEST_QUOTED = 60 };

GkgRdfLexer gkg_rdf_lexer_start(GkgRdfReader *reader) {
  const GkgRdfInput *input = &reader->input;
  return (GkgRdfLexer){.reader = reader,
                       .at = input->text,
                       .end = input->text + input->length,
                       .line = 1,
                       .starts_line = true,
                       .base = input->base,
                       .hashes = {.width = 2}};
}

void gkg_rdf_lexer_free(GkgRdfLexer *lexer) {
  gkg_arena_free(&lexer->texts);
  gkg_arena_free(&lexer->declared);
  gkg_buffer_free(&lexer->scratch);
  gkg_tuples_free(&lexer->hashes);
  free(lexer->prefixes.items);
}

/// How many of the `size` bytes at `text` a message repeats.
static int quoted_size(const char *text, size_t size) {
  size = size < LONGEST_QUOTED ? size : LONGEST_QUOTED;
  const char *line_end = memchr(text, '\n', size);
  return (int)gkg_utf8_valid_length(text, line_end ? (size_t)(line_end - text)
                                                   : size);
}

GkgStatus gkg_rdf_token_refuse(const GkgRdfReader *reader,
                               const GkgRdfToken *token, const char *help) {
  const char *text = reader->input.text;
  if (token->kind != GKG_RDF_TOKEN_END) {
    text += token->offset;
    return gkg_reader_fail(reader, token->offset, help, "unexpected '%.*s'",
                           quoted_size(text, token->size), text);
  }
  size_t last = token->offset;
  while (last && (unsigned char)text[last - 1] <= ' ') {
    --last;
  }
  return gkg_reader_fail(
      reader, last,
      "finish it and add its '.'; if the file was cut short, copy it again",
      "the file ends in the middle of a statement");
}

void gkg_rdf_lexer_skip(GkgRdfLexer *lexer) {
  bool in_comment = false;
  for (; lexer->at < lexer->end && *lexer->at; ++lexer->at) {
    const char byte = *lexer->at;
    if (byte == '\n' || byte == '\r') {
      lexer->line += byte == '\n';
      lexer->starts_line = true;
      in_comment = false;
    } else if (byte == ' ' || byte == '\t' || in_comment) {
      continue;
    } else if (byte == '#') {
      in_comment = true;
    } else if (lexer->starts_line && gkg_terminal_sees(lexer, "\xef\xbb\xbf")) {
      lexer->at += 2; // Joining files leaves byte-order marks on any line.
    } else {
      break;
    }
  }
}

/// The position of a prefix, or GKG_NOT_FOUND with the `key` to add it under.
static uint32_t find_prefix(const GkgRdfLexer *lexer, const char *name,
                            size_t size, uint32_t key[2]) {
  key[0] = (uint32_t)gkg_hash_bytes(name, size, 0);
  for (key[1] = 0;; ++key[1]) {
    const uint32_t at = gkg_tuples_find(&lexer->hashes, key);
    if (at == GKG_NOT_FOUND ||
        (strncmp(lexer->prefixes.items[at].name, name, size) == 0 &&
         !lexer->prefixes.items[at].name[size])) {
      return at;
    }
  }
}

static bool sees_prefix(const GkgRdfLexer *lexer, size_t size) {
  return lexer->at + size < lexer->end && lexer->at[size] == ':';
}

/// Reads a name whose prefix is the next `size` bytes.
static GkgStatus read_prefixed(GkgRdfLexer *lexer, size_t size,
                               GkgRdfToken *token) {
  const char *name = lexer->at;
  uint32_t key[2];
  const uint32_t found = find_prefix(lexer, name, size, key);
  if (found == GKG_NOT_FOUND) {
    const int shown = quoted_size(name, size);
    char help[LONGEST_QUOTED + 64];
    snprintf(help, sizeof help, "declare it above: @prefix %.*s: <...> .",
             shown, name);
    const bool is_url =
        lexer->end - name > (long)size + 1 && name[size + 1] == '/';
    return GKG_TERMINAL_FAIL(lexer, name,
                             is_url ? "put a whole IRI between < and >" : help,
                             "the prefix '%.*s:' is not declared", shown, name);
  }
  token->kind = GKG_RDF_TOKEN_IRI;
  token->node.kind = GKG_IRI;
  lexer->at += size + 1;
  gkg_buffer_add_text(&lexer->scratch, lexer->prefixes.items[found].iri);
  GKG_TRY(gkg_terminal_local_name(lexer));
  return gkg_terminal_keep(lexer, &token->node);
}

static GkgStatus read_datatype(GkgRdfLexer *lexer, GkgRdfToken *literal) {
  lexer->at += 2;
  gkg_rdf_lexer_skip(lexer);
  GkgRdfToken type = {0};
  const size_t size = gkg_terminal_word_size(lexer);
  if (gkg_terminal_sees(lexer, "<")) {
    GKG_TRY(gkg_terminal_iri(lexer, &type));
  } else if (sees_prefix(lexer, size)) {
    GKG_TRY(read_prefixed(lexer, size, &type));
  } else {
    return GKG_TERMINAL_FAIL(lexer, lexer->at,
                             "follow ^^ with an IRI, such as xsd:integer",
                             "this literal's datatype is missing");
  }
  literal->node.datatype = type.node.text;
  literal->in_ntriples &= type.in_ntriples && !lexer->starts_line;
  return GKG_OK;
}

static GkgStatus read_language(GkgRdfLexer *lexer, GkgRdfToken *literal) {
  const char *tag = lexer->at + 1;
  lexer->at = gkg_scan_language(tag, lexer->end);
  if (lexer->at == tag) {
    return GKG_TERMINAL_FAIL(lexer, tag, "write one such as @en or @pt-BR",
                             "this is not a language tag");
  }
  literal->in_ntriples &= !lexer->starts_line;
  literal->node.language =
      gkg_arena_copy(&lexer->texts, tag, (size_t)(lexer->at - tag));
  return literal->node.language ? GKG_OK
                                : GKG_OUT_OF_MEMORY(lexer->reader->error);
}

/// Moves to `text` if only white space and comments come before it.
static bool skip_to(GkgRdfLexer *lexer, const char *text) {
  GkgRdfLexer ahead = {.at = lexer->at, .end = lexer->end};
  gkg_rdf_lexer_skip(&ahead);
  const bool found = gkg_terminal_sees(&ahead, text);
  if (found) {
    gkg_rdf_lexer_skip(lexer);
  }
  return found;
}

static GkgStatus read_literal(GkgRdfLexer *lexer, GkgRdfToken *token) {
  GKG_TRY(gkg_terminal_string(lexer, token));
  if (skip_to(lexer, "^^")) {
    return read_datatype(lexer, token);
  }
  return skip_to(lexer, "@") ? read_language(lexer, token) : GKG_OK;
}

static void take_bare_literal(GkgRdfLexer *lexer, size_t size,
                              const char *datatype, GkgRdfToken *token) {
  token->kind = GKG_RDF_TOKEN_LITERAL;
  token->node = (GkgNode){GKG_LITERAL, lexer->at, size, datatype, NULL};
  lexer->at += size;
}

/// Whether the next `size` bytes are `word`, which is in lower case.
static bool sees_word(const GkgRdfLexer *lexer, size_t size, const char *word,
                      bool any_case) {
  size_t same = 0;
  while (same < size &&
         (lexer->at[same] | (any_case ? 0x20 : 0)) == word[same]) {
    ++same;
  }
  return same == size && !word[size];
}

static GkgStatus read_keyword(GkgRdfLexer *lexer, size_t size,
                              GkgRdfToken *token) {
  static const struct {
    const char *word;
    uint8_t kind;
    bool any_case;
  } keywords[] = {{"a", 'a', false},
                  {"@prefix", GKG_RDF_TOKEN_PREFIX, false},
                  {"@base", GKG_RDF_TOKEN_BASE, false},
                  {"prefix", GKG_RDF_TOKEN_PREFIX, true},
                  {"base", GKG_RDF_TOKEN_BASE, true},
                  {"graph", GKG_RDF_TOKEN_GRAPH, true}};
  if (sees_word(lexer, size, "true", false) ||
      sees_word(lexer, size, "false", false)) {
    take_bare_literal(lexer, size, GKG_NS_XSD "boolean", token);
    return GKG_OK;
  }
  for (size_t i = 0; i < GKG_COUNT(keywords); ++i) {
    if (sees_word(lexer, size, keywords[i].word, keywords[i].any_case)) {
      token->kind = keywords[i].kind;
      lexer->at += size;
      return GKG_OK;
    }
  }
  return GKG_TERMINAL_FAIL(
      lexer, lexer->at,
      *lexer->at == '@'
          ? "the directives are @prefix and @base"
          : "put text in quotes, give a name its prefix, or start a comment "
            "with #",
      "unexpected word '%.*s'", quoted_size(lexer->at, size), lexer->at);
}

static GkgStatus refuse_character(const GkgRdfLexer *lexer) {
  const char *at = lexer->at;
  uint32_t code = 0;
  const size_t size = gkg_utf8_decode(at, (size_t)(lexer->end - at), &code);
  if (!code) {
    return GKG_TERMINAL_FAIL(lexer, at,
                             "the file is damaged or binary; copy it again",
                             "unexpected NUL byte");
  }
  if (code < ' ' || (code >= 0x7f && code <= 0xa0)) {
    return GKG_TERMINAL_FAIL(lexer, at, "remove it, or replace it with a space",
                             "unexpected invisible character U+%04X", code);
  }
  return GKG_TERMINAL_FAIL(lexer, at,
                           "put text between straight quotes, and an IRI that "
                           "holds such characters between < and >",
                           "unexpected character '%.*s'", (int)size, at);
}

/// Reads one punctuation mark, or the "[]" or "()" that it starts.
static GkgStatus read_mark(GkgRdfLexer *lexer, GkgRdfToken *token) {
  token->kind = (uint8_t)*lexer->at++;
  if (token->kind == '(' && skip_to(lexer, ")")) {
    ++lexer->at;
    token->kind = GKG_RDF_TOKEN_NIL;
    token->node = gkg_node_iri(GKG_NS_RDF "nil");
  } else if (token->kind == '[' && skip_to(lexer, "]")) {
    ++lexer->at;
    token->kind = GKG_RDF_TOKEN_BLANK;
    token->node.kind = GKG_BLANK;
    gkg_buffer_printf(&lexer->scratch, GKG_UNNAMED_MARK "%zu",
                      ++lexer->reader->unnamed);
    return gkg_terminal_keep(lexer, &token->node);
  }
  return GKG_OK;
}

static GkgStatus read_token(GkgRdfLexer *lexer, GkgRdfToken *token) {
  const char first = *lexer->at;
  if (first == '<') {
    return gkg_terminal_iri(lexer, token);
  }
  if (first == '"' || first == '\'') {
    return read_literal(lexer, token);
  }
  size_t size = gkg_terminal_word_size(lexer);
  if (sees_prefix(lexer, size)) {
    return read_prefixed(lexer, size, token);
  }
  if (first == '@') {
    size = (size_t)(gkg_scan_language(lexer->at + 1, lexer->end) - lexer->at);
  }
  if (size) {
    return read_keyword(lexer, size, token);
  }
  if (gkg_terminal_sees(lexer, "_:")) {
    return gkg_terminal_label(lexer, token);
  }
  const char *datatype = NULL;
  size = gkg_spell_number_size(lexer->at, (size_t)(lexer->end - lexer->at),
                               &datatype);
  if (size) {
    take_bare_literal(lexer, size, datatype, token);
    return GKG_OK;
  }
  return first && strchr(".;,[](){}", first) ? read_mark(lexer, token)
                                             : refuse_character(lexer);
}

GkgStatus gkg_rdf_lexer_next(GkgRdfLexer *lexer, GkgRdfToken *token) {
  gkg_rdf_lexer_skip(lexer);
  const char *start = lexer->at;
  *token = (GkgRdfToken){.offset = (size_t)(start - lexer->reader->input.text),
                         .line = lexer->line,
                         .kind = GKG_RDF_TOKEN_END,
                         .starts_line = lexer->starts_line};
  if (start < lexer->end) {
    lexer->starts_line = false;
    GKG_TRY(read_token(lexer, token));
    token->size = (size_t)(lexer->at - start);
  }
  return GKG_OK;
}

static GkgStatus declare(GkgRdfLexer *lexer, const char *name, size_t size,
                         const char *iri) {
  GkgError *error = lexer->reader->error;
  uint32_t key[2];
  uint32_t at = find_prefix(lexer, name, size, key);
  if (at == GKG_NOT_FOUND) {
    const char *kept = gkg_arena_copy(&lexer->declared, name, size);
    if (!kept) {
      return GKG_OUT_OF_MEMORY(error);
    }
    GKG_TRY(GKG_PUSH(lexer->prefixes, error, (GkgPrefix){kept, iri}));
    GKG_TRY(gkg_tuples_add(&lexer->hashes, key, &at, error));
  }
  lexer->prefixes.items[at].iri = iri;
  return gkg_reader_declare(lexer->reader, lexer->prefixes.items[at].name, iri);
}

GkgStatus gkg_rdf_lexer_directive(GkgRdfLexer *lexer,
                                  const GkgRdfToken *keyword) {
  const char *text = lexer->reader->input.text;
  const bool is_prefix = keyword->kind == GKG_RDF_TOKEN_PREFIX;
  const char *help = is_prefix ? "write it as: @prefix name: <iri> ."
                               : "write it as: @base <iri> .";
  gkg_rdf_lexer_skip(lexer);
  const char *name = lexer->at;
  const size_t size = gkg_terminal_word_size(lexer);
  if (is_prefix && !sees_prefix(lexer, size)) {
    return GKG_TERMINAL_FAIL(lexer, name, help,
                             "expected a prefix's name and its colon");
  }
  lexer->at += is_prefix ? size + 1 : 0;
  GkgRdfToken token;
  GKG_TRY(gkg_rdf_lexer_next(lexer, &token));
  if (token.kind != GKG_RDF_TOKEN_IRI || text[token.offset] != '<') {
    return gkg_rdf_token_refuse(lexer->reader, &token, help);
  }
  const char *iri =
      gkg_arena_copy(&lexer->declared, token.node.text, token.node.length);
  if (!iri) {
    return GKG_OUT_OF_MEMORY(lexer->reader->error);
  }
  if (text[keyword->offset] == '@') {
    if (!skip_to(lexer, ".")) {
      return GKG_TERMINAL_FAIL(lexer, lexer->at, help,
                               "this directive has no final '.'");
    }
    ++lexer->at;
  }
  if (is_prefix) {
    return declare(lexer, name, size, iri);
  }
  lexer->base = iri;
  return GKG_OK;
}
