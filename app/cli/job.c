#include "cli/job.h"

#include "actions/check_job.h"
#include "actions/kernel.h"
#include "cli/sources.h"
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

/// A gate judges other people's jobs, so it never compiles one.
static GkgStatus build_kernel(const GkgCall *call, GkgJob *job,
                              GkgError *error) {
  if (!gkg_job_find(job, GKG_JOB_KERNEL) || job->gate.waiting) {
    return GKG_OK;
  }
  if (call->server) {
    gkg_error_set(
        error, GKG_BAD_INPUT,
        "a server builds no kernel, so --kernel does not go with --server");
    gkg_error_help(error, "check the kernel on a host that has the devices, "
                          "without --server or GPUKG_SERVER");
    return GKG_BAD_INPUT;
  }
  const bool runs = call->command->takes_program;
  GkgProbeOptions probe;
  GKG_TRY(gkg_call_probe_options(call, &probe, error));
  probe.host = runs ? gkg_call_value(call, "host") : NULL;
  return gkg_job_build_kernel(
      job, runs || gkg_call_probes_machine(call) ? &probe : NULL, error);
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
  GKG_TRY(gkg_job_validate(*job, error));
  return build_kernel(call, *job, error);
}
