// What the parts of the planner share. Each gkg_plan_x function appends the
// steps that join the row with the solutions of x.
#ifndef GKG_JOIN_PLANNER_H
#define GKG_JOIN_PLANNER_H

#include "join/step.h"
#include "join/walk.h"

/// Steps call one another, so this bounds the stack that a run needs.
enum { GKG_LONGEST_CHAIN = 2000 };

/// What is known of a variable at one point in a plan, from least to most.
enum {
  GKG_UNBOUND,
  GKG_MAYBE,
  GKG_BOUND,
  GKG_FIXED, ///< Substituted by EXISTS, and so a constant in every scope.
};
typedef uint8_t GkgState;

typedef struct {
  GkgPlan *plan;
  GkgStore *store;
  size_t width; ///< The number of variables.
  bool exact;
  GkgArena scratch;  ///< Lasts until the plan is made.
  GkgTuples counted; ///< Predicate, side and term.
  GKG_VECTOR(double) counts;
  size_t effort; ///< Spent on estimates so far.
  size_t parts;  ///< Groups and elements read so far.
  GkgStatus failure;
  GkgError *error;
} GkgPlanner;

/// The point in a plan where the next step goes.
typedef struct {
  GkgPlanner *planner;
  GkgStep **tail;
  GkgState *state; ///< For each variable.
  double rows;     ///< Expected here, in one run.
  double yield;    ///< Expected after the pattern that is being planned.
  uint32_t depth, indent, subqueries;
  bool in_solution; ///< The last steps began a solution for BNODE's labels.
  GkgSource source;
  /// Inside GRAPH ?g over triples alone, which bind ?g as they match.
  GkgVariable graph_variable;
  /// Inside EXISTS, the values substituted for variables that are GKG_MAYBE.
  const GkgTerm *substituted;
  /// Solutions that leave one of these unbound are not wanted. May be NULL.
  const bool *required;
  const GkgPattern *known;
} GkgCursor;

/// Returns the planner's failure from the caller unless `made` is true.
#define GKG_NEED(cursor, made)                                                 \
  do {                                                                         \
    if (!(made)) {                                                             \
      return gkg_planner_failure((cursor)->planner);                           \
    }                                                                          \
  } while (0)

static inline GkgStatus gkg_planner_failure(const GkgPlanner *planner) {
  return planner->failure == GKG_OVER_LIMIT ? GKG_OVER_LIMIT
                                            : GKG_OUT_OF_MEMORY(planner->error);
}

/// Counts one more part of the pattern. Each takes time and memory for every
/// variable, and this fails before their product gets out of hand.
GKG_NODISCARD GkgStatus gkg_planner_charge(GkgPlanner *planner);

/// Zeroed arrays that last with the plan, or only with the planner.
#define GKG_KEPT(cursor, Type, count)                                          \
  GKG_NEW(&(cursor)->planner->plan->arena, Type, count)
#define GKG_SCRATCH(cursor, Type, count)                                       \
  GKG_NEW(&(cursor)->planner->scratch, Type, count)

/// One flag for each variable.
#define GKG_MARKS(cursor) GKG_SCRATCH(cursor, bool, (cursor)->planner->width)

/// Appends a zeroed step of `Type`. NULL on failure.
#define GKG_ADD_STEP(cursor, Type, run)                                        \
  ((Type *)gkg_cursor_add((cursor), sizeof(Type), (run)))
void *gkg_cursor_add(GkgCursor *cursor, size_t size, GkgStepRun run);

/// Whether a chain of `length` more steps is allowed. If not, sets the failure.
bool gkg_cursor_has_room(const GkgCursor *cursor, size_t length);

/// Starts a nested chain at `first`, with a copy of the state.
GKG_NODISCARD GkgStatus gkg_cursor_fork(const GkgCursor *cursor,
                                        GkgStep **first, GkgCursor *nested);

/// Adds a line to the description, at the cursor's indent and yield.
GKG_NODISCARD GkgStatus gkg_cursor_note(const GkgCursor *cursor, GkgNote note);

