// Steps that steer the row: UNION, OPTIONAL, MINUS, GRAPH, and the hiding of
// variables from patterns that must not see them.
#include "join/planner.h"

typedef struct {
  GkgStep step;
  GkgStep **branches;
  size_t count;
} Union;

typedef struct {
  GkgStep step;
  GkgStep *body;
  bool matched;
} Optional;

typedef struct {
  GkgStep step;
  GkgStep *body;
  GkgVariables shared;
  GkgTerm *left; ///< The values of `shared` on the way in.
} Minus;

/// Ends the nested chain of `owner`.
typedef struct {
  GkgStep step;
  GkgStep *owner;
} Ending;

typedef struct {
  GkgStep step;
  const GkgTuples *named;
  GkgSlot name;
  GkgTerm active;
} Graph;

struct GkgHiding {
  GkgStep step;
  GkgVariables variables;
  const GkgTerm *substituted;
  GkgTerm *saved;
  GkgVariable *undo;
  GkgState *states; ///< As they were before.
};

typedef struct {
  GkgStep step;
  const GkgHiding *hiding;
} Reveal;

typedef struct {
  GkgStep step;
  GkgVariables variables;
} Require;

static GkgStatus end_chain(GkgCursor *nested, GkgStep *owner, GkgStepRun run) {
  Ending *ending = GKG_ADD_STEP(nested, Ending, run);
  GKG_NEED(nested, ending);
  ending->owner = owner;
  return GKG_OK;
}

static GkgStatus run_union(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  const Union *self = (const Union *)step;
  for (size_t i = 0; i < self->count; ++i) {
    GKG_TRY(gkg_run_tick(run));
    GKG_TRY(gkg_step_enter(self->branches[i], run, row));
  }
  return GKG_OK;
}

static GkgStatus leave_union(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  return gkg_step_pass(((Ending *)step)->owner, run, row);
}

GkgStatus gkg_plan_union(GkgCursor *cursor, const GkgPattern *pattern) {
  Union *self = GKG_ADD_STEP(cursor, Union, run_union);
  GkgStep **branches = GKG_KEPT(cursor, GkgStep *, pattern->count);
  GKG_NEED(cursor, self && branches);
  self->branches = branches;
  self->count = pattern->count;
  uint32_t depth = cursor->depth;
  for (size_t i = 0; i < pattern->count; ++i) {
    GkgCursor branch;
    GKG_TRY(gkg_cursor_note(cursor, (GkgNote){.verb = i ? "or" : "either"}));
    GKG_TRY(gkg_cursor_fork(cursor, &branches[i], &branch));
    branch.required = cursor->required;
    GKG_TRY(gkg_plan_group(&branch, pattern->children[i]));
    GKG_TRY(end_chain(&branch, &self->step, leave_union));
    depth = branch.depth > depth ? branch.depth : depth;
  }
  cursor->depth = depth;
  return GKG_OK;
}

static GkgStatus run_optional(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  Optional *self = (Optional *)step;
  self->matched = false;
  GKG_TRY(gkg_step_enter(self->body, run, row));
  return self->matched ? GKG_OK : gkg_step_pass(step, run, row);
}

static GkgStatus leave_optional(GkgStep *step, const GkgRun *run,
                                GkgTerm *row) {
  Optional *self = (Optional *)((Ending *)step)->owner;
  self->matched = true;
  return gkg_step_pass(&self->step, run, row);
}

GkgStatus gkg_plan_optional(GkgCursor *cursor, const GkgPattern *group) {
  Optional *self = GKG_ADD_STEP(cursor, Optional, run_optional);
  GKG_NEED(cursor, self);
  GkgCursor body;
  GKG_TRY(gkg_cursor_note(cursor, (GkgNote){.verb = "optional"}));
  GKG_TRY(gkg_cursor_fork(cursor, &self->body, &body));
  GKG_TRY(gkg_plan_condition(&body, group));
  GKG_TRY(end_chain(&body, &self->step, leave_optional));
  cursor->depth = body.depth;
  return GKG_OK;
}

static GkgStatus run_minus(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  const Minus *self = (const Minus *)step;
  gkg_row_gather(row, self->shared, self->left);
  const GkgStatus status = gkg_step_enter(self->body, run, row);
  if (status == GKG_OK) {
    return gkg_step_pass(step, run, row);
  }
  return status == GKG_STOP ? GKG_OK : status;
}

