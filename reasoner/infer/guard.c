#include "infer/guard.h"

#include "infer/engine.h"

typedef struct {
  GkgEngine *engine;
  GkgError *error;
  GkgTriple but_not;
} Reader;

static GkgStatus add_guard(Reader *reader, GkgGuard guard) {
  return guard.conclusion == guard.evidence
             ? GKG_OK
             : GKG_PUSH(reader->engine->program.guards, reader->error, guard);
}

static GkgStatus read_evidence(void *context, GkgTriple triple) {
  Reader *reader = context;
  GkgGuard guard = {reader->but_not.object, triple.object};
  GKG_TRY(
      gkg_sources_ship(reader->engine, triple, &guard.shipped, reader->error));
  if (guard.shipped) {
    GKG_TRY(gkg_sources_ship(reader->engine, reader->but_not, &guard.shipped,
                             reader->error));
  }
  return add_guard(reader, guard);
}

static GkgStatus read_guard(void *context, GkgTriple triple) {
  Reader *reader = context;
  if (triple.predicate == GKG_GKG_BUT_NOT) {
    reader->but_not = triple;
    return gkg_store_scan(reader->engine->store,
                          (GkgTriple){triple.subject, GKG_GKG_EVIDENCE, 0},
                          GKG_VIEW_NOW, read_evidence, reader, reader->error);
  }
  bool shipped = false;
  GKG_TRY(gkg_sources_ship(reader->engine, triple, &shipped, reader->error));
  if (triple.predicate == GKG_RDF_TYPE) {
    return add_guard(reader, (GkgGuard){triple.subject, GKG_ANY, shipped});
  }
  GKG_TRY(
      add_guard(reader, (GkgGuard){triple.subject, triple.object, shipped}));
  return add_guard(reader, (GkgGuard){triple.object, triple.subject, shipped});
}

static int compare_guards(const void *left, const void *right, void *terms) {
  const GkgGuard *a = left;
  const GkgGuard *b = right;
  if (a->shipped != b->shipped) {
    return b->shipped - a->shipped;
  }
  return a->conclusion != b->conclusion
             ? gkg_terms_compare(terms, a->conclusion, b->conclusion)
             : gkg_terms_compare(terms, a->evidence, b->evidence);
}

GkgStatus gkg_guards_load(GkgEngine *engine, GkgError *error) {
  static const GkgTriple statements[] = {
      {0, GKG_GKG_DOES_NOT_EQUAL, 0},
      {0, GKG_GKG_BUT_NOT, 0},
      {0, GKG_RDF_TYPE, GKG_GKG_ASSERTED_ONLY}};
  Reader reader = {engine, error};
  for (size_t i = 0; i < GKG_COUNT(statements); ++i) {
    GKG_TRY(gkg_store_scan(engine->store, statements[i], GKG_VIEW_NOW,
                           read_guard, &reader, error));
  }
  if (engine->program.guards.count) {
    qsort_r(engine->program.guards.items, engine->program.guards.count,
            sizeof(GkgGuard), compare_guards, engine->terms);
  }
  return GKG_OK;
}

bool gkg_rule_licenses(const GkgEngine *engine, const GkgRule *rule,
                       GkgTerm conclusion) {
  return rule->shipped &&
         gkg_quads_find(&engine->store->quads,
                        (GkgTriple){rule->name, GKG_GKG_LICENSES, conclusion},
                        rule->graph);
}

static GkgStatus report(GkgEngine *engine, const GkgClause *clause,
                        GkgGuard guard, GkgError *error) {
  const GkgBlock block = {"G304",
                          clause->link,
                          clause->rule,
                          guard.conclusion,
                          {guard.conclusion, guard.evidence},
                          guard.evidence ? "does not follow from"
                                         : "must be asserted, not derived"};
  return gkg_given_block(engine, &block, error);
}

typedef struct {
  GkgEngine *engine;
  GkgProgram *program;
  GkgError *error;
  GkgGuard guard;
  GkgTuples reached; ///< Nodes, which are also the queue of the search.
  GKG_VECTOR(GkgHead *) condemned;
} Search;

static GkgStatus reach(Search *search, uint32_t node) {
  return gkg_tuples_add(&search->reached, &node, NULL, search->error);
}

/// A term may be used as a class or as a predicate.
static GkgStatus reach_term(Search *search, GkgTerm term) {
  GKG_TRY(reach(search, gkg_program_key(search->program, GKG_RDF_TYPE, term)));
  return reach(search, gkg_program_key(search->program, term, GKG_ANY));
}

