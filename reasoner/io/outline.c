#include "io/outline.h"

/// An IRI is ":N", a blank node "_:N" and a literal "N". Token N is on the line
/// N + 2.
#define TOKEN_SPACE "t:"
static const char heading[] = "@prefix : <" TOKEN_SPACE "> .\n";
enum { FIRST_LINE = 2, LABEL_SIZE = 24 };

static size_t number_at(const unsigned char *digits) {
  size_t number = 0;
  for (; *digits; ++digits) {
    number = number * 10 + (size_t)(*digits - '0');
  }
  return number;
}

static void on_log(void *context, raptor_log_message *message) {
  GkgOutline *outline = context;
  if (message->level >= RAPTOR_LOG_LEVEL_WARN && outline->fault == SIZE_MAX) {
    const int line = message->locator ? message->locator->line : 0;
    outline->fault = line > FIRST_LINE ? (size_t)(line - FIRST_LINE) : 0;
  }
}

static unsigned char *on_blank(void *context, unsigned char *given) {
  GkgOutline *outline = context;
  if (given) {
    return given;
  }
  char digits[LABEL_SIZE];
  snprintf(digits, sizeof digits, "%zu", outline->unnamed_made++);
  return gkg_raptor_label(GKG_UNNAMED_MARK, digits);
}

/// The node that `term` stands for. `line` is set if the term has a place in
/// the input, and `label` holds the text of an unnamed node.
static GkgNode trace(const GkgOutline *outline, const raptor_term *term,
                     char label[LABEL_SIZE], uint32_t *line) {
  const unsigned char *text = term->value.literal.string;
  if (term->type == RAPTOR_TERM_TYPE_URI) {
    text = raptor_uri_as_string(term->value.uri);
    if (text[0] != TOKEN_SPACE[0]) {
      return gkg_node_iri((const char *)text); // From a list.
    }
    text += strlen(TOKEN_SPACE);
  } else if (term->type == RAPTOR_TERM_TYPE_BLANK) {
    text = term->value.blank.string;
  }
  if (text[0] != GKG_UNNAMED_MARK[0]) {
    const GkgRdfToken *token = &outline->tokens.items[number_at(text)];
    *line = token->line;
    return token->node;
  }
  const size_t number = number_at(text + 1);
  if (number < outline->unnamed_lines.count) {
    *line = outline->unnamed_lines.items[number];
  }
  const int length = snprintf(label, LABEL_SIZE, GKG_UNNAMED_MARK "%zu",
                              outline->reader->unnamed + number + 1);
  return (GkgNode){GKG_BLANK, label, (size_t)length, NULL, NULL};
}

static void on_statement(void *context, raptor_statement *triple) {
  GkgOutline *outline = context;
  if (outline->status != GKG_OK || outline->fault != SIZE_MAX) {
    return;
  }
  char labels[3][LABEL_SIZE];
  GkgStatement found = {.graph = outline->graph};
  found.subject = trace(outline, triple->subject, labels[0], &found.line);
  found.predicate = trace(outline, triple->predicate, labels[1], &found.line);
  found.object = trace(outline, triple->object, labels[2], &found.line);
  outline->status = gkg_reader_send(outline->reader, &found);
}

void gkg_outline_start(GkgOutline *outline, GkgRdfReader *reader) {
  *outline = (GkgOutline){
      .reader = reader,
      .raptor.handlers = {on_log, on_blank, on_statement, outline}};
}

void gkg_outline_free(GkgOutline *outline) {
  gkg_raptor_close(&outline->raptor);
  gkg_buffer_free(&outline->text);
  gkg_buffer_free(&outline->graph_text);
  free(outline->tokens.items);
  free(outline->open.items);
  free(outline->unnamed_lines.items);
}

/// Raptor makes the nodes of a bracket when it closes: one for "[", and for "("
/// one per item, from the last to the first.
static GkgStatus close_bracket(GkgOutline *outline) {
  const size_t bracket = outline->brackets[--outline->depth];
  GkgNumbers *open = &outline->open;
  for (size_t at = open->count; at-- > bracket;) {
    if (at != bracket + 1) { // The first cell is where the list opens.
      GKG_TRY(GKG_PUSH(outline->unnamed_lines, outline->reader->error,
                       outline->tokens.items[open->items[at]].line));
    }
  }
  open->count = bracket;
  return GKG_OK;
}

static GkgStatus track_brackets(GkgOutline *outline, const GkgRdfToken *token) {
  GkgError *error = outline->reader->error;
  GkgNumbers *open = &outline->open;
  const uint32_t number = (uint32_t)outline->tokens.count;
  if (outline->depth) {
    if (token->kind == ']' || token->kind == ')') {
      return close_bracket(outline);
    }
    const uint32_t bracket = open->items[outline->brackets[outline->depth - 1]];
    if (outline->tokens.items[bracket].kind == '(') {
      GKG_TRY(GKG_PUSH(*open, error, number));
    }
  }
  if (token->kind != '[' && token->kind != '(') {
    return GKG_OK;
  }
  if (outline->depth == GKG_DEEPEST_RDF) {
    return gkg_reader_fail(outline->reader, token->offset,
                           "give the inner nodes labels, such as _:a",
                           "brackets nest more than %d deep", GKG_DEEPEST_RDF);
  }
  outline->brackets[outline->depth++] = (uint32_t)open->count;
  return GKG_PUSH(*open, error, number);
}

