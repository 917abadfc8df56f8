#include "cli/facts.h"
#include "cli/values.h"

static GkgStatus run(GkgCall *call, GkgError *error) {
  GkgExport what = {GKG_FACTS_ALL, GKG_SYNTAX_TURTLE,
                    gkg_call_has(call, "no-ontology")};
  if (gkg_call_has(call, "asserted")) {
    GKG_TRY(gkg_call_refuse(call, "derived", "with --asserted", error));
    what.which = GKG_FACTS_ASSERTED;
  } else if (gkg_call_has(call, "derived")) {
    what.which = GKG_FACTS_DERIVED;
  }
  if (gkg_call_has(call, "bare")) {
    GKG_TRY(gkg_call_refuse(call, "no-ontology", "with --bare", error));
  }
  GKG_TRY(gkg_call_syntax(call, &what.syntax, error));
  GKG_TRY(gkg_call_open_with_job(call, gkg_call_operand(call, 0), error));
  return gkg_graph_export(call->graph, &what, stdout, error);
}

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){
        {"asserted", NULL, "Only what the sources state"},
        {"derived", NULL, "Only what the rules add"},
        {"no-ontology", NULL, "Leave out the built-in ontology and rules"},
        {"format", "SYNTAX", GKG_SYNTAX_NAMES, true},
        {NULL}}};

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
               &gkg_bare_options, &gkg_limit_options},
    .run = run,
};
