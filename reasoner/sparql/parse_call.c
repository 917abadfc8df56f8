// Built-in calls, aggregates, EXISTS and calls of named functions.
#include "sparql/parser.h"

#include "join/expr.h"

typedef struct {
  const char *name;
  GkgOperator op;
  int least, most;
} Function;

static const Function functions[] = {{"URI", GKG_OP_IRI, 1, 1},
                                     {"ISURI", GKG_OP_ISIRI, 1, 1},
#define GKG_X(name, least, most) {#name, GKG_OP_##name, least, most},
                                     GKG_FUNCTIONS(GKG_X)
#undef GKG_X
};

static const char *const aggregate_names[] = {
    [GKG_AGGREGATE_COUNT] = "COUNT",
    [GKG_AGGREGATE_SUM] = "SUM",
    [GKG_AGGREGATE_MIN] = "MIN",
    [GKG_AGGREGATE_MAX] = "MAX",
    [GKG_AGGREGATE_AVG] = "AVG",
    [GKG_AGGREGATE_SAMPLE] = "SAMPLE",
    [GKG_AGGREGATE_GROUP_CONCAT] = "GROUP_CONCAT",
};

static const Function *function_at(const GkgParser *parser) {
  for (size_t i = 0; i < GKG_COUNT(functions); ++i) {
    if (gkg_parser_at(parser, functions[i].name)) {
      return &functions[i];
    }
  }
  return NULL;
}

/// A GkgAggregateKind, or -1.
static int aggregate_at(const GkgParser *parser) {
  for (size_t i = 0; i < GKG_COUNT(aggregate_names); ++i) {
    if (gkg_parser_at(parser, aggregate_names[i])) {
      return (int)i;
    }
  }
  return -1;
}

static bool at_exists(const GkgParser *parser) {
  return gkg_parser_at(parser, "EXISTS") || gkg_parser_at(parser, "NOT");
}

bool gkg_parser_at_builtin(const GkgParser *parser) {
  return function_at(parser) || aggregate_at(parser) >= 0 || at_exists(parser);
}

static void check_arity(GkgParser *parser, const Function *function,
                        size_t count, size_t offset) {
  if (count >= (size_t)function->least &&
      (function->most < 0 || count <= (size_t)function->most)) {
    return;
  }
  if (function->least == function->most) {
    gkg_parser_fail(parser, offset, NULL, "%s takes %d argument%s, not %zu",
                    function->name, function->least,
                    function->least == 1 ? "" : "s", count);
  } else {
    gkg_parser_fail(parser, offset, NULL,
                    "%s takes %d or %d arguments, not %zu", function->name,
                    function->least, function->most, count);
  }
}

static const GkgExpr *parse_function(GkgParser *parser,
                                     const Function *function) {
  const size_t offset = parser->lexer.start;
  gkg_parser_advance(parser);
  GkgExprs arguments = {0};
  if (function->op == GKG_OP_BOUND) {
    gkg_parser_expect(parser, "(");
    GKG_APPEND(parser, arguments, gkg_parse_variable_use(parser));
    gkg_parser_expect(parser, ")");
  } else {
    gkg_parse_arguments(parser, false, &arguments);
  }
  check_arity(parser, function, arguments.count, offset);
  const GkgTerm base = function->op == GKG_OP_IRI && parser->base
                           ? gkg_parser_term(parser, gkg_node_iri(parser->base))
                           : GKG_ANY;
  return GKG_KEEP(parser, GkgExpr, .op = function->op, .term = base,
                  .arguments = arguments.items, .count = arguments.count);
}

static GkgTerm parse_separator(GkgParser *parser) {
  if (!gkg_parser_accept(parser, ";")) {
    return gkg_parser_term(parser, gkg_node_literal(" ", NULL));
  }
  gkg_parser_expect(parser, "SEPARATOR");
  gkg_parser_expect(parser, "=");
  return gkg_parse_string(parser);
}

