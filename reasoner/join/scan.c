// Steps that match one triple pattern.
#include "join/planner.h"

/// A constant predicate in the default graph, with each end known at plan time
/// to be bound or not.
typedef struct {
  GkgStep step;
  GkgRelation *relation;
  GkgSlot ends[2]; ///< By GKG_SUBJECT and GKG_OBJECT.
  int from;        ///< The bound end of a walk.
  uint8_t skipped; ///< Row flags to skip besides the view's.
} Scan;

/// Any other triple pattern.
typedef struct {
  GkgStep step;
  GkgSource source;
  GkgAtom atom;
  GkgVariable variables[4]; ///< The atom's, then the graph's.
  uint8_t skipped;
  const GkgRun *run;
  GkgTerm *row;
} Match;

static GkgStatus run_test(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  const Scan *scan = (const Scan *)step;
  const GkgPair pair = {
      {gkg_slot_value(scan->ends[0], row), gkg_slot_value(scan->ends[1], row)}};
  const GkgView view = (GkgView)(run->view | scan->skipped);
  return gkg_relation_find(scan->relation, pair, view) == GKG_NOT_FOUND
             ? GKG_OK
             : gkg_step_pass(step, run, row);
}

static GkgStatus run_walk(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  const Scan *scan = (const Scan *)step;
  GkgRelation *relation = scan->relation;
  const int from = scan->from;
  GKG_TRY(gkg_relation_index(relation, from, run->error));
  const GkgIndex *index = &relation->index[from];
  const unsigned skipped = run->view | scan->skipped;
  GkgTerm *target = &row[scan->ends[!from].variable];
  GkgStatus status = GKG_OK;
  uint32_t at = gkg_index_first(index, gkg_slot_value(scan->ends[from], row));
  while (at != GKG_NOT_FOUND && status == GKG_OK) {
    const uint32_t older = index->older[at];
    status = gkg_run_tick(run);
    if (status == GKG_OK && !(relation->flags[at] & skipped)) {
      *target = relation->rows[at].side[!from];
      status = gkg_step_pass(step, run, row);
    }
    at = older;
  }
  *target = GKG_ANY;
  return status;
}

static GkgStatus run_scan(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  const Scan *scan = (const Scan *)step;
  const GkgRelation *relation = scan->relation;
  const unsigned skipped = run->view | scan->skipped;
  GkgTerm *subject = &row[scan->ends[GKG_SUBJECT].variable];
  GkgTerm *object = &row[scan->ends[GKG_OBJECT].variable];
  GkgStatus status = GKG_OK;
  for (uint32_t at = 0, end = relation->count; at < end && status == GKG_OK;
       ++at) {
    status = gkg_run_tick(run);
    if (status == GKG_OK && !(relation->flags[at] & skipped)) {
      *subject = relation->rows[at].side[GKG_SUBJECT];
      *object = relation->rows[at].side[GKG_OBJECT];
      status = gkg_step_pass(step, run, row);
    }
  }
  *subject = *object = GKG_ANY;
  return status;
}

static GkgStatus join_match(Match *match, GkgTriple triple, GkgTerm graph) {
  const GkgTerm values[] = {triple.subject, triple.predicate, triple.object,
                            graph};
  GkgVariable undo[GKG_COUNT(values)];
  GKG_TRY(gkg_run_tick(match->run));
  return gkg_step_join(&match->step, match->run, match->row,
                       (GkgVariables){match->variables, GKG_COUNT(values)},
                       values, undo);
}

static GkgStatus take_triple(void *context, GkgTriple triple) {
  return join_match(context, triple, GKG_ANY);
}

static GkgStatus take_quad(void *context, const GkgQuad *quad) {
  Match *match = context;
  return gkg_tuples_has(&match->source.plan->store->named, &quad->graph)
             ? join_match(match, quad->triple, quad->graph)
             : GKG_OK;
}

static GkgStatus run_match(GkgStep *step, const GkgRun *run, GkgTerm *row) {
  Match *match = (Match *)step;
  GkgStore *store = match->source.plan->store;
  const GkgTriple wanted = gkg_atom_triple(&match->atom, row);
  const GkgTerm *graph = match->variables[3] == GKG_NO_VARIABLE
                             ? match->source.graph
                             : &row[match->variables[3]];
  match->run = run;
  match->row = row;
  return graph ? gkg_quads_scan(&store->quads, wanted, *graph, take_quad, match,
                                run->error)
               : gkg_store_scan(store, wanted,
                                (GkgView)(run->view | match->skipped),
                                take_triple, match, run->error);
}

static uint8_t skipped_flags(const GkgPattern *pattern) {
  return pattern->given_only ? GKG_ROW_DERIVED : 0;
}

static GkgStatus plan_match(GkgCursor *cursor, const GkgPattern *pattern) {
  Match *match = GKG_ADD_STEP(cursor, Match, run_match);
  GKG_NEED(cursor, match);
  match->source = cursor->source;
  match->atom = pattern->atom;
  match->skipped = skipped_flags(pattern);
  for (int i = 0; i < 3; ++i) {
    const GkgSlot slot = pattern->atom.slots[i];
    match->variables[i] = slot.term ? GKG_NO_VARIABLE : slot.variable;
  }
  match->variables[3] = cursor->graph_variable;
  return gkg_cursor_note(cursor,
                         (GkgNote){.verb = "match", .pattern = pattern});
}

GkgStatus gkg_plan_triple(GkgCursor *cursor, const GkgPattern *pattern) {
  const GkgSlot *slots = pattern->atom.slots;
  const GkgState subject = gkg_slot_state(slots[0], cursor->state);
  const GkgState object = gkg_slot_state(slots[2], cursor->state);
  if (!slots[1].term || cursor->source.graph ||
      cursor->graph_variable != GKG_NO_VARIABLE) {
    return plan_match(cursor, pattern);
  }
  GkgRelation *relation = NULL;
  GKG_TRY(gkg_cursor_relation(cursor, slots[1].term, &relation));
  if (subject == GKG_MAYBE || object == GKG_MAYBE ||
      (!subject && !object && slots[0].variable == slots[2].variable)) {
    return plan_match(cursor, pattern);
  }
  static const struct {
    GkgStepRun run;
    const char *verb;
  } by_bound_ends[] = {
      {run_scan, "scan"}, {run_walk, "look up"}, {run_test, "test"}};
  const int bound = (subject != GKG_UNBOUND) + (object != GKG_UNBOUND);
  Scan *scan = GKG_ADD_STEP(cursor, Scan, by_bound_ends[bound].run);
  GKG_NEED(cursor, scan);
  scan->relation = relation;
  scan->ends[GKG_SUBJECT] = slots[0];
  scan->ends[GKG_OBJECT] = slots[2];
  scan->from = subject ? GKG_SUBJECT : GKG_OBJECT;
  scan->skipped = skipped_flags(pattern);
  return gkg_cursor_note(
      cursor, (GkgNote){.verb = by_bound_ends[bound].verb, .pattern = pattern});
}
