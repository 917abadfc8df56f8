#include "join/element.h"

#include "join/formula.h"
#include "join/rewrite.h"

enum { MOST_TO_SPLIT = 128 };

/// One group as it is read from left to right.
typedef struct {
  const GkgCursor *cursor;
  GkgElements *out;
  bool *possible, *certain; ///< What the children so far bind.
  /// The required variables that exactly one child may bind; may be NULL.
  bool *required;
  bool *marks; ///< Working room.
} Scope;

static GkgStatus read_group(Scope *scope, const GkgPattern *group,
                            const bool *required, bool condition);

static size_t width_of(const Scope *scope) {
  return scope->cursor->planner->width;
}

static bool *cleared_marks(const Scope *scope) {
  return memset(scope->marks, 0, width_of(scope));
}

static void mark_all(bool *marks, GkgVariables variables) {
  for (size_t i = 0; i < variables.count; ++i) {
    marks[variables.items[i]] = true;
  }
}

static GkgStatus start_scope(const GkgCursor *cursor, GkgElements *out,
                             Scope *scope) {
  GKG_TRY(gkg_planner_charge(cursor->planner));
  *scope = (Scope){cursor, out, .possible = GKG_MARKS(cursor),
                   .certain = GKG_MARKS(cursor), .marks = GKG_MARKS(cursor)};
  GKG_NEED(cursor, scope->possible && scope->certain && scope->marks);
  return GKG_OK;
}

/// Whether the value of `expr` gives away those of its variables.
static bool is_invertible(const GkgExpr *expr) {
  return expr->op == GKG_OP_VARIABLE || gkg_expr_is_plain_mint(expr);
}

static GkgStatus find_required(Scope *scope, const GkgPattern *group,
                               const bool *inherited) {
  const size_t width = width_of(scope);
  uint32_t *binders = GKG_SCRATCH(scope->cursor, uint32_t, width);
  bool *required = scope->required = GKG_MARKS(scope->cursor);
  GKG_NEED(scope->cursor, binders && required);
  for (size_t i = 0; i < group->count; ++i) {
    gkg_pattern_variables(group->children[i], cleared_marks(scope), NULL);
    for (size_t variable = 0; variable < width; ++variable) {
      binders[variable] += scope->marks[variable];
    }
  }
  memcpy(required, inherited, width);
  for (size_t i = group->count; i--;) {
    const GkgPattern *child = group->children[i];
    if (child->kind == GKG_PATTERN_BIND && is_invertible(child->expr) &&
        required[child->slot.variable] && binders[child->slot.variable] == 1) {
      gkg_expr_variables(child->expr, required);
    }
  }
  for (size_t variable = 0; variable < width; ++variable) {
    required[variable] = required[variable] && binders[variable] == 1;
  }
  return GKG_OK;
}

/// Gives the required variables that are left to the groups in `child`.
static GkgStatus delegate(const Scope *scope, const GkgPattern *child,
                          const bool **delegated) {
  *delegated = NULL;
  if (!scope->required ||
      (child->kind != GKG_PATTERN_GROUP && child->kind != GKG_PATTERN_UNION)) {
    return GKG_OK;
  }
  bool *marks = GKG_MARKS(scope->cursor);
  GKG_NEED(scope->cursor, marks);
  gkg_pattern_variables(child, marks, NULL);
  for (size_t variable = 0; variable < width_of(scope); ++variable) {
    marks[variable] = marks[variable] && scope->required[variable];
  }
  *delegated = marks;
  return GKG_OK;
}

/// Marks the variables whose values on its left matter to `pattern`.
static void mark_reads(const GkgPattern *pattern, bool *reads) {
  if (pattern->kind == GKG_PATTERN_FILTER ||
      pattern->kind == GKG_PATTERN_BIND) {
    gkg_expr_variables(pattern->expr, reads);
  } else if (pattern->kind == GKG_PATTERN_MINUS) {
    gkg_pattern_variables(pattern->children[0], reads, NULL);
  } else if (pattern->kind == GKG_PATTERN_OPTIONAL) {
    const GkgPattern *group = pattern->children[0];
    gkg_pattern_variables(group, reads, NULL);
    for (size_t i = 0; i < group->count; ++i) {
      if (group->children[i]->kind == GKG_PATTERN_FILTER) {
        gkg_expr_variables(group->children[i]->expr, reads);
      }
    }
  }
}