/// Adds the keys that links make part of those reached: their subclasses and
/// subproperties. With `users_only`, shipped links do not count.
static GkgStatus reach_narrower(Search *search, bool users_only) {
  const GkgProgram *program = search->program;
  for (uint32_t i = 0; i < search->reached.count; ++i) {
    const uint32_t key = *gkg_tuples_at(&search->reached, i);
    for (uint32_t at = gkg_index_first(&program->entering, key);
         at != GKG_NOT_FOUND; at = program->entering.older[at]) {
      const GkgClause *clause =
          gkg_program_clause(program, program->edges.items[at].from);
      if (!clause || !clause->link.subject || (users_only && clause->shipped)) {
        continue;
      }
      for (size_t k = 1; k < clause->leaves.count; ++k) {
        const uint32_t narrower = clause->leaves.items[k].key;
        if (gkg_program_key_term(program, narrower) !=
            search->guard.conclusion) {
          GKG_TRY(reach(search, narrower));
        }
      }
    }
  }
  return GKG_OK;
}

/// Adds every node that can depend on those reached, except by way of a
/// licensing rule or of the conclusion itself.
static GkgStatus reach_dependents(Search *search) {
  const GkgProgram *program = search->program;
  const GkgTerm conclusion = search->guard.conclusion;
  for (uint32_t i = 0; i < search->reached.count; ++i) {
    const uint32_t node = *gkg_tuples_at(&search->reached, i);
    for (uint32_t at = gkg_index_first(&program->leaving, node);
         at != GKG_NOT_FOUND; at = program->leaving.older[at]) {
      const GkgEdge *edge = &program->edges.items[at];
      const GkgClause *reader = gkg_program_clause(program, edge->to);
      if (gkg_edge_is_live(program, edge) &&
          gkg_program_key_term(program, edge->to) != conclusion &&
          !(reader &&
            gkg_rule_licenses(search->engine, reader->rule, conclusion))) {
        GKG_TRY(reach(search, edge->to));
      }
    }
    GKG_TRY(gkg_budget_tick(&search->engine->budget, search->error));
  }
  return GKG_OK;
}

/// Keeps `clause` from deriving `conclusion`, now or when it runs.
static GkgStatus forbid(Search *search, GkgClause *clause, GkgTerm conclusion) {
  const GkgGuard guard = {conclusion, search->guard.evidence};
  for (size_t i = 0; i < clause->head_count; ++i) {
    GkgHead *head = &clause->heads[i];
    if (head->key < GKG_FIRST_NAMED_KEY) {
      GKG_TRY(GKG_PUSH(clause->forbidden, search->error, guard));
    } else if (!head->dropped &&
               gkg_program_key_term(search->program, head->key) == conclusion) {
      GKG_TRY(GKG_PUSH(search->condemned, search->error, head));
      GKG_TRY(report(search->engine, clause, guard, search->error));
    }
  }
  return GKG_OK;
}

static GkgStatus enforce_evidence(Search *search, bool users_only) {
  GKG_TRY(reach_term(search, search->guard.evidence));
  GKG_TRY(reach_narrower(search, true));
  GKG_TRY(reach_dependents(search));
  for (uint32_t i = 0; i < search->reached.count; ++i) {
    GkgClause *clause = gkg_program_clause(search->program,
                                           *gkg_tuples_at(&search->reached, i));
    if (clause &&
        (!clause->shipped || (search->guard.shipped && !users_only))) {
      GKG_TRY(forbid(search, clause, search->guard.conclusion));
    }
  }
  return GKG_OK;
}

static GkgStatus stop_at_shipped_rule(void *context, GkgClause *clause,
                                      GkgHead *head) {
  (void)context;
  (void)head;
  return clause->shipped ? GKG_STOP : GKG_OK;
}

/// Whether a user's link passes on what shipped rules and links derive.
static bool relabels_derived(const GkgProgram *program,
                             const GkgClause *clause) {
  for (size_t i = 1; i < clause->leaves.count; ++i) {
    if (gkg_program_producers(program, clause->leaves.items[i].key,
                              stop_at_shipped_rule, NULL) == GKG_STOP) {
      return true;
    }
  }
  return false;
}

static GkgStatus enforce_asserted_only(Search *search) {
  GkgProgram *program = search->program;
  GKG_TRY(reach_term(search, search->guard.conclusion));
  GKG_TRY(reach_narrower(search, false));
  for (size_t i = 0; i < program->clauses.count; ++i) {
    GkgClause *clause = &program->clauses.items[i];
    if (clause->shipped ||
        (clause->link.subject && !relabels_derived(program, clause))) {
      continue;
    }
    GKG_TRY(forbid(search, clause, search->guard.conclusion));
    for (uint32_t k = 0; k < search->reached.count; ++k) {
      const GkgTerm narrower =
          gkg_program_key_term(program, *gkg_tuples_at(&search->reached, k));
      if (narrower && narrower != search->guard.conclusion) {
        GKG_TRY(forbid(search, clause, narrower));
      }
    }
  }
  return GKG_OK;
}

