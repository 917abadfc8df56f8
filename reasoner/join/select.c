// SELECT, as a query or a subquery. It runs on a row of its own, in one of two
// ways: directly, starting from what the outer row binds, or once into a table
// that outer rows are joined with. Where it is unclear which is cheaper, it
// runs directly until that has cost as much as the table would.
#include "join/cost.h"
#include "join/formula.h"
#include "join/lookup.h"

enum {
  MOST_NESTED_CHOICES = 3, ///< Each one doubles the plan of what is inside it.
  START_WORK = 4,
};

typedef struct {
  GkgStep step;
  const GkgSelect *select;
  GkgSource source;
  GkgStep *direct, *tabling; ///< One of them may be NULL.
  GkgVariables projected;
  GkgVariables taken;       ///< From the outer row, when run directly.
  GkgVariables substitutes; ///< From `substituted`, likewise.
  const GkgTerm *substituted;
  GkgTerm *outer, *inner;
  GkgTerm *values; ///< The projected ones of the present row.
  GkgTuples seen;
  uint64_t arrived;
  bool full; ///< LIMIT has stopped the chain.
  GkgVersion version;
  bool tabled;
  double spent, table_work;
  uint32_t ticks_outside; ///< Spent by later steps during a direct run.
  GkgNumbers cells;
  size_t height;
  GkgLookup lookup;
} Subquery;

typedef struct {
  GkgStep step;
  Subquery *owner;
  bool tabling;
} Output;

static GkgStatus keep_row(Subquery *self, const GkgRun *run) {
  const size_t width = self->projected.count;
  if (!GKG_RESERVE(self->cells, width + 1)) {
    return GKG_OUT_OF_MEMORY(run->error);
  }
  memcpy(self->cells.items + self->cells.count, self->values,
         width * sizeof *self->values);
  self->cells.count += width;
  ++self->height;
  return GKG_OK;
}

static GkgStatus pass_row(Subquery *self, const GkgRun *run) {
  const uint32_t ticks = run->budget->ticks;
  const GkgStatus status =
      gkg_step_join(&self->step, run, self->outer, self->projected,
                    self->values, self->lookup.undo);
  self->ticks_outside += run->budget->ticks - ticks;
  return status;
}

/// Projects, then applies DISTINCT, OFFSET and LIMIT.
static GkgStatus run_output(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  const Output *output = (const Output *)step;
  Subquery *self = output->owner;
  const GkgSelect *select = self->select;
  gkg_row_gather(row, self->projected, self->values);
  if (select->distinct) {
    const uint32_t count = self->seen.count;
    GKG_TRY(gkg_tuples_add(&self->seen, self->values, NULL, run->error));
    if (self->seen.count == count) {
      return GKG_OK;
    }
  }
  if (++self->arrived <= select->offset) {
    return GKG_OK;
  }
  GKG_TRY(output->tabling ? keep_row(self, run) : pass_row(self, run));
  self->full = self->arrived - select->offset >= select->limit;
  return self->full ? GKG_STOP : GKG_OK;
}

static GkgStatus run_chain(Subquery *self, GkgStep *first, const GkgRun *run) {
  gkg_tuples_clear(&self->seen);
  self->arrived = 0;
  self->full = false;
  const GkgStatus status =
      self->select->limit ? gkg_step_enter(first, run, self->inner) : GKG_OK;
  return self->full ? GKG_OK : status;
}

/// Copies `variables` from one row to another, or unbinds them for NULL.
static void copy_variables(GkgTerm *to, const GkgTerm *from,
                           GkgVariables variables) {
  for (size_t i = 0; i < variables.count; ++i) {
    to[variables.items[i]] = from ? from[variables.items[i]] : GKG_ANY;
  }
}

static GkgStatus run_directly(Subquery *self, const GkgRun *run, GkgTerm *row) {
  const uint32_t ticks = run->budget->ticks;
  self->ticks_outside = 0;
  self->outer = row;
  copy_variables(self->inner, self->substituted, self->substitutes);
  copy_variables(self->inner, row, self->taken);
  const GkgStatus status = run_chain(self, self->direct, run);
  copy_variables(self->inner, NULL, self->projected);
  self->spent +=
      START_WORK + (double)(run->budget->ticks - ticks - self->ticks_outside);
  return status;
}

static GkgStatus run_subquery(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  Subquery *self = (Subquery *)step;
  if (!gkg_version_renew(&self->version, self->source)) {
    self->tabled = false;
    self->spent = 0;
  }
  if (!self->tabled) {
    if (!self->tabling || (self->direct && self->spent < self->table_work)) {
      return run_directly(self, run, row);
    }
    self->cells.count = self->height = 0;
    GKG_TRY(run_chain(self, self->tabling, run));
    gkg_lookup_fill(&self->lookup, self->cells.items, self->height);
    self->tabled = true;
  }
  return gkg_lookup_join(&self->lookup, step, run, row);
}

static void release_subquery(GkgStep *step) {
  Subquery *self = (Subquery *)step;
  gkg_tuples_free(&self->seen);
  gkg_lookup_fill(&self->lookup, NULL, 0);
  free(self->cells.items);
}

/// The WHERE clause, grouping, HAVING and the trailing VALUES.
static GkgStatus plan_solutions(GkgCursor *cursor, const GkgSelect *select) {
  if (select->values && !select->grouped && !select->having) {
    const GkgPattern *both = gkg_cursor_group(
        cursor, (const GkgPattern *[]){select->where, select->values}, 2);
    GKG_NEED(cursor, both);
    return gkg_plan_group(cursor, both);
  }
  GKG_TRY(select->grouped ? gkg_plan_grouping(cursor, select)
                          : gkg_plan_group(cursor, select->where));
  if (select->having) {
    GKG_TRY(gkg_plan_filter(cursor, select->having));
  }
  return select->values ? gkg_plan_group(cursor, select->values) : GKG_OK;
}

