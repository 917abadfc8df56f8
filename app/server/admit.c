// Who may ask what: Host, Origin, the route, the token, parameters and types.
#include "server/exchange.h"

#include "base/ascii.h"
#include "base/caseless.h"

#include <nettle/memops.h>
#include <nettle/sha2.h>

static bool is_listed(const char *const *list, const char *text) {
  while (*list && gkg_caseless_compare(*list, text) != 0) {
    ++list;
  }
  return *list != NULL;
}

static GkgStatus check_host(GkgExchange *exchange, GkgError *error) {
  GkgRequest *request = &exchange->task.request;
  const GkgServer *server = request->server;
  const char *host = gkg_exchange_header(exchange, "Host");
  if (!host) {
    return GKG_REFUSE(request, 400, error, "the request has no Host header");
  }
  if (gkg_listener_is_named(&server->listener, server->options.hosts, host)) {
    return GKG_OK;
  }
  const GkgStatus status = GKG_REFUSE(
      request, 403, error, "this server does not go by the name %.200s", host);
  gkg_error_help(error, "start it with --allow-host NAME");
  return status;
}

static GkgStatus check_origin(GkgExchange *exchange, GkgError *error) {
  GkgRequest *request = &exchange->task.request;
  const char *origin = gkg_exchange_header(exchange, "Origin");
  const char *site = gkg_exchange_header(exchange, "Sec-Fetch-Site");
  const char *mode = gkg_exchange_header(exchange, "Sec-Fetch-Mode");
  if (origin && is_listed(request->server->options.origins, origin)) {
    exchange->origin = origin;
    return GKG_OK;
  }
  // The scheme is not compared, because a proxy may have ended TLS.
  const char *authority = origin ? strstr(origin, "://") : NULL;
  const bool is_own =
      authority &&
      gkg_caseless_compare(authority + 3,
                           gkg_exchange_header(exchange, "Host")) == 0;
  // Another site's image or script tag sends no Origin. A link is welcome.
  const bool is_embedded = site && gkg_text_ends(site, "-site") && mode &&
                           !gkg_text_same(mode, "navigate");
  if (origin ? is_own : !is_embedded) {
    return GKG_OK;
  }
  const GkgStatus status = GKG_REFUSE(
      request, 403, error, "pages from %.200s may not call this server",
      origin ? origin : "other sites");
  gkg_error_help(error, "start it with --allow-origin ORIGIN");
  return status;
}

static bool has_path(const GkgRoute *route, const char *path) {
  const size_t fixed = strcspn(route->path, "{");
  return strncmp(route->path, path, fixed) == 0 &&
         !route->path[fixed] == !path[fixed];
}

static GkgStatus find_route(GkgExchange *exchange, GkgError *error) {
  GkgRequest *request = &exchange->task.request;
  const char *method =
      gkg_text_same(exchange->method, "HEAD") ? "GET" : exchange->method;
  for (const GkgRoute *const *route = gkg_routes; *route; ++route) {
    if (!has_path(*route, request->path)) {
      continue;
    }
    const size_t used = strlen(exchange->methods);
    snprintf(exchange->methods + used, sizeof exchange->methods - used,
             "%s%s%s", used ? ", " : "", (*route)->method,
             gkg_text_same((*route)->method, "GET") ? ", HEAD" : "");
    if (!request->route && gkg_text_same((*route)->method, method)) {
      request->route = *route;
    }
  }
  if (!exchange->methods[0]) {
    const GkgStatus status = GKG_REFUSE(
        request, 404, error, "there is nothing at %.200s", request->path);
    gkg_error_help(error, "/openapi.json lists the routes");
    return status;
  }
  if (gkg_text_same(method, "OPTIONS")) {
    request->status = 204;
  } else if (!request->route) {
    return GKG_REFUSE(request, 405, error, "%.200s takes only %s",
                      request->path, exchange->methods);
  }
  return GKG_OK;
}

/// Compares digests, so that the time tells nothing of the token or its length.
static bool same_secret(const char *left, const char *right) {
  const char *const texts[] = {left, right};
  uint8_t digests[2][SHA256_DIGEST_SIZE];
  for (size_t i = 0; i < 2; ++i) {
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, strlen(texts[i]), (const uint8_t *)texts[i]);
    sha256_digest(&hash, SHA256_DIGEST_SIZE, digests[i]);
  }
  return memeql_sec(digests[0], digests[1], SHA256_DIGEST_SIZE);
}

static GkgStatus check_token(GkgExchange *exchange, GkgError *error) {
  static const char scheme[] = "Bearer ";
  GkgRequest *request = &exchange->task.request;
  const GkgServer *server = request->server;
  const GkgAccess access = request->route->access;
  if (access == GKG_ACCESS_OPEN ||
      (access == GKG_ACCESS_READ && !server->options.private_reads &&
       (server->listener.loopback || server->options.open_reads))) {
    return GKG_OK;
  }
  if (!server->options.token) {
    request->status = 403;
    gkg_error_set(error, GKG_BAD_INPUT,
                  "this server has no token, so it refuses writes");
    gkg_error_help(error, "start it with GPUKG_TOKEN or --token-file FILE");
    return GKG_BAD_INPUT;
  }
  const char *given = gkg_exchange_header(exchange, "Authorization");
  if (given && gkg_caseless_compare_n(given, scheme, sizeof scheme - 1) == 0) {
    given += sizeof scheme - 1;
    if (same_secret(given + strspn(given, " "), server->options.token)) {
      return GKG_OK;
    }
  }
  request->status = 401;
  gkg_error_set(error, GKG_BAD_INPUT,
                given ? "the token is wrong" : "this needs the server's token");
  gkg_error_help(error, "set GPUKG_TOKEN, or send it in the header "
                        "\"Authorization: Bearer TOKEN\"");
  return GKG_BAD_INPUT;
}