/// Judges every guard on the same graph, then drops the heads together.
static GkgStatus enforce(Search *search, bool users_only) {
  for (size_t i = 0; i < search->program->guards.count; ++i) {
    search->guard = search->program->guards.items[i];
    gkg_tuples_clear(&search->reached);
    if (search->guard.evidence) {
      GKG_TRY(enforce_evidence(search, users_only));
    } else if (users_only) {
      GKG_TRY(enforce_asserted_only(search));
    }
  }
  while (search->condemned.count) {
    search->condemned.items[--search->condemned.count]->dropped = true;
  }
  return GKG_OK;
}

static GkgStatus stop(void *context, GkgTriple triple) {
  (void)context;
  (void)triple;
  return GKG_STOP;
}

/// Whether the engine computes the values of `predicate` from factors.
static GkgStatus find_if_score(GkgEngine *engine, GkgTerm predicate,
                               bool *is_score, GkgError *error) {
  const GkgStatus status =
      predicate ? gkg_store_scan(engine->store,
                                 (GkgTriple){0, GKG_GKG_RAISES, predicate},
                                 GKG_VIEW_GIVEN, stop, NULL, error)
                : GKG_OK;
  *is_score = status == GKG_STOP;
  return *is_score ? GKG_OK : status;
}

/// Scores come after every rule, so none can read them or share in them.
static GkgStatus keep_from_scores(GkgEngine *engine, GkgError *error) {
  const GkgProgram *program = &engine->program;
  for (size_t i = 0; i < program->edges.count; ++i) {
    const GkgEdge *edge = &program->edges.items[i];
    const bool reads = gkg_program_clause(program, edge->to) != NULL;
    GkgClause *clause =
        gkg_program_clause(program, reads ? edge->to : edge->from);
    const GkgTerm term =
        gkg_program_key_term(program, reads ? edge->from : edge->to);
    bool is_score = false;
    GKG_TRY(find_if_score(engine, clause ? term : GKG_ANY, &is_score, error));
    if (!is_score || !clause) {
      continue;
    }
    if (!clause->link.subject) {
      return gkg_rule_refuse(engine, clause->rule, error,
                             "derive a gkg:factor to change a score, and use a "
                             "query to read one",
                             "uses <%s>, which is computed after all rules",
                             gkg_terms_text(engine->terms, term));
    }
    for (size_t k = 0; k < clause->head_count; ++k) {
      clause->heads[k].dropped = true;
    }
  }
  return GKG_OK;
}

GkgStatus gkg_guards_apply(GkgEngine *engine, GkgError *error) {
  GKG_TRY(keep_from_scores(engine, error));
  // Users' rules go first, so that one that is blocked taints no shipped rule.
  Search search = {engine, &engine->program, error, .reached = {.width = 1}};
  GkgStatus status = enforce(&search, true);
  if (status == GKG_OK) {
    status = enforce(&search, false);
  }
  gkg_tuples_free(&search.reached);
  free(search.condemned.items);
  return status;
}

GkgStatus gkg_guards_allow(GkgEngine *engine, const GkgClause *clause,
                           GkgTriple triple, bool *allowed, GkgError *error) {
  *allowed = false;
  const GkgTerm conclusion =
      triple.predicate == GKG_RDF_TYPE ? triple.object : triple.predicate;
  for (size_t i = 0; i < clause->forbidden.count; ++i) {
    if (clause->forbidden.items[i].conclusion == conclusion) {
      return report(engine, clause, clause->forbidden.items[i], error);
    }
  }
  bool is_score = false;
  GKG_TRY(find_if_score(engine, triple.predicate, &is_score, error));
  *allowed = !is_score && !gkg_links_kinds(&engine->links, triple.predicate);
  if (*allowed || gkg_store_has(engine->store, triple, GKG_VIEW_GIVEN) ||
      gkg_tuples_has(&engine->given.blocked, GKG_TUPLE(triple))) {
    return GKG_OK;
  }
  const GkgBlock block = {"G305", .rule = clause->rule,
                          .conclusion = conclusion, .protects = {conclusion},
                          .between = "cannot be derived from derived facts"};
  return gkg_given_block(engine, &block, error);
}
