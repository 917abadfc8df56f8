#include "redland/storage.h"

GkgStatus gkg_graph_model(GkgGraph *graph, librdf_world *world,
                          librdf_model **model, GkgError *error) {
  static const GkgGraphCalls calls = {.term = gkg_graph_term,
                                      .node = gkg_graph_node,
                                      .match = gkg_graph_match,
                                      .match_sources = gkg_graph_match_sources,
                                      .count = gkg_graph_count,
                                      .add = gkg_graph_add,
                                      .remove = gkg_graph_remove,
                                      .drop = gkg_graph_drop};
  return gkg_storage_model((GkgBackend){&calls, graph, world}, model, error);
}
