// Probing this machine into a graph.
#ifndef GKG_ACTIONS_MACHINE_H
#define GKG_ACTIONS_MACHINE_H

#include <gkg/gpukg.h>

/// As gkg_graph_probe, but with `options` exactly as gkg_probe takes them.
GKG_NODISCARD GkgStatus gkg_machine_probe(GkgGraph *graph,
                                          const GkgProbeOptions *options,
                                          GkgError *error);

#endif
