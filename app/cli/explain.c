#include "cli/answer.h"

static const GkgOptionGroup options = {
    "Options", (const GkgOption[]){
                   {"depth", "N", "Show only this many levels of the proof"},
                   {"gate", NULL, "Read JOB as `gpukg gate` does"},
                   {"json", NULL, "Print the proof as JSON"},
                   {NULL}}};

static GkgStatus run(GkgCall *call, GkgError *error) {
  const char *for_gate = gkg_call_has(call, "gate")
                             ? "gate"
                             : gkg_call_first_of(call, &gkg_gate_options);
  if (for_gate && !gkg_call_operand(call, 1)) {
    return gkg_call_refuse(call, for_gate, "without a JOB file", error);
  }
  const GkgAsking asking = {&gkg_answer_explain,
                            &options,
                            gkg_call_operand(call, 1),
                            {{"fact", gkg_call_operand(call, 0)}}};
  return gkg_call_answer(call, &asking, error);
}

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
    .groups = {&options, &gkg_job_options, &gkg_gate_options,
               &gkg_source_options, &gkg_bare_options, &gkg_limit_options,
               &gkg_server_options},
    .run = run,
};
