// The server's reading of a request's target, headers and form. It needs no
// socket: the linker sends the server's look-ups of headers here.
#include "fuzz/fuzz.h"

#include "base/text.h"
#include "server/exchange.h"

#define TOKEN "a-token-for-fuzzing"

enum { MOST_HEADERS = 16 };

/// What libmicrohttpd would have made of a request.
typedef struct {
  GkgField headers[MOST_HEADERS];
  size_t count;
} Connection;

// NOLINTBEGIN(bugprone-reserved-identifier)
const char *__wrap_MHD_lookup_connection_value(void *connection, int kind,
                                               const char *name);
const char *__wrap_MHD_lookup_connection_value(void *connection, int kind,
                                               const char *name) {
  (void)kind;
  const Connection *own = connection;
  for (size_t i = 0; i < own->count; ++i) {
    if (strcasecmp(own->headers[i].name, name) == 0) {
      return own->headers[i].value;
    }
  }
  return NULL;
}
// NOLINTEND(bugprone-reserved-identifier)

/// Copies the text at `*at` up to `end`, and moves past that. Each copy is an
/// allocation of its own, so that an overrun is caught.
static char *take(const char **at, const char *end) {
  const size_t length = strcspn(*at, end);
  char *part = strndup(*at, length);
  REQUIRE(part);
  *at += length + ((*at)[length] != '\0');
  *at += strspn(*at, " ");
  return part;
}

static bool admit(GkgExchange *exchange, const char *form, size_t length) {
  GkgRequest *request = &exchange->task.request;
  GkgError error = {0};
  const bool taken =
      accepted(gkg_exchange_admit(exchange, &error), &error) &&
      request->route &&
      accepted(gkg_request_read_form(request, form, length, &error), &error);
  if (taken && request->route->access == GKG_ACCESS_WRITE) {
    const char *given = gkg_exchange_header(exchange, "Authorization");
    REQUIRE(given && strstr(given, TOKEN));
  }
  for (size_t i = 0; i < request->fields.count; ++i) {
    const char *value = request->fields.items[i].value;
    REQUIRE(gkg_utf8_valid_length(value, strlen(value)) == strlen(value));
  }
  free(request->fields.items);
  gkg_arena_free(&request->arena);
  return taken;
}

/// The input is "METHOD TARGET", lines of headers, an empty line and a form.
bool fuzz_http(const Input *input) {
  static const char *const hosts[] = {"fleet.example", NULL};
  static const char *const origins[] = {"https://page.example", NULL};
  static GkgServer server = {{.token = TOKEN,
                              .hosts = hosts,
                              .origins = origins,
                              .limits.body_bytes = 1 << 20},
                             {-1, true, "localhost", "machine"}};
  const char *at = input->text;
  char *method = take(&at, " ");
  char *target = take(&at, "\n");
  char *path = strndup(target, strcspn(target, "?"));
  Connection connection = {0};
  while (*at && *at != '\n' && connection.count < MOST_HEADERS) {
    GkgField *header = &connection.headers[connection.count++];
    header->name = take(&at, ":");
    header->value = take(&at, "\n");
  }
  const size_t head = (size_t)(at - input->text) + (*at == '\n');
  GkgExchange exchange = {.task.request = {&server, .path = path},
                          .connection = (struct MHD_Connection *)&connection,
                          .client = &(GkgClient){0},
                          .target = target,
                          .method = method};
  const bool taken = admit(&exchange, input->data + head, input->size - head);
  for (size_t i = 0; i < connection.count; ++i) {
    free((char *)connection.headers[i].name);
    free((char *)connection.headers[i].value);
  }
  free(path);
  free(target);
  free(method);
  return taken;
}
