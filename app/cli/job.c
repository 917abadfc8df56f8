#include "cli/job.h"

#include "actions/check_job.h"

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

GkgStatus gkg_call_read_job(const GkgCall *call, const char *path, GkgJob **job,
                            GkgError *error) {
  *job = gkg_job_new();
  if (!*job) {
    return GKG_OUT_OF_MEMORY(error);
  }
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
