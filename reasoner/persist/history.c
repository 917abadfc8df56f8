// The number of events is kept beside them, as counting would read them all.
#include "persist/history.h"

#include "persist/sql.h"

static GkgStatus add_to_count(GkgDatabase *database, int64_t count,
                              GkgError *error) {
  const GkgSqlValue value = gkg_sql_integer(count);
  return gkg_sql_run(database,
                     "UPDATE state SET history_count = history_count + ?",
                     &value, NULL, NULL, error);
}

GkgStatus gkg_history_add(GkgDatabase *database, const GkgEvent *event,
                          GkgError *error) {
  GkgSqlValue values[1 + GKG_EVENT_FIELDS] = {gkg_sql_integer(event->time)};
  for (size_t i = 0; i < GKG_EVENT_FIELDS; ++i) {
    values[1 + i] = gkg_sql_text(event->fields[i]);
  }
  GKG_TRY(gkg_sql_run(
      database, "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      values, NULL, NULL, error));
  return add_to_count(database, 1, error);
}

typedef struct {
  GkgEventSink sink;
  void *context;
} Scan;

static GkgStatus send_event(void *context, sqlite3_stmt *row, GkgError *error) {
  const Scan *scan = context;
  GkgEvent event = {sqlite3_column_int64(row, 0)};
  for (int i = 0; i < GKG_EVENT_FIELDS; ++i) {
    event.fields[i] = (const char *)sqlite3_column_text(row, 1 + i);
  }
  return scan->sink(scan->context, &event, error);
}

GkgStatus gkg_history_read(GkgDatabase *database, int64_t since,
                           GkgEventSink sink, void *context, GkgError *error) {
  Scan scan = {sink, context};
  const GkgSqlValue value = gkg_sql_integer(since);
  return gkg_sql_run(database,
                     "SELECT time, unit, kind, subject, property, old, new,"
                     " source, file FROM history WHERE time >= ?"
                     " ORDER BY time, id",
                     &value, send_event, &scan, error);
}

static GkgStatus last_id(GkgDatabase *database, int64_t *id, GkgError *error) {
  return gkg_sql_number(database, "SELECT IFNULL(MAX(id), 0) FROM history", id,
                        error);
}

GkgStatus gkg_history_follow(GkgDatabase *database, int64_t *seen,
                             GkgEventSink sink, void *context,
                             GkgError *error) {
  int64_t last = 0;
  GKG_TRY(last_id(database, &last, error));
  Scan scan = {sink, context};
  // Numbers start again in a history that was emptied.
  const GkgSqlValue value = gkg_sql_integer(last < *seen ? 0 : *seen);
  if (sink) {
    GKG_TRY(gkg_sql_run(database,
                        "SELECT time, unit, kind, subject, property, old, new,"
                        " source, file FROM history WHERE id > ? ORDER BY id",
                        &value, send_event, &scan, error));
  }
  *seen = last;
  return GKG_OK;
}

static GkgStatus remove_events(GkgDatabase *database, const char *text,
                               int64_t number, uint64_t *removed,
                               GkgError *error) {
  int64_t last = 0;
  GKG_TRY(last_id(database, &last, error));
  const GkgSqlValue values[] = {gkg_sql_integer(number), gkg_sql_integer(last)};
  GKG_TRY(gkg_sql_run(database, text, &values[0], NULL, NULL, error));
  const int count = sqlite3_changes(database->connection);
  if (!count) {
    return GKG_OK;
  }
  *removed += (uint64_t)count;
  // SQLite would hand out the highest numbers again, which followers have seen.
  GKG_TRY(gkg_sql_run(database,
                      "UPDATE history SET id = ?"
                      " WHERE id = (SELECT MAX(id) FROM history)",
                      &values[1], NULL, NULL, error));
  return add_to_count(database, -count, error);
}

GkgStatus gkg_history_prune(GkgDatabase *database, int64_t time,
                            uint64_t *removed, GkgError *error) {
  return remove_events(database, "DELETE FROM history WHERE time < ?", time,
                       removed, error);
}

GkgStatus gkg_history_limit(GkgDatabase *database, int64_t *limit,
                            GkgError *error) {
  return gkg_sql_number(database, "SELECT history_limit FROM state", limit,
                        error);
}

GkgStatus gkg_history_set_limit(GkgDatabase *database, int64_t limit,
                                GkgError *error) {
  const GkgSqlValue value = gkg_sql_integer(limit);
  return gkg_sql_run(database, "UPDATE state SET history_limit = ?", &value,
                     NULL, NULL, error);
}

GkgStatus gkg_history_trim(GkgDatabase *database, uint64_t *removed,
                           GkgError *error) {
  int64_t excess = 0;
  GKG_TRY(gkg_sql_number(database,
                         "SELECT history_count - history_limit FROM state",
                         &excess, error));
  return excess > 0 ? remove_events(database,
                                    "DELETE FROM history WHERE id IN (SELECT id"
                                    " FROM history ORDER BY time, id LIMIT ?)",
                                    excess, removed, error)
                    : GKG_OK;
}
