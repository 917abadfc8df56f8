#include "infer/fixpoint.h"

#include "infer/engine.h"

/// Where a leaf's cursors start.
typedef enum {
  AT_START,  ///< Before the first row.
  AT_COMMIT, ///< Before the changes since the last commit.
  AT_END,    ///< After all that is there now.
} Origin;

/// The relations that a leaf reads: one or none, or all the store's.
static size_t relation_count(const GkgStore *store, const GkgLeaf *leaf) {
  return leaf->atom.slots[1].term ? 1 : store->relations.count;
}

static GkgRelation *relation_at(const GkgStore *store, const GkgLeaf *leaf,
                                size_t i) {
  const GkgTerm predicate = leaf->atom.slots[1].term;
  return predicate ? gkg_store_find_relation(store, predicate)
                   : store->relations.items[i];
}

static GkgStatus place_cursors(const GkgStore *store, GkgLeaf *leaf,
                               Origin origin, GkgError *error) {
  leaf->cursors.count = 0;
  for (size_t i = 0; i < relation_count(store, leaf); ++i) {
    const GkgRelation *relation = relation_at(store, leaf, i);
    GkgCursor cursor = {0};
    if (relation && origin != AT_START) {
      cursor.row = origin == AT_COMMIT ? relation->committed : relation->count;
    }
    GKG_TRY(GKG_PUSH(leaf->cursors, error, cursor));
  }
  return GKG_OK;
}

/// Seeds the listed rows from `*next` to the present end that are, or are not,
/// `leaving`.
static GkgStatus seed_listed(GkgFiring *firing, GkgLeaf *leaf,
                             const GkgRelation *relation,
                             const GkgNumbers *list, uint32_t *next,
                             bool leaving) {
  for (const size_t end = list->count; *next < end; ++*next) {
    const uint32_t row = list->items[*next];
    if ((bool)(relation->flags[row] & GKG_ROW_LEAVING) == leaving) {
      GKG_TRY(gkg_firing_seed(firing, leaf, relation->predicate,
                              relation->rows[row]));
    }
  }
  return GKG_OK;
}

/// Fires for one relation's unread changes. An addition can cost a solution,
/// and a removal give one, only where the leaf is not monotone. A row that came
/// back matters only to the stratum that took it away.
static GkgStatus follow_relation(GkgEngine *engine, GkgClause *clause,
                                 GkgLeaf *leaf, const GkgRelation *relation,
                                 GkgCursor *cursor, GkgEffect effect,
                                 bool *moved, GkgError *error) {
  const bool inserting = effect == GKG_INSERT;
  const bool added =
      (inserting || !leaf->monotone) && cursor->row < relation->count;
  const bool removed = (!inserting || !leaf->monotone) &&
                       cursor->removed < relation->removed.count;
  const bool revived =
      inserting && leaf->recursive && cursor->revived < relation->revived.count;
  if (!added && !removed && !revived) {
    return GKG_OK;
  }
  *moved = true;
  GkgFiring firing;
  gkg_firing_start(&firing, engine, clause, effect, error);
  GkgStatus status = GKG_OK;
  if (removed) {
    status = seed_listed(&firing, leaf, relation, &relation->removed,
                         &cursor->removed, true);
  }
  if (revived && status == GKG_OK) {
    status = seed_listed(&firing, leaf, relation, &relation->revived,
                         &cursor->revived, false);
  }
  // A firing of its own, since the one above may have added rows for its seeds.
  if (added && (removed || revived)) {
    GKG_TRY(gkg_firing_finish(&firing, status));
    gkg_firing_start(&firing, engine, clause, effect, error);
  }
  if (added) {
    status = gkg_firing_seed_rows(&firing, leaf, relation, &cursor->row);
  }
  return gkg_firing_finish(&firing, status);
}

static GkgStatus follow_leaf(GkgEngine *engine, GkgClause *clause,
                             GkgLeaf *leaf, GkgEffect effect, bool *moved,
                             GkgError *error) {
  for (size_t i = 0; i < relation_count(engine->store, leaf); ++i) {
    const GkgRelation *relation = relation_at(engine->store, leaf, i);
    if (i == leaf->cursors.count) {
      GKG_TRY(GKG_PUSH(leaf->cursors, error, (GkgCursor){0}));
    }
    if (relation) {
      GKG_TRY(follow_relation(engine, clause, leaf, relation,
                              &leaf->cursors.items[i], effect, moved, error));
    }
  }
  return GKG_OK;
}

