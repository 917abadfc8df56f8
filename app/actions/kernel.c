#include "actions/kernel.h"

#include "jobs/identity.h"
#include "jobs/kernel.h"
#include "jobs/kernel_source.h"
#include "live/build.h"

#include <limits.h>
#include <unistd.h>

/// A job file's kernel lies beside that file, or else in the working folder.
static GkgStatus locate(const GkgJob *job, const GkgSetting *kernel,
                        char path[PATH_MAX], GkgError *error) {
  const char *name = kernel->value.word;
  const char *file = kernel->flag ? NULL : job->file.name;
  const char *slash = file && *name != '/' ? strrchr(file, '/') : NULL;
  if ((slash &&
       snprintf(path, PATH_MAX, "%.*s/%s", (int)(slash - file), file, name) <
           PATH_MAX &&
       access(path, F_OK) == 0) ||
      (snprintf(path, PATH_MAX, "%s", name) < PATH_MAX &&
       access(path, F_OK) == 0)) {
    return GKG_OK;
  }
  gkg_error_set(error, GKG_BAD_INPUT, "there is no kernel file \"%.200s\"",
                name);
  gkg_error_at(error, file, kernel->line);
  gkg_error_help(error, "give the path of an OpenCL C file; --kernel-name "
                        "chooses a kernel within it");
  return GKG_BAD_INPUT;
}

/// Leaves out the #line directives, so that the file's place does not count.
static GkgStatus keep_digest(GkgJob *job, const char *source, GkgError *error) {
  GkgBuffer code = {0};
  for (const char *end = NULL; (end = strchr(source, '\n')); source = end + 1) {
    if (strncmp(source, "#line ", strlen("#line ")) != 0) {
      gkg_buffer_add(&code, source, (size_t)(end + 1 - source));
    }
  }
  const GkgDigest digest = gkg_digest(code.data, code.length);
  job->kernel.digest = code.failed ? NULL
                                   : gkg_arena_copy(&job->arena, digest.text,
                                                    strlen(digest.text));
  gkg_buffer_free(&code);
  return job->kernel.digest ? GKG_OK : GKG_OUT_OF_MEMORY(error);
}

GkgStatus gkg_job_build_kernel(GkgJob *job, const GkgProbeOptions *probe,
                               GkgError *error) {
  const GkgSetting *kernel = gkg_job_find(job, GKG_JOB_KERNEL);
  const GkgSetting *options = gkg_job_find(job, GKG_JOB_BUILD_OPTIONS);
  if (!kernel) {
    return GKG_OK;
  }
  char path[PATH_MAX];
  GkgBuffer source = {0};
  GKG_TRY(locate(job, kernel, path, error));
  GkgStatus status = gkg_kernel_source_read(&source, path, error);
  if (status == GKG_OK) {
    status = keep_digest(job, source.data, error);
  }
  if (status == GKG_OK && probe) {
    const GkgBuildOrder order = {
        source.data, options ? options->value.word : "", GKG_BUILD_SUBJECT};
    const GkgSink sink = {gkg_job_keep_build, .context = job};
    status = gkg_probe_build(probe, &order, &sink, error);
  }
  gkg_buffer_free(&source);
  return status;
}
