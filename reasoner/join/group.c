// Plans a group: narrows the row, hides what must not be seen, and lays down
// the elements in the order chosen for them.
#include "join/element.h"
#include "join/formula.h"

/// Binds the arguments of a BIND whose result the row holds already.
static GkgStatus narrow_by_bind(GkgCursor *cursor, const GkgElement *bind) {
  const GkgBinding binding = {bind->pattern->expr,
                              bind->pattern->slot.variable};
  if (!bind->certain.count || cursor->state[binding.variable] < GKG_BOUND) {
    return GKG_OK;
  }
  if (gkg_expr_is_plain_mint(binding.expr)) {
    return gkg_plan_unmint(cursor, binding, bind->strict);
  }
  if (binding.expr->op != GKG_OP_VARIABLE) {
    return GKG_OK;
  }
  GkgExpr *result = GKG_KEPT(cursor, GkgExpr, 1);
  GKG_NEED(cursor, result);
  *result = (GkgExpr){.op = GKG_OP_VARIABLE, .variable = binding.variable};
  return gkg_plan_bind(cursor, (GkgBinding){result, binding.expr->variable},
                       true);
}

/// Binds at the start what every solution is bound to agree with. The elements
/// themselves still run.
static GkgStatus narrow(GkgCursor *cursor, const GkgElements *elements) {
  for (size_t i = elements->list.count; i--;) {
    const GkgElement *element = &elements->list.items[i];
    if (element->pattern->kind == GKG_PATTERN_BIND) {
      GKG_TRY(narrow_by_bind(cursor, element));
    }
  }
  return GKG_OK;
}

static bool is_same_variable(GkgSlot a, GkgSlot b) {
  return !a.term && !b.term && a.variable == b.variable;
}

/// Whether a triple of the group has an end of `path` as a node.
static bool is_anchored(const GkgElements *elements, const GkgPattern *path) {
  for (size_t i = 0; i < elements->list.count; ++i) {
    const GkgPattern *other = elements->list.items[i].pattern;
    for (int end = 0; other->kind == GKG_PATTERN_TRIPLE && end < 3; end += 2) {
      if (is_same_variable(other->atom.slots[end], path->atom.slots[0]) ||
          is_same_variable(other->atom.slots[end], path->atom.slots[2])) {
        return true;
      }
    }
  }
  return false;
}

static GkgStatus plan_minus(GkgCursor *cursor, const GkgElement *element) {
  const GkgVariables needs = element->needs;
  const GkgVariables fragile = element->fragile;
  const size_t count = needs.count + fragile.count;
  GkgVariable *shared = GKG_KEPT(cursor, GkgVariable, count);
  GKG_NEED(cursor, shared);
  memcpy(shared, needs.items, needs.count * sizeof *shared);
  memcpy(shared + needs.count, fragile.items, fragile.count * sizeof *shared);
  return gkg_plan_minus(cursor, element->pattern->children[0],
                        (GkgVariables){shared, count});
}

static GkgStatus plan_element(GkgCursor *cursor, const GkgElements *elements,
                              const GkgElement *element) {
  const GkgPattern *pattern = element->pattern;
  if (gkg_element_is_settled(element, cursor->state)) {
    return GKG_OK;
  }
  switch (pattern->kind) {
  case GKG_PATTERN_TRIPLE:
    return gkg_plan_triple(cursor, pattern);
  case GKG_PATTERN_PATH:
    return gkg_plan_path(cursor, pattern, is_anchored(elements, pattern));
  case GKG_PATTERN_GROUP:
    return gkg_plan_group(cursor, pattern);
  case GKG_PATTERN_FILTER:
    return gkg_plan_filter(cursor, pattern->expr);
  case GKG_PATTERN_BIND:
    return gkg_plan_bind(cursor,
                         (GkgBinding){pattern->expr, pattern->slot.variable},
                         element->certain.count != 0);
  case GKG_PATTERN_OPTIONAL:
    return gkg_plan_optional(cursor, pattern->children[0]);
  case GKG_PATTERN_MINUS:
    return plan_minus(cursor, element);
  case GKG_PATTERN_UNION:
    return gkg_plan_union(cursor, pattern);
  case GKG_PATTERN_GRAPH:
    return gkg_plan_graph(cursor, pattern);
  case GKG_PATTERN_VALUES:
    return gkg_plan_values(cursor, pattern->table);
  default:
    return gkg_plan_select(cursor, pattern->select);
  }
}

