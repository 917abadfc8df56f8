#include "proof/derive.h"

#include "infer/fire.h"
#include "join/walk.h"

/// The plan of a subquery's WHERE clause for one set of bound keys.
typedef struct Inner {
  const GkgSelect *select;
  bool *seeded;
  GkgTerm *row;
  GkgPlan *plan;
  struct Inner *next;
} Inner;

typedef struct GkgBackward {
  const GkgPattern *body;
  GkgPlan **plans; ///< For each head.
  size_t plan_count;
  Inner *inners;
} Backward;

typedef struct {
  GkgDeriver *deriver;
  GkgEngine *engine;
  GkgTriple fact;
  GkgDerivationSink sink;
  void *context;
  GkgRun run;
  const GkgClause *clause;
  Backward *backward;
} Search;

void gkg_deriver_free(GkgDeriver *deriver) {
  for (size_t i = 0; i < deriver->clause_count; ++i) {
    const Backward *backward = &deriver->clauses[i];
    for (size_t k = 0; k < backward->plan_count; ++k) {
      gkg_plan_free(backward->plans[k]);
    }
    for (const Inner *inner = backward->inners; inner; inner = inner->next) {
      gkg_plan_free(inner->plan);
    }
  }
  gkg_arena_free(&deriver->arena);
  free(deriver->premises.items);
  *deriver = (GkgDeriver){0};
}

static size_t width_of(const Search *search) {
  return search->clause->rule->query->variable_count;
}

/// The pattern of `FILTER EXISTS`, if it is made of triples and paths alone.
static const GkgPattern *simple_existence(const GkgPattern *child) {
  if (child->kind != GKG_PATTERN_FILTER || child->expr->op != GKG_OP_EXISTS) {
    return NULL;
  }
  const GkgPattern *inner = child->expr->pattern;
  for (size_t i = 0; i < inner->count; ++i) {
    if (inner->children[i]->kind > GKG_PATTERN_PATH) {
      return NULL;
    }
  }
  return inner;
}

/// Joins the body with the patterns that it requires to exist, so that each
/// witness makes a derivation of its own. One that shares a variable with the
/// rest, other than one the body always binds, stays a bare condition.
static const GkgPattern *expose_witnesses(Search *search) {
  GkgArena *arena = &search->deriver->arena;
  const GkgPattern *body = search->clause->body;
  const size_t width = width_of(search);
  GkgPattern *group = GKG_NEW(arena, GkgPattern, 1);
  const GkgPattern **parts =
      GKG_NEW(arena, const GkgPattern *, body->count + 1);
  bool *taken = GKG_NEW(arena, bool, width * 3);
  if (!group || !parts || !taken) {
    return NULL;
  }
  bool *certain = taken + width;
  bool *used = certain + width;
  gkg_pattern_variables(body, taken, certain);
  *group = (GkgPattern){GKG_PATTERN_GROUP, .children = parts, .count = 1};
  parts[0] = body;
  for (size_t i = 0; i < body->count; ++i) {
    const GkgPattern *inner = simple_existence(body->children[i]);
    bool apart = inner != NULL;
    memset(used, 0, width);
    if (inner) {
      gkg_pattern_variables(inner, used, NULL);
    }
    for (size_t k = 0; k < width; ++k) {
      apart = apart && (!used[k] || certain[k] || !taken[k]);
    }
    if (apart) {
      gkg_pattern_variables(inner, taken, NULL);
      parts[group->count++] = inner;
    }
  }
  return group->count > 1 ? group : body;
}

static GkgStatus gather(Search *search, const GkgPattern *pattern,
                        const GkgTerm *row, bool *matched);

typedef struct {
  Search *search;
  const GkgPattern *where;
} Contribution;

static GkgStatus gather_contribution(void *context, const GkgTerm *row) {
  const Contribution *contribution = context;
  bool matched = true;
  return gather(contribution->search, contribution->where, row, &matched);
}

static GkgStatus find_inner(Search *search, const GkgSelect *select,
                            const bool *seeded, Inner **found) {
  GkgArena *arena = &search->deriver->arena;
  const size_t width = width_of(search);
  Inner *inner = search->backward->inners;
  while (inner && (inner->select != select ||
                   memcmp(inner->seeded, seeded, width) != 0)) {
    inner = inner->next;
  }
  if (!inner) {
    const Inner fresh = {select, gkg_arena_copy(arena, seeded, width),
                         GKG_NEW(arena, GkgTerm, width + 1), NULL,
                         search->backward->inners};
    inner = gkg_arena_copy(arena, &fresh, sizeof fresh);
    if (!inner || !fresh.seeded || !fresh.row) {
      return GKG_OUT_OF_MEMORY(search->run.error);
    }
    search->backward->inners = inner;
  }
  *found = inner;
  if (inner->plan && !gkg_plan_is_stale(inner->plan)) {
    return GKG_OK;
  }
  gkg_plan_free(inner->plan);
  inner->plan = NULL;
  const GkgPlanRequest request = {search->engine->store, select->where, width,
                                  seeded};
  return gkg_plan_new(&request, &inner->plan, search->run.error);
}

