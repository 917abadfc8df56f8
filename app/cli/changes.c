#include "cli/answer.h"
#include "cli/store.h"

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){
        {"since", "TIME",
         "From this time on: a date, 2026-03-01T09:30:00Z, or an age such as "
         "12h or 7d"},
        {"json", NULL, "Print the list as JSON"},
        {NULL}}};

static GkgStatus run(GkgCall *call, GkgError *error) {
  const GkgAsking asking = {&gkg_answer_changes, &options};
  return gkg_call_answer(call, &asking, error);
}

const GkgCommand gkg_changes_command = {
    .name = "changes",
    .summary = "List what has changed in the store, earliest first",
    .details = "A change has the time of the report that showed it.",
    .examples = "gpukg changes --since 24h\n"
                "gpukg changes --store fleet.db --since 2026-03-01 --json\n",
    .groups = {&options, &gkg_store_options, &gkg_server_wait_options},
    .run = run,
};
