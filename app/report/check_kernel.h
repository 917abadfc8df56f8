// A kernel's builds and launch, for people and as JSON.
#ifndef GKG_REPORT_CHECK_KERNEL_H
#define GKG_REPORT_CHECK_KERNEL_H

#include "actions/check_kernel.h"
#include "report/json.h"
#include "report/output.h"

/// Writes like builds on neighbouring devices once.
GKG_NODISCARD GkgStatus gkg_kernel_use_write(const GkgKernelUse *use,
                                             GkgOutput out, GkgError *error);

json_t *gkg_kernel_use_json(const GkgKernelUse *use);

#endif
