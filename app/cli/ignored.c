#include "cli/ignored.h"

#include "actions/doctor.h"
#include "actions/lookup.h"
#include "base/ascii.h"
#include "common/nearest.h"
#include "report/output.h"

enum { MOST_NOTES = 5 };

static size_t string_length(const char *text) {
  const size_t quotes = text[1] == text[0] && text[2] == text[0] ? 3 : 1;
  size_t at = quotes;
  while (text[at] && strncmp(text + at, text, quotes) != 0) {
    at += text[at] == '\\' && text[at + 1] ? 2 : 1;
  }
  return text[at] ? at + quotes : at;
}

/// The length of the comment, string, IRI, name or other byte at `text`.
static size_t token_length(const char *text) {
  if (*text == '#') {
    return strcspn(text, "\r\n");
  }
  if (*text == '"' || *text == '\'') {
    return string_length(text);
  }
  if (*text == '<') {
    const size_t end = 1 + strcspn(text + 1, "<>\" \t\r\n");
    return text[end] == '>' ? end + 1 : 1;
  }
  const size_t name = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_:-"
                                   "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return name ? name : 1;
}

static GkgStatus write_note(GkgBuffer *text, GkgError *error) {
  const GkgStatus status = gkg_buffer_status(text, error);
  if (status == GKG_OK) {
    gkg_note_write(NULL, text->data);
  }
  gkg_buffer_free(text);
  return status;
}

static GkgStatus found_one(void *found, GkgTriple triple) {
  (void)triple;
  *(bool *)found = true;
  return GKG_STOP;
}

static GkgStatus occurs(GkgGraph *graph, const char *iri, bool *found,
                        GkgError *error) {
  GkgTerm term = GKG_ANY;
  GKG_TRY(gkg_graph_term(graph, gkg_node_iri(iri), &term, error));
  const GkgTriple patterns[] = {
      {.subject = term}, {.predicate = term}, {.object = term}};
  for (size_t i = 0; i < GKG_COUNT(patterns) && !*found; ++i) {
    GKG_TRY(gkg_graph_match(graph, patterns[i], GKG_FACTS_ALL, found_one, found,
                            error));
  }
  return GKG_OK;
}

static GkgStatus find_nearest(GkgGraph *graph, GkgNearest *nearest,
                              GkgError *error) {
  GkgArena arena = {0};
  GkgLookup lookup = {graph, &arena, error};
  const GkgTermList terms = gkg_lookup_subjects(
      &lookup, GKG_NS_RDFS "isDefinedBy", gkg_lookup_term(&lookup, GPU("")));
  for (size_t i = 0; i < terms.count; ++i) {
    const char *iri = gkg_graph_node(graph, terms.items[i]).text;
    if (gkg_text_starts(iri, GPU(""))) {
      gkg_nearest_offer(nearest, iri + strlen(GPU("")));
    }
  }
  const GkgStatus status = gkg_lookup_finish(&lookup);
  gkg_arena_free(&arena);
  return status;
}

static GkgStatus note_term(GkgGraph *graph, const char *iri, const char *place,
                           size_t *notes, GkgError *error) {
  bool found = false;
  GKG_TRY(occurs(graph, iri, &found, error));
  if (found) {
    return GKG_OK;
  }
  GkgNearest nearest = {iri + strlen(GPU(""))};
  GKG_TRY(find_nearest(graph, &nearest, error));
  GkgBuffer text = {0};
  gkg_buffer_printf(
      &text, "%s names gpu:%s, which is in neither the ontology nor the facts",
      place, nearest.typed);
  if (nearest.word[0]) {
    gkg_buffer_printf(&text, "; did you mean gpu:%s?", nearest.word);
  }
  ++*notes;
  return write_note(&text, error);
}

GkgStatus gkg_call_note_terms(const GkgCall *call, const char *text,
                              const char *place, GkgError *error) {
  if (gkg_call_has(call, "bare")) {
    return GKG_OK;
  }
  size_t notes = 0;
  while (*text && notes < MOST_NOTES) {
    const size_t length = token_length(text);
    char iri[128];
    if (length > 4 && strncmp(text, "gpu:", 4) == 0 &&
        length - 4 < sizeof iri - strlen(GPU(""))) {
      snprintf(iri, sizeof iri, GPU("%.*s"), (int)length - 4, text + 4);
      GKG_TRY(note_term(call->graph, iri, place, &notes, error));
    }
    text += length;
  }
  return GKG_OK;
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
    status = name ? gkg_call_note_terms(
                        call, gkg_graph_node(call->graph, rule.object).text,
                        name, error)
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
