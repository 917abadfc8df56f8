// Jobs as a scheduler's gate sees them. A gate judges only what is certain: the
// request to the scheduler, one pod at a time, and the needs told to gpukg. It
// guesses nothing from the commands that the job runs.
#ifndef GKG_JOBS_GATE_H
#define GKG_JOBS_GATE_H

#include "jobs/job.h"

/// Makes `job` one for a gate, before its file is read. `candidates` is the
/// host list of the nodes that Slurm could give it, or NULL.
GKG_NODISCARD GkgStatus gkg_job_bring_to_gate(GkgJob *job,
                                              const char *candidates,
                                              GkgError *error);

/// Reads `job->file.text` as an sbatch script, or else as a manifest. A mistake
/// in it is no failure, and is kept as `job->gate.problem`.
GKG_NODISCARD GkgStatus gkg_job_read_at_gate(GkgJob *job, GkgError *error);

/// Whether a gate heeds an option that the job's file gives to gpukg.
bool gkg_gate_heeds(const GkgJob *job, GkgJobOptionId option);

#endif
