// A probe that also measures what the devices can do.
#ifndef GKG_LIVE_MEASURE_H
#define GKG_LIVE_MEASURE_H

#include "base/vector.h"

#include <gkg/probe.h>

/// A reading, by its name in the gpu: namespace, and the value that is busy.
typedef struct {
  char reading[64];
  double from;
} GkgBusySign;

/// A device, by its id, that other work has been given.
typedef struct {
  const char *device;
  const char *why; ///< Such as "the scheduler has allocated it".
} GkgHold;

enum { GKG_MOST_BUSY_SIGNS = 8 };

typedef struct {
  unsigned tests; ///< As in a GkgBenchOrder; 0 for all.
  double seconds; ///< For all devices together; 0 for the default.
  bool force;     ///< Busy devices are measured too.
  /// Indexes, UUIDs, bus addresses or ids. With none, every device is chosen.
  GKG_VECTOR(const char *) devices;
  GKG_VECTOR(GkgHold) holds; ///< These count as busy.
  double memory_share;
  GkgBusySign busy[GKG_MOST_BUSY_SIGNS];
  size_t busy_count;
  void (*progress)(void *context, const char *line); ///< May be NULL.
  void *context;
} GkgMeasurePlan;

/// As gkg_probe, and then measures unless `plan` is NULL. A device that is
/// skipped or fails gets a note; one that the plan names and the machine lacks
/// is an error.
GKG_NODISCARD GkgStatus gkg_probe_and_measure(const GkgProbeOptions *options,
                                              const GkgMeasurePlan *plan,
                                              const GkgSink *sink,
                                              GkgError *error);

#endif
