#include "jobs/gate.h"

#include "jobs/read.h"

GkgStatus gkg_job_bring_to_gate(GkgJob *job, const char *candidates,
                                GkgError *error) {
  job->gate.waiting = true;
  if (candidates) {
    job->gate.candidates =
        gkg_arena_copy(&job->arena, candidates, strlen(candidates));
  }
  return !candidates || job->gate.candidates ? GKG_OK
                                             : GKG_OUT_OF_MEMORY(error);
}

GkgStatus gkg_job_read_at_gate(GkgJob *job, GkgError *error) {
  const char *text = job->file.text;
  // A manifest may hold a script, but never starts like one.
  GkgStatus status =
      strncmp(text, "#!", 2) == 0
          ? gkg_job_read_script(job, text, job->file.length, error)
          : gkg_job_read_manifest(job, text, job->file.length, error);
  status = status == GKG_OK ? gkg_job_validate(job, error) : status;
  job->gate.problem = NULL;
  if (status != GKG_BAD_INPUT) {
    return status;
  }
  job->file.settings.count = 0;
  job->gate.problem =
      gkg_arena_copy(&job->arena, error->message, strlen(error->message));
  return job->gate.problem ? GKG_OK : GKG_OUT_OF_MEMORY(error);
}

bool gkg_gate_heeds(const GkgJob *job, GkgJobOptionId option) {
  // The scheduler's own request gives the counts and the partition.
  static const GkgJobOptionId needs[] = {
      GKG_JOB_MEMORY,    GKG_JOB_NEEDS,  GKG_JOB_KIND,
      GKG_JOB_ALLOW_CPU, GKG_JOB_BUFFER, GKG_JOB_WORK_GROUP,
      GKG_JOB_STRICT,    GKG_JOB_CUDA,   GKG_JOB_LOCAL_MEMORY,
      GKG_JOB_ARCHS,     GKG_JOB_LIBRARY};
  for (size_t i = 0; i < GKG_COUNT(needs); ++i) {
    if (option == needs[i]) {
      return true;
    }
  }
  return option >= GKG_JOB_MODEL && option <= GKG_JOB_LORA_RANK &&
         (!job->sealed || job->models);
}
