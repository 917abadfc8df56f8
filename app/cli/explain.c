#include "cli/facts.h"
#include "cli/ignored.h"
#include "cli/values.h"
#include "report/proof.h"

static GkgStatus run(GkgCall *call, GkgError *error) {
  GkgTriple pattern;
  GkgProof *proof = NULL;
  size_t depth = GKG_PROOF_MAX_DEPTH;
  GKG_TRY(gkg_call_count(call, "depth", GKG_PROOF_MAX_DEPTH, &depth, error));
  GKG_TRY(gkg_call_open_with_job(call, gkg_call_operand(call, 1), error));
  GKG_TRY(gkg_graph_parse_triple(call->graph, call->operands.items[0], &pattern,
                                 error));
  GKG_TRY(
      gkg_call_note_terms(call, call->operands.items[0], "the fact", error));
  GKG_TRY(gkg_graph_explain(call->graph, pattern, &proof, error));
  const GkgStep *root = gkg_proof_root(proof);
  call->exit_code = gkg_step_holds(root) ? 0 : 1;
  const GkgStatus status =
      gkg_call_has(call, "json")
          ? gkg_proof_write_json(call->graph, root, depth, stdout, error)
          : gkg_proof_write_text(call->graph, root, depth,
                                 gkg_output_for(stdout), error);
  gkg_proof_free(proof);
  return status;
}

static const GkgOptionGroup options = {
    "Options", (const GkgOption[]){
                   {"depth", "N", "Show only this many levels of the proof"},
                   {"json", NULL, "Print the proof as JSON"},
                   {NULL}}};

const GkgCommand gkg_explain_command = {
    .name = "explain",
    .operands = "'S P O' [JOB]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "Prove a fact, or say why it does not hold",
    .details = "The fact is a subject, a predicate and an object as SPARQL "
               "writes them, in one argument. A variable or [] stands for "
               "anything, and the first match is proved. Describe a job as for "
               "`check` to explain what follows for it. Exits 0 if the fact "
               "holds, and 1 if it does not.",
    .examples = "gpukg explain '?fit a gpu:MemoryFeasibility' --memory 64MiB "
                "--allow-cpu\n"
                "gpukg explain '?device a gpu:ActiveDevice' --data gpu07.xml\n",
    .groups = {&options, &gkg_job_options, &gkg_source_options,
               &gkg_bare_options, &gkg_limit_options},
    .run = run,
};
