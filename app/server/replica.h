// A graph that follows the feed. One thread uses it at a time.
#ifndef GKG_SERVER_REPLICA_H
#define GKG_SERVER_REPLICA_H

#include "server/request.h"

typedef struct GkgReplica GkgReplica;

/// Makes a replica that is up to date.
GKG_NODISCARD GkgStatus gkg_replica_new(GkgServer *server, GkgReplica **replica,
                                        GkgError *error);

/// `replica` may be NULL.
void gkg_replica_free(GkgReplica *replica);

/// Withdraws any job, loads the hosts that have changed, moves the time on, and
/// reasons. After a failure the next call does what is left.
GKG_NODISCARD GkgStatus gkg_replica_catch_up(GkgReplica *replica,
                                             GkgError *error);

/// Catches up, and runs the request's handler within the server's limits.
GKG_NODISCARD GkgStatus gkg_replica_answer(GkgReplica *replica,
                                           GkgRequest *request,
                                           GkgError *error);

/// A graph never forgets a term. This is how much those of past jobs, queries
/// and readings weigh: at 1 the replica is due to be replaced.
double gkg_replica_wear(GkgReplica *replica);

#endif