/// A subquery's row rests on every solution in its group.
static GkgStatus gather_select(Search *search, const GkgSelect *select,
                               const GkgTerm *row, bool *matched) {
  const size_t width = width_of(search);
  bool *seeded = calloc(width + 1, sizeof *seeded);
  if (!seeded) {
    return GKG_OUT_OF_MEMORY(search->run.error);
  }
  bool any_bound = false;
  for (size_t i = 0; i < select->projection_count; ++i) {
    const GkgBinding column = select->projection[i];
    seeded[column.variable] = !column.expr && row[column.variable];
    any_bound = any_bound || row[column.variable];
  }
  Inner *inner = NULL;
  const GkgStatus status = find_inner(search, select, seeded, &inner);
  free(seeded);
  GKG_TRY(status);
  *matched = *matched && (any_bound || !select->projection_count);
  for (size_t i = 0; i < width; ++i) {
    inner->row[i] = inner->seeded[i] ? row[i] : GKG_ANY;
  }
  Contribution contribution = {search, select->where};
  GkgRun run = search->run;
  run.sink = gather_contribution;
  run.context = &contribution;
  return *matched ? gkg_plan_run(inner->plan, &run, inner->row) : GKG_OK;
}

/// Within recursion only given facts may witness a path: a derived one could
/// rest on the very fact being proved.
static GkgView path_view(const GkgClause *clause) {
  for (size_t i = 0; i < clause->leaves.count; ++i) {
    if (clause->leaves.items[i].recursive && !clause->leaves.items[i].premise) {
      return GKG_VIEW_GIVEN;
    }
  }
  return GKG_VIEW_NOW;
}

static GkgStatus gather_path(Search *search, const GkgPattern *pattern,
                             const GkgTerm *row, bool *matched) {
  const GkgTerm from = gkg_slot_value(pattern->atom.slots[0], row);
  const GkgTerm to = gkg_slot_value(pattern->atom.slots[2], row);
  const GkgView view = path_view(search->clause);
  bool found = false;
  if (from && to) {
    GKG_TRY(gkg_path_witness(search->engine, pattern->path, from, to, view,
                             &search->deriver->premises, &found,
                             search->run.error));
  }
  *matched = *matched && (found || view != GKG_VIEW_NOW);
  return GKG_OK;
}

/// For an OPTIONAL or a UNION: the first child that the row matches, if any.
static GkgStatus gather_choice(Search *search, const GkgPattern *pattern,
                               const GkgTerm *row, bool *matched) {
  GkgTriples *premises = &search->deriver->premises;
  const size_t before = premises->count;
  bool chosen = false;
  for (size_t i = 0; i < pattern->count && !chosen; ++i) {
    chosen = true;
    GKG_TRY(gather(search, pattern->children[i], row, &chosen));
    premises->count = chosen ? premises->count : before;
  }
  *matched = *matched && (chosen || pattern->kind == GKG_PATTERN_OPTIONAL);
  return GKG_OK;
}

/// Appends the facts that `row` matches, and clears `matched` if it misses one.
static GkgStatus gather(Search *search, const GkgPattern *pattern,
                        const GkgTerm *row, bool *matched) {
  switch (pattern->kind) {
  case GKG_PATTERN_TRIPLE: {
    const GkgTriple triple = gkg_atom_triple(&pattern->atom, row);
    *matched =
        *matched && gkg_store_has(search->engine->store, triple, GKG_VIEW_NOW);
    return *matched
               ? GKG_PUSH(search->deriver->premises, search->run.error, triple)
               : GKG_OK;
  }
  case GKG_PATTERN_GROUP:
    for (size_t i = 0; i < pattern->count && *matched; ++i) {
      GKG_TRY(gather(search, pattern->children[i], row, matched));
    }
    return GKG_OK;
  case GKG_PATTERN_OPTIONAL:
  case GKG_PATTERN_UNION:
    return gather_choice(search, pattern, row, matched);
  case GKG_PATTERN_PATH:
    return gather_path(search, pattern, row, matched);
  case GKG_PATTERN_SELECT:
    return gather_select(search, pattern->select, row, matched);
  default:
    return GKG_OK;
  }
}

static GkgStatus send_derivation(void *context, const GkgTerm *row) {
  Search *search = context;
  GkgTriples *premises = &search->deriver->premises;
  bool matched = true;
  premises->count = 0;
  GKG_TRY(gather(search, search->backward->body, row, &matched));
  const GkgDerivation derivation = {search->clause, row, premises->items,
                                    premises->count};
  return search->sink(search->context, &derivation);
}

static GkgStatus try_head(void *context, GkgClause *clause, GkgHead *head) {
  Search *search = context;
  GkgDeriver *deriver = search->deriver;
  Backward *backward =
      &deriver->clauses[clause - search->engine->program.clauses.items];
  search->clause = clause;
  search->backward = backward;
  if (!backward->plan_count) {
    backward->body = expose_witnesses(search);
    backward->plans = GKG_NEW(&deriver->arena, GkgPlan *, clause->head_count);
    if (!backward->body || !backward->plans) {
      return GKG_OUT_OF_MEMORY(search->run.error);
    }
    backward->plan_count = clause->head_count;
  }
  return gkg_head_solve(search->engine, clause, head, backward->body,
                        &backward->plans[head - clause->heads], search->fact,
                        &search->run);
}

GkgStatus gkg_derive(GkgDeriver *deriver, GkgEngine *engine, GkgTriple fact,
                     GkgDerivationSink sink, void *context, GkgError *error) {
  const GkgProgram *program = &engine->program;
  if (!deriver->clauses) {
    deriver->clauses =
        GKG_NEW(&deriver->arena, Backward, program->clauses.count);
    if (!deriver->clauses) {
      return GKG_OUT_OF_MEMORY(error);
    }
    deriver->clause_count = program->clauses.count;
  }
  Search search = {deriver, engine,
                   fact,    sink,
                   context, gkg_engine_run(engine, GKG_VIEW_NOW, error)};
  deriver->epoch = deriver->epoch ? deriver->epoch : search.run.epoch;
  search.run.epoch = deriver->epoch;
  search.run.sink = send_derivation;
  search.run.context = &search;
  return gkg_program_producers(
      program, gkg_program_key(program, fact.predicate, fact.object), try_head,
      &search);
}