static GkgStatus sort_reads(const Scope *scope, GkgElement *element) {
  const GkgCursor *cursor = scope->cursor;
  GkgVariables reads;
  mark_reads(element->pattern, cleared_marks(scope));
  GKG_TRY(gkg_cursor_list(cursor, scope->marks, &reads));
  GkgVariable *needs = GKG_KEPT(cursor, GkgVariable, reads.count * 3);
  GKG_NEED(cursor, needs);
  GkgVariable *hidden = needs + reads.count;
  GkgVariable *fragile = hidden + reads.count;
  element->needs.items = needs;
  element->hidden.items = hidden;
  element->fragile.items = fragile;
  for (size_t i = 0; i < reads.count; ++i) {
    const GkgVariable variable = reads.items[i];
    const bool fixed = cursor->state[variable] == GKG_FIXED;
    if (scope->certain[variable] || (fixed && scope->possible[variable])) {
      needs[element->needs.count++] = variable;
    } else if (scope->possible[variable]) {
      fragile[element->fragile.count++] = variable;
    } else if (!fixed) {
      hidden[element->hidden.count++] = variable;
    }
  }
  return GKG_OK;
}

static GkgStatus list_bindings(const Scope *scope, GkgElement *element) {
  const GkgCursor *cursor = scope->cursor;
  const GkgPattern *pattern = element->pattern;
  gkg_pattern_mentions(pattern, cleared_marks(scope));
  GKG_TRY(gkg_cursor_list(cursor, scope->marks, &element->mentions));
  gkg_pattern_variables(pattern, cleared_marks(scope), NULL);
  GKG_TRY(gkg_cursor_list(cursor, scope->marks, &element->possible));
  cleared_marks(scope);
  if (element->required && cursor->planner->exact) {
    memcpy(scope->marks, element->required, width_of(scope));
  }
  for (size_t i = 0; i < element->possible.count; ++i) {
    const GkgVariable variable = element->possible.items[i];
    scope->marks[variable] |= gkg_pattern_binds(pattern, variable);
  }
  if (pattern->kind == GKG_PATTERN_BIND &&
      (element->strict ||
       (is_invertible(pattern->expr) && !element->hidden.count &&
        !element->fragile.count))) {
    scope->marks[pattern->slot.variable] = true;
  }
  return gkg_cursor_list(cursor, scope->marks, &element->certain);
}

/// Adds `element`, which has its pattern and flags.
static GkgStatus add_marked(Scope *scope, GkgElement element) {
  const GkgCursor *cursor = scope->cursor;
  const GkgPattern *pattern = element.pattern;
  GKG_NEED(cursor, gkg_cursor_has_room(cursor, scope->out->list.count + 1));
  GKG_TRY(gkg_planner_charge(cursor->planner));
  GKG_TRY(delegate(scope, pattern, &element.required));
  GKG_TRY(sort_reads(scope, &element));
  GKG_TRY(list_bindings(scope, &element));
  if (pattern->kind == GKG_PATTERN_MINUS && !element.needs.count &&
      !element.fragile.count) {
    return GKG_OK; // Sharing no variable, it removes nothing.
  }
  mark_all(scope->possible, element.possible);
  mark_all(scope->certain, element.certain);
  return GKG_PUSH(scope->out->list, cursor->planner->error, element);
}

static GkgStatus add_element(Scope *scope, const GkgPattern *pattern) {
  const bool binds = pattern->kind == GKG_PATTERN_BIND;
  const GkgElement element = {
      .pattern = pattern,
      .strict =
          binds && scope->required && scope->required[pattern->slot.variable],
      .barrier = (binds || pattern->kind == GKG_PATTERN_FILTER) &&
                 gkg_expr_is_volatile(pattern->expr),
      .implied = pattern == scope->cursor->known};
  return add_marked(scope, element);
}

static GkgStatus add_copies(Scope *scope, const GkgExpr *filter) {
  for (int target = 0; target < 2; ++target) {
    const GkgPattern *bind = NULL;
    GKG_TRY(gkg_rewrite_as_copy(scope->cursor, filter, target, scope->certain,
                                scope->out, &bind));
    if (bind) {
      GKG_TRY(add_marked(scope, (GkgElement){bind, .implied = true}));
    }
  }
  return GKG_OK;
}

