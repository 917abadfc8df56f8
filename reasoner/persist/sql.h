// Running SQL on a database, for the files of this folder.
#ifndef GKG_PERSIST_SQL_H
#define GKG_PERSIST_SQL_H

#include "base/vector.h"
#include "persist/database.h"

#include <sqlite3.h>

typedef struct {
  const char *text;
  sqlite3_stmt *statement;
} GkgPrepared;

struct GkgDatabase {
  const char *path;
  sqlite3 *connection;
  GKG_VECTOR(GkgPrepared) prepared;
};

/// A parameter: a number unless `kind` is SQLITE_TEXT or SQLITE_BLOB.
typedef struct {
  int kind;
  const void *bytes;
  int64_t number; ///< Or the size of a blob.
} GkgSqlValue;

/// NULL gives SQL's NULL.
static inline GkgSqlValue gkg_sql_text(const char *text) {
  return (GkgSqlValue){SQLITE_TEXT, text, 0};
}

static inline GkgSqlValue gkg_sql_integer(int64_t number) {
  return (GkgSqlValue){SQLITE_INTEGER, NULL, number};
}

typedef GkgStatus (*GkgRowSink)(void *context, sqlite3_stmt *row,
                                GkgError *error);

/// Runs one statement, with a value for each parameter. `text` is a constant,
/// and is compiled once. `sink` may be NULL.
GKG_NODISCARD GkgStatus gkg_sql_run(GkgDatabase *database, const char *text,
                                    const GkgSqlValue *values, GkgRowSink sink,
                                    void *context, GkgError *error);

/// Runs a query that gives one number.
GKG_NODISCARD GkgStatus gkg_sql_number(GkgDatabase *database, const char *text,
                                       int64_t *number, GkgError *error);

/// Runs statements that have no parameters.
GKG_NODISCARD GkgStatus gkg_sql_script(GkgDatabase *database, const char *text,
                                       GkgError *error);

/// Sets `error` from the connection's last failure.
GkgStatus gkg_sql_failure(const GkgDatabase *database, GkgError *error);

#endif
