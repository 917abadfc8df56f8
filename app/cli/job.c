#include "cli/job.h"

#include "actions/check_job.h"
#include "jobs/gate.h"

static GkgOption option_at(size_t index) {
  if (index >= GKG_JOB_OPTION_COUNT) {
    return (GkgOption){NULL};
  }
  const GkgJobOption *option = &gkg_job_option_table[index];
  return (GkgOption){option->name, option->value, option->help,
                     gkg_job_option_is_list((GkgJobOptionId)index)};
}

const GkgOptionGroup gkg_job_options = {
    .title = "The job (flags override the same keys in a JOB file)",
    .at = option_at};

const GkgOptionGroup gkg_gate_options = {
    "At a gate",
    (const GkgOption[]){
        {"candidates", "NODES",
         "The nodes that Slurm could give the job, as a host list (default: "
         "those of its partitions in Slurm's records)"},
        {"read-models", NULL, "Open the model that the job names"},
        {NULL}}};

static GkgStatus start_job(const GkgCall *call, GkgJob **job, GkgError *error) {
  const bool at_gate =
      gkg_call_has(call, "gate") || strcmp(call->command->name, "gate") == 0;
  const char *stray = gkg_call_first_of(call, &gkg_gate_options);
  *job = at_gate && !gkg_call_has(call, "read-models") ? gkg_job_new_sealed()
                                                       : gkg_job_new();
  if (!*job) {
    return GKG_OUT_OF_MEMORY(error);
  }
  if (at_gate) {
    return gkg_job_bring_to_gate(*job, gkg_call_value(call, "candidates"),
                                 error);
  }
  return stray ? gkg_call_refuse(call, stray, "without --gate", error) : GKG_OK;
}

GkgStatus gkg_call_read_job(const GkgCall *call, const char *path, GkgJob **job,
                            GkgError *error) {
  GKG_TRY(start_job(call, job, error));
  for (size_t i = 0; i < call->arguments.count; ++i) {
    const GkgArgument *argument = &call->arguments.items[i];
    if (argument->group == &gkg_job_options) {
      GKG_TRY(gkg_job_set(*job, argument->name, argument->value, error));
    }
  }
  if (path) {
    GKG_TRY(gkg_job_read_file(*job, path, error));
  }
  return gkg_job_validate(*job, error);
}
