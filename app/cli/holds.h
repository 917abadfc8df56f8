// The devices that a benchmark must leave alone, however idle they look.
#ifndef GKG_CLI_HOLDS_H
#define GKG_CLI_HOLDS_H

#include "base/arena.h"
#include "cli/command.h"
#include "live/measure.h"

/// Fills `plan->holds` with the devices that the store or the server knows to
/// be leased or scheduled to other work. Their text is kept in `arena`.
GKG_NODISCARD GkgStatus gkg_call_find_holds(const GkgCall *call,
                                            const GkgProbeOptions *probe,
                                            GkgMeasurePlan *plan,
                                            GkgArena *arena, GkgError *error);

#endif
