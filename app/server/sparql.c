// The query operation of the SPARQL 1.1 Protocol.
#include "server/request.h"

#include "base/ascii.h"
#include "base/text.h"
#include "graph/handle.h"
#include "sparql/parse.h"

#define DIRECT "application/sparql-query"

enum { BRIEF_SECONDS = 10 };

// The types of rows and of graphs, each beside the formats that they stand for.
#define ROW_TYPES                                                              \
  "application/sparql-results+json", "application/sparql-results+xml",         \
      "text/csv", "text/tab-separated-values", GKG_TYPE_JSON,                  \
      "application/xml", GKG_TYPE_TEXT
static const GkgResults row_formats[] = {
    GKG_RESULTS_JSON, GKG_RESULTS_XML, GKG_RESULTS_CSV,  GKG_RESULTS_TSV,
    GKG_RESULTS_JSON, GKG_RESULTS_XML, GKG_RESULTS_TABLE};

#define GRAPH_TYPES                                                            \
  "text/turtle", "application/n-triples", "application/n-quads",               \
      "application/trig", "text/vnd.graphviz"
static const GkgSyntax graph_formats[] = {
    GKG_SYNTAX_TURTLE, GKG_SYNTAX_NTRIPLES, GKG_SYNTAX_NQUADS,
    GKG_SYNTAX_TRIG,   GKG_SYNTAX_DOT,      GKG_SYNTAX_NTRIPLES};

static GkgStatus choose_format(GkgRequest *request, GkgForm form,
                               GkgQueryRequest *asked, GkgError *error) {
  static const char *const rows[] = {ROW_TYPES, NULL};
  static const char *const graphs[] = {GRAPH_TYPES, GKG_TYPE_TEXT, NULL};
  const bool has_rows = form == GKG_FORM_SELECT || form == GKG_FORM_ASK;
  const char *const *types = has_rows ? rows : graphs;
  GKG_TRY(gkg_request_negotiate(request, types, error));
  size_t index = 0;
  while (types[index + 1] && !gkg_request_wants(request, types[index])) {
    ++index;
  }
  if (has_rows) {
    asked->results = row_formats[index];
  } else {
    asked->syntax = graph_formats[index];
  }
  return GKG_OK;
}

static GkgStatus find_text(GkgRequest *request, const char **text,
                           GkgError *error) {
  GkgBuffer *body = &request->body;
  const bool posted = gkg_text_same(request->route->method, "POST");
  size_t count = 0;
  if (posted && gkg_text_same(request->body_type, GKG_TYPE_FORM)) {
    GKG_TRY(gkg_request_read_form(request, body->data, body->length, error));
  } else if (posted) {
    GKG_TRY(gkg_text_decode(body, "<query>", error));
    *text = gkg_buffer_text(body);
    ++count;
    if (strlen(*text) < body->length) {
      return GKG_FAIL(error, GKG_BAD_INPUT, "a query cannot hold a NUL byte");
    }
  }
  if (gkg_request_value(request, "update")) {
    gkg_error_set(error, GKG_BAD_INPUT, "this endpoint takes no updates");
    gkg_error_help(error, "post facts to /api/import");
    return GKG_BAD_INPUT;
  }
  for (size_t i = 0; i < request->fields.count; ++i) {
    if (gkg_text_same(request->fields.items[i].name, "query")) {
      *text = request->fields.items[i].value;
      ++count;
    }
  }
  if (count == 1) {
    return GKG_OK;
  }
  gkg_error_set(error, GKG_BAD_INPUT, "a request needs exactly one query");
  gkg_error_help(error, "send it as query=TEXT, or alone as " DIRECT);
  return GKG_BAD_INPUT;
}

/// Lists the graphs that the parameters called `name` give.
static GkgStatus list_graphs(GkgRequest *request, const char *name,
                             const GkgTerm **graphs, size_t *count,
                             GkgError *error) {
  GkgTerm *terms = GKG_NEW(&request->arena, GkgTerm, request->fields.count + 1);
  if (!terms) {
    return GKG_OUT_OF_MEMORY(error);
  }
  *graphs = terms;
  *count = 0;
  for (size_t i = 0; i < request->fields.count; ++i) {
    const GkgField *field = &request->fields.items[i];
    if (gkg_text_same(field->name, name) && field->value[0]) {
      GKG_TRY(gkg_graph_term(request->graph, gkg_node_iri(field->value),
                             &terms[(*count)++], error));
    }
  }
  return GKG_OK;
}

static GkgStatus run(GkgRequest *request, const GkgQuery *query,
                     GkgQueryRequest *asked, GkgError *error) {
  GkgQuery chosen = *query;
  GKG_TRY(choose_format(request, query->form, asked, error));
  GKG_TRY(list_graphs(request, "default-graph-uri", &chosen.from,
                      &chosen.from_count, error));
  GKG_TRY(list_graphs(request, "named-graph-uri", &chosen.from_named,
                      &chosen.from_named_count, error));
  // The protocol's dataset, if there is one, takes the place of the query's.
  const bool has_dataset = chosen.from_count || chosen.from_named_count;
  return gkg_graph_answer(request->graph, has_dataset ? &chosen : query, asked,
                          request->out, error);
}

static GkgLane choose_lane(const GkgRequest *request) {
  return gkg_request_flag(request, "brief") ? GKG_LANE_READ : GKG_LANE_QUERY;
}

static GkgStatus answer(GkgRequest *request, GkgError *error) {
  double *seconds = &request->graph->limits.seconds;
  if (request->lane == GKG_LANE_READ &&
      (*seconds <= 0 || *seconds > BRIEF_SECONDS)) {
    *seconds = BRIEF_SECONDS;
  }
  GkgQueryRequest asked = {.now = request->now};
  GkgQuery *query = NULL;
  GKG_TRY(find_text(request, &asked.text, error));
  GkgStatus status = gkg_graph_parse_query(request->graph, asked.text,
                                           "<query>", NULL, &query, error);
  if (status == GKG_OK) {
    status = run(request, query, &asked, error);
  }
  gkg_query_free(query);
  return status;
}

static const GkgParameter parameters[] = {
    {"query", "The query, with the ontology's prefixes declared already", true},
    {"default-graph-uri", "A source to use as the default graph",
     .repeatable = true},
    {"brief", "In the URL: wait behind no slow query, but stop after 10 s"},
    {"named-graph-uri", "A source to use as a named graph", .repeatable = true},
    {NULL}};

static const char *const produces[] = {ROW_TYPES, GRAPH_TYPES, NULL};

// Both are lenient, because clients add parameters that other endpoints want.

const GkgRoute gkg_sparql_get_route = {
    .method = "GET",
    .path = "/sparql",
    .summary = "Answer a SPARQL 1.1 query over asserted and derived facts",
    .lane = GKG_LANE_QUERY,
    .choose_lane = choose_lane,
    .handle = answer,
    .parameters = parameters,
    .lenient = true,
    .produces = produces,
};

const GkgRoute gkg_sparql_post_route = {
    .method = "POST",
    .path = "/sparql",
    .summary = "Answer a SPARQL 1.1 query that is the body, or a field of it",
    .lane = GKG_LANE_QUERY,
    .choose_lane = choose_lane,
    .handle = answer,
    .parameters = parameters + 1,
    .lenient = true,
    .consumes = GKG_TYPES(DIRECT, GKG_TYPE_FORM),
    .produces = produces,
    .example = "SELECT ?model { ?device gpu:model ?model }",
};