/// The variable for `aggregate`, which the text spells from `start` to `end`.
/// One that a SELECT spells twice, say in HAVING too, is computed once.
static GkgVariable add_aggregate(GkgParser *parser, GkgAggregate aggregate,
                                 size_t start, size_t end) {
  const GkgTerm spelling =
      gkg_parser_name(parser, parser->lexer.text + start, end - start);
  if (parser->status != GKG_OK) {
    return GKG_NO_VARIABLE;
  }
  const uint32_t space = parser->spaces.items[parser->spaces.count - 1];
  aggregate.result = gkg_parser_find(parser, space, spelling);
  if (aggregate.result == GKG_NOT_FOUND) {
    aggregate.result =
        gkg_scope_hidden(parser, aggregate_names[aggregate.kind]);
    gkg_parser_define(parser, space, spelling, aggregate.result);
    GKG_APPEND(parser, *parser->context.aggregates, aggregate);
  }
  return aggregate.result;
}

static const GkgExpr *parse_aggregate(GkgParser *parser,
                                      GkgAggregateKind kind) {
  const size_t start = parser->lexer.start;
  const GkgExprContext outside = parser->context;
  if (!outside.aggregates) {
    gkg_parser_fail(parser, start,
                    "aggregates stand in SELECT, HAVING and ORDER BY, and not "
                    "inside each other; compute this one in a subquery",
                    "%s is not allowed here", aggregate_names[kind]);
    return NULL;
  }
  gkg_parser_advance(parser);
  gkg_parser_open(parser, "(");
  GkgAggregate aggregate = {kind, gkg_parser_accept(parser, "DISTINCT")};
  if (kind != GKG_AGGREGATE_COUNT || !gkg_parser_accept(parser, "*")) {
    parser->context = (GkgExprContext){0};
    aggregate.argument = gkg_parse_expression(parser);
    parser->context = outside;
  }
  if (kind == GKG_AGGREGATE_GROUP_CONCAT) {
    aggregate.separator = parse_separator(parser);
  }
  const size_t end = parser->lexer.end;
  gkg_parser_close(parser, ")");
  return gkg_parser_variable_expr(parser,
                                  add_aggregate(parser, aggregate, start, end));
}

static const GkgExpr *parse_exists(GkgParser *parser) {
  const bool negated = gkg_parser_accept(parser, "NOT");
  gkg_parser_expect(parser, "EXISTS");
  const GkgExprContext outside = parser->context;
  const uint32_t block = parser->block;
  parser->context = (GkgExprContext){0};
  const GkgPattern *pattern =
      parser->status == GKG_OK ? gkg_parse_closed_group(parser) : NULL;
  parser->context = outside;
  parser->block = block;
  const GkgExpr *test =
      GKG_KEEP(parser, GkgExpr, .op = GKG_OP_EXISTS, .pattern = pattern);
  return negated ? gkg_parser_unary(parser, GKG_OP_NOT, test) : test;
}

const GkgExpr *gkg_parse_builtin(GkgParser *parser) {
  const Function *function = function_at(parser);
  if (function) {
    return parse_function(parser, function);
  }
  const int aggregate = aggregate_at(parser);
  if (aggregate >= 0) {
    return parse_aggregate(parser, (GkgAggregateKind)aggregate);
  }
  if (at_exists(parser)) {
    return parse_exists(parser);
  }
  const GkgLexer *lexer = &parser->lexer;
  if (lexer->kind == GKG_TOKEN_WORD && lexer->end < lexer->length &&
      lexer->text[lexer->end] == '(') {
    gkg_parser_fail(parser, lexer->start, NULL, "SPARQL has no function %s",
                    lexer->value.data);
  }
  gkg_parser_expected(parser, "an expression");
  return NULL;
}

const GkgExpr *gkg_parse_call(GkgParser *parser, GkgTerm function) {
  // DISTINCT marks a custom aggregate, and none of those is known.
  const bool known = gkg_expr_knows(function);
  if (!known && !parser->query->unknown_function) {
    parser->query->unknown_function = function;
  }
  GkgExprs arguments = {0};
  gkg_parse_arguments(parser, !known && parser->context.aggregates, &arguments);
  return GKG_KEEP(parser, GkgExpr, .op = GKG_OP_CALL, .term = function,
                  .arguments = arguments.items, .count = arguments.count);
}
