// Cuts Turtle, TriG, N-Triples and N-Quads into directives, graphs and
// statements. Raptor's own TriG and N-Triples parsers are not used: one refuses
// valid input, and the other accepts a file that was cut short.
#include "io/outline.h"
#include "io/plain.h"

/// How many tokens are collected for Raptor, which bounds its memory.
enum { BATCH_TOKENS = 2048 };

typedef struct {
  GkgRdfReader *reader;
  GkgRdfLexer lexer;
  GkgOutline outline;
  bool by_line;       ///< N-Triples or N-Quads.
  bool in_graph;      ///< Between TriG's braces.
  size_t graph_start; ///< The offset of the opening one.
} Turtle;

/// These overtake any statements that are waiting for Raptor.
static GkgStatus read_plain_lines(Turtle *turtle) {
  GkgRdfLexer *lexer = &turtle->lexer;
  const bool quads = turtle->reader->input.syntax == GKG_SYNTAX_NQUADS;
  GkgPlainLine line;
  line.statement = (GkgStatement){0};
  while (lexer->starts_line) {
    const char *next = gkg_plain_read(lexer->at, lexer->end, &line);
    if (!next || (line.statement.graph.kind && !quads)) {
      break;
    }
    if (turtle->in_graph) {
      line.statement.graph = turtle->outline.graph;
    }
    line.statement.line = lexer->line++;
    lexer->at = next;
    GKG_TRY(gkg_reader_send(turtle->reader, &line.statement));
  }
  return GKG_OK;
}

static bool names_graph(const GkgRdfToken *token) {
  return token->kind == GKG_RDF_TOKEN_IRI || token->kind == GKG_RDF_TOKEN_BLANK;
}

static GkgStatus refuse_on_line(const Turtle *turtle,
                                const GkgRdfToken *token) {
  return gkg_rdf_token_refuse(
      turtle->reader, token,
      turtle->reader->input.syntax == GKG_SYNTAX_NQUADS
          ? "a line of N-Quads is three or four whole terms and '.', with "
            "absolute IRIs; name a TriG file .trig"
          : "a line of N-Triples is three whole terms and '.', with absolute "
            "IRIs; name a Turtle file .ttl and an N-Quads file .nq");
}

/// Reads the line of N-Triples or N-Quads that `first` starts.
static GkgStatus read_line(Turtle *turtle, const GkgRdfToken *first) {
  const size_t most = turtle->reader->input.syntax == GKG_SYNTAX_NQUADS ? 4 : 3;
  GkgRdfToken tokens[5] = {*first};
  size_t count = 0;
  while (count < 3 || tokens[count].kind != '.') {
    const GkgRdfToken *token = &tokens[count];
    if (count == most || !token->in_ntriples ||
        (count == 0 && !token->starts_line) ||
        (count == 3 && !names_graph(token))) {
      return refuse_on_line(turtle, token);
    }
    GKG_TRY(gkg_rdf_lexer_next(&turtle->lexer, &tokens[++count]));
    if (tokens[count].starts_line && tokens[count].kind != GKG_RDF_TOKEN_END) {
      return gkg_reader_fail(turtle->reader, token->offset + token->size,
                             "put each statement and its '.' on one line",
                             "the line ends in the middle of a statement");
    }
  }
  GKG_TRY(gkg_outline_set_graph(&turtle->outline, tokens[3].node));
  for (size_t i = 0; i < 3; ++i) {
    GKG_TRY(gkg_outline_add(&turtle->outline, &tokens[i]));
  }
  return gkg_outline_add(&turtle->outline, &tokens[count]);
}

static GkgStatus open_graph(Turtle *turtle, const GkgRdfToken *brace,
                            GkgNode name) {
  if (brace->kind != '{' || turtle->in_graph) {
    return gkg_rdf_token_refuse(turtle->reader, brace,
                                "write a graph as: name { statements }, and "
                                "close it before the next");
  }
  if (turtle->reader->input.syntax != GKG_SYNTAX_TRIG) {
    return gkg_rdf_token_refuse(turtle->reader, brace,
                                "Turtle has no graphs; read the file as TriG");
  }
  turtle->in_graph = true;
  turtle->graph_start = brace->offset;
  return gkg_outline_set_graph(&turtle->outline, name);
}

static GkgStatus close_graph(Turtle *turtle, const GkgRdfToken *brace) {
  if (!turtle->in_graph) {
    return gkg_rdf_token_refuse(turtle->reader, brace,
                                "remove it, or open the graph with '{'");
  }
  turtle->in_graph = false;
  return gkg_outline_set_graph(&turtle->outline, (GkgNode){0});
}

