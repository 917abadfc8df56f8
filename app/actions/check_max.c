// Finds the largest context or batch with which a job is feasible.
#include "actions/check.h"
#include "actions/check_job.h"
#include "actions/trial.h"

#include <inttypes.h>

/// Where the search ends if the model sets no limit.
enum { MOST_TRIED = 1 << 20 };

static GkgStatus search(GkgLookup *lookup, const GkgJob *job,
                        GkgMaximum *maximum) {
  GkgTerm workload = GKG_ANY;
  GKG_TRY(gkg_job_assert(lookup->graph, job, &workload, lookup->error));
  if (!gkg_lookup_first(lookup, workload, GPU("modelMode"))) {
    GKG_TRY(lookup->status);
    gkg_error_set(lookup->error, GKG_BAD_INPUT,
                  "--max %s needs a model, and the job has none that was found",
                  maximum->option);
    gkg_error_help(lookup->error, "give its config.json with --model");
    return GKG_BAD_INPUT;
  }
  const GkgAmount limit =
      strcmp(maximum->option, "context") == 0
          ? gkg_lookup_amount(lookup, workload, GPU("contextLimit"), 0)
          : (GkgAmount){0};
  const uint64_t most = limit.value ? limit.value : MOST_TRIED;
  GkgTrials trials = {.graph = lookup->graph,
                      .job = job,
                      .name = gkg_lookup_name(lookup, workload),
                      .left = SIZE_MAX,
                      .error = lookup->error};
  uint64_t largest = 0;
  GKG_TRY(lookup->status);
  // The limit itself often fits, and in one step of that size it is tried
  // alone.
  GKG_TRY(gkg_trial_largest(&trials, maximum->option, most, most, &largest));
  if (!largest) {
    GKG_TRY(gkg_trial_largest(&trials, maximum->option, 1, most - 1, &largest));
  }
  maximum->value = (GkgAmount){largest > 0, largest};
  maximum->bound = largest < most ? "fleet" : limit.value ? "model" : "search";
  return GKG_OK;
}

GkgStatus gkg_job_maximise(GkgGraph *graph, GkgJob *job, const char *option,
                           GkgMaximum *maximum, GkgError *error) {
  if (strcmp(option, "context") != 0 && strcmp(option, "batch") != 0) {
    return GKG_FAIL(error, GKG_BAD_INPUT,
                    "--max: \"%.80s\" is not context or batch", option);
  }
  *maximum = (GkgMaximum){option};
  GkgArena arena = {0};
  GkgLookup lookup = {graph, &arena, error};
  lookup.status = search(&lookup, job, maximum);
  const GkgStatus status = gkg_lookup_finish(&lookup);
  gkg_arena_free(&arena);
  GKG_TRY(status);
  char value[24];
  snprintf(value, sizeof value, "%" PRIu64,
           maximum->value.known ? maximum->value.value : 1);
  return gkg_job_set(job, option, value, error);
}
