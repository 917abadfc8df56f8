// The librdf storage module.
#ifndef GKG_REDLAND_STORAGE_H
#define GKG_REDLAND_STORAGE_H

#include "base/status.h"

#include <gkg/redland.h>

/// The graph layer lies above this one, so it hands its functions down.
typedef struct {
  __typeof__(gkg_graph_term) *term;
  __typeof__(gkg_graph_node) *node;
  __typeof__(gkg_graph_match) *match;
  __typeof__(gkg_graph_match_sources) *match_sources;
  __typeof__(gkg_graph_count) *count;
  __typeof__(gkg_graph_add) *add;
  __typeof__(gkg_graph_remove) *remove;
  __typeof__(gkg_graph_drop) *drop;
} GkgGraphCalls;

typedef struct {
  const GkgGraphCalls *calls;
  GkgGraph *graph;
  librdf_world *world;
} GkgBackend;

/// Makes a model that owns a new storage over `backend`.
GKG_NODISCARD GkgStatus gkg_storage_model(GkgBackend backend,
                                          librdf_model **model,
                                          GkgError *error);

#endif
