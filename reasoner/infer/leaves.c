// Finds where a clause reads facts, and how a change there reaches its head.
#include "infer/program.h"

#include "infer/visit.h"
#include "join/walk.h"

typedef struct {
  GkgClause *clause;
  GkgArena *arena;
  GkgError *error;
  size_t width;
  bool *none; ///< No variable.
} Finder;

/// How the part of the body being walked bears on the clause's solutions.
typedef struct {
  /// A change that binds one of these affects only solutions with that value.
  const bool *allowed;
  bool premise;
  bool required;
  bool monotone;
  bool correlated; ///< Inside EXISTS, where outer variables are visible.
} Place;

static const GkgSlot anything = {GKG_ANY, GKG_NO_VARIABLE};

static GkgStatus find(Finder *finder, const GkgPattern *pattern, Place place);

static bool *new_set(Finder *finder) {
  return GKG_NEW(finder->arena, bool, finder->width);
}

static GkgStatus add_triple(Finder *finder, const GkgPattern *pattern,
                            Place place) {
  bool *seeds = new_set(finder);
  if (!seeds) {
    return GKG_OUT_OF_MEMORY(finder->error);
  }
  for (int i = 0; i < 3; ++i) {
    const GkgSlot slot = pattern->atom.slots[i];
    if (!slot.term) {
      seeds[slot.variable] = place.premise || place.allowed[slot.variable];
    }
  }
  const GkgLeaf leaf = {pattern->atom,       place.premise ? pattern : NULL,
                        place.required,      place.monotone,
                        pattern->given_only, .seeds = seeds};
  return GKG_PUSH(finder->clause->leaves, finder->error, leaf);
}

/// A leaf for any triple with `predicate`, which may be GKG_ANY.
static GkgStatus add_predicate(Finder *finder, GkgTerm predicate, Place place) {
  const GkgLeaf leaf = {{{anything, {predicate, GKG_NO_VARIABLE}, anything}},
                        .monotone = place.monotone,
                        .seeds = finder->none};
  return GKG_PUSH(finder->clause->leaves, finder->error, leaf);
}

static GkgStatus add_path(Finder *finder, const GkgPath *path, Place place) {
  if (path->kind == GKG_PATH_LINK || path->kind == GKG_PATH_NEGATED) {
    return add_predicate(
        finder, path->kind == GKG_PATH_LINK ? path->predicate : GKG_ANY, place);
  }
  GKG_TRY(add_path(finder, path->left, place));
  return path->right ? add_path(finder, path->right, place) : GKG_OK;
}

static bool can_be_empty(const GkgPath *path) {
  switch (path->kind) {
  case GKG_PATH_ZERO_OR_ONE:
  case GKG_PATH_ZERO_OR_MORE:
    return true;
  case GKG_PATH_SEQUENCE:
    return can_be_empty(path->left) && can_be_empty(path->right);
  case GKG_PATH_ALTERNATIVE:
    return can_be_empty(path->left) || can_be_empty(path->right);
  default:
    return path->left && can_be_empty(path->left);
  }
}

/// Whether a constant, or a triple beside it, fixes one end of the path.
static bool is_anchored(const GkgPattern *group, const GkgPattern *path) {
  const GkgSlot *ends = path->atom.slots;
  bool anchored = ends[0].term || ends[2].term;
  for (size_t i = 0; i < group->count && !anchored; ++i) {
    const GkgPattern *other = group->children[i];
    anchored = other->kind == GKG_PATTERN_TRIPLE &&
               (gkg_pattern_binds(other, ends[0].variable) ||
                gkg_pattern_binds(other, ends[2].variable));
  }
  return anchored;
}

static GkgStatus find_in_expr(Finder *finder, const GkgExpr *expr,
                              Place place) {
  if (expr->op == GKG_OP_EXISTS) {
    place.correlated = true;
    return find(finder, expr->pattern, place);
  }
  place.monotone &= expr->op == GKG_OP_AND || expr->op == GKG_OP_OR;
  for (size_t i = 0; i < expr->count; ++i) {
    GKG_TRY(find_in_expr(finder, expr->arguments[i], place));
  }
  return GKG_OK;
}