static GkgStatus plan_in_order(GkgCursor *cursor, const GkgElements *elements) {
  const GkgCursor outside = *cursor;
  GkgTurn *turns = GKG_SCRATCH(cursor, GkgTurn, elements->list.count);
  GKG_NEED(cursor, turns);
  GKG_TRY(gkg_elements_schedule(cursor, elements, turns));
  for (size_t i = 0; i < elements->list.count; ++i) {
    const GkgElement *element = turns[i].element;
    const double rows = gkg_cost_clamp(cursor->rows * turns[i].rows);
    GkgHiding *hiding = NULL;
    GKG_TRY(gkg_plan_hide(cursor, element->hidden, &hiding));
    cursor->yield = rows;
    cursor->required = element->required;
    cursor->known =
        element->pattern->kind == GKG_PATTERN_GROUP ? outside.known : NULL;
    GKG_TRY(plan_element(cursor, elements, element));
    gkg_state_raise_all(cursor->state, element->possible, GKG_MAYBE);
    gkg_state_raise_all(cursor->state, element->certain, GKG_BOUND);
    cursor->rows = cursor->yield = rows;
    GKG_TRY(gkg_plan_reveal(cursor, hiding));
  }
  cursor->required = outside.required;
  cursor->known = outside.known;
  return GKG_OK;
}

/// Lists the variables that an exact plan has to see the group bind, among
/// those that it sometimes binds, or else among those that it never does.
static GkgStatus list_unproven(const GkgCursor *cursor,
                               const GkgElements *elements, bool possible,
                               GkgVariables *unproven) {
  *unproven = (GkgVariables){0};
  if (!cursor->planner->exact || !cursor->required) {
    return GKG_OK;
  }
  bool *marks = GKG_MARKS(cursor);
  GKG_NEED(cursor, marks);
  for (size_t i = 0; i < cursor->planner->width; ++i) {
    marks[i] = cursor->required[i] && !elements->certain[i] &&
               elements->possible[i] == possible;
  }
  return gkg_cursor_list(cursor, marks, unproven);
}

/// Lists `unproven` and the fragile variables. Those of a condition's filters
/// are meant to be seen, and it has no others.
static GkgStatus list_hidden(const GkgCursor *cursor,
                             const GkgElements *elements, bool condition,
                             GkgVariables unproven, GkgVariables *hidden) {
  bool *marks = GKG_MARKS(cursor);
  GKG_NEED(cursor, marks);
  for (size_t i = 0; i < unproven.count; ++i) {
    marks[unproven.items[i]] = true;
  }
  for (size_t i = 0; !condition && i < elements->list.count; ++i) {
    const GkgVariables fragile = elements->list.items[i].fragile;
    for (size_t j = 0; j < fragile.count; ++j) {
      marks[fragile.items[j]] = true;
    }
  }
  return gkg_cursor_list(cursor, marks, hidden);
}

static GkgStatus plan_elements(GkgCursor *cursor, const GkgElements *elements,
                               bool condition) {
  GkgVariables unproven;
  GkgVariables hidden;
  GkgHiding *hiding = NULL;
  cursor->yield = cursor->rows;
  GKG_TRY(list_unproven(cursor, elements, false, &unproven));
  if (unproven.count) { // No solution can do, so reject the row at once.
    GKG_TRY(gkg_plan_hide(cursor, unproven, &hiding));
    GKG_TRY(gkg_plan_require(cursor, unproven));
    return gkg_plan_reveal(cursor, hiding);
  }
  GKG_TRY(list_unproven(cursor, elements, true, &unproven));
  GKG_TRY(list_hidden(cursor, elements, condition, unproven, &hidden));
  GKG_TRY(narrow(cursor, elements));
  GKG_TRY(gkg_plan_hide(cursor, hidden, &hiding));
  GKG_TRY(plan_in_order(cursor, elements));
  GKG_TRY(gkg_plan_require(cursor, unproven));
  return gkg_plan_reveal(cursor, hiding);
}

static GkgStatus plan_group(GkgCursor *cursor, const GkgPattern *pattern,
                            bool condition) {
  const GkgPattern *group = pattern->kind == GKG_PATTERN_GROUP
                                ? pattern
                                : gkg_cursor_group(cursor, &pattern, 1);
  GKG_NEED(cursor, group);
  GkgElements elements = {0};
  GkgStatus status = gkg_elements_collect(cursor, group, condition, &elements);
  if (status == GKG_OK) {
    status = plan_elements(cursor, &elements, condition);
  }
  free(elements.list.items);
  return status;
}

GkgStatus gkg_plan_group(GkgCursor *cursor, const GkgPattern *pattern) {
  return plan_group(cursor, pattern, false);
}

GkgStatus gkg_plan_condition(GkgCursor *cursor, const GkgPattern *group) {
  return plan_group(cursor, group, true);
}
