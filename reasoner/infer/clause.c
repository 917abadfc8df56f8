// Turns rules into clauses.
#include "infer/engine.h"

enum { MOST_BRANCHES = 1024 };

void gkg_program_reset(GkgProgram *program) {
  for (size_t i = 0; i < program->clauses.count; ++i) {
    GkgClause *clause = &program->clauses.items[i];
    for (size_t k = 0; k < clause->leaves.count; ++k) {
      gkg_plan_free(clause->leaves.items[k].plan);
      free(clause->leaves.items[k].cursors.items);
    }
    for (size_t k = 0; k < clause->head_count; ++k) {
      gkg_plan_free(clause->heads[k].plan);
    }
    gkg_plan_free(clause->plan);
    free(clause->leaves.items);
    free(clause->forbidden.items);
  }
  free(program->clauses.items);
  free(program->edges.items);
  free(program->order.items);
  free(program->strata.items);
  free(program->guards.items);
  gkg_tuples_free(&program->keys);
  gkg_tuples_free(&program->seen);
  gkg_index_free(&program->leaving);
  gkg_index_free(&program->entering);
  gkg_arena_free(&program->arena);
  *program = (GkgProgram){.keys = {.width = 2}, .seen = {.width = 3}};
}

/// Puts the bound variables of `row`, which may be NULL, into the atom.
static GkgAtom substitute(GkgAtom atom, const GkgTerm *row) {
  for (int i = 0; row && i < 3; ++i) {
    atom.slots[i].term = gkg_slot_value(atom.slots[i], row);
  }
  return atom;
}

static GkgStatus add_clause(GkgEngine *engine, GkgClause clause,
                            const GkgTerm *row, GkgError *error) {
  GkgProgram *program = &engine->program;
  const GkgQuery *query = clause.rule->query;
  clause.head_count = query->template_count;
  clause.heads = GKG_NEW(&program->arena, GkgHead, clause.head_count);
  if (!clause.body || !clause.heads) {
    return GKG_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < clause.head_count; ++i) {
    clause.heads[i].atom = substitute(query->template_atoms[i], row);
  }
  GKG_TRY(gkg_budget_tick(&engine->budget, error));
  GKG_TRY(GKG_PUSH(program->clauses, error, clause));
  return gkg_clause_find_leaves(
      &program->clauses.items[program->clauses.count - 1], &program->arena,
      error);
}

/// How many ways there are to choose among the unions that every solution
/// passes through, counted up to just past the limit.
static size_t count_branches(const GkgPattern *pattern) {
  const bool is_union = pattern->kind == GKG_PATTERN_UNION;
  size_t count = !is_union;
  for (size_t i = 0; i < pattern->count && count <= MOST_BRANCHES &&
                     (is_union || pattern->kind == GKG_PATTERN_GROUP);
       ++i) {
    const size_t inner = count_branches(pattern->children[i]);
    count = is_union ? count + inner : count * inner;
  }
  return count;
}

/// The pattern with those unions resolved in the way numbered `choice`, or
/// NULL without memory.
static const GkgPattern *choose(GkgArena *arena, const GkgPattern *pattern,
                                size_t choice) {
  if (pattern->kind == GKG_PATTERN_UNION) {
    const GkgPattern *const *branch = pattern->children;
    for (; choice >= count_branches(*branch); ++branch) {
      choice -= count_branches(*branch);
    }
    return choose(arena, *branch, choice);
  }
  if (count_branches(pattern) == 1) {
    return pattern;
  }
  GkgPattern *group = gkg_arena_copy(arena, pattern, sizeof *pattern);
  const GkgPattern **children =
      GKG_NEW(arena, const GkgPattern *, pattern->count);
  if (!group || !children) {
    return NULL;
  }
  for (size_t i = 0; i < pattern->count; ++i) {
    const size_t ways = count_branches(pattern->children[i]);
    children[i] = choose(arena, pattern->children[i], choice % ways);
    if (!children[i]) {
      return NULL;
    }
    choice /= ways;
  }
  group->children = children;
  return group;
}

