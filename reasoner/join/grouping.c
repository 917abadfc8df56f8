// GROUP BY and aggregates, by a hash table of the keys.
#include "join/accumulate.h"
#include "join/formula.h"

/// One aggregate, across all groups.
typedef struct {
  const GkgAggregate *aggregate;
  GkgFormula argument;
  GkgTuples seen; ///< For DISTINCT: the group, then the value or the row.
} Column;

typedef struct {
  GkgStep step;
  const GkgSelect *select;
  GkgStep *body;
  GkgFormula *keys; ///< Without an expression for a plain variable.
  Column *columns;
  GkgVariables in_scope; ///< What COUNT(DISTINCT *) tells rows apart by.
  GkgVariables outputs;  ///< The keys, then the aggregates.
  GkgTerm *values, *saved, *tuple;
  GkgVariable *undo;
  GkgTuples groups;
  uint32_t last_group;
  GKG_VECTOR(GkgAccumulator) accumulators; ///< Group by group.
} Grouping;

typedef struct {
  GkgStep step;
  Grouping *owner;
} Gather;

static GkgExprScope scope_of(const GkgRun *run) {
  return (GkgExprScope){run->evaluator, .budget = run->budget,
                        .error = run->error};
}

/// Makes the group of the keys in `values` the last group.
static GkgStatus enter_group(Grouping *self, GkgError *error) {
  const uint32_t count = self->groups.count;
  const size_t width = self->select->aggregate_count;
  bool same = count != 0;
  for (size_t i = 0; same && i < self->groups.width; ++i) {
    same = gkg_tuples_at(&self->groups, self->last_group)[i] == self->values[i];
  }
  if (same) {
    return GKG_OK;
  }
  if (!GKG_RESERVE(self->accumulators, width)) {
    return GKG_OUT_OF_MEMORY(error);
  }
  GKG_TRY(
      gkg_tuples_add(&self->groups, self->values, &self->last_group, error));
  for (size_t i = 0; self->last_group == count && i < width; ++i) {
    self->accumulators.items[self->accumulators.count++] = (GkgAccumulator){0};
  }
  return GKG_OK;
}

static GkgStatus accumulate(Grouping *self, size_t at, const GkgRun *run,
                            GkgTerm *row) {
  Column *column = &self->columns[at];
  GkgTerm value = GKG_TRUE;
  if (column->argument.expr) {
    GKG_TRY(gkg_formula_value(&column->argument, run, row, &value));
  }
  if (column->aggregate->distinct) {
    const uint32_t count = column->seen.count;
    self->tuple[0] = self->last_group;
    self->tuple[1] = value;
    if (!column->argument.expr) {
      gkg_row_gather(row, self->in_scope, self->tuple + 1);
    }
    GKG_TRY(gkg_tuples_add(&column->seen, self->tuple, NULL, run->error));
    if (column->seen.count == count) {
      return GKG_OK;
    }
  }
  const GkgExprScope scope = scope_of(run);
  const size_t first = self->last_group * self->select->aggregate_count;
  return gkg_accumulator_add(&scope, column->aggregate,
                             &self->accumulators.items[first + at], value);
}

static bool is_computed(GkgBinding key) {
  return key.expr && key.variable != GKG_NO_VARIABLE;
}

static GkgStatus run_gather(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  Grouping *self = ((Gather *)step)->owner;
  const GkgBinding *keys = self->select->keys;
  GkgStatus status = GKG_OK;
  size_t ready = 0;
  // Later keys and the aggregates see a computed key under its name.
  for (; ready < self->select->key_count && status == GKG_OK; ++ready) {
    GkgTerm *value = &self->values[ready];
    if (keys[ready].expr) {
      status = gkg_formula_value(&self->keys[ready], run, row, value);
    } else {
      *value = row[keys[ready].variable];
    }
    if (is_computed(keys[ready])) {
      self->saved[ready] = row[keys[ready].variable];
      row[keys[ready].variable] = *value;
    }
  }
  status = status == GKG_OK ? enter_group(self, run->error) : status;
  for (size_t i = 0; i < self->select->aggregate_count && status == GKG_OK;
       ++i) {
    status = accumulate(self, i, run, row);
  }
  while (ready--) {
    if (is_computed(keys[ready])) {
      row[keys[ready].variable] = self->saved[ready];
    }
  }
  return status;
}

static GkgStatus pass_group(Grouping *self, uint32_t group, const GkgRun *run,
                            GkgTerm *row) {
  const GkgSelect *select = self->select;
  const GkgExprScope scope = scope_of(run);
  GKG_TRY(gkg_run_tick(run));
  memcpy(self->values, gkg_tuples_at(&self->groups, group),
         select->key_count * sizeof *self->values);
  for (size_t i = 0; i < select->aggregate_count; ++i) {
    GKG_TRY(gkg_accumulator_value(
        &scope, &select->aggregates[i],
        &self->accumulators.items[group * select->aggregate_count + i],
        &self->values[select->key_count + i]));
  }
  return gkg_step_join(&self->step, run, row, self->outputs, self->values,
                       self->undo);
}

