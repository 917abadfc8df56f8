#include "cli/answer.h"
#include "cli/ignored.h"

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){{"json", NULL, "Print every check and finding as JSON"},
                        {NULL}}};

static GkgStatus run(GkgCall *call, GkgError *error) {
  const GkgAsking asking = {&gkg_answer_doctor, &options,
                            .review = gkg_call_note_rule_terms};
  return gkg_call_answer(call, &asking, error);
}

const GkgCommand gkg_doctor_command = {
    .name = "doctor",
    .summary = "Find failed devices and wrong, stale or conflicting facts",
    .details = "Runs the ontology's coherence checks, and lists blocked "
               "statements and failed, degraded, stale or conflicting devices, "
               "each with what to do. Exits with 1 if there is an error; "
               "warnings alone give 0. Readings in files go stale only under "
               "--as-of.",
    .examples = "gpukg doctor\n"
                "gpukg doctor --data gpu07.xml --as-of 2026-03-02T12:00:00Z\n",
    .groups = {&options, &gkg_source_options, &gkg_limit_options,
               &gkg_server_options},
    .run = run,
};
