// ORDER BY: a stable merge sort, which under LIMIT keeps only the leading rows.
#include "join/formula.h"

enum { LEAST_SPARE_ROWS = 64 };

typedef struct {
  GkgStep step;
  const GkgSelect *select;
  GkgStep *body;
  GkgFormula *keys;
  GkgVariables projected;
  GkgVariable *undo;
  size_t width;     ///< Of a row: the keys, then the projected values.
  size_t wanted;    ///< How many leading rows can reach the output.
  bool trimmed;     ///< The first `wanted` rows are the best before the rest.
  GkgNumbers cells; ///< Row by row.
  size_t height;
  GkgNumbers spare;
} Sort;

typedef struct {
  GkgStep step;
  Sort *owner;
} Collect;

static inline bool precedes(const Sort *self, const GkgRun *run,
                            const GkgTerm *left, const GkgTerm *right) {
  for (size_t i = 0; i < self->select->order_count; ++i) {
    if (left[i] == right[i]) {
      continue;
    }
    const int order =
        gkg_expr_order_by_value(run->evaluator, left[i], right[i]);
    if (order) {
      return (order < 0) != self->select->order[i].descending;
    }
  }
  return false;
}

/// Merges the sorted cells before and after `middle` into the spare ones.
static GkgStatus merge(const Sort *self, const GkgRun *run, size_t start,
                       size_t middle, size_t end) {
  const GkgTerm *cells = self->cells.items;
  const size_t width = self->width;
  size_t left = start;
  size_t right = middle;
  for (size_t out = start; out < end; out += width) {
    const bool from_right =
        left == middle ||
        (right < end && precedes(self, run, &cells[right], &cells[left]));
    size_t *from = from_right ? &right : &left;
    for (size_t i = 0; i < width; ++i) {
      self->spare.items[out + i] = cells[*from + i];
    }
    *from += width;
    GKG_TRY(gkg_run_tick(run));
  }
  return GKG_OK;
}

/// Sorts the rows and drops those that are not wanted.
static GkgStatus sort_rows(Sort *self, const GkgRun *run) {
  const size_t count = self->cells.count;
  self->spare.count = 0;
  if (!GKG_RESERVE(self->spare, count)) {
    return GKG_OUT_OF_MEMORY(run->error);
  }
  self->spare.count = count;
  for (size_t length = self->width; length < count; length *= 2) {
    for (size_t start = 0; start < count; start += 2 * length) {
      const size_t middle = start + length < count ? start + length : count;
      const size_t end = middle + length < count ? middle + length : count;
      GKG_TRY(merge(self, run, start, middle, end));
    }
    const GkgNumbers merged = self->spare;
    self->spare = self->cells;
    self->cells = merged;
  }
  if (self->height > self->wanted) {
    self->height = self->wanted;
    self->cells.count = self->wanted * self->width;
    self->trimmed = true;
  }
  return GKG_OK;
}

static GkgStatus run_collect(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  Sort *self = ((Collect *)step)->owner;
  if (!GKG_RESERVE(self->cells, self->width)) {
    return GKG_OUT_OF_MEMORY(run->error);
  }
  GkgTerm *cells = self->cells.items + self->cells.count;
  for (size_t i = 0; i < self->select->order_count; ++i) {
    GKG_TRY(gkg_formula_value(&self->keys[i], run, row, &cells[i]));
  }
  if (self->trimmed &&
      !precedes(self, run, cells,
                &self->cells.items[(self->wanted - 1) * self->width])) {
    return GKG_OK;
  }
  gkg_row_gather(row, self->projected, cells + self->select->order_count);
  self->cells.count += self->width;
  const size_t height = ++self->height;
  return height > LEAST_SPARE_ROWS &&
                 (height - LEAST_SPARE_ROWS) / 2 > self->wanted
             ? sort_rows(self, run)
             : GKG_OK;
}

static GkgStatus run_sort(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  Sort *self = (Sort *)step;
  self->cells.count = self->height = 0;
  self->trimmed = false;
  GKG_TRY(gkg_step_enter(self->body, run, row));
  GKG_TRY(sort_rows(self, run));
  for (size_t at = 0; at < self->cells.count; at += self->width) {
    GKG_TRY(gkg_run_tick(run));
    GKG_TRY(gkg_step_join(step, run, row, self->projected,
                          self->cells.items + at + self->select->order_count,
                          self->undo));
  }
  return GKG_OK;
}

static void release_sort(GkgStep *step) {
  free(((Sort *)step)->cells.items);
  free(((Sort *)step)->spare.items);
}

GkgStatus gkg_plan_sort(GkgCursor *cursor, const GkgSelect *select,
                        GkgVariables projected, GkgStagePlan input) {
  Sort *self = GKG_ADD_STEP(cursor, Sort, run_sort);
  GKG_NEED(cursor, self);
  self->step.release = release_sort;
  self->select = select;
  self->projected = projected;
  self->width = select->order_count + projected.count;
  if (select->distinct ||
      __builtin_add_overflow(select->offset, select->limit, &self->wanted)) {
    self->wanted = SIZE_MAX;
  }
  self->keys = GKG_KEPT(cursor, GkgFormula, select->order_count);
  self->undo = GKG_KEPT(cursor, GkgVariable, projected.count);
  GKG_NEED(cursor, self->keys && self->undo);
  GKG_TRY(gkg_cursor_note(cursor, (GkgNote){.verb = self->wanted == SIZE_MAX
                                                        ? "sort by"
                                                        : "keep the first by",
                                            .expr = select->order[0].expr}));
  GkgCursor body;
  GKG_TRY(gkg_cursor_fork(cursor, &self->body, &body));
  GKG_TRY(input(&body, select));
  for (size_t i = 0; i < select->order_count; ++i) {
    GKG_TRY(gkg_formula_plan(&body, select->order[i].expr, &self->keys[i]));
  }
  Collect *collect = GKG_ADD_STEP(&body, Collect, run_collect);
  GKG_NEED(cursor, collect);
  collect->owner = self;
  return GKG_OK;
}
