// The builds of a job's kernel, and how the rules map its launch.
#ifndef GKG_ACTIONS_CHECK_KERNEL_H
#define GKG_ACTIONS_CHECK_KERNEL_H

#include "actions/lookup.h"

/// Sizes along three axes, which may be unknown.
typedef struct {
  GkgAmount x, y, z;
} GkgExtents;

typedef struct {
  GkgExtents group;
  const char *group_source; ///< "stated", "required" or "assumed".
  GkgAmount group_waves, group_idle_lanes;
  // The rest needs a global size.
  GkgAmount items, groups, waves, lanes, idle_lanes, padding;
  GkgAmount idle_units, rounds, last_idle_units;
} GkgLaunchMap;

typedef struct {
  const char *name;
  bool chosen;
  GkgAmount group_limit, multiple, local_bytes, private_bytes;
  GkgExtents required;
  GkgLaunchMap launch; ///< Its `group_waves` is unknown if there is none.
  GkgTexts problems, notes;
} GkgBuiltKernel;

/// Text that a build does not have is NULL.
typedef struct {
  const char *device, *device_name;
  const char *outcome; ///< "built", "failed", "unfinished" or "skipped".
  const char *trouble, *log;
  GkgAmount units;
  GkgBuiltKernel *kernels;
  size_t count;
} GkgKernelBuild;

typedef struct {
  const char *file; ///< NULL if the job has no kernel.
  const char *name, *options;
  GkgExtents range;
  GkgKernelBuild *builds;
  size_t count;
} GkgKernelUse;

GkgKernelUse gkg_kernel_use_read(GkgLookup *lookup, GkgTerm job);

#endif
