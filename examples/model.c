// Adds two devices and a job through librdf, and prints which of the devices
// gpukg derives as a candidate accelerator for the job.
//
//   cc model.c $(pkg-config --cflags --libs gpukg redland)
#include <gkg/gpukg.h>
#include <gkg/redland.h>

#define GPU "https://w3id.org/gpukg/gpu#"
#define SITE "https://example.org/"
#define BYTES(text) ((const unsigned char *)(text))

static const char facts[] =
    "@prefix gpu: <" GPU "> .\n"
    "<big> a gpu:GPUDevice ; gpu:supports gpu:FP64 .\n"
    "<small> a gpu:GPUDevice ; gpu:lacks gpu:FP64 .\n"
    "<solver> a gpu:GPUWorkload ; gpu:hasParallelOperations true ;\n"
    "    gpu:requires gpu:FP64 .\n";

static bool add_facts(librdf_world *world, librdf_model *model) {
  librdf_parser *parser = librdf_new_parser(world, "turtle", NULL, NULL);
  librdf_uri *base = librdf_new_uri(world, BYTES(SITE));
  const bool added =
      parser && base &&
      !librdf_parser_parse_string_into_model(parser, BYTES(facts), base, model);
  librdf_free_uri(base);
  librdf_free_parser(parser);
  return added;
}

/// Returns whether there was a candidate.
static bool print_candidates(librdf_world *world, librdf_model *model) {
  librdf_node *job =
      librdf_new_node_from_uri_string(world, BYTES(SITE "solver"));
  librdf_node *candidate =
      librdf_new_node_from_uri_string(world, BYTES(GPU "candidateAccelerator"));
  librdf_iterator *devices =
      job && candidate ? librdf_model_get_targets(model, job, candidate) : NULL;
  bool found = false;
  for (; !librdf_iterator_end(devices); librdf_iterator_next(devices)) {
    librdf_uri *device =
        librdf_node_get_uri(librdf_iterator_get_object(devices));
    printf("candidate accelerator: %s\n", librdf_uri_as_string(device));
    found = true;
  }
  librdf_free_iterator(devices);
  librdf_free_node(candidate);
  librdf_free_node(job);
  return found;
}

int main(void) {
  GkgGraph *graph = gkg_graph_new(NULL);
  librdf_world *world = librdf_new_world();
  librdf_model *model = NULL;
  GkgError error = {.status = GKG_NO_MEMORY, .message = "out of memory"};
  bool done = false;
  if (graph && world && gkg_graph_load_builtin(graph, &error) == GKG_OK &&
      gkg_graph_model(graph, world, &model, &error) == GKG_OK) {
    done = add_facts(world, model) && print_candidates(world, model);
    librdf_free_model(model);
  } else {
    gkg_error_write(&error, stderr);
  }
  librdf_free_world(world);
  gkg_graph_free(graph);
  return done ? 0 : 1;
}
