// The options of `probe --bench`.
#ifndef GKG_CLI_MEASURE_H
#define GKG_CLI_MEASURE_H

#include "actions/measure.h"
#include "cli/command.h"

extern const GkgOptionGroup gkg_measure_options;

/// Fills `plan`, which starts as {0}, if --bench is given, and else refuses the
/// options that need it. The caller frees `plan->devices.items`.
GKG_NODISCARD GkgStatus gkg_call_measure_plan(const GkgCall *call,
                                              GkgMeasurePlan *plan,
                                              GkgError *error);

#endif
