#include "report/doctor.h"
#include "cli/ignored.h"
#include "cli/sources.h"

static GkgStatus show(const GkgCall *call, const GkgDiagnosis *diagnosis,
                      GkgError *error) {
  if (gkg_call_has(call, "json")) {
    return gkg_json_write(gkg_diagnosis_json(diagnosis), stdout, error);
  }
  gkg_diagnosis_write(diagnosis, gkg_output_for(stdout));
  return GKG_OK;
}

static GkgStatus run(GkgCall *call, GkgError *error) {
  call->blocks_reported = true;
  GKG_TRY(gkg_call_open_graph(call, error));
  GKG_TRY(gkg_call_note_rule_terms(call, error));
  GkgDiagnosis diagnosis;
  GkgStatus status =
      gkg_doctor_examine(call->graph, GKG_EXAMINE_ALL, &diagnosis, error);
  if (status == GKG_OK) {
    call->exit_code = diagnosis.errors > 0;
    status = show(call, &diagnosis, error);
  }
  gkg_diagnosis_free(&diagnosis);
  return status;
}

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){{"json", NULL, "Print every check and finding as JSON"},
                        {NULL}}};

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
    .groups = {&options, &gkg_source_options, &gkg_limit_options},
    .run = run,
};
