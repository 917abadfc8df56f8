// This machine: its devices and its memory.
#ifndef GKG_ACTIONS_MACHINE_H
#define GKG_ACTIONS_MACHINE_H

#include <gkg/gpukg.h>

/// As gkg_graph_probe, but with `options` exactly as gkg_probe takes them.
GKG_NODISCARD GkgStatus gkg_machine_probe(GkgGraph *graph,
                                          const GkgProbeOptions *options,
                                          GkgError *error);

/// The memory that this process may use: the machine's, or its control group's
/// limit if that is less.
size_t gkg_machine_memory_bytes(void);

#endif
