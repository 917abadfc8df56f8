#include "actions/doctor.h"

#include "common/emit.h"

#define PREFIXES                                                               \
  "PREFIX gpu: <" GPU("") "> PREFIX sh: <" GKG_NS_SH "> "                      \
                          "PREFIX rdfs: <" GKG_NS_RDFS ">\n"

// A site's symptom may leave out all but its query.
static const char symptoms_query[] = PREFIXES
    "SELECT ?check ?name ?title (EXISTS { ?check a gpu:CoherenceCheck } AS ?c)"
    "  ?symptom ?query (COALESCE(?message, \"{1}\") AS ?m) ?advice"
    "  (EXISTS { ?symptom sh:severity sh:Warning } AS ?w)"
    "  (EXISTS { ?symptom a gpu:IgnoredInput } AS ?i) {"
    "  ?symptom gpu:symptomOf ?check ."
    "  OPTIONAL { ?symptom sh:select ?query }"
    "  OPTIONAL { ?symptom sh:message ?message }"
    "  OPTIONAL { ?symptom gpu:advice ?advice }"
    "  OPTIONAL { ?check gpu:position ?position }"
    "  OPTIONAL { ?check gpu:checkName ?short }"
    "  OPTIONAL { ?check rdfs:label ?label }"
    "  BIND (COALESCE(?short, STR(?check), \"unnamed\") AS ?name)"
    "  BIND (COALESCE(?label, ?name) AS ?title)"
    "} ORDER BY (!BOUND(?position)) ?position ?name ?check ?title ?symptom";

typedef struct {
  GkgTerm check, name, title, coherence, node, query, message, advice, warns;
  GkgTerm ignored_input;
} Symptom;

typedef struct {
  GkgGraph *graph;
  GkgDiagnosis *diagnosis;
  GkgError *error;
  GkgExamination scope;
  GkgTerm display_name;
  GKG_VECTOR(Symptom) symptoms;
  const Symptom *running;
  GkgBuffer line;
} Doctor;

static const char *text_of(const Doctor *doctor, GkgTerm term) {
  return term == GKG_ANY ? "" : gkg_graph_node(doctor->graph, term).text;
}

static bool is_true(const Doctor *doctor, GkgTerm term) {
  return strcmp(text_of(doctor, term), "true") == 0;
}

static GkgStatus keep_symptom(void *context, const GkgTerm *row, size_t count) {
  (void)count;
  Doctor *doctor = context;
  const Symptom symptom = {row[0], row[1], row[2], row[3], row[4],
                           row[5], row[6], row[7], row[8], row[9]};
  if (doctor->scope == GKG_EXAMINE_IGNORED &&
      !is_true(doctor, symptom.ignored_input)) {
    return GKG_OK;
  }
  return GKG_PUSH(doctor->symptoms, doctor->error, symptom);
}

static GkgStatus keep_object(void *context, GkgTriple triple) {
  *(GkgTerm *)context = triple.object;
  return GKG_STOP;
}

// A literal is shown as its text, and a device by its name for people.
static GkgStatus add_term(Doctor *doctor, GkgTerm term) {
  GkgTerm name = GKG_ANY;
  if (term == GKG_ANY ||
      gkg_graph_node(doctor->graph, term).kind == GKG_LITERAL) {
    gkg_buffer_add_text(&doctor->line, text_of(doctor, term));
    return GKG_OK;
  }
  const GkgTriple pattern = {term, doctor->display_name, GKG_ANY};
  GKG_TRY(gkg_graph_match(doctor->graph, pattern, GKG_FACTS_ALL, keep_object,
                          &name, doctor->error));
  if (name != GKG_ANY) {
    gkg_buffer_add_text(&doctor->line, text_of(doctor, name));
    return GKG_OK;
  }
  char *spelled = gkg_graph_spell(doctor->graph, term);
  if (!spelled) {
    return GKG_OUT_OF_MEMORY(doctor->error);
  }
  gkg_buffer_add_text(&doctor->line, spelled);
  free(spelled);
  return GKG_OK;
}

// Replaces {1} to {9} in `wording` with the columns of `row`.
static GkgStatus fill_in(Doctor *doctor, GkgTerm wording, const GkgTerm *row,
                         size_t count, const char **filled) {
  GkgBuffer *line = &doctor->line;
  gkg_buffer_truncate(line, 0);
  for (const char *at = text_of(doctor, wording); *at; ++at) {
    if (at[0] == '{' && at[1] >= '1' && at[1] <= '9' && at[2] == '}' &&
        (size_t)(at[1] - '1') < count) {
      GKG_TRY(add_term(doctor, row[at[1] - '1']));
      at += 2;
    } else {
      gkg_buffer_add_char(line, *at);
    }
  }
  GKG_TRY(gkg_buffer_status(line, doctor->error));
  *filled = gkg_arena_copy(&doctor->diagnosis->text, gkg_buffer_text(line),
                           line->length);
  return *filled ? GKG_OK : GKG_OUT_OF_MEMORY(doctor->error);
}

