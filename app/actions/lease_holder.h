// Who holds a lease, and whether they are still there.
#ifndef GKG_ACTIONS_LEASE_HOLDER_H
#define GKG_ACTIONS_LEASE_HOLDER_H

#include "base/status.h"

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

enum { GKG_HOLDER_SIZE = 192 };

/// This machine's name, as the probe gives it.
void gkg_holder_host(char name[HOST_NAME_MAX + 1]);

/// Writes "MACHINE BOOT NAMESPACE PID START" for a process that is running.
GKG_NODISCARD GkgStatus gkg_holder_identify(pid_t pid,
                                            char identity[GKG_HOLDER_SIZE],
                                            GkgError *error);

/// The values of a lease that decide when it lapses. Any may be NULL.
typedef struct {
  const char *identity;
  const char *expiry, *renewal_due; ///< As xsd:dateTime.
} GkgTenure;

/// Where a process number has its meaning. Each part ends in a space, and holds
/// those before it. It starts as {0}, and is filled when first needed.
typedef struct {
  char machine[24], boot[72], processes[104];
} GkgPlace;

/// The IRI of what has made the lease lapse by `now`, or NULL. `*when` gets the
/// time at which it did, or `now` if that is not known.
const char *gkg_tenure_lapse(GkgTenure tenure, GkgPlace *here, int64_t now,
                             int64_t *when);

#endif
