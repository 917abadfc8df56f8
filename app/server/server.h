// Serves one fleet over HTTP.
#ifndef GKG_SERVER_SERVER_H
#define GKG_SERVER_SERVER_H

#include "actions/stored.h"

typedef struct {
  size_t body_bytes, result_bytes;
  size_t connections;
  size_t queued;         ///< Requests that may wait in each lane.
  double client_seconds; ///< To send a request, or take an answer.
  GkgLimits work;        ///< For each query, and each run of the rules.
} GkgServerLimits;

/// Everything here outlives the server, unless it says otherwise.
typedef struct {
  const char *listen;            ///< HOST:PORT. Port 0 takes a free one.
  const char *token;             ///< Without one, writes are refused.
  bool open_reads;               ///< Reads need no token even off loopback.
  bool private_reads;            ///< They need it even on loopback.
  const char *certificate, *key; ///< As PEM text; both or neither.
  const char *const *hosts;      ///< More names that Host may give, to NULL.
  const char *const *origins;    ///< Other pages that may call, to NULL.
  GkgServerLimits limits;

  /// The ontology, the rules and plain RDF. It is copied at the start.
  GkgGraph *base;
  const char *store;            ///< Its path, or NULL.
  const GkgReports *reports;    ///< Served beside the store, and not stored.
  const GkgProbeOptions *probe; ///< If set, this machine is probed regularly.
  bool frozen; ///< Readings age against the time of `base`, not the clock.

  /// Receives lines that may hold a client's text, from any thread.
  void (*log)(void *context, const char *text);
  void *context;
  bool quiet; ///< Log only requests that fail.
} GkgServerOptions;

typedef struct GkgServer GkgServer;

/// Loads the fleet, and then serves it on threads of its own. The process must
/// ignore SIGPIPE.
GKG_NODISCARD GkgStatus gkg_server_start(const GkgServerOptions *options,
                                         GkgServer **server, GkgError *error);

/// Such as http://127.0.0.1:8080.
const char *gkg_server_url(const GkgServer *server);

/// Stops listening, answers the requests that have begun, and releases
/// `server`, which may be NULL.
void gkg_server_stop(GkgServer *server);

#endif
