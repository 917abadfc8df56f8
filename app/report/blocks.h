// The statements and rules that guards keep out of reasoning.
#ifndef GKG_REPORT_BLOCKS_H
#define GKG_REPORT_BLOCKS_H

#include "report/output.h"

#include <gkg/graph.h>

/// Writes the graph's gkg:Blocked nodes. Those with one cause go together.
GKG_NODISCARD GkgStatus gkg_blocks_write(GkgGraph *graph, GkgOutput out,
                                         GkgError *error);

#endif
