// What the devices read while a command runs, in constant memory.
#ifndef GKG_LAUNCH_SAMPLES_H
#define GKG_LAUNCH_SAMPLES_H

#include "fleet/report.h"
#include "launch/holding.h"

/// A figure that no driver gave stays unknown.
typedef struct {
  size_t count;
  GkgAmount peak_bytes;    ///< Above what each device held at the start.
  GkgAmount present_bytes; ///< The least of that in the last sample.
  GkgAmount peak_milliwatts, peak_millidegrees;
  double busy_seconds, watched_seconds; ///< Summed over the devices.
  GkgAmount *start_bytes;               ///< For each device.
} GkgSamples;

/// Starts from a probe that was made before the command. `samples` lives in
/// `arena`.
GKG_NODISCARD GkgStatus gkg_samples_start(GkgSamples *samples,
                                          const GkgHolding *holding,
                                          const GkgReports *probed,
                                          GkgArena *arena, GkgError *error);

/// Adds a probe, which stands for the `seconds` since the one before.
void gkg_samples_add(GkgSamples *samples, const GkgHolding *holding,
                     const GkgReports *probed, double seconds);

/// In thousandths of a percent.
GkgAmount gkg_samples_utilisation(const GkgSamples *samples);

#endif
