// A graph as a Redland model. Compile and link with the pkg-config packages
// gpukg and redland.
#ifndef GKG_REDLAND_H
#define GKG_REDLAND_H

#include <gkg/graph.h>

#include <librdf.h>

/// The source of statements that are added to a model without a context.
#define GKG_MODEL_SOURCE "urn:gpukg:librdf"

/// Gives a live view of the graph's asserted and derived facts, each once.
/// Release it with librdf_free_model, before `graph` and `world`.
///
/// Contexts are the IRIs of the graph's sources, and derived facts have none.
/// Adding and removing statements changes assertions, and the conclusions
/// follow. A stream or iterator holds the matches of the moment it was made, so
/// the model may change under it. Later failures go to the world's logger.
GKG_API GKG_NODISCARD GkgStatus gkg_graph_model(GkgGraph *graph,
                                                librdf_world *world,
                                                librdf_model **model,
                                                GkgError *error);

#endif
