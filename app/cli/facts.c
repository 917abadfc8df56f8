#include "cli/facts.h"

GkgStatus gkg_call_open_with_job(GkgCall *call, const char *job_path,
                                 GkgError *error) {
  const char *flag = gkg_call_first_of(call, &gkg_job_options);
  const bool has_job = job_path || flag;
  if (has_job && gkg_call_has(call, "bare")) {
    gkg_error_set(error, GKG_BAD_INPUT, "%s%s does not apply with --bare",
                  flag ? "--" : "the job file ", flag ? flag : job_path);
    gkg_error_help(error, "a job needs the built-in rules; a file of facts "
                          "goes after --data");
    return GKG_BAD_INPUT;
  }
  GKG_TRY(gkg_call_open_graph(call, error));
  return has_job ? gkg_call_load_job(call, job_path, error) : GKG_OK;
}
