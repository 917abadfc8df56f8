// Compiles a user's kernels, and asks what the compiler made of them.
#ifndef GKG_OPENCL_BUILD_H
#define GKG_OPENCL_BUILD_H

#include "opencl/opencl.h"

/// A line of the build log, after one character that protects its indent.
#define GKG_HINT_LOG "log"

/// Builds the source on standard input for the device whose GKG_HINT_KEY is
/// `key`, and runs nothing. Sends the facts of the build as those of one
/// device, and those of each kernel as another. A note says why that ended
/// early.
void gkg_opencl_build(GkgChannel channel, GkgIcd icd, const char *key,
                      const char *options);

#endif
