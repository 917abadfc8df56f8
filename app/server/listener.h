// The address that the server listens on.
#ifndef GKG_SERVER_LISTENER_H
#define GKG_SERVER_LISTENER_H

#include "server/server.h"

typedef struct {
  int socket; ///< -1 when there is none.
  bool loopback;
  char name[256];    ///< As it was given.
  char machine[256]; ///< This machine's own name.
  char url[300];
} GkgListener;

/// Refuses an address beyond loopback that has no token and is not opened.
GKG_NODISCARD GkgStatus gkg_listener_open(GkgListener *listener,
                                          const GkgServerOptions *options,
                                          GkgError *error);

void gkg_listener_close(GkgListener *listener);

/// Whether a Host header names this server. Another name would mean that a web
/// page has had its own name resolved to this address.
bool gkg_listener_is_named(const GkgListener *listener,
                           const char *const *more_names, const char *host);

#endif
