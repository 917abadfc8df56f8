// libmicrohttpd, with a thread for each connection.
#ifndef GKG_SERVER_HTTP_H
#define GKG_SERVER_HTTP_H

#include "server/server.h"

GKG_NODISCARD GkgStatus gkg_http_start(GkgServer *server, GkgError *error);

// These do nothing unless it was started.

void gkg_http_stop_listening(GkgServer *server);

/// Closes every connection, and waits for its thread.
void gkg_http_stop(GkgServer *server);

#endif
