// Semi-naive evaluation: each leaf keeps a cursor into the changes to what it
// reads, and fires its clause once for each.
#ifndef GKG_INFER_FIXPOINT_H
#define GKG_INFER_FIXPOINT_H

#include "infer/fire.h"

/// Derives everything from the given facts, a stratum at a time.
GKG_NODISCARD GkgStatus gkg_fixpoint_run(GkgEngine *engine, GkgError *error);

/// Fires the stratum's clauses for every change since the last commit, and for
/// what follows from those, until nothing more does.
GKG_NODISCARD GkgStatus gkg_fixpoint_follow(GkgEngine *engine,
                                            GkgStratum stratum,
                                            GkgEffect effect, GkgError *error);

#endif