/// Adds each side of && as a filter of its own, while the group is small.
static GkgStatus add_filter(Scope *scope, const GkgExpr *expr) {
  if (expr->op == GKG_OP_AND &&
      scope->out->list.count + expr->count <= MOST_TO_SPLIT) {
    for (size_t i = 0; i < expr->count; ++i) {
      GKG_TRY(add_filter(scope, expr->arguments[i]));
    }
    return GKG_OK;
  }
  const GkgPattern *values = NULL;
  GKG_TRY(gkg_rewrite_as_values(scope->cursor, expr, scope->certain, &values));
  if (values) {
    return add_element(scope, values);
  }
  GKG_TRY(add_copies(scope, expr));
  GkgPattern *filter = GKG_KEPT(scope->cursor, GkgPattern, 1);
  GKG_NEED(scope->cursor, filter);
  *filter = (GkgPattern){.kind = GKG_PATTERN_FILTER, .expr = expr};
  return add_element(scope, filter);
}

/// Merges a nested group's elements in, unless their order matters.
static GkgStatus add_group(Scope *scope, const GkgPattern *group) {
  GkgElements *out = scope->out;
  const size_t first = out->list.count;
  const bool *required = NULL;
  Scope nested;
  GKG_TRY(delegate(scope, group, &required));
  GKG_TRY(start_scope(scope->cursor, out, &nested));
  GKG_TRY(read_group(&nested, group, required, false));
  for (size_t i = first; i < out->list.count; ++i) {
    if (out->list.items[i].fragile.count || out->list.items[i].barrier) {
      out->list.count = first;
      return add_element(scope, group);
    }
  }
  for (size_t variable = 0; variable < width_of(scope); ++variable) {
    scope->possible[variable] |= nested.possible[variable];
    scope->certain[variable] |= nested.certain[variable];
  }
  return GKG_OK;
}

/// Adds all but the filters as one nested group, then brings the row so far
/// into scope for them.
static GkgStatus add_conditioned(Scope *scope, const GkgPattern *group) {
  const GkgCursor *cursor = scope->cursor;
  const GkgPattern **rest =
      GKG_SCRATCH(cursor, const GkgPattern *, group->count);
  GKG_NEED(cursor, rest);
  size_t count = 0;
  for (size_t i = 0; i < group->count; ++i) {
    if (group->children[i]->kind != GKG_PATTERN_FILTER) {
      rest[count++] = group->children[i];
    }
  }
  const GkgPattern *nested = gkg_cursor_group(cursor, rest, count);
  GKG_NEED(cursor, nested);
  GKG_TRY(add_group(scope, nested));
  for (size_t variable = 0; variable < width_of(scope); ++variable) {
    scope->possible[variable] |= cursor->state[variable] >= GKG_MAYBE;
    scope->certain[variable] |= cursor->state[variable] >= GKG_BOUND;
  }
  return GKG_OK;
}

static GkgStatus read_group(Scope *scope, const GkgPattern *group,
                            const bool *required, bool condition) {
  if (required) {
    GKG_TRY(find_required(scope, group, required));
  }
  if (condition) {
    GKG_TRY(add_conditioned(scope, group));
  }
  for (size_t i = 0; !condition && i < group->count; ++i) {
    const GkgPattern *child = group->children[i];
    if (child->kind == GKG_PATTERN_GROUP) {
      GKG_TRY(add_group(scope, child));
    } else if (child->kind != GKG_PATTERN_FILTER) {
      GKG_TRY(add_element(scope, child));
    }
  }
  for (size_t i = 0; i < group->count; ++i) {
    if (group->children[i]->kind == GKG_PATTERN_FILTER) {
      GKG_TRY(add_filter(scope, group->children[i]->expr));
    }
  }
  return GKG_OK;
}

GkgStatus gkg_elements_collect(const GkgCursor *cursor, const GkgPattern *group,
                               bool condition, GkgElements *elements) {
  Scope scope;
  GKG_TRY(start_scope(cursor, elements, &scope));
  elements->possible = scope.possible;
  elements->certain = scope.certain;
  return read_group(&scope, group, cursor->required, condition);
}

bool gkg_element_is_settled(const GkgElement *element, const GkgState *state) {
  bool settled = element->implied;
  for (size_t i = 0; settled && i < element->possible.count; ++i) {
    settled = state[element->possible.items[i]] >= GKG_BOUND;
  }
  return settled;
}
