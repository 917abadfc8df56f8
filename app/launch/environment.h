// The variables that hold a command to its devices.
#ifndef GKG_LAUNCH_ENVIRONMENT_H
#define GKG_LAUNCH_ENVIRONMENT_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vector.h"
#include "launch/held.h"

#include <gkg/probe.h>

/// Starts as {0}. Once memory runs out, `failed` stays set.
typedef struct {
  GKG_VECTOR(char *) entries; ///< As execve takes them, with a NULL after.
  GkgArena arena;
  bool failed;
} GkgEnvironment;

/// Fills `environment` with this process's, and the variables for `holding`. It
/// asks the OpenCL drivers, in child processes, how they number the devices
/// under those variables.
GKG_NODISCARD GkgStatus gkg_environment_make(GkgEnvironment *environment,
                                             const GkgHolding *holding,
                                             const GkgProbeOptions *probe,
                                             GkgError *error);

/// A NULL `value` removes the variable.
void gkg_environment_set(GkgEnvironment *environment, const char *name,
                         const char *value);

void gkg_environment_set_number(GkgEnvironment *environment, const char *name,
                                size_t number);

void gkg_environment_free(GkgEnvironment *environment);

/// Sets the OpenCL variables, or removes them if no platform has every device.
GKG_NODISCARD GkgStatus gkg_environment_add_opencl(GkgEnvironment *environment,
                                                   const GkgHolding *holding,
                                                   const GkgProbeOptions *probe,
                                                   GkgError *error);

#endif