static void clear_groups(Grouping *self) {
  for (size_t i = 0; i < self->accumulators.count; ++i) {
    gkg_accumulator_free(&self->accumulators.items[i]);
  }
  self->accumulators.count = 0;
  gkg_tuples_clear(&self->groups);
  for (size_t i = 0; i < self->select->aggregate_count; ++i) {
    gkg_tuples_clear(&self->columns[i].seen);
  }
}

static GkgStatus run_grouping(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  Grouping *self = (Grouping *)step;
  clear_groups(self);
  if (!self->select->key_count) { // The one group exists even when empty.
    GKG_TRY(enter_group(self, run->error));
  }
  GKG_TRY(gkg_step_enter(self->body, run, row));
  for (uint32_t group = 0; group < self->groups.count; ++group) {
    GKG_TRY(pass_group(self, group, run, row));
  }
  return GKG_OK;
}

static void release_grouping(GkgStep *step) {
  Grouping *self = (Grouping *)step;
  clear_groups(self);
  free(self->accumulators.items);
  gkg_tuples_free(&self->groups);
  for (size_t i = 0; i < self->select->aggregate_count; ++i) {
    gkg_tuples_free(&self->columns[i].seen);
  }
}

static GkgStatus start_grouping(const GkgCursor *cursor, Grouping *self) {
  const GkgSelect *select = self->select;
  const size_t count = select->key_count + select->aggregate_count;
  GkgVariable *outputs = GKG_KEPT(cursor, GkgVariable, count);
  GkgVariable *named = GKG_KEPT(cursor, GkgVariable, select->named_count);
  self->keys = GKG_KEPT(cursor, GkgFormula, select->key_count);
  self->columns = GKG_KEPT(cursor, Column, select->aggregate_count);
  self->values = GKG_KEPT(cursor, GkgTerm, count);
  self->saved = GKG_KEPT(cursor, GkgTerm, count);
  self->tuple = GKG_KEPT(cursor, GkgTerm, cursor->planner->width + 2);
  self->undo = GKG_KEPT(cursor, GkgVariable, count);
  GKG_NEED(cursor, outputs && named && self->keys && self->columns &&
                       self->values && self->saved && self->tuple &&
                       self->undo);
  self->step.release = release_grouping;
  self->groups.width = (uint32_t)select->key_count;
  self->outputs = (GkgVariables){outputs, count};
  for (size_t i = 0; i < count; ++i) {
    outputs[i] = i < select->key_count
                     ? select->keys[i].variable
                     : select->aggregates[i - select->key_count].result;
  }
  for (size_t i = 0; i < select->named_count; ++i) {
    named[i] = select->named[i].variable;
  }
  self->in_scope = (GkgVariables){named, select->named_count};
  return GKG_OK;
}

static GkgStatus plan_gather(GkgCursor *body, Grouping *self) {
  const GkgSelect *select = self->select;
  Gather *gather = GKG_ADD_STEP(body, Gather, run_gather);
  GKG_NEED(body, gather);
  gather->owner = self;
  for (size_t i = 0; i < select->key_count; ++i) {
    if (select->keys[i].expr) {
      GKG_TRY(gkg_formula_plan(body, select->keys[i].expr, &self->keys[i]));
    }
    if (is_computed(select->keys[i])) {
      body->state[select->keys[i].variable] = GKG_MAYBE;
    }
  }
  for (size_t i = 0; i < select->aggregate_count; ++i) {
    Column *column = &self->columns[i];
    const GkgExpr *argument = select->aggregates[i].argument;
    column->aggregate = &select->aggregates[i];
    column->seen.width = 1 + (argument ? 1 : (uint32_t)self->in_scope.count);
    if (argument) {
      GKG_TRY(gkg_formula_plan(body, argument, &column->argument));
    }
  }
  return GKG_OK;
}

GkgStatus gkg_plan_grouping(GkgCursor *cursor, const GkgSelect *select) {
  Grouping *self = GKG_ADD_STEP(cursor, Grouping, run_grouping);
  GKG_NEED(cursor, self);
  self->select = select;
  GKG_TRY(start_grouping(cursor, self));
  const GkgVariables keys = {self->outputs.items, select->key_count};
  GKG_TRY(gkg_cursor_note(
      cursor, (GkgNote){.verb = keys.count ? "group by" : "group all",
                        .variables = keys}));
  GkgCursor body;
  GKG_TRY(gkg_cursor_fork(cursor, &self->body, &body));
  GKG_TRY(gkg_plan_group(&body, select->where));
  GKG_TRY(plan_gather(&body, self));
  for (size_t i = 0; i < self->outputs.count; ++i) {
    const GkgVariable variable = self->outputs.items[i];
    if (variable != GKG_NO_VARIABLE) {
      gkg_state_raise(cursor->state, variable,
                      body.state[variable] ? body.state[variable] : GKG_MAYBE);
    }
  }
  return GKG_OK;
}
