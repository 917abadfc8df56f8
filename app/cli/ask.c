#include "cli/answer.h"

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){{"json", NULL, "Print the answer as JSON"}, {NULL}}};

static GkgStatus run(GkgCall *call, GkgError *error) {
  const GkgAsking asking = {
      &gkg_answer_ask, &options, NULL, {{"q", gkg_call_operand(call, 0)}}};
  return gkg_call_answer(call, &asking, error);
}

const GkgCommand gkg_ask_command = {
    .name = "ask",
    .operands = "'QUESTION'",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Answer a question in words",
    .details =
        "Takes English questions about a term, about the fleet's "
        "devices, health and free memory, and about whether a job fits. "
        "There is no language model: it prints its reading of the words, "
        "and exits with 3 if a word had no place in any reading.",
    .examples = "gpukg ask 'Is a GPU core a CPU core?'\n"
                "gpukg ask 'Which bf16 GPUs have 60 GiB free?' "
                "--data gpu07.xml\n",
    .groups = {&options, &gkg_source_options, &gkg_server_options,
               &gkg_limit_options},
    .run = run,
};
