// The one evaluator: plans a pattern by cost, then runs it as often as needed.
#ifndef GKG_JOIN_PLAN_H
#define GKG_JOIN_PLAN_H

#include "join/expr.h"
#include "store/spell.h"
#include "store/store.h"

typedef struct GkgPlan GkgPlan;

/// The store and the pattern outlive the plan; the rest need not.
typedef struct {
  GkgStore *store;
  const GkgPattern *pattern;
  size_t variable_count;
  /// For each variable, whether every run starts with it bound. May be NULL.
  const bool *seeded;
  /// A triple pattern, reached through groups alone, whose variables are all
  /// seeded and which the caller knows to hold. May be NULL.
  const GkgPattern *known;
  /// Leaves out the solutions that do not themselves bind every seeded
  /// variable, as a rule that is run backwards from its head must.
  bool exact;
} GkgPlanRequest;

/// Receives one solution. Any status but GKG_OK ends the run and is returned.
/// It may add to the store and remove from it, but not commit; the run may or
/// may not see those changes. It may run other plans, but not this one.
typedef GkgStatus (*GkgRowSink)(void *context, const GkgTerm *row);

typedef struct {
  GkgView view;
  /// Runs with equal non-zero epochs see the same facts in subqueries, paths
  /// and MINUS, so tables built for those may be kept between them.
  uint64_t epoch;
  GkgEvaluator *evaluator;
  GkgBudget *budget;
  GkgRowSink sink;
  void *context;
  GkgError *error;
} GkgRun;

GKG_NODISCARD GkgStatus gkg_plan_new(const GkgPlanRequest *request,
                                     GkgPlan **plan, GkgError *error);
void gkg_plan_free(GkgPlan *plan);

/// Sends the join of `row` with the pattern's solutions to the sink. `row` has
/// the seeded variables bound and the others GKG_ANY, and is left that way.
/// Seeds only narrow the work: a FILTER or MINUS sees one only where the
/// pattern itself would have bound it. A BIND that alone gives a seeded
/// variable its value must succeed, and gkg:mint is then run backwards.
GKG_NODISCARD GkgStatus gkg_plan_run(GkgPlan *plan, const GkgRun *run,
                                     GkgTerm *row);

/// Whether relations have changed size so much that planning again would pay.
bool gkg_plan_is_stale(const GkgPlan *plan);

/// Appends the steps in order, one a line, with their estimated rows.
void gkg_plan_describe(const GkgPlan *plan, const char *const *variable_names,
                       GkgPrefixes prefixes, GkgBuffer *out);

#endif
