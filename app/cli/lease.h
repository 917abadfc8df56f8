// What the commands that take a lease share.
#ifndef GKG_CLI_LEASE_H
#define GKG_CLI_LEASE_H

#include "actions/leases.h"
#include "cli/command.h"

/// --shared and --ttl.
extern const GkgOptionGroup gkg_lease_options;

/// Opens `call->graph` afresh, and takes a lease in `store` as gkg_lease_take
/// does. The call's options and its probe complete `request`; one that has
/// `probed` already is taken to have stored that, and gets no second probe. It
/// moves the clocks of `call` and `store` on to the present.
GKG_NODISCARD GkgStatus gkg_call_allocate(GkgCall *call, GkgStored *store,
                                          const GkgJob *job,
                                          const GkgLeaseRequest *request,
                                          GkgReport **report,
                                          char id[GKG_LEASE_ID_SIZE],
                                          GkgError *error);

/// Opens the graph of `call`, a GkgCall, afresh from its store and its files,
/// without a probe. It fits the `open` of a GkgWatch.
GKG_NODISCARD GkgStatus gkg_call_reopen(void *call, GkgGraph **graph,
                                        GkgError *error);

#endif
