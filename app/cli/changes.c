#include "report/changes.h"
#include "cli/store.h"
#include "cli/values.h"

static GkgStatus run(GkgCall *call, GkgError *error) {
  GkgCallStore store;
  int64_t since = INT64_MIN;
  GKG_TRY(gkg_call_store(call, &store, error));
  GKG_TRY(gkg_call_past_time(call, "since", &since, error));
  GkgChanges changes = {0};
  GkgStatus status = gkg_stored_changes(&store.stored, since, &changes, error);
  if (status == GKG_OK && !gkg_call_store_exists(&store)) {
    gkg_call_store_hint(&store);
  }
  if (status == GKG_OK) {
    status =
        gkg_call_has(call, "json")
            ? gkg_changes_write_json(&changes, stdout, error)
            : gkg_changes_write_text(&changes, gkg_output_for(stdout), error);
  }
  gkg_changes_free(&changes);
  return status;
}

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){
        {"since", "TIME",
         "From this time on: a date, 2026-03-01T09:30:00Z, or an age such as "
         "12h or 7d"},
        {"json", NULL, "Print the list as JSON"},
        {NULL}}};

const GkgCommand gkg_changes_command = {
    .name = "changes",
    .summary = "List what has changed in the store, earliest first",
    .details = "A change has the time of the report that showed it.",
    .examples = "gpukg changes --since 24h\n"
                "gpukg changes --store fleet.db --since 2026-03-01 --json\n",
    .groups = {&options, &gkg_store_options},
    .run = run,
};
