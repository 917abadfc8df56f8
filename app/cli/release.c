#include "actions/leases.h"
#include "cli/store.h"
#include "report/output.h"

static GkgStatus run(GkgCall *call, GkgError *error) {
  static const GkgChoice outcomes[] = {{"completed", GKG_OUTCOME_COMPLETED},
                                       {"failed", GKG_OUTCOME_FAILED},
                                       {NULL}};
  GkgCallStore store;
  int outcome = GKG_OUTCOME_UNKNOWN;
  bool held = false;
  GKG_TRY(gkg_call_choice(call, "outcome", outcomes, &outcome, error));
  GKG_TRY(gkg_call_store(call, &store, error));
  const char *id = gkg_lease_id(call->operands.items[0]);
  const GkgRelease release = {(GkgOutcome)outcome};
  gkg_call_review_leases(&store);
  GKG_TRY(gkg_lease_release(&store.stored, id, &release, &held, error));
  gkg_output_line(gkg_output_for(stdout), GKG_STYLE_PLAIN,
                  held ? "Released %s." : "%s had already ended.", id);
  return GKG_OK;
}

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){
        {"outcome", "completed|failed", "Record how the work went"}, {NULL}}};

const GkgCommand gkg_release_command = {
    .name = "release",
    .operands = "ID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Give back the devices of an allocation",
    .details = "It stops no process. An allocation that has already ended is "
               "no error.",
    .examples = "gpukg release 3f9c2e71b0d4\n"
                "gpukg release 3f9c2e71b0d4 --store fleet.db\n",
    .groups = {&options, &gkg_store_options},
    .run = run,
};
