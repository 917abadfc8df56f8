// One request on a connection, from its first line to its answer.
#ifndef GKG_SERVER_EXCHANGE_H
#define GKG_SERVER_EXCHANGE_H

#include "server/state.h"

#include <microhttpd.h>

typedef struct {
  GkgTask task;
  struct MHD_Connection *connection;
  GkgClient *client;
  const char *target; ///< The path and the query, as they were sent.
  const char *method; ///< NULL until the headers are in.
  const char *origin; ///< Another site's, if it may read the answer.
  char methods[32];   ///< Those of the path, for an Allow header.
  bool late;          ///< It began after the server was told to stop.
  int64_t started_ns;
  GkgStored store;
  GkgBuffer answer;
  size_t held_body, held_answer;
  bool too_large, no_room; ///< Why `answer` took no more.
} GkgExchange;

static inline const char *gkg_exchange_header(const GkgExchange *exchange,
                                              const char *name) {
  return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND,
                                     name);
}

/// Judges a request by its headers, and fills in its route, parameters and
/// types. A browser's preflight gets the status 204 and no route.
GKG_NODISCARD GkgStatus gkg_exchange_admit(GkgExchange *exchange,
                                           GkgError *error);

/// Refuses a body of `size` bytes if it is too large, or there is no room now.
GKG_NODISCARD GkgStatus gkg_exchange_hold_body(GkgExchange *exchange,
                                               size_t size, GkgError *error);

/// Runs the route's handler, and collects what it writes in `answer`.
void gkg_exchange_run(GkgExchange *exchange);

/// Sends the answer or the task's failure, and logs and counts it. With `last`
/// the connection is then closed.
enum MHD_Result gkg_exchange_reply(GkgExchange *exchange, bool last);

#endif
