// A plan at run time: a chain of steps over one row. Each step extends or
// rejects the row, calls the next for every result, and puts the row back as it
// found it. A step is never entered while it is running, so it keeps its
// working memory in itself.
#ifndef GKG_JOIN_STEP_H
#define GKG_JOIN_STEP_H

#include "join/plan.h"

typedef struct GkgStep GkgStep;

typedef GkgStatus (*GkgStepRun)(GkgStep *step, const GkgRun *run, GkgTerm *row);

/// The first member of each kind of step.
struct GkgStep {
  GkgStepRun run;
  GkgStep *next;
  void (*release)(GkgStep *step); ///< May be NULL.
  GkgStep *older;                 ///< The step that was made before this one.
};

typedef struct {
  const GkgVariable *items;
  size_t count;
} GkgVariables;

/// One line of a plan's description. All after `verb` may be empty.
typedef struct {
  uint32_t indent;
  double rows;
  const char *verb;
  const GkgPattern *pattern;
  const GkgExpr *expr;
  GkgVariables variables;
} GkgNote;

typedef struct {
  const GkgRelation *relation;
  uint32_t rows;
} GkgPlannedSize;

struct GkgPlan {
  GkgStep *first, *newest;
  /// Changes whenever tables kept from earlier runs may be out of date.
  uint64_t stamp;
  uint64_t epoch;
  GkgView view;
  GkgStore *store;
  GKG_VECTOR(GkgPlannedSize) sizes;
  GKG_VECTOR(GkgNote) notes;
  GkgArena arena;
};

/// The graph that patterns are matched in.
typedef struct {
  GkgPlan *plan;
  const GkgTerm *graph; ///< Where GRAPH keeps its name; NULL for the default.
} GkgSource;

/// What a table was computed from. {0} matches nothing.
typedef struct {
  uint64_t stamp;
  GkgTerm graph;
} GkgVersion;

/// Brings `version` up to date, and returns whether it already was.
static inline bool gkg_version_renew(GkgVersion *version, GkgSource source) {
  const GkgVersion then = *version;
  *version =
      (GkgVersion){source.plan->stamp, source.graph ? *source.graph : GKG_ANY};
  return then.stamp == version->stamp && then.graph == version->graph;
}

static inline GkgStatus gkg_run_tick(const GkgRun *run) {
  return gkg_budget_tick(run->budget, run->error);
}

static inline GkgStatus gkg_step_enter(GkgStep *step, const GkgRun *run,
                                       GkgTerm *row) {
  return step->run(step, run, row);
}

static inline GkgStatus gkg_step_pass(GkgStep *step, const GkgRun *run,
                                      GkgTerm *row) {
  return gkg_step_enter(step->next, run, row);
}

/// Passes on the row joined with `values`, unless they disagree. GKG_ANY and
/// GKG_NO_VARIABLE are skipped. `undo` has room for each variable.
static inline GkgStatus gkg_step_join(GkgStep *step, const GkgRun *run,
                                      GkgTerm *row, GkgVariables variables,
                                      const GkgTerm *values,
                                      GkgVariable *undo) {
  size_t bound = 0;
  bool agrees = true;
  for (size_t i = 0; agrees && i < variables.count; ++i) {
    const GkgVariable variable = variables.items[i];
    if (!values[i] || variable == GKG_NO_VARIABLE) {
      continue;
    }
    if (row[variable]) {
      agrees = row[variable] == values[i];
    } else {
      row[variable] = values[i];
      undo[bound++] = variable;
    }
  }
  const GkgStatus status = agrees ? gkg_step_pass(step, run, row) : GKG_OK;
  while (bound) {
    row[undo[--bound]] = GKG_ANY;
  }
  return status;
}

/// Copies the values of `variables` out of `row`.
static inline void gkg_row_gather(const GkgTerm *row, GkgVariables variables,
                                  GkgTerm *values) {
  for (size_t i = 0; i < variables.count; ++i) {
    values[i] = row[variables.items[i]];
  }
}

#endif
