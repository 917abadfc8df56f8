// A job: what its file says, and the flags that override that.
#ifndef GKG_JOBS_JOB_H
#define GKG_JOBS_JOB_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vector.h"
#include "jobs/options.h"

#include <gkg/job.h>
#include <gkg/term.h>

typedef struct {
  GkgJobOptionId option;
  GkgJobValue value;
  uint32_t line;     ///< In the file.
  const char *flag;  ///< Or as it was given, such as "--memory 24GiB".
  const char *given; ///< The flag's whole value; NULL for a bare switch.
  /// It was found in a command that the job runs, not told to gpukg. Such a
  /// model may be absent, and such an option may have no model to apply to.
  bool recognised;
} GkgSetting;

typedef GKG_VECTOR(GkgSetting) GkgSettings;

/// A variable or a model that goes with a job.
typedef struct GkgAttachment {
  const struct GkgAttachment *next;
  const char *name, *text;
  const GkgModel *model;
} GkgAttachment;

/// A limit that a job's commands put on how many of its devices they use.
typedef struct {
  const char *cause; ///< NULL if there is no limit.
  uint64_t each;     ///< In each group.
  uint64_t groups;   ///< Of nodes or pods; 0 for all that the job has.
  uint32_t line;
  bool of_layout; ///< It goes with the layout, which flags can replace.
} GkgReach;

struct GkgJob {
  GkgArena arena;
  GkgSettings flags;
  const char *name; ///< If set, what gkg_job_name gives.
  /// It comes from another machine, so nothing that it names may be opened or
  /// run here. It has only the models and variables that were sent with it.
  bool sealed;
  const GkgAttachment *models, *variables;
  struct {
    const char *name;
    const char *text; ///< All of it.
    size_t length;
    const char *base; ///< Of the relative IRIs in RDF.
    const char *path; ///< Without links; NULL for a pipe.
    GkgSettings settings;
    GkgNode workload; ///< As RDF names it, or GKG_ABSENT.
    /// What RDF says beyond the options. It is asserted along with them.
    GKG_VECTOR(GkgStatement) statements;
    /// How many of the last of those give a scheduler's layout of the devices,
    /// which the flags --gpus and --nodes replace.
    size_t layout_statements;
    uint64_t pods; ///< In a manifest's layout.
    GkgReach visible, processes;
  } file;
  struct {
    bool waiting; ///< It is read as "jobs/gate.h" says.
    const char *candidates;
    const char *problem; ///< Why its file could not be read.
  } gate;
  struct {
    const char *digest;              ///< Of its source, once that is read.
    GKG_VECTOR(GkgStatement) builds; ///< As "jobs/kernel.h" says.
  } kernel;
};

/// The attachment called `name` in `list`, or NULL.
const GkgAttachment *gkg_attachment_find(const GkgAttachment *list,
                                         const char *name);

/// Forgets what a file said.
void gkg_job_clear_file(GkgJob *job);

/// Adds to `settings` what `text` gives for the option of `origin`: one value,
/// or one for each item of a list. An error names the option as `label`.
GKG_NODISCARD GkgStatus gkg_job_parse(GkgJob *job, GkgSettings *settings,
                                      GkgSetting origin, const char *label,
                                      const char *text, GkgError *error);

/// The last setting of `option`, or NULL.
const GkgSetting *gkg_settings_find(const GkgSettings *settings,
                                    GkgJobOptionId option);

/// The setting that counts, or NULL.
const GkgSetting *gkg_job_find(const GkgJob *job, GkgJobOptionId option);

/// The option's number, or `otherwise` if it is not set.
uint64_t gkg_job_number(const GkgJob *job, GkgJobOptionId option,
                        uint64_t otherwise);

/// The devices in all: as stated, or else tp times pp.
uint64_t gkg_job_gpus(const GkgJob *job);

/// Fails with the option's name and `problem`, if the user has set it.
GKG_NODISCARD GkgStatus gkg_job_refuse(const GkgJob *job, GkgJobOptionId option,
                                       const char *problem, GkgError *error);

/// Refuses options that contradict each other.
GKG_NODISCARD GkgStatus gkg_job_validate(const GkgJob *job, GkgError *error);

/// Appends an IRI made of the options, so that no other job has it.
void gkg_job_name(const GkgJob *job, GkgBuffer *iri);

/// Sends the job's facts, about `iri`, each with its flag or line.
GKG_NODISCARD GkgStatus gkg_job_emit(const GkgJob *job, const char *iri,
                                     const GkgSink *sink, GkgError *error);

static inline bool gkg_job_is_workload(const GkgJob *job, GkgNode node) {
  return node.kind == job->file.workload.kind && node.kind != GKG_ABSENT &&
         strcmp(node.text, job->file.workload.text) == 0;
}

#endif
