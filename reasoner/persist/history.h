// The changes that a database has seen.
#ifndef GKG_PERSIST_HISTORY_H
#define GKG_PERSIST_HISTORY_H

#include "persist/database.h"

typedef enum {
  GKG_EVENT_UNIT,
  GKG_EVENT_KIND,
  GKG_EVENT_SUBJECT,
  GKG_EVENT_PROPERTY,
  GKG_EVENT_BEFORE,
  GKG_EVENT_AFTER,
  GKG_EVENT_SOURCE,
  GKG_EVENT_FILE,
  GKG_EVENT_FIELDS,
} GkgEventField;

typedef struct {
  int64_t time;                         ///< In seconds since 1970.
  const char *fields[GKG_EVENT_FIELDS]; ///< Any may be NULL.
} GkgEvent;

/// `event` lasts for the call, which may not use the database.
typedef GkgStatus (*GkgEventSink)(void *context, const GkgEvent *event,
                                  GkgError *error);

GKG_NODISCARD GkgStatus gkg_history_add(GkgDatabase *database,
                                        const GkgEvent *event, GkgError *error);

/// Sends the events from `since` on, by time and then in the order added.
GKG_NODISCARD GkgStatus gkg_history_read(GkgDatabase *database, int64_t since,
                                         GkgEventSink sink, void *context,
                                         GkgError *error);

/// Sends the events added after the one numbered `*seen`, in the order added,
/// and sets that to the number of the last. `sink` may be NULL.
GKG_NODISCARD GkgStatus gkg_history_follow(GkgDatabase *database, int64_t *seen,
                                           GkgEventSink sink, void *context,
                                           GkgError *error);

/// Removes the events before `time`, and adds their number to `*removed`.
GKG_NODISCARD GkgStatus gkg_history_prune(GkgDatabase *database, int64_t time,
                                          uint64_t *removed, GkgError *error);

/// The number of events that gkg_history_trim keeps.
GKG_NODISCARD GkgStatus gkg_history_limit(GkgDatabase *database, int64_t *limit,
                                          GkgError *error);

GKG_NODISCARD GkgStatus gkg_history_set_limit(GkgDatabase *database,
                                              int64_t limit, GkgError *error);

/// Removes the earliest events that are over the limit, and adds their number
/// to `*removed`.
GKG_NODISCARD GkgStatus gkg_history_trim(GkgDatabase *database,
                                         uint64_t *removed, GkgError *error);

#endif
