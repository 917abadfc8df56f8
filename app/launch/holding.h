// Reads a command's devices from the graph.
#ifndef GKG_LAUNCH_HOLDING_H
#define GKG_LAUNCH_HOLDING_H

#include "actions/lookup.h"
#include "launch/held.h"

/// Describes the devices `ids`. `runtime` is the one that the job implies, or
/// NULL for their usual one.
GkgHolding gkg_holding_read(GkgLookup *lookup, GkgTexts ids,
                            const char *runtime);

/// Whether the devices share one configuration, and all of it is known.
bool gkg_holding_is_configured(const GkgHolding *holding);

#endif
