// The facts that rules start from: assertions that are neither blocked nor
// expired, and facts that the engine computes before the rules run.
#ifndef GKG_INFER_GIVEN_H
#define GKG_INFER_GIVEN_H

#include "infer/rule.h"

/// Why a computed fact holds: by `rule`, or as `text` says.
typedef struct {
  const char *text;
  const GkgRule *rule;
  const GkgTriple *premises;
  size_t premise_count;
} GkgCause;

typedef struct {
  GkgTuples blocked;
  GkgTuples computed; ///< In the order of `causes`.
  GKG_VECTOR(GkgCause) causes;
  GkgArena arena;
} GkgGiven;

void gkg_given_reset(GkgGiven *given);

/// Puts every unexpired assertion, and gkg:expired facts, in an empty store.
GKG_NODISCARD GkgStatus gkg_given_fill(GkgEngine *engine, GkgError *error);

/// Whether a source asserts `triple`, unblocked and unexpired.
GKG_NODISCARD GkgStatus gkg_given_asserted(GkgEngine *engine, GkgTriple triple,
                                           bool *asserted, GkgError *error);

/// Whether `triple` should be given, as the assertions now stand.
GKG_NODISCARD GkgStatus gkg_given_holds(GkgEngine *engine, GkgTriple triple,
                                        bool *holds, GkgError *error);

/// Adds a computed fact to the store. `cause` is copied, but not its text.
GKG_NODISCARD GkgStatus gkg_given_compute(GkgEngine *engine, GkgTriple triple,
                                          GkgCause cause, GkgError *error);

/// The cause of a computed fact, or NULL for any other triple.
const GkgCause *gkg_given_cause(const GkgEngine *engine, GkgTriple triple);

/// A report of something that a guard stops: a statement, or else a rule's
/// conclusion.
typedef struct {
  const char *code;
  GkgTriple statement;
  const GkgRule *rule;
  GkgTerm conclusion;
  GkgTerm protects[2]; ///< The second may be GKG_ANY.
  const char *between; ///< The words between those two in the message.
} GkgBlock;

/// Takes a blocked statement out of the store, and adds the gkg:Blocked node.
GKG_NODISCARD GkgStatus gkg_given_block(GkgEngine *engine,
                                        const GkgBlock *block, GkgError *error);

#endif
