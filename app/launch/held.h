// The devices that a command is given, as they are when it starts.
#ifndef GKG_LAUNCH_HELD_H
#define GKG_LAUNCH_HELD_H

#include <stdbool.h>
#include <stddef.h>

/// Text that is not known is NULL.
typedef struct {
  const char *id, *uuid, *address, *index;
  const char *model, *target, *profile, *driver;
  const char *runtime, *version; ///< What the job runs under there.
  const char *platform;          ///< The name of its OpenCL platform.
  bool is_cpu, is_nvidia, is_amd;
} GkgHeld;

typedef struct {
  GkgHeld *items;
  size_t count;
  bool host_has_nvidia, host_has_amd;
} GkgHolding;

#endif
