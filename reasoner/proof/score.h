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

/// Brings the scores in the store up to date with the engine's last update.
GKG_NODISCARD GkgStatus gkg_scores_update(GkgSupport *support,
                                          GkgFactors *factors, bool rebuilt,
                                          GkgError *error);

/// Appends millionths as a decimal, such as 0.45 or 1.0.
void gkg_millionths_spell(GkgBuffer *out, uint32_t value);

#endif
