// Group patterns, and everything in them but triples.
#include "sparql/parser.h"

static const GkgPattern *branch(GkgParser *parser, GkgPatternKind kind,
                                GkgSlot slot, GkgPatterns children) {
  return GKG_KEEP(parser, GkgPattern, .kind = kind, .slot = slot,
                  .children = children.items, .count = children.count);
}

static const GkgPattern *wrap(GkgParser *parser, GkgPatternKind kind,
                              GkgSlot slot, const GkgPattern *child) {
  GkgPatterns children = {0};
  GKG_APPEND(parser, children, child);
  return branch(parser, kind, slot, children);
}

const GkgPattern *gkg_parser_group(GkgParser *parser, GkgPatterns children) {
  return branch(parser, GKG_PATTERN_GROUP, (GkgSlot){0}, children);
}

const GkgPattern *gkg_parse_closed_group(GkgParser *parser) {
  const size_t mark = parser->scope.count;
  const GkgPattern *group = gkg_parse_group(parser);
  gkg_scope_rewind(parser, mark);
  return group;
}

static const GkgPattern *parse_union(GkgParser *parser) {
  GkgPatterns sides = {0};
  do {
    GKG_APPEND(parser, sides, gkg_parse_group(parser));
  } while (gkg_parser_accept(parser, "UNION"));
  return sides.count == 1
             ? sides.items[0]
             : branch(parser, GKG_PATTERN_UNION, (GkgSlot){0}, sides);
}

static const GkgPattern *parse_graph(GkgParser *parser) {
  const GkgSlot name = gkg_parse_variable_or_iri(parser);
  return wrap(parser, GKG_PATTERN_GRAPH, name, gkg_parse_group(parser));
}

static const GkgPattern *parse_service(GkgParser *parser) {
  gkg_parser_accept(parser, "SILENT");
  parse_graph(parser);
  parser->query->uses_service = true;
  return gkg_parser_group(parser, (GkgPatterns){0});
}

/// `mark` is where the scope of the surrounding group starts.
static const GkgPattern *parse_bind(GkgParser *parser, size_t mark) {
  gkg_parser_open(parser, "(");
  const GkgExpr *value = gkg_parse_expression(parser);
  gkg_parser_expect(parser, "AS");
  const GkgMention target = gkg_parse_variable(parser);
  if (gkg_scope_has(parser, mark, target.variable)) {
    gkg_parser_fail(parser, target.offset,
                    "bind a new variable, or compare with FILTER",
                    "?%s is already bound before this BIND",
                    gkg_scope_name(parser, target.variable));
  }
  gkg_scope_bind(parser, target.variable);
  gkg_parser_close(parser, ")");
  return GKG_KEEP(parser, GkgPattern, .kind = GKG_PATTERN_BIND, .expr = value,
                  .slot = gkg_variable_slot(target.variable));
}

static void parse_column(GkgParser *parser, size_t mark, GkgNumbers *columns) {
  const GkgMention column = gkg_parse_variable(parser);
  if (gkg_scope_has(parser, mark, column.variable)) {
    gkg_parser_fail(parser, column.offset, NULL, "VALUES names ?%s twice",
                    gkg_scope_name(parser, column.variable));
  }
  gkg_scope_bind(parser, column.variable);
  GKG_APPEND(parser, *columns, column.variable);
}

static void parse_cell(GkgParser *parser, GkgNumbers *cells) {
  GKG_APPEND(parser, *cells,
             gkg_parser_accept(parser, "UNDEF") ? GKG_ANY
                                                : gkg_parse_constant(parser));
}

static void parse_row(GkgParser *parser, size_t width, GkgNumbers *cells) {
  const size_t offset = parser->lexer.start;
  const size_t before = cells->count;
  gkg_parser_open(parser, "(");
  while (gkg_parser_before(parser, ")")) {
    parse_cell(parser, cells);
  }
  gkg_parser_close(parser, ")");
  const size_t count = cells->count - before;
  if (count != width) {
    gkg_parser_fail(parser, offset,
                    "give one value for each variable, or UNDEF for none",
                    "this row has %zu value%s for %zu variable%s", count,
                    count == 1 ? "" : "s", width, width == 1 ? "" : "s");
  }
}

