#include "report/devices.h"
#include "cli/ignored.h"
#include "cli/sources.h"

static GkgStatus run(GkgCall *call, GkgError *error) {
  GKG_TRY(gkg_call_open_graph(call, error));
  GKG_TRY(gkg_call_note_ignored(call, error));
  GkgArena arena = {0};
  GkgLookup lookup = {call->graph, &arena, error};
  const GkgFleet fleet = gkg_fleet_read(&lookup, GKG_WITH_STATE);
  const char *hint = fleet.count ? NULL : gkg_fleet_hint(&lookup);
  const GkgTermList expired =
      gkg_lookup_subjects(&lookup, GKG_NS_GKG "expired", GKG_ANY);
  if (!hint && expired.count) {
    hint = "some readings are too old to count, so free memory, load or health "
           "may be unknown; `gpukg doctor` gives their times";
  }
  GkgStatus status = gkg_lookup_finish(&lookup);
  if (status == GKG_OK) {
    status = gkg_call_has(call, "json")
                 ? gkg_fleet_write_json(fleet, stdout, error)
                 : gkg_fleet_write_text(fleet, gkg_output_for(stdout), error);
  }
  if (status == GKG_OK && hint) {
    fflush(stdout);
    gkg_note_write(NULL, hint);
  }
  gkg_arena_free(&arena);
  return status;
}

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){{"json", NULL, "Print the list as JSON"}, {NULL}}};

const GkgCommand gkg_devices_command = {
    .name = "devices",
    .summary = "List the devices, with their memory and health",
    .details = "What no source reports is shown as ?, and as null in JSON.",
    .examples = "gpukg devices\n"
                "gpukg devices --data gpu07.xml --data gpu08.xml --json\n",
    .groups = {&options, &gkg_source_options, &gkg_limit_options},
    .run = run,
};
