#include "server/clients.h"

#include "base/budget.h"

#include <sys/socket.h>

enum {
  GRACE_NS = 1000000000,
  SMALL_BYTES = 64 << 10,
  LARGEST_AT_ONCE = 4, ///< Bodies or answers of the largest size.
};

/// The library can answer only a request that it has whole, so this does.
static void cut(GkgClients *clients, GkgClient *client) {
  static const char answer[] = "HTTP/1.1 408 Request Timeout\r\n"
                               "Connection: close\r\nContent-Length: 0\r\n\r\n";
  if (client->phase == GKG_CLIENT_SENDING && !clients->encrypted) {
    send(client->socket, answer, sizeof answer - 1, MSG_DONTWAIT);
  }
  shutdown(client->socket, SHUT_RDWR);
  client->cut = true;
  clients->count -= !client->surplus;
  clients->cut_count += client->phase != GKG_CLIENT_IDLE;
}

static bool is_late(const GkgClient *client, int64_t now, int64_t allowed_ns) {
  return !client->cut && client->phase != GKG_CLIENT_WAITING &&
         now - client->since_ns > allowed_ns;
}

static void make_room(GkgClients *clients, int64_t now) {
  GkgClient *slowest = NULL;
  for (GkgClient *other = clients->first; other; other = other->next) {
    if (!other->surplus && is_late(other, now, GRACE_NS) &&
        (!slowest || other->since_ns < slowest->since_ns)) {
      slowest = other;
    }
  }
  if (slowest) {
    cut(clients, slowest);
  }
}

GkgClient *gkg_clients_add(GkgClients *clients, int socket) {
  GkgClient *client = malloc(sizeof *client);
  if (!client) {
    return NULL;
  }
  const int64_t now = gkg_monotonic_ns();
  pthread_mutex_lock(&clients->lock);
  if (clients->count >= clients->limits.connections) {
    make_room(clients, now);
  }
  *client = (GkgClient){clients->first, socket, GKG_CLIENT_IDLE, now,
                        clients->count >= clients->limits.connections};
  clients->count += !client->surplus;
  clients->first = client;
  pthread_mutex_unlock(&clients->lock);
  return client;
}

void gkg_clients_remove(GkgClients *clients, GkgClient *client) {
  pthread_mutex_lock(&clients->lock);
  for (GkgClient **link = &clients->first; *link; link = &(*link)->next) {
    if (*link == client) {
      *link = client->next;
      clients->count -= !client->surplus && !client->cut;
      break;
    }
  }
  pthread_mutex_unlock(&clients->lock);
  free(client);
}

void gkg_clients_move(GkgClients *clients, GkgClient *client,
                      GkgClientPhase phase) {
  pthread_mutex_lock(&clients->lock);
  client->phase = phase;
  client->since_ns = gkg_monotonic_ns();
  pthread_mutex_unlock(&clients->lock);
}

void gkg_clients_expire(GkgClients *clients) {
  const int64_t allowed = (int64_t)(clients->limits.client_seconds * 1e9);
  pthread_mutex_lock(&clients->lock);
  const int64_t now = gkg_monotonic_ns();
  for (GkgClient *client = clients->first; client; client = client->next) {
    if (is_late(client, now, client->surplus ? GRACE_NS : allowed)) {
      cut(clients, client);
    }
  }
  pthread_mutex_unlock(&clients->lock);
}

size_t gkg_clients_active(GkgClients *clients) {
  size_t count = 0;
  pthread_mutex_lock(&clients->lock);
  for (GkgClient *client = clients->first; client; client = client->next) {
    count += client->phase != GKG_CLIENT_IDLE;
  }
  pthread_mutex_unlock(&clients->lock);
  return count;
}

bool gkg_clients_hold(GkgClients *clients, size_t *held, size_t size) {
  const GkgServerLimits *limits = &clients->limits;
  const size_t largest = limits->body_bytes > limits->result_bytes
                             ? limits->body_bytes
                             : limits->result_bytes;
  const size_t counted = size > SMALL_BYTES ? size : 0;
  const size_t growth = counted - *held;
  const size_t total = atomic_fetch_add(&clients->held_bytes, growth) + growth;
  if (counted > *held && total / LARGEST_AT_ONCE > largest) {
    clients->held_bytes -= growth;
    return false;
  }
  *held = counted;
  return true;
}
