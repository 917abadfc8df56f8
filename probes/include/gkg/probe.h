// Observes this machine's devices.
#ifndef GKG_PROBE_H
#define GKG_PROBE_H

#include <gkg/term.h>

typedef struct {
  const char *host; ///< NULL for this machine's own name.
  int64_t now;      ///< The observation time, in seconds since 1970.
  bool launch;      ///< Also run and verify a timed kernel on each device.
  double seconds;   ///< The deadline for each driver; 0 for the default.
  /// A program whose main() calls gkg_probe_child, such as gpukg. NULL runs
  /// this one again, and is refused unless it has made that call.
  const char *helper;
} GkgProbeOptions;

/// Sends what OpenCL, NVML and sysfs report to `sink`. Each driver runs in a
/// child process: one that is missing, hangs or crashes costs only its own
/// devices, and gets a note. Finding no device is not an error; a helper that
/// cannot run drivers is. docs/probes.md lists what is read, and the variables
/// that steer it.
GKG_API GKG_NODISCARD GkgStatus gkg_probe(const GkgProbeOptions *options,
                                          const GkgSink *sink, GkgError *error);

/// Call this first in main(). If the process was started to run a driver, it
/// does so and returns true, and main() returns `*exit_code`.
GKG_API bool gkg_probe_child(int argc, char **argv, int *exit_code);

#endif
