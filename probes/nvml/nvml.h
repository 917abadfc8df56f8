// NVIDIA's management library, loaded at run time.
#ifndef GKG_NVML_NVML_H
#define GKG_NVML_NVML_H

#include "common/channel.h"

/// Describes each card and MIG slice. Silent when the machine has neither the
/// library nor an NVIDIA card.
void gkg_nvml_describe(GkgChannel channel);

#endif
