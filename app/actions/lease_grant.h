// The devices that this process may use: those of its Slurm job or its pod, and
// those that its variables leave visible.
#ifndef GKG_ACTIONS_LEASE_GRANT_H
#define GKG_ACTIONS_LEASE_GRANT_H

#include "actions/leases.h"

typedef struct {
  const char *text; ///< What confines the process. NULL if nothing does.
  bool by_scheduler;
  GkgTexts devices;
} GkgGrant;

/// Reads the environment, and finds what it means among the graph's devices.
GkgGrant gkg_grant_read(GkgLookup *lookup, const GkgLeaseRequest *request);

#endif