static void write_token(GkgBuffer *text, const GkgRdfToken *token,
                        size_t number) {
  char line[LABEL_SIZE];
  char *start = line + sizeof line;
  *--start = '\n';
  if (token->node.kind == GKG_ABSENT) {
    *--start = (char)token->kind;
  } else {
    do {
      *--start = (char)('0' + number % 10);
      number /= 10;
    } while (number);
  }
  if (token->node.kind == GKG_IRI || token->node.kind == GKG_BLANK) {
    *--start = ':';
  }
  // "()" can stand wherever a blank node can.
  if (token->kind == GKG_RDF_TOKEN_BLANK || token->kind == GKG_RDF_TOKEN_NIL) {
    *--start = '_';
  }
  gkg_buffer_add(text, start, (size_t)(line + sizeof line - start));
}

GkgStatus gkg_outline_add(GkgOutline *outline, const GkgRdfToken *token) {
  if (!outline->tokens.count) {
    gkg_buffer_add_text(&outline->text, heading);
  }
  GKG_TRY(track_brackets(outline, token));
  write_token(&outline->text, token, outline->tokens.count);
  return GKG_PUSH(outline->tokens, outline->reader->error, *token);
}

static bool ends_value(const GkgRdfToken *token) {
  return token->node.kind || token->kind == ']' || token->kind == ')';
}

/// The likeliest repair for a token that the grammar does not allow.
static const char *advice(const GkgRdfToken *token, const GkgRdfToken *before) {
  const bool starts_value =
      token->node.kind || token->kind == 'a' || token->kind == '[';
  if (before && ends_value(before) && starts_value && token->starts_line) {
    return "end the line before it with '.', ';' or ','";
  }
  if (token->kind == GKG_RDF_TOKEN_LITERAL) {
    return "a literal can only be an object, and objects have ',' between them";
  }
  return "a statement is a subject, a predicate, an object and '.'; ';' "
         "starts another predicate, ',' another object, and brackets pair up";
}

static GkgStatus refuse_fault(const GkgOutline *outline) {
  const size_t last = outline->tokens.count - 1;
  const size_t at = outline->fault < last ? outline->fault : last;
  const GkgRdfToken *token = &outline->tokens.items[at];
  return gkg_rdf_token_refuse(outline->reader, token,
                              advice(token, at ? token - 1 : NULL));
}

static GkgStatus parse(GkgOutline *outline, GkgError *error) {
  outline->fault = SIZE_MAX;
  outline->unnamed_made = 0;
  GKG_TRY(gkg_buffer_status(&outline->text, error));
  return gkg_raptor_parse(&outline->raptor, "turtle", TOKEN_SPACE,
                          outline->text.data, outline->text.length, error);
}

GkgStatus gkg_outline_flush(GkgOutline *outline) {
  if (!outline->tokens.count) {
    return GKG_OK;
  }
  GkgStatus status = parse(outline, outline->reader->error);
  if (outline->status != GKG_OK) {
    status = outline->status;
  } else if (status == GKG_BAD_INPUT || outline->fault != SIZE_MAX) {
    status = refuse_fault(outline);
  }
  outline->reader->unnamed += outline->unnamed_made;
  outline->tokens.count = 0;
  outline->unnamed_lines.count = 0;
  gkg_buffer_truncate(&outline->text, 0);
  return status;
}

GkgStatus gkg_outline_set_graph(GkgOutline *outline, GkgNode graph) {
  const GkgNode *held = &outline->graph;
  if (graph.kind == held->kind && graph.length == held->length &&
      (!graph.length || memcmp(graph.text, held->text, graph.length) == 0)) {
    return GKG_OK;
  }
  GKG_TRY(gkg_outline_flush(outline));
  gkg_buffer_truncate(&outline->graph_text, 0);
  gkg_buffer_add(&outline->graph_text, graph.text, graph.length);
  outline->graph = graph;
  outline->graph.text = outline->graph_text.data;
  return gkg_buffer_status(&outline->graph_text, outline->reader->error);
}

void gkg_outline_report_earlier_fault(GkgOutline *outline) {
  GkgError ignored;
  outline->status = GKG_STOP; // Nothing more goes to the sink.
  if (outline->tokens.count && parse(outline, &ignored) != GKG_NO_MEMORY &&
      outline->fault < outline->tokens.count) {
    refuse_fault(outline);
  }
}
