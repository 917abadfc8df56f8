// Measures this machine's devices.
#ifndef GKG_ACTIONS_MEASURE_H
#define GKG_ACTIONS_MEASURE_H

#include "actions/reports.h"
#include "live/measure.h"

/// Fills in the plan's share of memory and signs of use, from the ontology.
GKG_NODISCARD GkgStatus gkg_measure_plan_limits(GkgMeasurePlan *plan,
                                                GkgError *error);

/// As gkg_intake_probe. Unless `plan` is NULL, its measurements become a report
/// beside the probe's.
GKG_NODISCARD GkgStatus gkg_intake_measure(GkgIntake *intake,
                                           const GkgProbeOptions *options,
                                           const GkgMeasurePlan *plan,
                                           GkgError *error);

/// Loads the probe and its measurements as one source, which is the form in
/// which they can be saved and read again.
GKG_NODISCARD GkgStatus gkg_machine_measure(GkgGraph *graph,
                                            const GkgProbeOptions *options,
                                            const GkgMeasurePlan *plan,
                                            GkgError *error);

#endif
