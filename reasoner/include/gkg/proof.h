// Why a fact holds, how sure that is, or why it does not hold.
#ifndef GKG_PROOF_H
#define GKG_PROOF_H

#include <gkg/graph.h>
#include <gkg/step.h>

typedef struct GkgProof GkgProof;

/// Explains the first fact, in spelling order, that matches `pattern`, by its
/// most confident derivation. If none does, the root is GKG_STEP_MISSING.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_explain(GkgGraph *graph,
                                                  GkgTriple pattern,
                                                  GkgProof **proof,
                                                  GkgError *error);

/// Valid while both the proof and its graph are.
GKG_API const GkgStep *gkg_proof_root(const GkgProof *proof);

GKG_API void gkg_proof_free(GkgProof *proof);

/// Gives the confidence of a fact, and 0 for one that does not hold.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_confidence(GkgGraph *graph,
                                                     GkgTriple triple,
                                                     uint32_t *confidence,
                                                     GkgError *error);

#endif
