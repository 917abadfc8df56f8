// A probe that builds a user's kernels on each device.
#ifndef GKG_LIVE_BUILD_H
#define GKG_LIVE_BUILD_H

#include <gkg/probe.h>

typedef struct {
  const char *source, *options;
  /// It gets a gpu:kernelBuild for each device. Every new IRI starts with it.
  const char *subject;
} GkgBuildOrder;

/// Sends the builds, and nothing about the devices themselves. Each is made in
/// a child process, within the probe's deadline. One that fails is no error.
GKG_NODISCARD GkgStatus gkg_probe_build(const GkgProbeOptions *options,
                                        const GkgBuildOrder *order,
                                        const GkgSink *sink, GkgError *error);

#endif