/// All that comes before ORDER BY.
static GkgStatus plan_rows(GkgCursor *cursor, const GkgSelect *select) {
  GKG_TRY(plan_solutions(cursor, select));
  for (size_t i = 0; i < select->projection_count; ++i) {
    if (select->projection[i].expr) {
      GKG_TRY(gkg_plan_bind(cursor, select->projection[i], false));
    }
  }
  return GKG_OK;
}

static GkgStatus plan_chain(GkgCursor *cursor, Subquery *self, bool tabling) {
  const GkgSelect *select = self->select;
  const char *verbs[2][2] = {{"select", "select distinct"},
                             {"table of", "table of distinct"}};
  GKG_TRY(gkg_cursor_note(cursor,
                          (GkgNote){.verb = verbs[tabling][select->distinct],
                                    .variables = self->projected}));
  GkgCursor inner;
  GKG_TRY(gkg_cursor_fork(cursor, tabling ? &self->tabling : &self->direct,
                          &inner));
  memset(inner.state, GKG_UNBOUND, cursor->planner->width);
  inner.rows = 1;
  inner.substituted = self->substitutes.count ? self->substituted : NULL;
  inner.subqueries += self->taken.count && self->table_work > 0;
  gkg_state_raise_all(inner.state, self->substitutes, GKG_MAYBE);
  for (size_t i = 0; !tabling && i < self->taken.count; ++i) {
    inner.state[self->taken.items[i]] = cursor->state[self->taken.items[i]];
  }
  GKG_TRY(select->order_count
              ? gkg_plan_sort(&inner, select, self->projected, plan_rows)
              : plan_rows(&inner, select));
  Output *output = GKG_ADD_STEP(&inner, Output, run_output);
  GKG_NEED(cursor, output);
  output->owner = self;
  output->tabling = tabling;
  cursor->depth = tabling ? cursor->depth : inner.depth;
  return GKG_OK;
}

/// Lists what a direct run starts from. `forced` says that EXISTS substitutes
/// some of it, so that no one table could serve.
static GkgStatus list_inputs(const GkgCursor *cursor, Subquery *self,
                             bool *forced) {
  const GkgSelect *select = self->select;
  const bool repeatable = !gkg_select_is_volatile(select);
  bool *taken = GKG_MARKS(cursor);
  bool *substitutes = GKG_MARKS(cursor);
  GKG_NEED(cursor, taken && substitutes);
  for (size_t i = 0; i < select->projection_count; ++i) {
    const GkgVariable variable = select->projection[i].variable;
    const GkgState state = cursor->state[variable];
    if (select->projection[i].expr || !state ||
        (select->grouped && !gkg_select_groups_by(select, variable))) {
      continue;
    }
    substitutes[variable] = cursor->substituted && state != GKG_FIXED;
    taken[variable] = state == GKG_FIXED ||
                      (repeatable && gkg_select_can_take(select, variable));
    *forced |= substitutes[variable] || state == GKG_FIXED;
  }
  GKG_TRY(gkg_cursor_list(cursor, taken, &self->taken));
  return gkg_cursor_list(cursor, substitutes, &self->substitutes);
}

static GkgStatus start_subquery(const GkgCursor *cursor, Subquery *self) {
  const size_t count = self->select->projection_count;
  GkgVariable *projected = GKG_KEPT(cursor, GkgVariable, count);
  self->values = GKG_KEPT(cursor, GkgTerm, count);
  self->inner = GKG_KEPT(cursor, GkgTerm, cursor->planner->width);
  GKG_NEED(cursor, projected && self->values && self->inner);
  for (size_t i = 0; i < count; ++i) {
    projected[i] = self->select->projection[i].variable;
  }
  self->projected = (GkgVariables){projected, count};
  self->seen.width = (uint32_t)count;
  self->source = cursor->source;
  self->substituted = cursor->substituted;
  self->step.release = release_subquery;
  return gkg_lookup_start(cursor, self->projected, &self->lookup);
}

/// Whether the next step is the first of a plan without seeds, and so runs once
/// and has no use for a table.
static bool runs_once(const GkgCursor *cursor) {
  bool once = cursor->tail == &cursor->planner->plan->first;
  for (size_t i = 0; once && i < cursor->planner->width; ++i) {
    once = cursor->state[i] == GKG_UNBOUND;
  }
  return once;
}

GkgStatus gkg_plan_select(GkgCursor *cursor, const GkgSelect *select) {
  bool only_direct = runs_once(cursor);
  Subquery *self = GKG_ADD_STEP(cursor, Subquery, run_subquery);
  GKG_NEED(cursor, self);
  self->select = select;
  GKG_TRY(start_subquery(cursor, self));
  GKG_TRY(list_inputs(cursor, self, &only_direct));
  if (only_direct) {
    return plan_chain(cursor, self, false);
  }
  const GkgCost cost = gkg_cost_of_select(cursor, select, cursor->state);
  if (self->taken.count && cursor->subqueries < MOST_NESTED_CHOICES &&
      cursor->rows * cost.work < 2 * cost.table_work) {
    self->table_work = cost.table_work;
    GKG_TRY(plan_chain(cursor, self, false));
  }
  return plan_chain(cursor, self, true);
}