/// For a FILTER, BIND, OPTIONAL or MINUS, which sees the `scope` children.
static GkgStatus find_in_operator(Finder *finder, const GkgPattern *group,
                                  const GkgPattern *child, size_t scope,
                                  Place place) {
  const bool is_filter = child->kind == GKG_PATTERN_FILTER;
  if (!is_filter || !place.correlated) {
    bool *allowed = new_set(finder);
    if (!allowed) {
      return GKG_OUT_OF_MEMORY(finder->error);
    }
    GkgPattern visible = *group;
    visible.count = scope;
    gkg_pattern_variables(&visible, NULL, allowed);
    for (size_t i = 0; i < finder->width; ++i) {
      allowed[i] &= place.allowed[i];
    }
    place.allowed = allowed;
  }
  place = (Place){place.allowed, .monotone = place.monotone && is_filter};
  return child->expr ? find_in_expr(finder, child->expr, place)
                     : find(finder, child->children[0], place);
}

static GkgStatus find_in_group(Finder *finder, const GkgPattern *group,
                               Place place) {
  for (size_t i = 0; i < group->count; ++i) {
    const GkgPattern *child = group->children[i];
    switch (child->kind) {
    case GKG_PATTERN_FILTER:
      GKG_TRY(find_in_operator(finder, group, child, group->count, place));
      break;
    case GKG_PATTERN_BIND:
    case GKG_PATTERN_OPTIONAL:
    case GKG_PATTERN_MINUS:
      GKG_TRY(find_in_operator(finder, group, child, i, place));
      break;
    case GKG_PATTERN_PATH:
      GKG_TRY(add_path(finder, child->path, place));
      // An empty path joins every term in the graph to itself.
      if (can_be_empty(child->path) && !is_anchored(group, child)) {
        GKG_TRY(add_predicate(finder, GKG_ANY, place));
      }
      break;
    default:
      GKG_TRY(find(finder, child, place));
    }
  }
  return GKG_OK;
}

static GkgStatus find_unseeded(void *context, const GkgExpr *expr) {
  Finder *finder = context;
  return expr->op == GKG_OP_EXISTS
             ? find(finder, expr->pattern, (Place){finder->none})
             : GKG_OK;
}

static GkgStatus find_in_select(Finder *finder, const GkgSelect *select,
                                Place place) {
  bool *allowed = new_set(finder);
  if (!allowed) {
    return GKG_OUT_OF_MEMORY(finder->error);
  }
  for (size_t i = 0; i < select->projection_count; ++i) {
    const GkgVariable variable = select->projection[i].variable;
    allowed[variable] =
        place.allowed[variable] && !select->projection[i].expr &&
        (!select->grouped || gkg_select_groups_by(select, variable));
  }
  // An aggregate without keys gives a row even when nothing matches.
  const bool required =
      place.required && (!select->grouped || select->key_count);
  GKG_TRY(find(finder, select->where, (Place){allowed, .required = required}));
  return gkg_visit_select(&(GkgVisitor){NULL, find_unseeded, finder}, select);
}

static GkgStatus find(Finder *finder, const GkgPattern *pattern, Place place) {
  switch (pattern->kind) {
  case GKG_PATTERN_TRIPLE:
    return add_triple(finder, pattern, place);
  case GKG_PATTERN_GROUP:
    return find_in_group(finder, pattern, place);
  case GKG_PATTERN_SELECT:
    return find_in_select(finder, pattern->select, place);
  case GKG_PATTERN_UNION:
    place.required = false;
    for (size_t i = 0; i < pattern->count; ++i) {
      GKG_TRY(find(finder, pattern->children[i], place));
    }
    return GKG_OK;
  default:
    return GKG_OK;
  }
}

GkgStatus gkg_clause_find_leaves(GkgClause *clause, GkgArena *arena,
                                 GkgError *error) {
  Finder finder = {clause, arena, error, clause->rule->query->variable_count};
  finder.none = new_set(&finder);
  bool *all = new_set(&finder);
  if (!finder.none || !all) {
    return GKG_OUT_OF_MEMORY(error);
  }
  memset(all, true, finder.width);
  return find(&finder, clause->body, (Place){all, true, true, true});
}
