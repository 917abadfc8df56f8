// An RDF dataset: the default graph as one relation per predicate, and the
// other graphs as quads. It is not safe to share between threads.
#ifndef GKG_STORE_STORE_H
#define GKG_STORE_STORE_H

#include "store/quads.h"
#include "store/relation.h"
#include "store/terms.h"

typedef struct {
  GkgTerms *terms;
  GkgTuples predicates; ///< In the order of `relations`.
  GKG_VECTOR(GkgRelation *) relations;
  GkgQuads quads;
  /// The graphs of `quads` that SPARQL's GRAPH sees. They may be empty.
  GkgTuples named;
} GkgStore;

/// NULL when memory runs out. The store only borrows `terms`.
GkgStore *gkg_store_new(GkgTerms *terms);
void gkg_store_free(GkgStore *store);

/// The predicate's relation, or NULL if it has never had one.
static inline GkgRelation *gkg_store_find_relation(const GkgStore *store,
                                                   GkgTerm predicate) {
  const uint32_t at = gkg_tuples_find(&store->predicates, &predicate);
  return at == GKG_NOT_FOUND ? NULL : store->relations.items[at];
}

/// Gives the predicate's relation, made if need be. It lasts with the store.
GKG_NODISCARD GkgStatus gkg_store_relation(GkgStore *store, GkgTerm predicate,
                                           GkgRelation **relation,
                                           GkgError *error);

/// Adds to the default graph. `origin` is as for gkg_relation_add.
GKG_NODISCARD GkgStatus gkg_store_add(GkgStore *store, GkgTriple triple,
                                      uint8_t origin, GkgError *error);

/// Removes `triple` from the default graph if it is there.
GKG_NODISCARD GkgStatus gkg_store_remove(GkgStore *store, GkgTriple triple,
                                         GkgError *error);

bool gkg_store_has(const GkgStore *store, GkgTriple triple, GkgView view);

/// Sends each match in the default graph to `sink`, which may add and remove.
/// GKG_ANY matches every term.
GKG_NODISCARD GkgStatus gkg_store_scan(GkgStore *store, GkgTriple pattern,
                                       GkgView view, GkgTripleSink sink,
                                       void *context, GkgError *error);

typedef GKG_VECTOR(GkgTriple) GkgTriples;

/// As gkg_store_scan, appending the matches to `found`.
GKG_NODISCARD GkgStatus gkg_store_collect(GkgStore *store, GkgTriple pattern,
                                          GkgView view, GkgTriples *found,
                                          GkgError *error);

/// Commits every relation.
void gkg_store_commit(GkgStore *store);

/// Empties the default graph.
void gkg_store_clear(GkgStore *store);

static inline bool gkg_triple_equal(GkgTriple a, GkgTriple b) {
  return a.subject == b.subject && a.predicate == b.predicate &&
         a.object == b.object;
}

/// A triple as a tuple of width 3.
#define GKG_TUPLE(triple)                                                      \
  ((const uint32_t[]){(triple).subject, (triple).predicate, (triple).object})

static inline GkgTriple gkg_triple_at(const GkgTuples *set, uint32_t position) {
  const uint32_t *tuple = gkg_tuples_at(set, position);
  return (GkgTriple){tuple[0], tuple[1], tuple[2]};
}

/// Orders triples by their spelling: subject, then predicate, then object.
int gkg_triple_compare(const GkgTerms *terms, GkgTriple a, GkgTriple b);

#endif
