// Property paths.
#include "sparql/parser.h"

typedef GKG_VECTOR(const GkgPath *) Paths;
typedef GKG_VECTOR(GkgTerm) Predicates;

static const GkgPath *combine(GkgParser *parser, GkgPathKind kind,
                              const GkgPath *left, const GkgPath *right) {
  return GKG_KEEP(parser, GkgPath, .kind = kind, .left = left, .right = right);
}

/// Sequence and alternative are associative, so a long chain of either can be a
/// shallow tree.
static const GkgPath *balance(GkgParser *parser, GkgPathKind kind,
                              const GkgPath *const *parts, size_t count) {
  if (count <= 1) {
    return count ? parts[0] : NULL;
  }
  const size_t half = (count + 1) / 2;
  return combine(parser, kind, balance(parser, kind, parts, half),
                 balance(parser, kind, parts + half, count - half));
}

static GkgTerm parse_predicate(GkgParser *parser) {
  if (gkg_parser_accept(parser, "a")) {
    return GKG_RDF_TYPE;
  }
  if (!gkg_parser_at_iri(parser)) {
    gkg_parser_expected(parser, "a predicate");
  }
  return gkg_parse_iri(parser);
}

static const GkgPath *any_but(GkgParser *parser, Predicates excluded) {
  return GKG_KEEP(parser, GkgPath, .kind = GKG_PATH_NEGATED,
                  .excluded = excluded.items, .excluded_count = excluded.count);
}

static const GkgPath *parse_negated(GkgParser *parser) {
  Predicates forward = {0};
  Predicates backward = {0};
  const bool listed = gkg_parser_accept(parser, "(");
  if (!listed || !gkg_parser_at(parser, ")")) {
    do {
      Predicates *side = gkg_parser_accept(parser, "^") ? &backward : &forward;
      GKG_APPEND(parser, *side, parse_predicate(parser));
    } while (listed && gkg_parser_accept(parser, "|"));
  }
  if (listed) {
    gkg_parser_expect(parser, ")");
  }
  if (!backward.count) {
    return any_but(parser, forward);
  }
  const GkgPath *inverse =
      combine(parser, GKG_PATH_INVERSE, any_but(parser, backward), NULL);
  return forward.count ? combine(parser, GKG_PATH_ALTERNATIVE,
                                 any_but(parser, forward), inverse)
                       : inverse;
}

static const GkgPath *parse_link(GkgParser *parser) {
  return GKG_KEEP(parser, GkgPath, .kind = GKG_PATH_LINK,
                  .predicate = parse_predicate(parser));
}

static const GkgPath *parse_primary(GkgParser *parser) {
  if (gkg_parser_accept(parser, "!")) {
    return parse_negated(parser);
  }
  if (!gkg_parser_at(parser, "(")) {
    return parse_link(parser);
  }
  gkg_parser_open(parser, "(");
  const GkgPath *inside = gkg_parse_path(parser);
  gkg_parser_close(parser, ")");
  return inside;
}

static const GkgPath *parse_step(GkgParser *parser) {
  const bool inverse = gkg_parser_accept(parser, "^");
  const GkgPath *step = parse_primary(parser);
  if (gkg_parser_accept(parser, "?")) {
    step = combine(parser, GKG_PATH_ZERO_OR_ONE, step, NULL);
  } else if (gkg_parser_accept(parser, "*")) {
    step = combine(parser, GKG_PATH_ZERO_OR_MORE, step, NULL);
  } else if (gkg_parser_accept(parser, "+")) {
    step = combine(parser, GKG_PATH_ONE_OR_MORE, step, NULL);
  }
  return inverse ? combine(parser, GKG_PATH_INVERSE, step, NULL) : step;
}

static const GkgPath *parse_chain(GkgParser *parser, GkgPathKind kind) {
  const bool sequence = kind == GKG_PATH_SEQUENCE;
  Paths parts = {0};
  do {
    GKG_APPEND(parser, parts,
               sequence ? parse_step(parser)
                        : parse_chain(parser, GKG_PATH_SEQUENCE));
  } while (gkg_parser_accept(parser, sequence ? "/" : "|"));
  return balance(parser, kind, parts.items, parts.count);
}

const GkgPath *gkg_parse_path(GkgParser *parser) {
  return parser->plain_triples ? parse_link(parser)
                               : parse_chain(parser, GKG_PATH_ALTERNATIVE);
}

void gkg_parser_add_path(GkgParser *parser, GkgSlot from, const GkgPath *path,
                         GkgSlot to, GkgPatterns *out) {
  if (parser->status != GKG_OK) {
    return;
  }
  if (path->kind == GKG_PATH_LINK) {
    gkg_parser_add_triple(parser, from, gkg_constant_slot(path->predicate), to,
                          out);
  } else if (path->kind == GKG_PATH_INVERSE) {
    gkg_parser_add_path(parser, to, path->left, from, out);
  } else if (path->kind == GKG_PATH_SEQUENCE) {
    const GkgSlot between = gkg_variable_slot(gkg_scope_hidden(parser, "step"));
    gkg_parser_add_path(parser, from, path->left, between, out);
    gkg_parser_add_path(parser, between, path->right, to, out);
  } else {
    // The predicate is a constant, so that no walk takes it for a variable.
    const GkgAtom ends = {{from, gkg_constant_slot(GKG_RDF_NIL), to}};
    GKG_APPEND(parser, *out,
               GKG_KEEP(parser, GkgPattern, .kind = GKG_PATTERN_PATH,
                        .atom = ends, .path = path));
  }
}
