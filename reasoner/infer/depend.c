// The graph of which clauses write and read which keys.
#include "infer/engine.h"

uint32_t gkg_program_key(const GkgProgram *program, GkgTerm predicate,
                         GkgTerm object) {
  const bool typing = predicate == GKG_RDF_TYPE;
  const uint32_t key[] = {predicate, typing ? object : GKG_ANY};
  const uint32_t at = gkg_tuples_find(&program->keys, key);
  if (at == GKG_NOT_FOUND) {
    return typing ? GKG_KEY_OTHER_CLASS : GKG_KEY_OTHER;
  }
  return GKG_FIRST_NAMED_KEY + at;
}

GkgTerm gkg_program_key_term(const GkgProgram *program, uint32_t key) {
  if (key < GKG_FIRST_NAMED_KEY || key >= gkg_program_key_count(program)) {
    return GKG_ANY;
  }
  const uint32_t *tuple =
      gkg_tuples_at(&program->keys, key - GKG_FIRST_NAMED_KEY);
  return tuple[1] ? tuple[1] : tuple[0];
}

bool gkg_edge_is_live(const GkgProgram *program, const GkgEdge *edge) {
  const GkgClause *writer = gkg_program_clause(program, edge->from);
  return !writer || !writer->heads[edge->part].dropped;
}

GkgStatus gkg_program_producers(const GkgProgram *program, uint32_t key,
                                GkgHeadSink sink, void *context) {
  for (uint32_t at = gkg_index_first(&program->entering, key);
       at != GKG_NOT_FOUND; at = program->entering.older[at]) {
    const GkgEdge *edge = &program->edges.items[at];
    GkgClause *clause = gkg_program_clause(program, edge->from);
    if (!clause) {
      GKG_TRY(gkg_program_producers(program, edge->from, sink, context));
    } else if (gkg_edge_is_live(program, edge)) {
      GKG_TRY(sink(context, clause, &clause->heads[edge->part]));
    }
  }
  return GKG_OK;
}

/// `any` is GKG_KEY_READ_ANY or GKG_KEY_WRITE_ANY.
static GkgStatus name_key(GkgProgram *program, const GkgAtom *atom,
                          uint32_t any, uint32_t *key, GkgError *error) {
  const GkgTerm predicate = atom->slots[1].term;
  const bool typing = predicate == GKG_RDF_TYPE;
  const uint32_t tuple[] = {predicate, typing ? atom->slots[2].term : GKG_ANY};
  if (!predicate || (typing && !tuple[1])) {
    *key = any + typing;
    return GKG_OK;
  }
  GKG_TRY(gkg_tuples_add(&program->keys, tuple, key, error));
  *key += GKG_FIRST_NAMED_KEY;
  return GKG_OK;
}

static bool is_a_premise_subject(const GkgClause *clause,
                                 GkgVariable variable) {
  for (size_t i = 0; i < clause->leaves.count; ++i) {
    const GkgLeaf *leaf = &clause->leaves.items[i];
    if (leaf->premise && !leaf->atom.slots[0].term &&
        leaf->atom.slots[0].variable == variable) {
      return true;
    }
  }
  return false;
}

static GkgStatus name_keys(GkgEngine *engine, GkgClause *clause,
                           GkgError *error) {
  GkgProgram *program = &engine->program;
  for (size_t i = 0; i < clause->leaves.count; ++i) {
    GkgLeaf *leaf = &clause->leaves.items[i];
    GKG_TRY(
        name_key(program, &leaf->atom, GKG_KEY_READ_ANY, &leaf->key, error));
    program->starts_over |= !engine->bare && leaf->key == GKG_KEY_READ_ANY;
  }
  for (size_t i = 0; i < clause->head_count; ++i) {
    GkgHead *head = &clause->heads[i];
    const GkgSlot subject = head->atom.slots[0];
    GKG_TRY(
        name_key(program, &head->atom, GKG_KEY_WRITE_ANY, &head->key, error));
    const bool named = head->key >= GKG_FIRST_NAMED_KEY;
    head->plain = named && !subject.term &&
                  is_a_premise_subject(clause, subject.variable);
    program->starts_over |= !engine->bare && !named;
  }
  return GKG_OK;
}

static GkgStatus add_edge(GkgProgram *program, uint32_t from, uint32_t to,
                          size_t part, GkgError *error) {
  return GKG_PUSH(program->edges, error, (GkgEdge){from, to, (uint32_t)part});
}

/// Joins each real key to those of the keys that stand for it that are `used`.
static GkgStatus add_wildcard_edges(GkgProgram *program, const bool *used,
                                    GkgError *error) {
  for (uint32_t key = GKG_KEY_OTHER; key < gkg_program_key_count(program);
       ++key) {
    const bool is_class =
        key < GKG_FIRST_NAMED_KEY
            ? key == GKG_KEY_OTHER_CLASS
            : gkg_tuples_at(&program->keys, key - GKG_FIRST_NAMED_KEY)[1] != 0;
    for (uint32_t typing = 0; typing <= is_class; ++typing) {
      if (used[GKG_KEY_READ_ANY + typing]) {
        GKG_TRY(add_edge(program, key, GKG_KEY_READ_ANY + typing, 0, error));
      }
      if (used[GKG_KEY_WRITE_ANY + typing]) {
        GKG_TRY(add_edge(program, GKG_KEY_WRITE_ANY + typing, key, 0, error));
      }
    }
  }
  return GKG_OK;
}

GkgStatus gkg_program_connect(GkgEngine *engine, GkgError *error) {
  GkgProgram *program = &engine->program;
  for (size_t i = 0; i < program->clauses.count; ++i) {
    GKG_TRY(name_keys(engine, &program->clauses.items[i], error));
  }
  bool used[GKG_FIRST_NAMED_KEY] = {false};
  for (uint32_t node = gkg_program_key_count(program);
       node < gkg_program_node_count(program); ++node) {
    const GkgClause *clause = gkg_program_clause(program, node);
    for (size_t i = 0; i < clause->leaves.count; ++i) {
      const uint32_t key = clause->leaves.items[i].key;
      used[key < GKG_FIRST_NAMED_KEY ? key : GKG_KEY_NONE] = true;
      GKG_TRY(add_edge(program, key, node, i, error));
    }
    for (size_t i = 0; i < clause->head_count; ++i) {
      const uint32_t key = clause->heads[i].key;
      used[key < GKG_FIRST_NAMED_KEY ? key : GKG_KEY_NONE] = true;
      GKG_TRY(add_edge(program, node, key, i, error));
    }
  }
  GKG_TRY(add_wildcard_edges(program, used, error));
  const uint32_t count = (uint32_t)program->edges.count;
  const size_t stride = sizeof(GkgEdge) / sizeof(uint32_t);
  return GKG_RESERVE(program->edges, 1) &&
                 gkg_index_build(&program->leaving, &program->edges.items->from,
                                 stride, count, count,
                                 gkg_program_node_count(program)) &&
                 gkg_index_build(&program->entering, &program->edges.items->to,
                                 stride, count, count,
                                 gkg_program_node_count(program))
             ? GKG_OK
             : GKG_OUT_OF_MEMORY(error);
}
