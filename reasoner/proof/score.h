// Scores: for each node with factors, (1 - product of (1 - support)) times the
// product of (1 - penalty), stated with the property that the factors name.
#ifndef GKG_PROOF_SCORE_H
#define GKG_PROOF_SCORE_H

#include "proof/support.h"

typedef struct {
  GkgTerm name;
  GkgTerm property;
  uint32_t weight;
  bool raises;
} GkgFactor;

/// Those of one property lie together.
typedef GKG_VECTOR(GkgFactor) GkgFactors;

/// A node's scores are put in the store when something first asks for them, and
/// taken out when a fact under them changes.
typedef struct {
  GkgSupport support;
  GkgFactors factors;
  GkgTuples nodes; ///< In the order of `scored`.
  GKG_VECTOR(bool) scored;
  bool complete; ///< Every node with a factor is scored.
} GkgScores;

/// Forgets everything. It also starts zeroed ones, and releases them.
void gkg_scores_reset(GkgScores *scores, GkgEngine *engine);

/// Catches up with the engine's last update.
GKG_NODISCARD GkgStatus gkg_scores_follow(GkgScores *scores,
                                          GkgUpdateMethod how, GkgError *error);

/// Takes every score out of the store, and forgets what they rested on.
GKG_NODISCARD GkgStatus gkg_scores_withdraw(GkgScores *scores, GkgError *error);

/// Whether a pattern with `predicate`, which may be GKG_ANY, could match a
/// score that is not in the store yet.
bool gkg_scores_pending(const GkgScores *scores, GkgTerm predicate);

/// Puts the scores of `node` in the store, or all scores for GKG_ANY.
GKG_NODISCARD GkgStatus gkg_scores_provide(GkgScores *scores, GkgTerm node,
                                           GkgError *error);

/// Appends millionths as a decimal, such as 0.45 or 1.0.
void gkg_millionths_spell(GkgBuffer *out, uint32_t value);

#endif
