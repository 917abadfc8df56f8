#include "server/listener.h"

#include "base/caseless.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <unistd.h>

enum { NAME_SIZE = 256, LAST_PORT = 65535, LOOPBACK_NETWORK = 127 };

/// Splits HOST[:PORT], where an IPv6 address is in brackets.
static bool split(const char *text, char name[NAME_SIZE], const char **port) {
  const bool bracketed = text[0] == '[';
  const size_t length = strcspn(text += bracketed, bracketed ? "]" : ":");
  if (length >= NAME_SIZE || (bracketed && !text[length])) {
    return false;
  }
  snprintf(name, NAME_SIZE, "%.*s", (int)length, text);
  const char *rest = text + length + bracketed;
  *port = rest + (*rest == ':');
  return (!*rest || *rest == ':') && !(*port)[strspn(*port, "0123456789")];
}

/// Whether `text` is a numeric address, and if so whether that is loopback.
static bool read_address(const char *text, bool *loopback) {
  struct in6_addr address;
  const bool is_four = inet_pton(AF_INET, text, &address) == 1;
  if (!is_four && inet_pton(AF_INET6, text, &address) != 1) {
    return false;
  }
  *loopback = is_four ? address.s6_addr[0] == LOOPBACK_NETWORK
                      : IN6_IS_ADDR_LOOPBACK(&address);
  return true;
}

bool gkg_listener_is_named(const GkgListener *listener,
                           const char *const *more_names, const char *host) {
  char name[NAME_SIZE];
  const char *port = NULL;
  bool loopback = false;
  if (!split(host, name, &port) || !name[0]) {
    return false;
  }
  for (; *more_names; ++more_names) {
    if (gkg_caseless_compare(name, *more_names) == 0) {
      return true;
    }
  }
  if (read_address(name, &loopback)) {
    return loopback || !listener->loopback;
  }
  return gkg_caseless_compare(name, "localhost") == 0 ||
         gkg_caseless_compare(name, listener->name) == 0 ||
         (!listener->loopback &&
          gkg_caseless_compare(name, listener->machine) == 0);
}

static GkgStatus refuse_address(const char *address, const char *cause,
                                GkgError *error) {
  gkg_error_set(error, GKG_BAD_INPUT, "cannot listen on \"%s\": %s", address,
                cause);
  gkg_error_help(error, "give --listen HOST:PORT, such as 127.0.0.1:8080 or "
                        "[::1]:8080; port 0 takes a free one");
  return GKG_BAD_INPUT;
}

static GkgStatus bind_to(GkgListener *listener, const GkgServerOptions *options,
                         const struct addrinfo *found, GkgError *error) {
  char numeric[NI_MAXHOST] = "";
  char port[NI_MAXSERV] = "";
  getnameinfo(found->ai_addr, found->ai_addrlen, numeric, sizeof numeric, NULL,
              0, NI_NUMERICHOST);
  read_address(numeric, &listener->loopback);
  if (!listener->loopback && !options->token && !options->open_reads) {
    gkg_error_set(
        error, GKG_BAD_INPUT,
        "%s is not loopback, so reading needs a token, and none is set",
        options->listen);
    gkg_error_help(error, "set GPUKG_TOKEN or give --token-file FILE; or let "
                          "anyone read, with --open-reads");
    return GKG_BAD_INPUT;
  }
  const int yes = 1;
  struct sockaddr_storage bound;
  socklen_t size = sizeof bound;
  const int made = listener->socket =
      socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (made < 0 ||
      setsockopt(made, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      bind(made, found->ai_addr, found->ai_addrlen) != 0 ||
      listen(made, SOMAXCONN) != 0 ||
      getsockname(made, (struct sockaddr *)&bound, &size) != 0) {
    return refuse_address(options->listen, strerror(errno), error);
  }
  getnameinfo((struct sockaddr *)&bound, size, NULL, 0, port, sizeof port,
              NI_NUMERICSERV);
  snprintf(listener->url, sizeof listener->url,
           strchr(listener->name, ':') ? "http%s://[%s]:%.5s"
                                       : "http%s://%s:%.5s",
           options->certificate ? "s" : "", listener->name, port);
  return GKG_OK;
}

GkgStatus gkg_listener_open(GkgListener *listener,
                            const GkgServerOptions *options, GkgError *error) {
  const char *port = NULL;
  if (!split(options->listen, listener->name, &port) || !listener->name[0] ||
      !port[0] || strtoul(port, NULL, 10) > LAST_PORT) {
    return refuse_address(options->listen, "it is not HOST:PORT", error);
  }
  gethostname(listener->machine, sizeof listener->machine - 1);
  const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV,
                                 .ai_socktype = SOCK_STREAM};
  struct addrinfo *found = NULL;
  const int failure = getaddrinfo(listener->name, port, &hints, &found);
  if (failure) {
    return refuse_address(options->listen, gai_strerror(failure), error);
  }
  const GkgStatus status = bind_to(listener, options, found, error);
  freeaddrinfo(found);
  return status;
}

void gkg_listener_close(GkgListener *listener) {
  if (listener->socket >= 0) {
    close(listener->socket);
  }
}