static GkgClause *live_clause(const GkgProgram *program, uint32_t position) {
  GkgClause *clause =
      gkg_program_clause(program, program->order.items[position]);
  for (size_t i = 0; clause && i < clause->head_count; ++i) {
    if (!clause->heads[i].dropped) {
      return clause;
    }
  }
  return NULL;
}

/// Goes round the recursive leaves until none has anything left to read.
static GkgStatus exhaust(GkgEngine *engine, GkgStratum stratum,
                         GkgEffect effect, GkgError *error) {
  for (bool moved = stratum.end - stratum.begin > 1; moved;) {
    moved = false;
    for (uint32_t at = stratum.begin; at < stratum.end; ++at) {
      GkgClause *clause = live_clause(&engine->program, at);
      for (size_t i = 0; clause && i < clause->leaves.count; ++i) {
        GkgLeaf *leaf = &clause->leaves.items[i];
        if (leaf->recursive) {
          GKG_TRY(follow_leaf(engine, clause, leaf, effect, &moved, error));
        }
      }
    }
  }
  return GKG_OK;
}

/// Every solution matches a recursive premise, so reading one from its first
/// row finds them all. A clause without one is solved whole.
static GkgStatus start_clause(GkgEngine *engine, GkgClause *clause,
                              GkgError *error) {
  bool driven = false;
  for (size_t i = 0; i < clause->leaves.count; ++i) {
    GkgLeaf *leaf = &clause->leaves.items[i];
    const bool drives = leaf->premise && !driven;
    if (leaf->recursive) {
      GKG_TRY(place_cursors(engine->store, leaf, drives ? AT_START : AT_END,
                            error));
      driven = driven || drives;
    }
  }
  if (driven) {
    return GKG_OK;
  }
  GkgFiring firing;
  gkg_firing_start(&firing, engine, clause, GKG_INSERT, error);
  return gkg_firing_finish(&firing,
                           gkg_clause_solve(engine, clause, &firing.run));
}

/// Whether a required leaf matched nothing at the last commit, so that the
/// clause had no solutions.
static bool was_idle(const GkgStore *store, const GkgClause *clause) {
  for (size_t i = 0; i < clause->leaves.count; ++i) {
    const GkgLeaf *leaf = &clause->leaves.items[i];
    if (leaf->required && leaf->atom.slots[1].term) {
      const GkgRelation *relation = relation_at(store, leaf, 0);
      if (!relation || relation->committed == relation->gone) {
        return true;
      }
    }
  }
  return false;
}

static GkgStatus follow_clause(GkgEngine *engine, GkgClause *clause,
                               GkgEffect effect, GkgError *error) {
  // An idle clause has nothing to take back, and all its solutions are new.
  const bool idle = was_idle(engine->store, clause);
  if (idle && effect == GKG_INSERT && gkg_clause_can_hold(engine, clause)) {
    return start_clause(engine, clause, error);
  }
  for (size_t i = 0; i < clause->leaves.count; ++i) {
    GkgLeaf *leaf = &clause->leaves.items[i];
    bool moved = false;
    GKG_TRY(place_cursors(engine->store, leaf, AT_COMMIT, error));
    if (!idle && !leaf->recursive && !leaf->gap) {
      GKG_TRY(follow_leaf(engine, clause, leaf, effect, &moved, error));
    }
  }
  return GKG_OK;
}

GkgStatus gkg_fixpoint_follow(GkgEngine *engine, GkgStratum stratum,
                              GkgEffect effect, GkgError *error) {
  for (uint32_t at = stratum.begin; at < stratum.end; ++at) {
    GkgClause *clause = live_clause(&engine->program, at);
    GKG_TRY(clause ? follow_clause(engine, clause, effect, error) : GKG_OK);
  }
  return exhaust(engine, stratum, effect, error);
}

GkgStatus gkg_fixpoint_run(GkgEngine *engine, GkgError *error) {
  const GkgProgram *program = &engine->program;
  for (size_t i = 0; i < program->strata.count; ++i) {
    const GkgStratum stratum = program->strata.items[i];
    for (uint32_t at = stratum.begin; at < stratum.end; ++at) {
      GkgClause *clause = live_clause(program, at);
      GKG_TRY(clause ? start_clause(engine, clause, error) : GKG_OK);
    }
    GKG_TRY(exhaust(engine, stratum, GKG_INSERT, error));
  }
  return GKG_OK;
}
