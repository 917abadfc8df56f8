// An OpenCL file as one text that any driver can compile.
#ifndef GKG_JOBS_KERNEL_SOURCE_H
#define GKG_JOBS_KERNEL_SOURCE_H

#include "base/buffer.h"

/// Appends the file as UTF-8, with each `#include "FILE"` that lies beside it
/// in place. #line directives keep the names and line numbers.
///
/// Drivers take a text and no path, read no UTF-16, split -I at spaces, and may
/// cache a build past a change to a header.
GKG_NODISCARD GkgStatus gkg_kernel_source_read(GkgBuffer *source,
                                               const char *path,
                                               GkgError *error);

#endif
