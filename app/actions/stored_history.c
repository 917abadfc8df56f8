#include "actions/lease_ledger.h"

GkgStatus gkg_changes_add(GkgChanges *changes, const GkgEvent *event,
                          GkgError *error) {
  GkgEvent copy = *event;
  for (size_t i = 0; i < GKG_EVENT_FIELDS; ++i) {
    const char *text = event->fields[i];
    copy.fields[i] =
        text ? gkg_arena_copy(&changes->arena, text, strlen(text)) : NULL;
    if (text && !copy.fields[i]) {
      return GKG_OUT_OF_MEMORY(error);
    }
  }
  return GKG_PUSH(changes->events, error, copy);
}

static GkgStatus keep_event(void *changes, const GkgEvent *event,
                            GkgError *error) {
  return gkg_changes_add(changes, event, error);
}

typedef struct {
  GkgChanges *changes;
  int64_t since;
} Foresight;

static GkgStatus insert_event(void *context, const GkgEvent *event,
                              GkgError *error) {
  const Foresight *sight = context;
  if (event->time < sight->since) {
    return GKG_OK;
  }
  GKG_TRY(keep_event(sight->changes, event, error));
  GkgEvent *events = sight->changes->events.items;
  size_t place = sight->changes->events.count - 1;
  const GkgEvent kept = events[place];
  for (; place && events[place - 1].time > kept.time; --place) {
    events[place] = events[place - 1];
  }
  events[place] = kept;
  return GKG_OK;
}

GkgStatus gkg_stored_changes(const GkgStored *store, int64_t since,
                             GkgChanges *changes, GkgError *error) {
  GkgDatabase *database = NULL;
  GKG_TRY(gkg_database_open(&database, store->path, GKG_DATABASE_READ, error));
  GkgStatus status =
      gkg_history_read(database, since, keep_event, changes, error);
  if (status == GKG_OK) {
    status = gkg_leases_foresee(database, store->now, insert_event,
                                &(Foresight){changes, since}, error);
  }
  gkg_database_close(database);
  return status;
}

GkgStatus gkg_stored_follow(const GkgStored *store, int64_t *seen,
                            GkgChanges *changes, GkgError *error) {
  GkgDatabase *database = NULL;
  GKG_TRY(gkg_database_open(&database, store->path, GKG_DATABASE_READ, error));
  const GkgStatus status = gkg_history_follow(
      database, seen, changes ? keep_event : NULL, changes, error);
  gkg_database_close(database);
  return status;
}

void gkg_changes_free(GkgChanges *changes) {
  free(changes->events.items);
  gkg_arena_free(&changes->arena);
}

static GkgStatus prune(GkgDatabase *database, int64_t before, int64_t limit,
                       uint64_t *removed, GkgError *error) {
  if (limit > 0) {
    GKG_TRY(gkg_history_set_limit(database, limit, error));
  }
  GKG_TRY(gkg_history_prune(database, before, removed, error));
  GKG_TRY(gkg_history_trim(database, removed, error));
  return gkg_database_commit(database, error);
}

GkgStatus gkg_stored_prune(const GkgStored *store, int64_t before,
                           int64_t limit, uint64_t *removed, GkgError *error) {
  GkgDatabase *database = NULL;
  *removed = 0;
  GKG_TRY(
      gkg_database_open(&database, store->path, GKG_DATABASE_CHANGE, error));
  GkgStatus status = gkg_leases_prune(database, store->now, before, error);
  if (status == GKG_OK) {
    status = prune(database, before, limit, removed, error);
  }
  gkg_database_close(database);
  return status;
}
