// One truth from all the reports of a host.
#ifndef GKG_FLEET_RESOLVE_H
#define GKG_FLEET_RESOLVE_H

#include "fleet/policy.h"
#include "fleet/report.h"

/// Appends to `resolved` one report for each of `reports`, to be loaded into a
/// graph. They have one host and different formats, and their order does not
/// matter. Each card has one IRI throughout, and a value that lost to another
/// is left out or becomes a gpu:Disagreement. Keep the originals: a new report
/// of a host can change what all its others resolve to.
GKG_NODISCARD GkgStatus gkg_host_resolve(const GkgPolicy *policy,
                                         const GkgHostReport *reports,
                                         size_t count, GkgReports *resolved,
                                         GkgError *error);

/// How often the `resolved` reports set a device aside, uncounted.
size_t gkg_resolved_set_aside(const GkgReports *resolved);

#endif
