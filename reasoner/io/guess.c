// Telling the syntaxes apart.
#include "base/caseless.h"
#include "io/plain.h"
#include "io/scan.h"
#include "io/terminals.h"

#include <string.h>

typedef enum { SHAPE_OTHER, SHAPE_TRIPLE, SHAPE_QUAD } Shape;

/// A reader whose faults go nowhere.
typedef struct {
  GkgError error;
  GkgRdfReader reader;
  GkgRdfLexer lexer;
} Survey;

static void start_survey(Survey *survey, const char *text, size_t length) {
  survey->reader = (GkgRdfReader){
      .input = {.text = text, .length = length, .base = "survey:/"},
      .error = &survey->error};
  survey->lexer = gkg_rdf_lexer_start(&survey->reader);
  gkg_rdf_lexer_skip(&survey->lexer);
}

/// An XML tag, unlike an IRI, has white space after its name.
static bool sees_xml(const GkgRdfLexer *lexer) {
  if (gkg_terminal_sees(lexer, "<?xml") || gkg_terminal_sees(lexer, "<!--") ||
      gkg_terminal_sees(lexer, "<!DOCTYPE")) {
    return true;
  }
  if (!gkg_terminal_sees(lexer, "<")) {
    return false;
  }
  const char *after = gkg_scan_iri(lexer->at + 1, lexer->end);
  const char *close = memchr(after, '>', (size_t)(lexer->end - after));
  return memmem(after, (size_t)((close ? close : lexer->end) - after), "xmlns",
                strlen("xmlns"));
}

/// Reads on, and tells whether the next statement is a line of N-Quads.
static Shape next_shape(GkgRdfLexer *lexer) {
  gkg_rdf_lexer_skip(lexer);
  GkgPlainLine line;
  const char *next = gkg_plain_read(lexer->at, lexer->end, &line);
  if (next) {
    lexer->at = next;
    return line.statement.graph.kind ? SHAPE_QUAD : SHAPE_TRIPLE;
  }
  gkg_arena_reset(&lexer->texts);
  GkgRdfToken token;
  for (size_t terms = 0; gkg_rdf_lexer_next(lexer, &token) == GKG_OK; ++terms) {
    if (terms && token.starts_line) {
      break;
    }
    if (token.kind == '.' && (terms == 3 || terms == 4)) {
      return terms == 3 ? SHAPE_TRIPLE : SHAPE_QUAD;
    }
    if (!token.in_ntriples) {
      break;
    }
  }
  return SHAPE_OTHER;
}

static bool has_extension(const char *name, const char *extension) {
  const char *dot = name ? strrchr(name, '.') : NULL;
  return dot && gkg_caseless_compare(dot + 1, extension) == 0;
}

static GkgSyntax guess_text(GkgRdfLexer *lexer, const char *name) {
  Shape shape = next_shape(lexer);
  // Turtle starts like N-Triples at times, and N-Quads does too.
  if (shape == SHAPE_TRIPLE && has_extension(name, "nt")) {
    return GKG_SYNTAX_NTRIPLES;
  }
  if (shape == SHAPE_TRIPLE && has_extension(name, "nq")) {
    return GKG_SYNTAX_NQUADS;
  }
  if (!has_extension(name, "ttl") && !has_extension(name, "trig")) {
    while (shape == SHAPE_TRIPLE) {
      shape = next_shape(lexer);
    }
  }
  // TriG includes Turtle.
  return shape == SHAPE_QUAD ? GKG_SYNTAX_NQUADS : GKG_SYNTAX_TRIG;
}

GkgSyntax gkg_reader_guess(const GkgRdfInput *input) {
  Survey survey;
  start_survey(&survey, input->text, input->length);
  const GkgSyntax syntax = sees_xml(&survey.lexer)
                               ? GKG_SYNTAX_RDFXML
                               : guess_text(&survey.lexer, input->name);
  gkg_rdf_lexer_free(&survey.lexer);
  return syntax;
}

/// Whether what follows the word "prefix" or "base" makes it a directive.
static bool sees_declaration(GkgRdfLexer *lexer) {
  gkg_rdf_lexer_skip(lexer);
  lexer->at += gkg_terminal_word_size(lexer);
  lexer->at += gkg_terminal_sees(lexer, ":");
  gkg_rdf_lexer_skip(lexer);
  return gkg_terminal_sees(lexer, "<");
}

/// Whether the text starts with a directive, two absolute IRIs or a statement.
/// JSON, CSV and XML can start with tokens of Turtle too.
static bool sees_turtle(GkgRdfLexer *lexer) {
  enum { MOST_TOKENS = 16 };
  size_t terms = 0;
  size_t iris = 0;
  size_t certain = 0;
  GkgRdfToken token;
  for (int i = 0; i < MOST_TOKENS && certain < 2; ++i) {
    if (gkg_rdf_lexer_next(lexer, &token) != GKG_OK ||
        token.kind == GKG_RDF_TOKEN_END) {
      return false;
    }
    const char *text = lexer->reader->input.text + token.offset;
    if (token.kind == GKG_RDF_TOKEN_PREFIX ||
        token.kind == GKG_RDF_TOKEN_BASE) {
      return *text == '@' || sees_declaration(lexer);
    }
    const bool is_end_tag = *text == '<' && text[1] == '/';
    if (is_end_tag || token.kind == '.' || token.kind == ';' ||
        token.kind == ',') {
      return !is_end_tag && iris && terms >= 3;
    }
    terms += token.node.kind || token.kind == 'a' || token.kind == '[';
    iris += token.kind == GKG_RDF_TOKEN_IRI;
    certain += token.in_ntriples && token.kind != GKG_RDF_TOKEN_LITERAL;
  }
  return certain >= 2;
}

/// Whether the RDF namespace is declared before the root element's tag ends.
static bool root_declares_rdf(const char *text, const char *end) {
  static const char space[] = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
  const char *root = text;
  while ((root = memchr(root, '<', (size_t)(end - root))) && end - root > 1 &&
         !gkg_is_letter((unsigned char)root[1])) {
    const char *after = end - root > 4 && memcmp(root, "<!--", 4) == 0
                            ? memmem(root, (size_t)(end - root), "-->", 3)
                            : root + 1;
    root = after ? after : end;
  }
  const char *close = root ? memchr(root, '>', (size_t)(end - root)) : NULL;
  return memmem(text, (size_t)((close ? close : end) - text), space,
                sizeof space - 1);
}

bool gkg_rdf_recognise(const char *text, size_t length) {
  if (!length) {
    return false;
  }
  Survey survey;
  start_survey(&survey, text, length);
  const bool known = sees_xml(&survey.lexer)
                         ? root_declares_rdf(text, text + length)
                         : sees_turtle(&survey.lexer);
  gkg_rdf_lexer_free(&survey.lexer);
  return known;
}