GkgStatus gkg_program_add_rules(GkgEngine *engine, GkgError *error) {
  GkgProgram *program = &engine->program;
  size_t most_heads = 0;
  for (size_t i = 0; i < engine->rules.count; ++i) {
    const GkgRule *rule = &engine->rules.items[i];
    const GkgQuery *query = rule->query;
    const size_t branches = rule->follows_link ? 0 : count_branches(rule->body);
    if (branches > MOST_BRANCHES) {
      return gkg_rule_refuse(
          engine, rule, error, "list the cases with VALUES, or as facts",
          "has more than %d combinations of UNION branches", MOST_BRANCHES);
    }
    for (size_t choice = 0; choice < branches; ++choice) {
      const GkgClause clause = {rule,
                                choose(&program->arena, rule->body, choice),
                                .shipped = rule->shipped};
      GKG_TRY(add_clause(engine, clause, NULL, error));
    }
    if (query->variable_count > program->widest) {
      program->widest = query->variable_count;
    }
    if (query->template_count > most_heads) {
      most_heads = query->template_count;
    }
  }
  program->row = GKG_NEW(&program->arena, GkgTerm, program->widest + 1);
  program->batch =
      GKG_NEW(&program->arena, GkgPair, most_heads * GKG_HEAD_BATCH);
  return program->row && program->batch ? GKG_OK : GKG_OUT_OF_MEMORY(error);
}

typedef struct {
  GkgEngine *engine;
  const GkgRule *rule;
  GkgError *error;
} Follower;

static const GkgPattern *
substitute_body(GkgArena *arena, const GkgPattern *body, const GkgTerm *row) {
  GkgPattern *nodes = GKG_NEW(arena, GkgPattern, body->count + 1);
  const GkgPattern **children = GKG_NEW(arena, const GkgPattern *, body->count);
  if (!nodes || !children) {
    return NULL;
  }
  for (size_t i = 0; i < body->count; ++i) {
    nodes[i].kind = GKG_PATTERN_TRIPLE;
    nodes[i].atom = substitute(body->children[i]->atom, row);
    children[i] = &nodes[i];
  }
  nodes[body->count] = *body;
  nodes[body->count].children = children;
  return &nodes[body->count];
}

static GkgStatus follow(void *context, GkgTriple link) {
  const Follower *follower = context;
  GkgEngine *engine = follower->engine;
  const GkgRule *rule = follower->rule;
  const GkgSlot *ends = rule->body->children[0]->atom.slots;
  GkgTerm *row = engine->program.row;
  row[ends[0].variable] = link.subject;
  row[ends[2].variable] = link.object;

  // Links that come of links are settled already.
  bool useful = link.subject != link.object &&
                gkg_terms_kind(engine->terms, link.object) != GKG_LITERAL;
  for (size_t i = 0; i < rule->query->template_count; ++i) {
    const GkgTerm predicate =
        gkg_slot_value(rule->query->template_atoms[i].slots[1], row);
    useful = useful && gkg_terms_kind(engine->terms, predicate) == GKG_IRI &&
             !gkg_links_kinds(&engine->links, predicate);
  }
  GkgClause clause = {rule, .link = link};
  GkgStatus status =
      gkg_sources_ship(engine, link, &clause.shipped, follower->error);
  if (useful && status == GKG_OK) {
    clause.body = substitute_body(&engine->program.arena, rule->body, row);
    status = add_clause(engine, clause, row, follower->error);
  }
  row[ends[0].variable] = row[ends[2].variable] = GKG_ANY;
  return status;
}

static bool can_follow_links(const GkgRule *rule) {
  const GkgPattern *body = rule->body;
  for (size_t i = 0; i < body->count; ++i) {
    if (body->children[i]->kind != GKG_PATTERN_TRIPLE) {
      return false;
    }
  }
  const GkgSlot *link = body->count ? body->children[0]->atom.slots : NULL;
  return link && !link[0].term && link[1].term && !link[2].term;
}

GkgStatus gkg_program_add_links(GkgEngine *engine, GkgError *error) {
  for (size_t i = 0; i < engine->rules.count; ++i) {
    Follower follower = {engine, &engine->rules.items[i], error};
    const GkgRule *rule = follower.rule;
    if (rule->follows_link && !can_follow_links(rule)) {
      return gkg_rule_refuse(engine, rule, error,
                             "write triple patterns only, the link first",
                             "cannot be a gkg:LinkRule");
    }
    if (rule->follows_link) {
      const GkgTriple links = {0, rule->body->children[0]->atom.slots[1].term,
                               0};
      GKG_TRY(gkg_store_scan(engine->store, links, GKG_VIEW_NOW, follow,
                             &follower, error));
    }
  }
  return GKG_OK;
}
