#include "cli/ignored.h"

#include "actions/doctor.h"
#include "answers/question.h"
#include "base/ascii.h"
#include "store/vocabulary.h"

enum { MOST_NOTES = 5 };

static GkgStatus write_note(GkgBuffer *text, GkgError *error) {
  const GkgStatus status = gkg_buffer_status(text, error);
  if (status == GKG_OK) {
    gkg_note_write(NULL, text->data);
  }
  gkg_buffer_free(text);
  return status;
}

typedef struct {
  const GkgCall *call;
  GkgError *error;
  GKG_VECTOR(GkgTriple) rules;
} SiteRules;

static GkgStatus keep_rule(void *context, GkgTriple triple, GkgTerm source) {
  static const char shipped[] = "urn:gpukg:shipped:";
  SiteRules *site = context;
  const char *iri = gkg_graph_node(site->call->graph, source).text;
  return gkg_text_starts(iri, shipped)
             ? GKG_OK
             : GKG_PUSH(site->rules, site->error, triple);
}

GkgStatus gkg_call_note_rule_terms(const GkgCall *call, GkgError *error) {
  if (!gkg_call_has(call, "rules")) {
    return GKG_OK;
  }
  SiteRules site = {call, error};
  GkgTriple pattern = {0};
  GKG_TRY(gkg_graph_term(call->graph, gkg_node_iri(GKG_NS_SH "construct"),
                         &pattern.predicate, error));
  GkgStatus status = gkg_graph_match_sources(call->graph, pattern, NULL,
                                             keep_rule, &site, error);
  for (size_t i = 0; i < site.rules.count && status == GKG_OK; ++i) {
    const GkgTriple rule = site.rules.items[i];
    char *name = gkg_graph_spell(call->graph, rule.subject);
    status =
        name ? gkg_terms_note_unknown(
                   call->graph, gkg_graph_node(call->graph, rule.object).text,
                   name, gkg_output_for(stderr), error)
             : GKG_OUT_OF_MEMORY(error);
    free(name);
  }
  free(site.rules.items);
  return status;
}

static GkgStatus note_findings(const GkgDoctorCheck *check, GkgError *error) {
  const size_t count = check->findings.count;
  for (size_t i = 0; i < count && i <= MOST_NOTES; ++i) {
    const GkgFinding *finding = &check->findings.items[i];
    GkgBuffer text = {0};
    if (i < MOST_NOTES) {
      gkg_buffer_printf(&text, "%s; %s", finding->text, finding->help);
    } else {
      gkg_buffer_printf(&text, "and %zu more, which `gpukg doctor` lists",
                        count - i);
    }
    GKG_TRY(write_note(&text, error));
  }
  return GKG_OK;
}

GkgStatus gkg_call_note_ignored(const GkgCall *call, GkgError *error) {
  if (!gkg_call_has(call, "data") && !gkg_call_has(call, "named") &&
      !gkg_call_has(call, "rules")) {
    return GKG_OK;
  }
  GKG_TRY(gkg_call_note_rule_terms(call, error));
  GkgDiagnosis diagnosis;
  GkgStatus status =
      gkg_doctor_examine(call->graph, GKG_EXAMINE_IGNORED, &diagnosis, error);
  for (size_t i = 0; i < diagnosis.checks.count && status == GKG_OK; ++i) {
    status = note_findings(&diagnosis.checks.items[i], error);
  }
  gkg_diagnosis_free(&diagnosis);
  return status;
}
