// Collecting an answer and sending it.
#include "server/exchange.h"

#include "base/ascii.h"
#include "base/budget.h"
#include "report/json.h"
#include "store/time.h"

#include <netdb.h>

enum { NOTE_BYTES = 16 << 10 }; ///< In the headers of one answer.

static const GkgField fixed_headers[] = {
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; "
     "img-src 'self' data:; connect-src 'self'; base-uri 'none'; "
     "form-action 'self'; frame-ancestors 'none'"},
    {"Referrer-Policy", "no-referrer"},
    {"Vary", "Accept, Origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"X-Frame-Options", "DENY"},
};

static ssize_t collect(void *context, const char *bytes, size_t size) {
  GkgExchange *exchange = context;
  GkgServer *server = exchange->task.request.server;
  const size_t total = exchange->answer.length + size;
  exchange->too_large |= total > server->options.limits.result_bytes;
  exchange->no_room |=
      !exchange->too_large &&
      !gkg_clients_hold(&server->clients, &exchange->held_answer, total);
  if (exchange->too_large || exchange->no_room) {
    return 0;
  }
  gkg_buffer_add(&exchange->answer, bytes, size);
  return exchange->answer.failed ? 0 : (ssize_t)size;
}

static GkgStatus judge_answer(GkgExchange *exchange, GkgError *error) {
  GkgRequest *request = &exchange->task.request;
  if (exchange->too_large) {
    request->status = 503;
    gkg_error_set(error, GKG_OVER_LIMIT,
                  "the answer is over the limit of %zu bytes",
                  request->server->options.limits.result_bytes);
    gkg_error_help(error, "ask for less, or raise --max-result");
    return GKG_OVER_LIMIT;
  }
  if (exchange->no_room) {
    return GKG_REFUSE(request, 503, error,
                      "too many large answers are under way");
  }
  GKG_TRY(gkg_buffer_status(&exchange->answer, error));
  return exchange->task.status;
}

void gkg_exchange_run(GkgExchange *exchange) {
  GkgTask *task = &exchange->task;
  GkgRequest *request = &task->request;
  GkgServer *server = request->server;
  request->now = time(NULL);
  exchange->store = (GkgStored){
      server->options.store,
      request->now,
      {false, server->options.limits.work, gkg_request_note, request},
      .policy = server->policy};
  request->store = server->options.store ? &exchange->store : NULL;
  request->out =
      fopencookie(exchange, "w", (cookie_io_functions_t){.write = collect});
  if (!request->out) {
    task->status = GKG_OUT_OF_MEMORY(&task->error);
    return;
  }
  gkg_lanes_run(server, task);
  fclose(request->out);
  task->status = judge_answer(exchange, &task->error);
}

static json_t *text_or_null(const char *text) {
  return gkg_json_text(text[0] ? text : NULL);
}

static json_t *number_or_null(uint32_t number) {
  return number ? json_integer(number) : json_null();
}

static GkgStatus write_json_error(const GkgError *error, FILE *stream) {
  GkgError ignored;
  return gkg_json_write(json_pack("{s{so so so so so so so}}", "error",
                                  "message", gkg_json_text(error->message),
                                  "help", text_or_null(error->help), "file",
                                  text_or_null(error->file), "line",
                                  number_or_null(error->line), "column",
                                  number_or_null(error->column), "excerpt",
                                  text_or_null(error->excerpt), "caret",
                                  number_or_null(error->caret)),
                        stream, &ignored);
}

/// An error is JSON where the answer would be, or the client prefers that.
static void choose_error_type(GkgRequest *request) {
  GkgRequest trial = {.accept = request->accept, .type = GKG_TYPE_TEXT};
  GkgError ignored;
  (void)!gkg_request_negotiate(&trial, GKG_TYPES(GKG_TYPE_TEXT, GKG_TYPE_JSON),
                               &ignored);
  if (!gkg_request_wants(request, GKG_TYPE_JSON)) {
    request->type = trial.type;
  }
}

static bool describe_failure(GkgExchange *exchange) {
  GkgTask *task = &exchange->task;
  GkgRequest *request = &task->request;
  if (request->status < 400) {
    request->status = task->status == GKG_BAD_INPUT    ? 400
                      : task->status == GKG_OVER_LIMIT ? 503
                                                       : 500;
  }
  choose_error_type(request);
  GkgBuffer *answer = &exchange->answer;
  gkg_buffer_free(answer);
  gkg_clients_hold(&request->server->clients, &exchange->held_answer, 0);
  FILE *stream = open_memstream(&answer->data, &answer->length);
  if (!stream) {
    return false;
  }
  GkgStatus status = GKG_OK;
  if (gkg_request_wants(request, GKG_TYPE_JSON)) {
    status = write_json_error(&task->error, stream);
  } else {
    gkg_error_write(&task->error, stream);
  }
  return fclose(stream) == 0 && status == GKG_OK;
}