const GkgPattern *gkg_parse_values(GkgParser *parser) {
  const size_t mark = parser->scope.count;
  GkgNumbers columns = {0};
  const bool in_rows = gkg_parser_accept(parser, "(");
  if (in_rows) {
    while (gkg_parser_before(parser, ")")) {
      parse_column(parser, mark, &columns);
    }
    gkg_parser_expect(parser, ")");
  } else {
    parse_column(parser, mark, &columns);
  }
  GkgNumbers cells = {0};
  size_t height = 0;
  gkg_parser_open(parser, "{");
  for (; gkg_parser_before(parser, "}"); ++height) {
    if (in_rows) {
      parse_row(parser, columns.count, &cells);
    } else {
      parse_cell(parser, &cells);
    }
  }
  gkg_parser_close(parser, "}");
  const GkgTable *table = GKG_KEEP(parser, GkgTable, columns.items,
                                   columns.count, cells.items, height);
  return GKG_KEEP(parser, GkgPattern, .kind = GKG_PATTERN_VALUES,
                  .table = table);
}

static bool at_element(const GkgParser *parser) {
  static const char *const starts[] = {
      "{", "FILTER", "OPTIONAL", "MINUS", "GRAPH", "SERVICE", "BIND", "VALUES"};
  for (size_t i = 0; i < GKG_COUNT(starts); ++i) {
    if (gkg_parser_at(parser, starts[i])) {
      return true;
    }
  }
  return false;
}

/// An element that, unlike FILTER, ends a block of triples.
static const GkgPattern *parse_separating_element(GkgParser *parser,
                                                  size_t mark) {
  if (gkg_parser_accept(parser, "OPTIONAL")) {
    return wrap(parser, GKG_PATTERN_OPTIONAL, (GkgSlot){0},
                gkg_parse_group(parser));
  }
  if (gkg_parser_accept(parser, "MINUS")) {
    return wrap(parser, GKG_PATTERN_MINUS, (GkgSlot){0},
                gkg_parse_closed_group(parser));
  }
  return gkg_parser_accept(parser, "GRAPH")     ? parse_graph(parser)
         : gkg_parser_accept(parser, "SERVICE") ? parse_service(parser)
         : gkg_parser_accept(parser, "BIND")    ? parse_bind(parser, mark)
         : gkg_parser_accept(parser, "VALUES")  ? gkg_parse_values(parser)
                                                : parse_union(parser);
}

static const GkgPattern *parse_element(GkgParser *parser, size_t mark) {
  if (gkg_parser_accept(parser, "FILTER")) {
    return GKG_KEEP(parser, GkgPattern, .kind = GKG_PATTERN_FILTER,
                    .expr = gkg_parse_constraint(parser));
  }
  const GkgPattern *element = parse_separating_element(parser, mark);
  parser->block = ++parser->block_count;
  return element;
}

static void parse_elements(GkgParser *parser, GkgPatterns *children) {
  const size_t mark = parser->scope.count;
  parser->block = ++parser->block_count;
  while (gkg_parser_before(parser, "}")) {
    if (at_element(parser)) {
      GKG_APPEND(parser, *children, parse_element(parser, mark));
    } else {
      gkg_parse_triples(parser, children);
      if (!at_element(parser) && !gkg_parser_at(parser, ".") &&
          !gkg_parser_at(parser, "}")) {
        gkg_parser_expected(parser, "'.' or '}' after a triple");
      }
    }
    gkg_parser_accept(parser, ".");
  }
}

const GkgPattern *gkg_parse_group(GkgParser *parser) {
  GkgPatterns children = {0};
  gkg_parser_open(parser, "{");
  if (gkg_parser_accept(parser, "SELECT")) {
    GKG_APPEND(parser, children, gkg_parse_subquery(parser));
  } else {
    parse_elements(parser, &children);
  }
  gkg_parser_close(parser, "}");
  return gkg_parser_group(parser, children);
}
