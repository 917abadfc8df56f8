// The devices of a large fleet on which to try a job first.
#ifndef GKG_ACTIONS_SHORTLIST_H
#define GKG_ACTIONS_SHORTLIST_H

#include "actions/lookup.h"
#include "actions/placement.h"

/// For each kind of device, those of the hosts that a placement of `shape`
/// would prefer, if the rules let each device with `bytes` available serve. It
/// is only a guess, which the rules must confirm. `fleet` lists every device.
GkgTermList gkg_shortlist_make(GkgLookup *lookup, GkgTermList fleet,
                               GkgShape shape, GkgAmount bytes);

#endif
