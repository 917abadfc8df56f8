// Finds, on demand, the ways in which the rules derive a fact.
#ifndef GKG_PROOF_DERIVE_H
#define GKG_PROOF_DERIVE_H

#include "infer/engine.h"

/// One solution of a clause's body, and the facts that it rests on.
typedef struct {
  const GkgClause *clause;
  const GkgTerm *row;
  const GkgTriple *premises;
  size_t premise_count;
} GkgDerivation;

typedef GkgStatus (*GkgDerivationSink)(void *context,
                                       const GkgDerivation *derivation);

/// Keeps plans between calls. Starts as {0}, and is released before the
/// engine's program is.
typedef struct {
  struct GkgBackward *clauses; ///< In the program's order.
  size_t clause_count;
  GkgArena arena;
  GkgTriples premises;
  uint64_t epoch; ///< 0 once the facts have changed.
} GkgDeriver;

void gkg_deriver_free(GkgDeriver *deriver);

/// Sends each derivation of `fact` to `sink`, which must not call this again.
GKG_NODISCARD GkgStatus gkg_derive(GkgDeriver *deriver, GkgEngine *engine,
                                   GkgTriple fact, GkgDerivationSink sink,
                                   void *context, GkgError *error);

/// Appends the triples along one shortest way that `path` leads from `from` to
/// `to`, and says whether there is one.
GKG_NODISCARD GkgStatus gkg_path_witness(GkgEngine *engine, const GkgPath *path,
                                         GkgTerm from, GkgTerm to, GkgView view,
                                         GkgTriples *steps, bool *found,
                                         GkgError *error);

#endif
