// Links between classes, properties and individuals, and the guard that keeps
// them from joining what the ontology holds apart. It all happens before the
// rules run, and whatever the order of loading.
#ifndef GKG_INFER_LINKS_H
#define GKG_INFER_LINKS_H

#include "infer/program.h"

enum {
  GKG_LINK_SUB_CLASS = 1,
  GKG_LINK_SUB_PROPERTY = 2,
  GKG_LINK_SAME = 4,
  GKG_LINK_EQUAL_CLASS = 8,
  GKG_LINK_EQUAL_PROPERTY = 16,
};

/// Two disjoint classes, each first among the classes that lie under it.
typedef struct {
  GkgTuples under[2];
} GkgDisjoint;

typedef struct {
  GkgTuples predicates; ///< Those that link, in the order of `kinds`.
  GkgNumbers kinds;
  GKG_VECTOR(GkgDisjoint) disjoint;
  /// A change to a triple with one of these terms unsettles the links.
  GkgTuples watched_predicates, watched_nodes;
  bool watches_all;
} GkgLinks;

void gkg_links_reset(GkgLinks *links);

/// The GKG_LINK_ bits that `predicate` has, itself or as a subproperty.
static inline uint32_t gkg_links_kinds(const GkgLinks *links,
                                       GkgTerm predicate) {
  const uint32_t at = gkg_tuples_find(&links->predicates, &predicate);
  return at == GKG_NOT_FOUND ? 0 : links->kinds.items[at];
}

/// The standard predicate for one GKG_LINK_ bit.
GkgTerm gkg_link_predicate(uint32_t kind);

/// Runs the rules that make links, blocks what the guards forbid, and resolves
/// identities.
GKG_NODISCARD GkgStatus gkg_links_settle(GkgEngine *engine, GkgError *error);

/// Sets `unsettled` if a change to `triple` could alter any of that.
GKG_NODISCARD GkgStatus gkg_links_unsettled_by(GkgEngine *engine,
                                               GkgTriple triple,
                                               bool *unsettled,
                                               GkgError *error);

/// Drops the clause's heads that make links, since those are made beforehand.
/// Returns whether it can make any.
bool gkg_links_claim_heads(const GkgLinks *links, GkgClause *clause);

// The stages of gkg_links_settle.

/// Finds the linking predicates, and adds the links that rules make.
GKG_NODISCARD GkgStatus gkg_links_gather(GkgEngine *engine, GkgError *error);

/// Blocks each owl:sameAs in a group of individuals that cannot be one.
GKG_NODISCARD GkgStatus gkg_identity_guard(GkgEngine *engine, GkgError *error);

/// Gives each member of a group the assertions about the others.
GKG_NODISCARD GkgStatus gkg_identity_share(GkgEngine *engine, GkgError *error);

#endif