static GkgStatus check_parameters(const GkgRequest *request, GkgError *error) {
  static const GkgParameter none = {0};
  const GkgRoute *route = request->route;
  const GkgParameter *all = route->parameters ? route->parameters : &none;
  for (size_t i = 0; i < request->fields.count; ++i) {
    const GkgField *field = &request->fields.items[i];
    const GkgParameter *known = all;
    while (known->name && !gkg_text_same(known->name, field->name)) {
      ++known;
    }
    if (!known->name && !route->lenient) {
      gkg_error_set(error, GKG_BAD_INPUT, "%s has no parameter \"%.200s\"",
                    route->path, field->name);
      gkg_error_help(error, "/openapi.json lists them");
      return GKG_BAD_INPUT;
    }
    if (known->name && !known->repeatable &&
        gkg_request_value(request, field->name) != field->value) {
      return GKG_FAIL(error, GKG_BAD_INPUT,
                      "the parameter \"%s\" is given twice", known->name);
    }
  }
  for (; all->name; ++all) {
    if (all->required && !gkg_request_value(request, all->name)) {
      gkg_error_set(error, GKG_BAD_INPUT, "%s needs the parameter \"%s\"",
                    route->path, all->name);
      gkg_error_help(error, "%s", all->summary);
      return GKG_BAD_INPUT;
    }
  }
  return GKG_OK;
}

static GkgStatus check_body_type(GkgExchange *exchange, GkgError *error) {
  GkgRequest *request = &exchange->task.request;
  const char *const *consumes = request->route->consumes;
  const char *given = gkg_exchange_header(exchange, "Content-Type");
  given = given ? given : "";
  char *type = gkg_arena_copy(&request->arena, given, strcspn(given, " \t;"));
  if (!type) {
    return GKG_OUT_OF_MEMORY(error);
  }
  for (char *at = type; *at; ++at) {
    *at = (char)gkg_lower(*at);
  }
  request->body_type = type;
  // What curl, urllib and fetch send unless they are told a type. Another
  // site's page can send these too, and check_origin keeps it out.
  const bool is_unlabelled =
      is_listed(GKG_TYPES("", GKG_TYPE_FORM, GKG_TYPE_TEXT), type);
  if (!consumes || is_listed(consumes, type) || is_listed(consumes, "*/*") ||
      (is_unlabelled && is_listed(consumes, GKG_TYPE_JSON))) {
    return GKG_OK;
  }
  const GkgStatus status = GKG_REFUSE(
      request, 415, error, "%s cannot take a body of type \"%.200s\"",
      request->route->path, type);
  gkg_error_help(error, "send \"Content-Type: %s\"", consumes[0]);
  return status;
}

GkgStatus gkg_exchange_hold_body(GkgExchange *exchange, size_t size,
                                 GkgError *error) {
  GkgRequest *request = &exchange->task.request;
  GkgServer *server = request->server;
  if (size > server->options.limits.body_bytes) {
    const GkgStatus status = GKG_REFUSE(
        request, 413, error, "the body is over the limit of %zu bytes",
        server->options.limits.body_bytes);
    gkg_error_help(error, "send less at a time, or raise --max-body");
    return status;
  }
  return gkg_clients_hold(&server->clients, &exchange->held_body, size)
             ? GKG_OK
             : GKG_REFUSE(request, 503, error,
                          "too many large requests are under way");
}

GkgStatus gkg_exchange_admit(GkgExchange *exchange, GkgError *error) {
  GkgRequest *request = &exchange->task.request;
  request->accept = gkg_exchange_header(exchange, "Accept");
  if (exchange->late || exchange->client->surplus) {
    return GKG_REFUSE(request, 503, error,
                      exchange->late ? "the server is stopping"
                                     : "there are too many connections");
  }
  GKG_TRY(check_host(exchange, error));
  GKG_TRY(check_origin(exchange, error));
  GKG_TRY(find_route(exchange, error));
  if (!request->route) {
    return GKG_OK;
  }
  GKG_TRY(check_token(exchange, error));
  const char *query = strchrnul(exchange->target, '?');
  query += *query == '?';
  GKG_TRY(gkg_request_read_form(request, query, strlen(query), error));
  GKG_TRY(check_parameters(request, error));
  GKG_TRY(check_body_type(exchange, error));
  const char *encoding = gkg_exchange_header(exchange, "Content-Encoding");
  if (encoding && gkg_caseless_compare(encoding, "identity") != 0) {
    return GKG_REFUSE(request, 415, error, "a body cannot be compressed");
  }
  if (request->route->produces) {
    GKG_TRY(gkg_request_negotiate(request, request->route->produces, error));
  }
  const char *length = gkg_exchange_header(exchange, "Content-Length");
  const size_t size = length ? strtoull(length, NULL, 10) : 0;
  // Room is taken as the bytes arrive, so that a promise holds none.
  return size > request->server->options.limits.body_bytes
             ? gkg_exchange_hold_body(exchange, size, error)
             : GKG_OK;
}
