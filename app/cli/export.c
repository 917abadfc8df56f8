#include "cli/answer.h"

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){
        {"asserted", NULL, "Only what the sources state"},
        {"derived", NULL, "Only what the rules add"},
        {"no-ontology", NULL, "Leave out the built-in ontology and rules"},
        {"format", "SYNTAX", GKG_SYNTAX_NAMES, true},
        {NULL}}};

static GkgStatus run(GkgCall *call, GkgError *error) {
  const GkgAsking asking = {&gkg_answer_export, &options,
                            gkg_call_operand(call, 0)};
  return gkg_call_answer(call, &asking, error);
}

const GkgCommand gkg_export_command = {
    .name = "export",
    .operands = "[JOB]",
    .max_operands = 1,
    .summary = "Print the graph as RDF",
    .details = "In N-Quads and TriG each assertion is in the graph of its "
               "source. Describe a job as for `check` to include what follows "
               "for it.",
    .examples = "gpukg export --data gpu07.xml --no-ontology > gpu07.ttl\n"
                "gpukg export --derived --no-ontology --format dot\n",
    .groups = {&options, &gkg_job_options, &gkg_source_options,
               &gkg_bare_options, &gkg_limit_options, &gkg_server_options},
    .run = run,
};