static GkgStatus read_graph_heading(Turtle *turtle) {
  GkgRdfToken name;
  GkgRdfToken brace;
  GKG_TRY(gkg_rdf_lexer_next(&turtle->lexer, &name));
  if (!names_graph(&name)) {
    return gkg_rdf_token_refuse(turtle->reader, &name,
                                "follow GRAPH with an IRI or a blank node");
  }
  GKG_TRY(gkg_rdf_lexer_next(&turtle->lexer, &brace));
  return open_graph(turtle, &brace, name.node);
}

/// Passes a token from inside a statement on to Raptor.
static GkgStatus add_token(Turtle *turtle, const GkgRdfToken *token) {
  if (!token->node.kind && (token->kind >= GKG_RDF_TOKEN_END ||
                            token->kind == '{' || token->kind == '}')) {
    return gkg_rdf_token_refuse(turtle->reader, token,
                                "end the statement before it with '.'");
  }
  return gkg_outline_add(&turtle->outline, token);
}

/// Reads the statement, or the heading of a graph, that `token` starts.
static GkgStatus read_statement(Turtle *turtle, GkgRdfToken *token) {
  if (names_graph(token)) {
    const GkgRdfToken subject = *token;
    GKG_TRY(gkg_rdf_lexer_next(&turtle->lexer, token));
    if (token->kind == '{') {
      return open_graph(turtle, token, subject.node);
    }
    GKG_TRY(add_token(turtle, &subject));
  }
  while (token->kind != '.' && (token->kind != '}' || !turtle->in_graph)) {
    GKG_TRY(add_token(turtle, token));
    GKG_TRY(gkg_rdf_lexer_next(&turtle->lexer, token));
  }
  const bool ends_graph = token->kind == '}';
  token->kind = '.';
  GKG_TRY(add_token(turtle, token));
  return ends_graph ? close_graph(turtle, token) : GKG_OK;
}

static GkgStatus read_block(Turtle *turtle, GkgRdfToken *token) {
  switch (token->kind) {
  case GKG_RDF_TOKEN_PREFIX:
  case GKG_RDF_TOKEN_BASE:
    return turtle->in_graph
               ? gkg_rdf_token_refuse(turtle->reader, token,
                                      "move the directive out of the graph")
               : gkg_rdf_lexer_directive(&turtle->lexer, token);
  case GKG_RDF_TOKEN_GRAPH:
    return read_graph_heading(turtle);
  case '{':
    return open_graph(turtle, token, (GkgNode){0});
  case '}':
    return close_graph(turtle, token);
  default:
    return read_statement(turtle, token);
  }
}

static GkgStatus read_document(Turtle *turtle) {
  for (;;) {
    gkg_rdf_lexer_skip(&turtle->lexer);
    GKG_TRY(read_plain_lines(turtle));
    if (turtle->outline.tokens.count >= BATCH_TOKENS) {
      GKG_TRY(gkg_outline_flush(&turtle->outline));
    }
    if (!turtle->outline.tokens.count) {
      gkg_arena_reset(&turtle->lexer.texts);
    }
    GkgRdfToken token;
    GKG_TRY(gkg_rdf_lexer_next(&turtle->lexer, &token));
    if (token.kind == GKG_RDF_TOKEN_END) {
      break;
    }
    GKG_TRY(turtle->by_line ? read_line(turtle, &token)
                            : read_block(turtle, &token));
  }
  if (turtle->in_graph) {
    return gkg_reader_fail(turtle->reader, turtle->graph_start,
                           "close it; if the file was cut short, copy it again",
                           "this graph has no closing '}'");
  }
  return gkg_outline_flush(&turtle->outline);
}

GkgStatus gkg_reader_read_turtle(GkgRdfReader *reader) {
  const GkgSyntax syntax = reader->input.syntax;
  Turtle turtle = {.reader = reader,
                   .lexer = gkg_rdf_lexer_start(reader),
                   .by_line = syntax == GKG_SYNTAX_NTRIPLES ||
                              syntax == GKG_SYNTAX_NQUADS};
  gkg_outline_start(&turtle.outline, reader);
  const GkgStatus status = read_document(&turtle);
  if (status == GKG_BAD_INPUT) {
    gkg_outline_report_earlier_fault(&turtle.outline);
  }
  gkg_outline_free(&turtle.outline);
  gkg_rdf_lexer_free(&turtle.lexer);
  return status;
}
