#include "cli/measure.h"

#include "cli/values.h"
#include "opencl/bench.h"

#define TEST_NAMES "bandwidth, fp32, fp64, fp16, integer, transfer, launch"

const GkgOptionGroup gkg_measure_options = {
    "Measuring",
    (const GkgOption[]){
        {"bench", NULL, "Also measure each device's speed"},
        {"device", "ID",
         "Measure only this index, UUID, bus address or id; repeatable", true},
        {"only", "LIST", "Run only these of " TEST_NAMES, true},
        {"budget", "TIME", "The time for all devices (default: 30s each)"},
        {"force", NULL,
         "Measure busy and allocated devices too, which slows their jobs"},
        {NULL}}};

static GkgStatus choose_test(const char *word, size_t length, unsigned *tests,
                             GkgError *error) {
  const char *name = NULL;
  for (size_t i = 0; (name = gkg_bench_test_name(i)); ++i) {
    if (strlen(name) == length && strncmp(name, word, length) == 0) {
      *tests |= 1U << i;
      return GKG_OK;
    }
  }
  gkg_error_set(error, GKG_BAD_INPUT, "--only: there is no test \"%.*s\"",
                (int)length, word);
  gkg_error_help(error, "choose from " TEST_NAMES);
  return GKG_BAD_INPUT;
}

static GkgStatus choose_tests(const char *list, unsigned *tests,
                              GkgError *error) {
  do {
    list += strspn(list, ", ");
    const size_t length = strcspn(list, ", ");
    GKG_TRY(choose_test(list, length, tests, error));
    list += length;
  } while (list[strspn(list, ", ")]);
  return GKG_OK;
}

static void show_progress(void *unused, const char *line) {
  (void)unused;
  fprintf(stderr, "%s\n", line);
}

GkgStatus gkg_call_measure_plan(const GkgCall *call, GkgMeasurePlan *plan,
                                GkgError *error) {
  if (!gkg_call_has(call, "bench")) {
    const char *given = gkg_call_first_of(call, &gkg_measure_options);
    return given ? gkg_call_refuse(call, given, "without --bench", error)
                 : GKG_OK;
  }
  GKG_TRY(gkg_call_refuse(call, "no-launch", "with --bench", error));
  GKG_TRY(gkg_call_seconds(call, "budget", &plan->seconds, error));
  plan->force = gkg_call_has(call, "force");
  plan->progress = show_progress;
  for (size_t i = 0; i < call->arguments.count; ++i) {
    const GkgArgument *argument = &call->arguments.items[i];
    if (strcmp(argument->name, "only") == 0) {
      GKG_TRY(choose_tests(argument->value, &plan->tests, error));
    } else if (strcmp(argument->name, "device") == 0) {
      GKG_TRY(GKG_PUSH(plan->devices, error, argument->value));
    }
  }
  return gkg_measure_plan_limits(plan, error);
}