static void add_notes(const GkgRequest *request,
                      struct MHD_Response *response) {
  GkgBuffer line = {0};
  size_t used = 0;
  for (size_t i = 0; i < request->notes.count && used < NOTE_BYTES; ++i) {
    gkg_buffer_truncate(&line, 0);
    for (const char *at = request->notes.items[i]; *at; ++at) {
      // A browser joins the headers of one name with commas.
      const bool plain = *at >= ' ' && *at <= '~' && !strchr("%,", *at);
      gkg_buffer_printf(&line, plain ? "%c" : "%%%02X", (unsigned char)*at);
    }
    used += line.length + sizeof "Gpukg-Note: \r\n";
    MHD_add_response_header(response, "Gpukg-Note",
                            used < NOTE_BYTES ? gkg_buffer_text(&line)
                                              : "further notes are left out");
  }
  gkg_buffer_free(&line);
}

static void add_headers(const GkgExchange *exchange, bool last,
                        struct MHD_Response *response) {
  const GkgRequest *request = &exchange->task.request;
  const unsigned status = request->status;
  const char *origin = exchange->origin;
  char type[160] = "";
  if (request->type) {
    const bool is_text =
        gkg_text_starts(request->type, "text/") && !strchr(request->type, ';');
    snprintf(type, sizeof type, "%s%s", request->type,
             is_text ? "; charset=utf-8" : "");
  }
  const bool may_pass =
      status == 503 && exchange->task.status != GKG_OVER_LIMIT;
  const GkgField headers[] = {
      {"Content-Type", type[0] ? type : NULL},
      {"Connection", last ? "close" : NULL},
      {"Allow", status == 405 || status == 204 ? exchange->methods : NULL},
      {"WWW-Authenticate", status == 401 ? "Bearer realm=\"gpukg\"" : NULL},
      {"Retry-After", may_pass ? "1" : NULL},
      {"Access-Control-Allow-Origin", origin},
      {"Access-Control-Allow-Headers",
       origin ? "Authorization, Content-Type" : NULL},
      {"Access-Control-Expose-Headers", origin ? "Gpukg-Note" : NULL}};
  for (size_t i = 0; i < GKG_COUNT(headers) + GKG_COUNT(fixed_headers); ++i) {
    const GkgField *header = i < GKG_COUNT(headers)
                                 ? &headers[i]
                                 : &fixed_headers[i - GKG_COUNT(headers)];
    if (header->value) {
      MHD_add_response_header(response, header->name, header->value);
    }
  }
  add_notes(request, response);
}

/// The query string is left out, since it may hold what is not for a log.
static void record(const GkgExchange *exchange) {
  const GkgRequest *request = &exchange->task.request;
  const int64_t elapsed_ns = gkg_monotonic_ns() - exchange->started_ns;
  const bool failed = exchange->task.status != GKG_OK;
  gkg_tally_add(&request->server->tally, request, elapsed_ns);
  if (request->server->options.quiet && !failed) {
    return;
  }
  char when[GKG_TIME_SIZE];
  char peer[NI_MAXHOST] = "-";
  gkg_time_format(time(NULL), when);
  getnameinfo(MHD_get_connection_info(exchange->connection,
                                      MHD_CONNECTION_INFO_CLIENT_ADDRESS)
                  ->client_addr,
              sizeof(struct sockaddr_in6), peer, sizeof peer, NULL, 0,
              NI_NUMERICHOST);
  const int length = (int)strcspn(exchange->target, "? ");
  gkg_server_log(request->server, "%s %s %.16s %.*s %u %zuB %lldms%s%s", when,
                 peer, exchange->method, length < 200 ? length : 200,
                 exchange->target, request->status, exchange->answer.length,
                 (long long)(elapsed_ns / 1000000), failed ? " " : "",
                 failed ? exchange->task.error.message : "");
}

enum MHD_Result gkg_exchange_reply(GkgExchange *exchange, bool last) {
  GkgRequest *request = &exchange->task.request;
  if (exchange->task.status != GKG_OK && !describe_failure(exchange)) {
    return MHD_NO;
  }
  record(exchange);
  struct MHD_Response *response = MHD_create_response_from_buffer(
      exchange->answer.length, exchange->answer.data, MHD_RESPMEM_PERSISTENT);
  if (!response) {
    return MHD_NO;
  }
  add_headers(exchange, last || request->server->draining, response);
  gkg_clients_move(&request->server->clients, exchange->client,
                   GKG_CLIENT_TAKING);
  const enum MHD_Result result =
      MHD_queue_response(exchange->connection, request->status, response);
  MHD_destroy_response(response);
  return result;
}
