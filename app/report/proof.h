// An explanation as an indented tree, or as JSON.
#ifndef GKG_REPORT_PROOF_H
#define GKG_REPORT_PROOF_H

#include "report/output.h"

#include <gkg/proof.h>

/// Steps deeper than a writer's `max_depth`, which is this at most, are left
/// out, and the output says so.
enum { GKG_PROOF_MAX_DEPTH = 100 };

static inline bool gkg_step_holds(const GkgStep *root) {
  return root->kind != GKG_STEP_MISSING;
}

GKG_NODISCARD GkgStatus gkg_proof_write_text(const GkgGraph *graph,
                                             const GkgStep *root,
                                             size_t max_depth, GkgOutput out,
                                             GkgError *error);

GKG_NODISCARD GkgStatus gkg_proof_write_json(const GkgGraph *graph,
                                             const GkgStep *root,
                                             size_t max_depth, FILE *stream,
                                             GkgError *error);

#endif