/// Lists the marked variables in order. The list lasts with the plan.
GKG_NODISCARD GkgStatus gkg_cursor_list(const GkgCursor *cursor,
                                        const bool *marks, GkgVariables *list);

/// Gives the predicate's relation, and records its size for staleness.
GKG_NODISCARD GkgStatus gkg_cursor_relation(const GkgCursor *cursor,
                                            GkgTerm predicate,
                                            GkgRelation **relation);

/// A group of `count` children that lasts with the plan; NULL without memory.
const GkgPattern *gkg_cursor_group(const GkgCursor *cursor,
                                   const GkgPattern *const *children,
                                   size_t count);

static inline void gkg_state_raise(GkgState *state, GkgVariable variable,
                                   GkgState least) {
  state[variable] = state[variable] < least ? least : state[variable];
}

static inline void gkg_state_raise_all(GkgState *state, GkgVariables variables,
                                       GkgState least) {
  for (size_t i = 0; i < variables.count; ++i) {
    gkg_state_raise(state, variables.items[i], least);
  }
}

static inline GkgState gkg_slot_state(GkgSlot slot, const GkgState *state) {
  return slot.term ? GKG_FIXED : state[slot.variable];
}

/// Any pattern that can stand alone.
GKG_NODISCARD GkgStatus gkg_plan_group(GkgCursor *cursor,
                                       const GkgPattern *pattern);

/// The group of an OPTIONAL, whose own filters also see the row so far.
GKG_NODISCARD GkgStatus gkg_plan_condition(GkgCursor *cursor,
                                           const GkgPattern *group);

GKG_NODISCARD GkgStatus gkg_plan_triple(GkgCursor *cursor,
                                        const GkgPattern *pattern);

/// `anchored` says that one end is known to be a node of the graph.
GKG_NODISCARD GkgStatus gkg_plan_path(GkgCursor *cursor,
                                      const GkgPattern *pattern, bool anchored);

GKG_NODISCARD GkgStatus gkg_plan_values(GkgCursor *cursor,
                                        const GkgTable *table);
GKG_NODISCARD GkgStatus gkg_plan_union(GkgCursor *cursor,
                                       const GkgPattern *pattern);
GKG_NODISCARD GkgStatus gkg_plan_graph(GkgCursor *cursor,
                                       const GkgPattern *pattern);
GKG_NODISCARD GkgStatus gkg_plan_optional(GkgCursor *cursor,
                                          const GkgPattern *group);

/// `shared` are the variables that both sides may bind.
GKG_NODISCARD GkgStatus gkg_plan_minus(GkgCursor *cursor,
                                       const GkgPattern *group,
                                       GkgVariables shared);

GKG_NODISCARD GkgStatus gkg_plan_select(GkgCursor *cursor,
                                        const GkgSelect *select);

/// Plans part of a select on a nested chain.
typedef GkgStatus (*GkgStagePlan)(GkgCursor *cursor, const GkgSelect *select);

/// Passes on one row for each group of the select's solutions.
GKG_NODISCARD GkgStatus gkg_plan_grouping(GkgCursor *cursor,
                                          const GkgSelect *select);

/// Passes on the `projected` variables of the rows of `input`, in order.
GKG_NODISCARD GkgStatus gkg_plan_sort(GkgCursor *cursor,
                                      const GkgSelect *select,
                                      GkgVariables projected,
                                      GkgStagePlan input);

/// Variables that are unbound for a stretch of the chain.
typedef struct GkgHiding GkgHiding;

/// Unbinds those of `variables` that the row may hold. Gives NULL if none.
GKG_NODISCARD GkgStatus gkg_plan_hide(GkgCursor *cursor, GkgVariables variables,
                                      GkgHiding **hiding);

/// Joins the row with what `hiding`, which may be NULL, took from it.
GKG_NODISCARD GkgStatus gkg_plan_reveal(GkgCursor *cursor,
                                        const GkgHiding *hiding);

/// Rejects the rows that leave one of `variables` unbound.
GKG_NODISCARD GkgStatus gkg_plan_require(GkgCursor *cursor,
                                         GkgVariables variables);

#endif
