// The step that matches a property path, searching from whichever end is bound.
#include "join/cost.h"
#include "join/route.h"

/// A route, and what it reached the last time, which the next row may reuse.
typedef struct {
  GkgRoute *route;
  GkgVersion version;
  GkgTerm start;
  GkgNumbers ends;
} Direction;

typedef struct {
  GkgStep step;
  GkgSource source;
  GkgSlot ends[2];
  Direction directions[2]; ///< By the end that they start from.
  int preferred;           ///< The one to take when both ends are bound.
  /// Between two variables, a path of no edges matches only the graph's nodes.
  bool needs_node;
  const GkgTerm *substituted;
  GkgTuples starts;
} Path;

static GkgStatus reach(Path *self, int from, GkgTerm start, const GkgRun *run) {
  Direction *direction = &self->directions[from];
  if (!gkg_version_renew(&direction->version, self->source) ||
      direction->start != start) {
    direction->start = GKG_ANY;
    direction->ends.count = 0;
    GKG_TRY(gkg_route_follow(direction->route, run, start, &direction->ends));
    direction->start = start;
  }
  return GKG_OK;
}

/// Passes on the row for each node that `reach` found.
static GkgStatus pass_ends(Path *self, int from, const GkgRun *run,
                           GkgTerm *row) {
  const Direction *direction = &self->directions[from];
  const GkgTerm wanted = gkg_slot_value(self->ends[!from], row);
  if (wanted) {
    for (size_t i = gkg_route_count(direction->route, &direction->ends, wanted);
         i; --i) {
      GKG_TRY(gkg_run_tick(run));
      GKG_TRY(gkg_step_pass(&self->step, run, row));
    }
    return GKG_OK;
  }
  GkgTerm *target = &row[self->ends[!from].variable];
  GkgStatus status = GKG_OK;
  for (size_t i = 0; i < direction->ends.count && status == GKG_OK; ++i) {
    *target = direction->ends.items[i];
    status = gkg_run_tick(run);
    status = status == GKG_OK ? gkg_step_pass(&self->step, run, row) : status;
  }
  *target = GKG_ANY;
  return status;
}

static GkgStatus pass_from(Path *self, GkgTerm start, const GkgRun *run,
                           GkgTerm *row) {
  GKG_TRY(reach(self, GKG_SUBJECT, start, run));
  GkgTerm *subject = &row[self->ends[GKG_SUBJECT].variable];
  *subject = start;
  const GkgStatus status = pass_ends(self, GKG_SUBJECT, run, row);
  *subject = GKG_ANY;
  return status;
}

static GkgStatus pass_all(Path *self, const GkgRun *run, GkgTerm *row) {
  gkg_tuples_clear(&self->starts);
  GKG_TRY(gkg_route_starts(self->directions[GKG_SUBJECT].route, run,
                           &self->starts));
  for (uint32_t i = 0; i < self->starts.count; ++i) {
    GKG_TRY(pass_from(self, *gkg_tuples_at(&self->starts, i), run, row));
  }
  return GKG_OK;
}

/// Whether the start of the last search is sure to be allowed as a match.
static bool may_stay(const Path *self, const Direction *direction) {
  const GkgTerm *substituted = self->substituted;
  bool allowed = !self->needs_node ||
                 (substituted && (substituted[self->ends[0].variable] ||
                                  substituted[self->ends[1].variable]));
  for (size_t i = 0; !allowed && i < direction->ends.count; ++i) {
    allowed = direction->ends.items[i] != direction->start;
  }
  return allowed;
}

static GkgStatus run_path(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  Path *self = (Path *)step;
  int from = self->preferred;
  from = gkg_slot_value(self->ends[from], row) ? from : !from;
  const GkgTerm start = gkg_slot_value(self->ends[from], row);
  if (!start) {
    return pass_all(self, run, row);
  }
  GKG_TRY(reach(self, from, start, run));
  const Direction *direction = &self->directions[from];
  bool allowed = may_stay(self, direction);
  if (!allowed) {
    GKG_TRY(gkg_route_has_node(direction->route, run, start, &allowed));
  }
  return allowed ? pass_ends(self, from, run, row) : GKG_OK;
}

static void release_path(GkgStep *step) {
  Path *self = (Path *)step;
  for (int from = 0; from < 2; ++from) {
    gkg_route_release(self->directions[from].route);
    free(self->directions[from].ends.items);
  }
  gkg_tuples_free(&self->starts);
}

GkgStatus gkg_plan_path(GkgCursor *cursor, const GkgPattern *pattern,
                        bool anchored) {
  Path *self = GKG_ADD_STEP(cursor, Path, run_path);
  GKG_NEED(cursor, self);
  self->step.release = release_path;
  self->source = cursor->source;
  self->substituted = cursor->substituted;
  self->starts.width = 1;
  double work[2];
  for (int from = 0; from < 2; ++from) {
    const GkgSlot end = self->ends[from] = pattern->atom.slots[from ? 2 : 0];
    GKG_TRY(gkg_route_plan(cursor, pattern->path, from,
                           &self->directions[from].route));
    anchored |= gkg_slot_state(end, cursor->state) == GKG_FIXED;
    // The search from a constant is made once for all rows.
    work[from] = gkg_cost_reach(cursor, pattern->path, from, end.term) *
                 (end.term || cursor->rows < 1 ? 1 : cursor->rows);
  }
  self->preferred = work[GKG_OBJECT] < work[GKG_SUBJECT];
  self->needs_node = !anchored && gkg_path_can_stay(pattern->path);
  return gkg_cursor_note(cursor,
                         (GkgNote){.verb = "follow", .pattern = pattern});
}
