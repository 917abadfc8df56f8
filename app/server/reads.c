// The routes of the commands that read the fleet.
#include "jobs/options.h"
#include "report/json.h"
#include "server/commands.h"

static GkgStatus answer_check(GkgRequest *request, GkgError *error) {
  return gkg_request_answer(request, &gkg_answer_check, error);
}

const GkgRoute gkg_check_route = {
    .method = "POST",
    .path = "/api/check",
    .summary = "Say whether a job will run. Its keys are the flags that "
               "/api/options lists, and file, environment and models",
    .lane = GKG_LANE_CHECK,
    .handle = answer_check,
    .parameters =
        (const GkgParameter[]){
            {"summary", "Leave out the list of devices"},
            {"max", "context or batch: find its largest feasible value"},
            {NULL}},
    .consumes = GKG_TYPES(GKG_TYPE_JSON),
    .produces = GKG_COMMAND_TYPES,
    .example = "{\"memory\": \"24GiB\", \"gpus\": 2, \"needs\": [\"bf16\"]}",
};

static const GkgParameter devices_parameters[] = {
    {"host", "Only this host's"},
    {"kind", "gpu, mig, cpu or accelerator"},
    {"health", "ok, degraded, failed or unknown"},
    {"search", "Text in the host, name or id, in any case"},
    {"offset", "How many matches to skip"},
    {"limit", "How many to list at most"},
    {NULL}};

GKG_COMMAND_ROUTES(devices, "{\"health\": \"failed\"}",
                   .summary = "List the devices. Any parameter adds the total "
                              "of those that match",
                   .lane = GKG_LANE_READ, .parameters = devices_parameters,
                   .produces = GKG_COMMAND_TYPES);

static const GkgParameter changes_parameters[] = {
    {"since", "A date, a time, or an age such as 12h"},
    {"limit", "List only this many of the latest, and add their total"},
    {NULL}};

GKG_COMMAND_ROUTES(changes, "{\"since\": \"24h\"}",
                   .summary = "List what has changed, earliest first",
                   .lane = GKG_LANE_READ, .parameters = changes_parameters,
                   .produces = GKG_COMMAND_TYPES);

GKG_COMMAND_ROUTES(doctor, "{}",
                   .summary = "Find failed devices and wrong, stale or "
                              "conflicting facts",
                   .lane = GKG_LANE_READ, .produces = GKG_COMMAND_TYPES);

static const GkgParameter allocations_parameters[] = {
    {"all", "Also list the latest that have ended"}, {NULL}};

GKG_COMMAND_ROUTES(allocations, "{\"all\": true}",
                   .summary = "List who holds which devices",
                   .lane = GKG_LANE_READ, .parameters = allocations_parameters,
                   .produces = GKG_COMMAND_TYPES);

static const GkgParameter explain_parameters[] = {
    {"fact", "S P O, as SPARQL writes them. It is needed here or in the body"},
    {"depth", "How many levels of the proof to give"},
    {NULL}};

GKG_COMMAND_ROUTES(explain,
                   "{\"fact\": \"?fit a gpu:MemoryFeasibility\", "
                   "\"memory\": \"24GiB\"}",
                   .summary = "Prove a fact, or say why it does not hold. A "
                              "body may describe a job",
                   .lane = GKG_LANE_REPORT, .parameters = explain_parameters,
                   .produces = GKG_COMMAND_TYPES);

static const GkgParameter export_parameters[] = {
    {"format", "turtle, ntriples, nquads, trig or dot, in place of Accept"},
    {"asserted", "Only what the sources state"},
    {"derived", "Only what the rules add"},
    {"no-ontology", "Leave out the built-in ontology and rules"},
    {NULL}};

GKG_COMMAND_ROUTES(
    export, "{\"no-ontology\": true, \"memory\": \"24GiB\"}",
    .summary = "Give the graph as RDF. A body may describe a job",
    .lane = GKG_LANE_QUERY, .parameters = export_parameters,
    .produces = GKG_TYPES("text/turtle", "application/n-triples",
                          "application/n-quads", "application/trig",
                          "text/vnd.graphviz", GKG_TRANSCRIPT_TYPE));

static const GkgParameter reason_parameters[] = {
    {"count", "Give only how many there are"}, {NULL}};

GKG_COMMAND_ROUTES(reason, "{\"count\": true}",
                   .summary = "Give the triples that the rules derive",
                   .lane = GKG_LANE_QUERY, .parameters = reason_parameters,
                   .produces = GKG_TYPES("application/n-triples", GKG_TYPE_TEXT,
                                         GKG_TRANSCRIPT_TYPE));

static const GkgParameter query_parameters[] = {
    {"text", "SPARQL"},
    {"saved", "The name of a saved query, in place of text"},
    {"results", "For rows: table, json, xml, csv, tsv or spreadsheet"},
    {"format", "For graphs: turtle, ntriples, nquads, trig or dot"},
    {"base", "The base of relative IRIs"},
    {"syntax-only", "Only parse the query"},
    {"plan", "Give how the query would run"},
    {NULL}};

GKG_COMMAND_ROUTES(query, "{\"saved\": \"inventory\"}",
                   .summary = "Give what `gpukg query` prints. Unlike that of "
                              "/sparql, a body may describe a job",
                   .lane = GKG_LANE_QUERY, .parameters = query_parameters,
                   .produces = GKG_TYPES(GKG_TYPE_TEXT, GKG_TRANSCRIPT_TYPE));

static GkgStatus list_queries(GkgRequest *request, GkgError *error) {
  json_t *list = json_array();
  GkgSavedQuery saved;
  for (size_t i = 0; gkg_saved_query_at(i, &saved); ++i) {
    list = gkg_json_append(list, json_pack("{ss ss ss}", "name", saved.name,
                                           "question", saved.question, "text",
                                           saved.text));
  }
  return gkg_json_write(json_pack("{so}", "queries", list), request->out,
                        error);
}

const GkgRoute gkg_queries_route = {
    .method = "GET",
    .path = "/api/queries",
    .summary = "List the saved queries, with their text",
    .lane = GKG_LANE_NONE,
    .handle = list_queries,
    .produces = GKG_TYPES(GKG_TYPE_JSON),
};

static GkgStatus list_options(GkgRequest *request, GkgError *error) {
  json_t *list = json_array();
  for (int id = 0; id < GKG_JOB_OPTION_COUNT; ++id) {
    const GkgJobOption *option = &gkg_job_option_table[id];
    list = gkg_json_append(list, json_pack("{ss ss? ss sb}", "name",
                                           option->name, "value", option->value,
                                           "help", option->help, "list",
                                           gkg_job_option_is_list(id)));
  }
  return gkg_json_write(json_pack("{so}", "options", list), request->out,
                        error);
}

const GkgRoute gkg_options_route = {
    .method = "GET",
    .path = "/api/options",
    .summary = "List the keys of a job. A switch has no value",
    .lane = GKG_LANE_NONE,
    .handle = list_options,
    .produces = GKG_TYPES(GKG_TYPE_JSON),
};

static const GkgParameter ask_parameters[] = {
    {"q", "The question, in English. It is needed here or in the body"},
    {NULL}};

GKG_COMMAND_ROUTES(ask, "{\"q\": \"Which GPUs are free?\"}",
                   .summary = "Answer a question in words",
                   .lane = GKG_LANE_READ, .parameters = ask_parameters,
                   .produces = GKG_COMMAND_TYPES);
