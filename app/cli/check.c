#include "actions/shell_word.h"
#include "cli/answer.h"
#include "cli/ignored.h"

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){{"json", NULL, "Print the report as JSON"},
                        {"summary", NULL, "Leave out the list of devices"},
                        {"max", "context|batch",
                         "Find the largest feasible value for a model, and "
                         "check the job with it"},
                        {NULL}}};

/// Appends the words that give `explain` the same job and facts.
static void add_arguments(const GkgCall *call, GkgBuffer *line) {
  const char *sought = gkg_call_value(call, "max");
  if (call->operands.count) {
    gkg_shell_add_word(line, call->operands.items[0]);
  }
  for (size_t i = 0; i < call->arguments.count; ++i) {
    const GkgArgument *argument = &call->arguments.items[i];
    if (argument->group != &options &&
        !(sought && strcmp(argument->name, sought) == 0)) {
      gkg_buffer_printf(line, " --%s", argument->name);
      if (argument->value) {
        gkg_shell_add_word(line, argument->value);
      }
    }
  }
}

static GkgStatus run(GkgCall *call, GkgError *error) {
  GkgBuffer line = {0};
  add_arguments(call, &line);
  const GkgAsking asking = {&gkg_answer_check,
                            &options,
                            gkg_call_operand(call, 0),
                            {{"arguments", gkg_buffer_text(&line)}},
                            gkg_call_note_ignored};
  const GkgStatus status = line.failed ? GKG_OUT_OF_MEMORY(error)
                                       : gkg_call_answer(call, &asking, error);
  gkg_buffer_free(&line);
  return status;
}

const GkgCommand gkg_check_command = {
    .name = "check",
    .operands = "[JOB]",
    .max_operands = 1,
    .summary = "Say whether a job will run, where, why not, and how surely",
    .details = "JOB is a Turtle, YAML or JSON file. The exit status is the "
               "verdict: 0 feasible, 1 infeasible, 3 unknown (a fact is "
               "missing), 4 busy (it fits once other work ends) or 5 marginal "
               "(the memory is inside a model's range). Feasible "
               "says nothing of speed. Nothing is stored or reserved.",
    .examples = "gpukg check --allow-cpu --needs fp64 --memory 100MiB\n"
                "gpukg check --gpus 8 --memory 70GiB --data gpu07.xml\n"
                "gpukg check job.yaml --data fleet.ttl --rules site.ttl\n",
    .groups = {&gkg_job_options, &options, &gkg_source_options,
               &gkg_limit_options, &gkg_server_options},
    .run = run,
};
