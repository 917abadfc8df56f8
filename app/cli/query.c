#include "actions/path.h"
#include "actions/shell_word.h"
#include "cli/answer.h"
#include "report/table.h"

#include <gkg/gpukg.h>

#include <unistd.h>

typedef struct {
  GkgQueryRequest request;
  GkgBuffer text, base; ///< Of a query that comes from a file.
  const char *job;
} Query;

static GkgStatus list_saved(const GkgCall *call, GkgError *error) {
  static const GkgTableColumn columns[] = {{"NAME"}, {"QUESTION"}};
  if (call->arguments.count > 1 || call->operands.count) {
    return GKG_FAIL(error, GKG_BAD_INPUT, "--list takes nothing beside it");
  }
  GkgTable table = {columns, GKG_COUNT(columns)};
  GkgSavedQuery saved;
  for (size_t i = 0; gkg_saved_query_at(i, &saved); ++i) {
    gkg_table_add(&table, GKG_STYLE_PLAIN, "%s", saved.name);
    gkg_table_add(&table, GKG_STYLE_PLAIN, "%s", saved.question);
  }
  const GkgStatus status =
      gkg_table_write(&table, gkg_output_for(stdout), 0, error);
  gkg_table_free(&table);
  return status;
}

static GkgStatus read_file(const char *path, Query *query, GkgError *error) {
  GkgQueryRequest *request = &query->request;
  GKG_TRY(gkg_path_read_small(&query->text, path, error));
  request->text = gkg_buffer_text(&query->text);
  request->name = gkg_path_shown(path);
  const size_t length = strlen(request->text);
  if (length < query->text.length) {
    gkg_error_set(error, GKG_BAD_INPUT, "a query cannot hold a NUL byte");
    gkg_error_point(error, request->text, length, length);
    gkg_error_at(error, request->name, 0);
    gkg_error_help(error, "write it as \\u0000");
    return GKG_BAD_INPUT;
  }
  GKG_TRY(gkg_path_iri(&query->base, path, error));
  request->base = query->base.data;
  return GKG_OK;
}

static GkgStatus read_operand(const char *text, Query *query, GkgError *error) {
  if (strcmp(text, "-") == 0) {
    return read_file(text, query, error);
  }
  if (!strchr(text, '{') && access(text, F_OK) == 0) {
    gkg_error_set(error, GKG_BAD_INPUT, "\"%s\" is a file, not a query", text);
    gkg_shell_help(error, "write --query", text, "");
    return GKG_BAD_INPUT;
  }
  query->request.text = text;
  query->request.name = "<query>";
  return GKG_OK;
}

/// Finds the query's text, and the job among the operands that are left.
static GkgStatus find_text(const GkgCall *call, Query *query, GkgError *error) {
  const char *file = gkg_call_value(call, "query");
  const char *saved = gkg_call_value(call, "saved");
  const size_t count = call->operands.count;
  const char *first = gkg_call_operand(call, 0);
  const bool has_text =
      first && (!(file || saved) || count > 1 || strchr(first, '{'));
  if (has_text + (file != NULL) + (saved != NULL) != 1) {
    gkg_error_set(error, GKG_BAD_INPUT, "`query` needs exactly one query");
    gkg_error_help(error, "give its text, --query FILE or --saved NAME; "
                          "`gpukg query --list` lists the saved ones");
    return GKG_BAD_INPUT;
  }
  query->job = gkg_call_operand(call, has_text);
  if (has_text) {
    return read_operand(first, query, error);
  }
  return file ? read_file(file, query, error) : GKG_OK;
}

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){
        {"query", "FILE", "Read the query from a file; - is standard input"},
        {"saved", "NAME", "Run a saved query"},
        {"list", NULL, "List the saved queries"},
        {"results", "FORMAT",
         "For SELECT and ASK: table (default), json, xml, csv, tsv, or "
         "spreadsheet, a CSV file in which no cell can be a formula",
         true},
        {"format", "SYNTAX", "For CONSTRUCT and DESCRIBE: " GKG_SYNTAX_NAMES,
         true},
        {"base", "IRI", "The base of relative IRIs (default: the file's)"},
        {"syntax-only", NULL, "Parse the query, and read no facts"},
        {"plan", NULL, "Print how the query would run"},
        {NULL}}};

static GkgStatus run(GkgCall *call, GkgError *error) {
  if (gkg_call_has(call, "list")) {
    return list_saved(call, error);
  }
  Query query = {0};
  GkgStatus status = find_text(call, &query, error);
  if (status == GKG_OK) {
    const GkgQueryRequest *request = &query.request;
    const GkgAsking asking = {&gkg_answer_query,
                              &options,
                              query.job,
                              {{"text", request->text},
                               {"origin", request->name},
                               {"base", request->base}}};
    status = gkg_call_answer(call, &asking, error);
  }
  gkg_buffer_free(&query.text);
  gkg_buffer_free(&query.base);
  return status;
}

const GkgCommand gkg_query_command = {
    .name = "query",
    .operands = "[TEXT] [JOB]",
    .max_operands = 2,
    .summary = "Ask a SPARQL query of the asserted and derived facts",
    .details = "The ontology's prefixes, such as gpu:, are declared already. "
               "Describe a job as for `check` to ask what follows for it.",
    .examples =
        "gpukg query --list\n"
        "gpukg query 'SELECT ?model { ?d gpu:model ?model }' "
        "--data gpu07.xml\n"
        "gpukg query --bare --query q.rq --data data.nt --results csv\n",
    .groups = {&options, &gkg_job_options, &gkg_source_options,
               &gkg_bare_options, &gkg_limit_options, &gkg_server_options},
    .run = run,
};
