#include "cli/answer.h"

static const GkgOptionGroup options = {
    "Options", (const GkgOption[]){
                   {"count", NULL, "Print only how many there are"}, {NULL}}};

static GkgStatus run(GkgCall *call, GkgError *error) {
  const GkgAsking asking = {&gkg_answer_reason, &options};
  return gkg_call_answer(call, &asking, error);
}

const GkgCommand gkg_reason_command = {
    .name = "reason",
    .summary = "Print the triples that the rules derive, as N-Triples",
    .examples =
        "gpukg reason --data gpu07.xml\n"
        "gpukg reason --bare --data data.nt --rules rules.ttl --count\n",
    .groups = {&options, &gkg_source_options, &gkg_bare_options,
               &gkg_limit_options, &gkg_server_options},
    .run = run,
};
