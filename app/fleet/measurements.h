// Measurements are a source of their own, so that they outlast later probes.
#ifndef GKG_FLEET_MEASUREMENTS_H
#define GKG_FLEET_MEASUREMENTS_H

#include "fleet/report.h"

/// Whether `report` is that source. It only mentions its devices, by their
/// keys.
bool gkg_report_holds_measurements(const GkgHostReport *report);

/// Moves any measurements out of the probe's report at `position`, into a
/// report that it appends.
GKG_NODISCARD GkgStatus gkg_reports_part_measurements(GkgReports *reports,
                                                      size_t position,
                                                      GkgError *error);

#endif
