#include "join/planner.h"

enum { MOST_VARIABLES = 10000, MOST_PARTS_BY_VARIABLES = 30000000 };

GkgStatus gkg_planner_charge(GkgPlanner *planner) {
  if (planner->width <= MOST_VARIABLES &&
      ++planner->parts * planner->width <= MOST_PARTS_BY_VARIABLES) {
    return GKG_OK;
  }
  gkg_error_set(planner->error, GKG_OVER_LIMIT,
                "the query is too large to plan, with %zu variables",
                planner->width);
  gkg_error_help(planner->error, "split it, or use the same variables in each "
                                 "side of a UNION");
  return GKG_OVER_LIMIT;
}

bool gkg_cursor_has_room(const GkgCursor *cursor, size_t length) {
  GkgPlanner *planner = cursor->planner;
  if (cursor->depth + length <= GKG_LONGEST_CHAIN) {
    return true;
  }
  planner->failure =
      GKG_FAIL(planner->error, GKG_OVER_LIMIT,
               "the query joins more than %d patterns and expressions",
               GKG_LONGEST_CHAIN);
  gkg_error_help(planner->error,
                 "split it, or list the alternatives with VALUES");
  return false;
}

void *gkg_cursor_add(GkgCursor *cursor, size_t size, GkgStepRun run) {
  GkgPlan *plan = cursor->planner->plan;
  GkgStep *step = gkg_cursor_has_room(cursor, 1)
                      ? gkg_arena_array(&plan->arena, 1, size)
                      : NULL;
  if (step) {
    *step = (GkgStep){.run = run, .older = plan->newest};
    plan->newest = *cursor->tail = step;
    cursor->tail = &step->next;
    cursor->in_solution = false;
    ++cursor->depth;
  }
  return step;
}

GkgStatus gkg_cursor_fork(const GkgCursor *cursor, GkgStep **first,
                          GkgCursor *nested) {
  GkgPlanner *planner = cursor->planner;
  *nested = *cursor;
  nested->tail = first;
  nested->state =
      gkg_arena_copy(&planner->scratch, cursor->state, planner->width);
  nested->required = NULL;
  nested->known = NULL;
  ++nested->indent;
  GKG_NEED(cursor, nested->state);
  return GKG_OK;
}

GkgStatus gkg_cursor_note(const GkgCursor *cursor, GkgNote note) {
  GkgPlan *plan = cursor->planner->plan;
  note.indent = cursor->indent;
  note.rows = cursor->yield;
  return GKG_PUSH(plan->notes, cursor->planner->error, note);
}

GkgStatus gkg_cursor_list(const GkgCursor *cursor, const bool *marks,
                          GkgVariables *list) {
  const size_t width = cursor->planner->width;
  size_t count = 0;
  for (size_t variable = 0; variable < width; ++variable) {
    count += marks[variable];
  }
  GkgVariable *items = GKG_KEPT(cursor, GkgVariable, count);
  GKG_NEED(cursor, items);
  *list = (GkgVariables){items, count};
  for (GkgVariable variable = 0; variable < width; ++variable) {
    if (marks[variable]) {
      *items++ = variable;
    }
  }
  return GKG_OK;
}

GkgStatus gkg_cursor_relation(const GkgCursor *cursor, GkgTerm predicate,
                              GkgRelation **relation) {
  GkgPlanner *planner = cursor->planner;
  GKG_TRY(
      gkg_store_relation(planner->store, predicate, relation, planner->error));
  const GkgPlannedSize size = {*relation,
                               (*relation)->count - (*relation)->gone};
  return GKG_PUSH(planner->plan->sizes, planner->error, size);
}

const GkgPattern *gkg_cursor_group(const GkgCursor *cursor,
                                   const GkgPattern *const *children,
                                   size_t count) {
  GkgPattern *group = GKG_KEPT(cursor, GkgPattern, 1);
  const GkgPattern **copy = GKG_KEPT(cursor, const GkgPattern *, count);
  if (!group || !copy) {
    return NULL;
  }
  for (size_t i = 0; i < count; ++i) {
    copy[i] = children[i];
  }
  *group =
      (GkgPattern){.kind = GKG_PATTERN_GROUP, .children = copy, .count = count};
  return group;
}
