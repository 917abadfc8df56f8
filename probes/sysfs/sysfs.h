// AMD cards, as the amdgpu kernel driver shows them under /sys.
#ifndef GKG_SYSFS_SYSFS_H
#define GKG_SYSFS_SYSFS_H

#include "common/channel.h"

/// Describes each card. Any file may be absent, and loses its own fact.
void gkg_sysfs_describe(GkgChannel channel);

#endif
