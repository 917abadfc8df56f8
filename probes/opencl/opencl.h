// OpenCL devices, one installable client driver (ICD) at a time.
#ifndef GKG_OPENCL_OPENCL_H
#define GKG_OPENCL_OPENCL_H

#include "base/arena.h"
#include "base/vector.h"
#include "common/channel.h"
#include "common/emit.h"

typedef struct {
  const char *library;
  const char *origin; ///< The .icd file or the variable that names it.
} GkgIcd;

typedef GKG_VECTOR(GkgIcd) GkgIcds;

/// The directory, .icd file or library where the loader looks for drivers.
const char *gkg_opencl_registry(void);

/// Lists the drivers that the loader would open, and opens none. Strings live
/// in `arena`. An entry that cannot be read gets a note.
GKG_NODISCARD GkgStatus gkg_opencl_list(GkgArena *arena, GkgIcds *icds,
                                        GkgEmitter *out);

// The loader reads its settings once, so a process can make only one of the
// next two calls, once.

/// Describes each device of one driver.
void gkg_opencl_describe(GkgChannel channel, GkgIcd icd);

/// Times and verifies a kernel on the device whose GKG_HINT_KEY is `key`. Sends
/// the facts of the launch and its grid as those of one device, or a note.
void gkg_opencl_launch(GkgChannel channel, GkgIcd icd, const char *key);

/// The name of the kernel that gkg_opencl_launch runs.
#define GKG_OPENCL_KERNEL "scramble"

#endif
