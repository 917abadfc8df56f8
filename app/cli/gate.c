#include "cli/answer.h"

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){{"json", NULL, "Print the ruling as JSON"}, {NULL}}};

static GkgStatus run(GkgCall *call, GkgError *error) {
  const GkgAsking asking = {&gkg_answer_gate, &options,
                            gkg_call_operand(call, 0)};
  return gkg_call_answer(call, &asking, error);
}

const GkgCommand gkg_gate_command = {
    .name = "gate",
    .operands = "JOB",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Rule on a job as the gates in Slurm and Kubernetes do",
    .details = "JOB is an sbatch script or a Kubernetes manifest, or - for "
               "standard input. Exits 1 for a job that is infeasible beyond "
               "doubt, and 0 for any other, even one that it cannot read. "
               "Each `exclude` line names a node that cannot run the job. "
               "`gpukg explain '?job gpu:gateDecision ?what' JOB --gate` "
               "gives the proof.",
    .examples = "gpukg gate train.sbatch --candidates 'gpu[01-16]'\n"
                "gpukg gate pod.yaml --data nodes.json --json\n",
    .groups = {&options, &gkg_gate_options, &gkg_source_options,
               &gkg_limit_options, &gkg_server_options},
    .run = run,
};
