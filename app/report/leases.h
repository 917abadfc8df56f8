// Leases, for a person and as JSON.
#ifndef GKG_REPORT_LEASES_H
#define GKG_REPORT_LEASES_H

#include "actions/leases.h"
#include "report/json.h"
#include "report/output.h"

json_t *gkg_lease_json(const GkgLease *lease);

/// Writes a row for each device of each lease. `lookup` supplies their names.
GKG_NODISCARD GkgStatus gkg_leases_write_text(GkgLookup *lookup,
                                              GkgLeases leases, GkgOutput out);

#endif
