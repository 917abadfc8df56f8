#include "cli/sources.h"

#include <inttypes.h>

static GkgStatus run(GkgCall *call, GkgError *error) {
  GKG_TRY(gkg_call_open_graph(call, error));
  if (!gkg_call_has(call, "count")) {
    const GkgExport what = {GKG_FACTS_DERIVED, GKG_SYNTAX_NTRIPLES};
    return gkg_graph_export(call->graph, &what, stdout, error);
  }
  uint64_t count = 0;
  GKG_TRY(gkg_graph_count(call->graph, GKG_FACTS_DERIVED, &count, error));
  printf("%" PRIu64 "\n", count);
  return GKG_OK;
}

static const GkgOptionGroup options = {
    "Options", (const GkgOption[]){
                   {"count", NULL, "Print only how many there are"}, {NULL}}};

const GkgCommand gkg_reason_command = {
    .name = "reason",
    .summary = "Print the triples that the rules derive, as N-Triples",
    .examples =
        "gpukg reason --data gpu07.xml\n"
        "gpukg reason --bare --data data.nt --rules rules.ttl --count\n",
    .groups = {&options, &gkg_source_options, &gkg_bare_options,
               &gkg_limit_options},
    .run = run,
};
