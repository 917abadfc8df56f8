#include "store/store.h"

enum { SEARCHES_BEFORE_INDEXING = 4 };

GkgStore *gkg_store_new(GkgTerms *terms) {
  GkgStore *store = malloc(sizeof *store);
  if (store) {
    *store = (GkgStore){
        .terms = terms, .predicates = {.width = 1}, .named = {.width = 1}};
  }
  return store;
}

void gkg_store_free(GkgStore *store) {
  if (store) {
    for (size_t i = 0; i < store->relations.count; ++i) {
      gkg_relation_free(store->relations.items[i]);
    }
    free(store->relations.items);
    gkg_tuples_free(&store->predicates);
    gkg_tuples_free(&store->named);
    gkg_quads_free(&store->quads);
    free(store);
  }
}

GkgStatus gkg_store_relation(GkgStore *store, GkgTerm predicate,
                             GkgRelation **relation, GkgError *error) {
  *relation = gkg_store_find_relation(store, predicate);
  if (*relation) {
    return GKG_OK;
  }
  GKG_TRY(gkg_tuples_reserve(&store->predicates, error));
  *relation =
      GKG_RESERVE(store->relations, 1) ? gkg_relation_new(predicate) : NULL;
  if (!*relation) {
    return GKG_OUT_OF_MEMORY(error);
  }
  store->relations.items[store->relations.count++] = *relation;
  return gkg_tuples_add(&store->predicates, &predicate, NULL, error);
}

static GkgPair pair_of(GkgTriple triple) {
  return (GkgPair){{triple.subject, triple.object}};
}

GkgStatus gkg_store_add(GkgStore *store, GkgTriple triple, uint8_t origin,
                        GkgError *error) {
  GkgRelation *relation = NULL;
  const GkgPair pair = pair_of(triple);
  GKG_TRY(gkg_store_relation(store, triple.predicate, &relation, error));
  return gkg_relation_add(relation, &pair, 1, origin, error);
}

GkgStatus gkg_store_remove(GkgStore *store, GkgTriple triple, GkgError *error) {
  GkgRelation *relation = gkg_store_find_relation(store, triple.predicate);
  const uint32_t row =
      relation ? gkg_relation_find(relation, pair_of(triple), GKG_VIEW_NOW)
               : GKG_NOT_FOUND;
  return row == GKG_NOT_FOUND ? GKG_OK
                              : gkg_relation_remove(relation, row, error);
}

bool gkg_store_has(const GkgStore *store, GkgTriple triple, GkgView view) {
  const GkgRelation *relation =
      gkg_store_find_relation(store, triple.predicate);
  return relation &&
         gkg_relation_find(relation, pair_of(triple), view) != GKG_NOT_FOUND;
}

static GkgStatus send_row(const GkgRelation *relation, uint32_t row,
                          GkgView view, GkgTripleSink sink, void *context) {
  if (row == GKG_NOT_FOUND || relation->flags[row] & view) {
    return GKG_OK;
  }
  const GkgPair pair = relation->rows[row];
  return sink(context, (GkgTriple){pair.side[GKG_SUBJECT], relation->predicate,
                                   pair.side[GKG_OBJECT]});
}

static GkgStatus scan_relation(GkgRelation *relation, GkgPair pattern,
                               GkgView view, GkgTripleSink sink, void *context,
                               GkgError *error) {
  if (pattern.side[GKG_SUBJECT] && pattern.side[GKG_OBJECT]) {
    return send_row(relation, gkg_relation_find(relation, pattern, view), view,
                    sink, context);
  }
  const int side = pattern.side[GKG_SUBJECT] ? GKG_SUBJECT : GKG_OBJECT;
  if (!pattern.side[side]) {
    for (uint32_t row = 0, end = relation->count; row < end; ++row) {
      GKG_TRY(send_row(relation, row, view, sink, context));
    }
    return GKG_OK;
  }
  if (!relation->index[side].slots &&
      relation->searches[side] < SEARCHES_BEFORE_INDEXING) {
    ++relation->searches[side];
    for (uint32_t row = relation->count; row-- > 0;) {
      if (relation->rows[row].side[side] == pattern.side[side]) {
        GKG_TRY(send_row(relation, row, view, sink, context));
      }
    }
    return GKG_OK;
  }
  GKG_TRY(gkg_relation_index(relation, side, error));
  const GkgIndex *index = &relation->index[side];
  for (uint32_t row = gkg_index_first(index, pattern.side[side]);
       row != GKG_NOT_FOUND; row = index->older[row]) {
    GKG_TRY(send_row(relation, row, view, sink, context));
  }
  return GKG_OK;
}

GkgStatus gkg_store_scan(GkgStore *store, GkgTriple pattern, GkgView view,
                         GkgTripleSink sink, void *context, GkgError *error) {
  if (pattern.predicate) {
    GkgRelation *relation = gkg_store_find_relation(store, pattern.predicate);
    return relation ? scan_relation(relation, pair_of(pattern), view, sink,
                                    context, error)
                    : GKG_OK;
  }
  for (size_t i = 0, end = store->relations.count; i < end; ++i) {
    GKG_TRY(scan_relation(store->relations.items[i], pair_of(pattern), view,
                          sink, context, error));
  }
  return GKG_OK;
}

typedef struct {
  GkgTriples *found;
  GkgError *error;
} Collector;

static GkgStatus collect(void *context, GkgTriple triple) {
  Collector *collector = context;
  return GKG_PUSH(*collector->found, collector->error, triple);
}

GkgStatus gkg_store_collect(GkgStore *store, GkgTriple pattern, GkgView view,
                            GkgTriples *found, GkgError *error) {
  Collector collector = {found, error};
  return gkg_store_scan(store, pattern, view, collect, &collector, error);
}

void gkg_store_commit(GkgStore *store) {
  for (size_t i = 0; i < store->relations.count; ++i) {
    gkg_relation_commit(store->relations.items[i]);
  }
}

void gkg_store_clear(GkgStore *store) {
  for (size_t i = 0; i < store->relations.count; ++i) {
    gkg_relation_clear(store->relations.items[i]);
  }
}

int gkg_triple_compare(const GkgTerms *terms, GkgTriple a, GkgTriple b) {
  if (a.subject != b.subject) {
    return gkg_terms_compare(terms, a.subject, b.subject);
  }
  return a.predicate != b.predicate
             ? gkg_terms_compare(terms, a.predicate, b.predicate)
             : gkg_terms_compare(terms, a.object, b.object);
}
