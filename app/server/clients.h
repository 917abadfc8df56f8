// The open connections: how many, for how long, and holding how much.
#ifndef GKG_SERVER_CLIENTS_H
#define GKG_SERVER_CLIENTS_H

#include "server/server.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum {
  GKG_CLIENT_IDLE,
  GKG_CLIENT_SENDING,
  GKG_CLIENT_WAITING, ///< For the server, so it has no deadline.
  GKG_CLIENT_TAKING,
} GkgClientPhase;

typedef struct GkgClient {
  struct GkgClient *next;
  int socket;
  GkgClientPhase phase;
  int64_t since_ns;
  bool surplus; ///< It came when there was no room. This never changes.
  bool cut;
} GkgClient;

typedef struct {
  GkgServerLimits limits;
  bool encrypted;
  pthread_mutex_t lock;
  GkgClient *first;
  atomic_size_t count;      ///< Without those that are surplus or cut.
  atomic_size_t held_bytes; ///< In large bodies and answers.
  atomic_size_t cut_count;
} GkgClients;

#define GKG_CLIENTS(options)                                                   \
  {                                                                            \
    (options)->limits, (options)->certificate != NULL,                         \
        PTHREAD_MUTEX_INITIALIZER                                              \
  }

/// At the limit, this cuts off whoever has kept the server waiting longest, if
/// that is over a second. NULL without memory.
GkgClient *gkg_clients_add(GkgClients *clients, int socket);

/// Comes before the socket is closed. `client` may be NULL.
void gkg_clients_remove(GkgClients *clients, GkgClient *client);

void gkg_clients_move(GkgClients *clients, GkgClient *client,
                      GkgClientPhase phase);

/// Cuts off those that have been in one phase for too long.
void gkg_clients_expire(GkgClients *clients);

/// How many are in the middle of a request.
size_t gkg_clients_active(GkgClients *clients);

/// Changes what one request holds in memory from `*held` bytes to `size`. False
/// if all together would then hold too much. A small request always has room.
bool gkg_clients_hold(GkgClients *clients, size_t *held, size_t size);

#endif
