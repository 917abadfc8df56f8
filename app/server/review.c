#include "actions/leases.h"
#include "server/state.h"

void gkg_server_review_leases(const GkgServer *server) {
  const GkgStored store = {server->options.store,
                           time(NULL),
                           {.limits = server->upkeep},
                           .policy = server->policy};
  GkgError error;
  if (gkg_leases_review(&store, NULL, &error) != GKG_OK) {
    gkg_server_log_error(server, "review the allocations", &error);
  }
}
