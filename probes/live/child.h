// The other side of process.h: what a driver's process runs.
#ifndef GKG_LIVE_CHILD_H
#define GKG_LIVE_CHILD_H

#include "base/status.h"

/// Gives the program to start for each driver: `helper`, or this one if that is
/// NULL. Fails where starting it would run an application's own main() again.
GKG_NODISCARD GkgStatus gkg_child_choose_helper(const char **helper,
                                                GkgError *error);

#endif
