// Probes through the library, from a program that cannot run drivers itself.
#include <gkg/gpukg.h>

int main(void) {
  const GkgQueryRequest request = {.text = "ASK { ?device a gpu:CPUDevice }",
                                   .results = GKG_RESULTS_JSON};
  GkgError error = {.status = GKG_NO_MEMORY, .message = "out of memory"};
  GkgGraph *graph = gkg_graph_new(NULL);
  const bool done = graph && gkg_graph_load_builtin(graph, &error) == GKG_OK &&
                    gkg_graph_probe(graph, NULL, &error) == GKG_OK &&
                    gkg_graph_query(graph, &request, stdout, &error) == GKG_OK;
  if (!done) {
    gkg_error_write(&error, stderr);
  }
  gkg_graph_free(graph);
  return done ? 0 : 2;
}