/// Stops at a solution that agrees with the left side and shares a variable.
static GkgStatus leave_minus(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  (void)run;
  const Minus *self = (const Minus *)((Ending *)step)->owner;
  bool overlaps = false;
  for (size_t i = 0; i < self->shared.count; ++i) {
    const GkgTerm right = row[self->shared.items[i]];
    if (right && self->left[i]) {
      if (right != self->left[i]) {
        return GKG_OK;
      }
      overlaps = true;
    }
  }
  return overlaps ? GKG_STOP : GKG_OK;
}

/// Lists the shared variables that must be hidden to learn whether `group`
/// binds them: none, if the sides are sure to overlap.
static GkgStatus list_doubtful(const GkgCursor *cursor, const GkgPattern *group,
                               GkgVariables shared, GkgVariables *doubtful) {
  bool *marks = GKG_MARKS(cursor);
  GKG_NEED(cursor, marks);
  for (size_t i = 0; i < shared.count; ++i) {
    const GkgVariable variable = shared.items[i];
    marks[variable] = !gkg_pattern_binds(group, variable);
    if (!marks[variable] && cursor->state[variable] >= GKG_BOUND) {
      *doubtful = (GkgVariables){0};
      return GKG_OK;
    }
  }
  return gkg_cursor_list(cursor, marks, doubtful);
}

GkgStatus gkg_plan_minus(GkgCursor *cursor, const GkgPattern *group,
                         GkgVariables shared) {
  Minus *self = GKG_ADD_STEP(cursor, Minus, run_minus);
  GkgTerm *left = GKG_KEPT(cursor, GkgTerm, shared.count);
  GKG_NEED(cursor, self && left);
  self->shared = shared;
  self->left = left;
  GkgCursor body;
  GkgVariables doubtful = {0};
  GkgHiding *hiding = NULL;
  GKG_TRY(gkg_cursor_note(cursor, (GkgNote){.verb = "minus"}));
  GKG_TRY(gkg_cursor_fork(cursor, &self->body, &body));
  GKG_TRY(list_doubtful(cursor, group, shared, &doubtful));
  GKG_TRY(gkg_plan_hide(&body, doubtful, &hiding));
  GKG_TRY(gkg_plan_group(&body, group));
  return end_chain(&body, &self->step, leave_minus);
}

static GkgStatus run_graph(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  Graph *self = (Graph *)step;
  self->active = gkg_slot_value(self->name, row);
  if (self->active) {
    return gkg_tuples_has(self->named, &self->active)
               ? gkg_step_pass(step, run, row)
               : GKG_OK;
  }
  GkgStatus status = GKG_OK;
  for (uint32_t i = 0; i < self->named->count && status == GKG_OK; ++i) {
    row[self->name.variable] = self->active = *gkg_tuples_at(self->named, i);
    status = gkg_run_tick(run);
    status = status == GKG_OK ? gkg_step_pass(step, run, row) : status;
  }
  row[self->name.variable] = GKG_ANY;
  return status;
}

static bool has_exists(const GkgExpr *expr) {
  bool found = expr->op == GKG_OP_EXISTS;
  for (size_t i = 0; !found && i < expr->count; ++i) {
    found = has_exists(expr->arguments[i]);
  }
  return found;
}

/// Whether the group's triples can find the graph themselves, which saves
/// trying each graph in turn.
static bool finds_its_graph(const GkgPattern *group, GkgVariable name,
                            bool *mentioned) {
  bool has_triple = false;
  for (size_t i = 0; i < group->count; ++i) {
    const GkgPattern *child = group->children[i];
    if (child->kind == GKG_PATTERN_TRIPLE) {
      has_triple = true;
    } else if (child->kind != GKG_PATTERN_FILTER || has_exists(child->expr)) {
      return false;
    }
  }
  gkg_pattern_mentions(group, mentioned);
  return has_triple && !mentioned[name];
}

