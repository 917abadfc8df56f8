#include "cli/answer.h"

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){{"all", NULL, "Also list the latest that have ended"},
                        {"json", NULL, "Print the list as JSON"},
                        {NULL}}};

static GkgStatus run(GkgCall *call, GkgError *error) {
  const GkgAsking asking = {&gkg_answer_allocations, &options};
  return gkg_call_answer(call, &asking, error);
}

const GkgCommand gkg_allocations_command = {
    .name = "allocations",
    .summary = "List who holds which devices",
    .details = "For an allocation whose device has failed, it names a "
               "replacement that suits the job.",
    .examples = "gpukg allocations\n"
                "gpukg allocations --all --json --store fleet.db\n",
    .groups = {&options, &gkg_source_options, &gkg_limit_options,
               &gkg_server_options},
    .run = run,
};
