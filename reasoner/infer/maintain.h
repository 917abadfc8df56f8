// Follows changed assertions through the closure by deleting and rederiving.
#ifndef GKG_INFER_MAINTAIN_H
#define GKG_INFER_MAINTAIN_H

#include "infer/engine.h"

/// Applies the engine's `changed` triples. The caller commits.
GKG_NODISCARD GkgStatus gkg_maintain(GkgEngine *engine, GkgUpdateMethod *how,
                                     GkgError *error);

#endif