GkgStatus gkg_plan_graph(GkgCursor *cursor, const GkgPattern *pattern) {
  const GkgSlot name = pattern->slot;
  const GkgCursor outside = *cursor;
  bool *mentioned = GKG_MARKS(cursor);
  GKG_NEED(cursor, mentioned);
  GKG_TRY(
      gkg_cursor_note(cursor, (GkgNote){.verb = "graph", .pattern = pattern}));
  if (!name.term &&
      finds_its_graph(pattern->children[0], name.variable, mentioned)) {
    cursor->graph_variable = name.variable;
  } else {
    Graph *self = GKG_ADD_STEP(cursor, Graph, run_graph);
    GKG_NEED(cursor, self);
    self->named = &cursor->planner->store->named;
    self->name = name;
    cursor->source.graph = &self->active;
    if (!name.term) {
      gkg_state_raise(cursor->state, name.variable, GKG_BOUND);
    }
  }
  ++cursor->indent;
  GKG_TRY(gkg_plan_group(cursor, pattern->children[0]));
  --cursor->indent;
  cursor->source = outside.source;
  cursor->graph_variable = outside.graph_variable;
  return GKG_OK;
}

static GkgStatus run_hide(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  const GkgHiding *self = (const GkgHiding *)step;
  const GkgVariable *variables = self->variables.items;
  for (size_t i = 0; i < self->variables.count; ++i) {
    self->saved[i] = row[variables[i]];
    row[variables[i]] =
        self->substituted ? self->substituted[variables[i]] : GKG_ANY;
  }
  const GkgStatus status = gkg_step_pass(step, run, row);
  for (size_t i = 0; i < self->variables.count; ++i) {
    row[variables[i]] = self->saved[i];
  }
  return status;
}

GkgStatus gkg_plan_hide(GkgCursor *cursor, GkgVariables variables,
                        GkgHiding **hiding) {
  GkgVariable *held = GKG_KEPT(cursor, GkgVariable, variables.count);
  GkgState *states = GKG_KEPT(cursor, GkgState, variables.count);
  GKG_NEED(cursor, held && states);
  size_t count = 0;
  for (size_t i = 0; i < variables.count; ++i) {
    GkgState *state = &cursor->state[variables.items[i]];
    if (*state == GKG_MAYBE || *state == GKG_BOUND) {
      held[count] = variables.items[i];
      states[count++] = *state;
      *state = cursor->substituted ? GKG_MAYBE : GKG_UNBOUND;
    }
  }
  *hiding = NULL;
  if (!count) {
    return GKG_OK;
  }
  GkgHiding *self = *hiding = GKG_ADD_STEP(cursor, GkgHiding, run_hide);
  GKG_NEED(cursor, self);
  self->variables = (GkgVariables){held, count};
  self->substituted = cursor->substituted;
  self->states = states;
  self->saved = GKG_KEPT(cursor, GkgTerm, count);
  self->undo = GKG_KEPT(cursor, GkgVariable, count);
  GKG_NEED(cursor, self->saved && self->undo);
  return gkg_cursor_note(
      cursor, (GkgNote){.verb = "set aside", .variables = self->variables});
}

static GkgStatus run_reveal(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  const GkgHiding *hiding = ((const Reveal *)step)->hiding;
  return gkg_step_join(step, run, row, hiding->variables, hiding->saved,
                       hiding->undo);
}

GkgStatus gkg_plan_reveal(GkgCursor *cursor, const GkgHiding *hiding) {
  if (!hiding) {
    return GKG_OK;
  }
  Reveal *self = GKG_ADD_STEP(cursor, Reveal, run_reveal);
  GKG_NEED(cursor, self);
  self->hiding = hiding;
  for (size_t i = 0; i < hiding->variables.count; ++i) {
    gkg_state_raise(cursor->state, hiding->variables.items[i],
                    hiding->states[i]);
  }
  return gkg_cursor_note(
      cursor, (GkgNote){.verb = "rejoin", .variables = hiding->variables});
}

static GkgStatus run_require(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  const GkgVariables variables = ((const Require *)step)->variables;
  for (size_t i = 0; i < variables.count; ++i) {
    if (!row[variables.items[i]]) {
      return GKG_OK;
    }
  }
  return gkg_step_pass(step, run, row);
}

GkgStatus gkg_plan_require(GkgCursor *cursor, GkgVariables variables) {
  if (!variables.count) {
    return GKG_OK;
  }
  Require *self = GKG_ADD_STEP(cursor, Require, run_require);
  GKG_NEED(cursor, self);
  self->variables = variables;
  return gkg_cursor_note(cursor,
                         (GkgNote){.verb = "require", .variables = variables});
}