static GkgDoctorCheck *last_check(const GkgDiagnosis *diagnosis) {
  return &diagnosis->checks.items[diagnosis->checks.count - 1];
}

static GkgStatus keep_finding(void *context, const GkgTerm *row, size_t count) {
  Doctor *doctor = context;
  const Symptom *symptom = doctor->running;
  GkgFinding finding = {is_true(doctor, symptom->warns) ? GKG_WARNED
                                                        : GKG_ERRED};
  if (count > 0 && row[0] != GKG_ANY &&
      gkg_graph_node(doctor->graph, row[0]).kind == GKG_IRI) {
    finding.subject = text_of(doctor, row[0]);
  }
  GKG_TRY(fill_in(doctor, symptom->message, row, count, &finding.text));
  GKG_TRY(fill_in(doctor, symptom->advice, row, count, &finding.help));
  GkgDoctorCheck *check = last_check(doctor->diagnosis);
  return GKG_PUSH(check->findings, doctor->error, finding);
}

static GkgStatus run_symptom(Doctor *doctor, const Symptom *symptom) {
  if (!doctor->running || doctor->running->check != symptom->check) {
    const GkgDoctorCheck check = {text_of(doctor, symptom->name),
                                  text_of(doctor, symptom->title),
                                  is_true(doctor, symptom->coherence)};
    GKG_TRY(GKG_PUSH(doctor->diagnosis->checks, doctor->error, check));
  }
  doctor->running = symptom;
  const GkgStatus status =
      symptom->query == GKG_ANY
          ? GKG_FAIL(doctor->error, GKG_BAD_INPUT, "a symptom needs sh:select")
          : gkg_graph_select(doctor->graph, text_of(doctor, symptom->query),
                             keep_finding, doctor, doctor->error);
  if (status != GKG_OK) {
    gkg_error_at(doctor->error, text_of(doctor, symptom->node), 0);
  }
  return status;
}

static int compare_findings(const void *first, const void *second) {
  const GkgFinding *left = first;
  const GkgFinding *right = second;
  int order = (int)right->severity - (int)left->severity;
  order = order ? order : strcmp(left->help, right->help);
  order = order ? order : strverscmp(left->text, right->text);
  return order ? order
               : strcmp(left->subject ? left->subject : "",
                        right->subject ? right->subject : "");
}

// Sorts the findings, drops repeats and counts the rest.
static void settle(GkgDiagnosis *diagnosis, GkgDoctorCheck *check) {
  GkgFinding *findings = check->findings.items;
  if (check->findings.count == 0) {
    return;
  }
  qsort(findings, check->findings.count, sizeof *findings, compare_findings);
  size_t kept = 0;
  for (size_t i = 0; i < check->findings.count; ++i) {
    if (kept == 0 || compare_findings(&findings[kept - 1], &findings[i]) != 0) {
      diagnosis->errors += findings[i].severity == GKG_ERRED;
      diagnosis->warnings += findings[i].severity == GKG_WARNED;
      findings[kept++] = findings[i];
    }
  }
  check->findings.count = kept;
  check->severity = findings[0].severity;
}

static GkgStatus examine(Doctor *doctor) {
  GKG_TRY(gkg_graph_term(doctor->graph, gkg_node_iri(GPU("displayName")),
                         &doctor->display_name, doctor->error));
  GKG_TRY(gkg_graph_select(doctor->graph, symptoms_query, keep_symptom, doctor,
                           doctor->error));
  for (size_t i = 0; i < doctor->symptoms.count; ++i) {
    GKG_TRY(run_symptom(doctor, &doctor->symptoms.items[i]));
  }
  for (size_t i = 0; i < doctor->diagnosis->checks.count; ++i) {
    settle(doctor->diagnosis, &doctor->diagnosis->checks.items[i]);
  }
  return GKG_OK;
}

GkgStatus gkg_doctor_examine(GkgGraph *graph, GkgExamination scope,
                             GkgDiagnosis *diagnosis, GkgError *error) {
  *diagnosis = (GkgDiagnosis){0};
  Doctor doctor = {graph, diagnosis, error, scope};
  const GkgStatus status = examine(&doctor);
  free(doctor.symptoms.items);
  gkg_buffer_free(&doctor.line);
  return status;
}

void gkg_diagnosis_free(GkgDiagnosis *diagnosis) {
  for (size_t i = 0; i < diagnosis->checks.count; ++i) {
    free(diagnosis->checks.items[i].findings.items);
  }
  free(diagnosis->checks.items);
  gkg_arena_free(&diagnosis->text);
}
