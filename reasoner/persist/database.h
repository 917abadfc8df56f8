// Sources and their history in one SQLite file.
//
// A handle is one transaction. A reader sees one state throughout, and holds up
// the commits of others until it closes. Writers take turns, and wait for each
// other. Whatever fails, the file keeps its last committed state.
#ifndef GKG_PERSIST_DATABASE_H
#define GKG_PERSIST_DATABASE_H

#include "base/status.h"

#include <stdbool.h>

enum { GKG_DATABASE_VERSION = 1 };

typedef struct GkgDatabase GkgDatabase;

typedef enum {
  GKG_DATABASE_READ,   ///< A file that is absent reads as empty.
  GKG_DATABASE_CHANGE, ///< A file that is absent is refused.
  GKG_DATABASE_CREATE, ///< As CHANGE, but makes the file and its folders.
} GkgDatabaseMode;

/// Starts a transaction. A file that is damaged, of a later version or another
/// program's is GKG_BAD_INPUT and stays as it is. A small file is verified at
/// once, and a large one as far as it gets read. `path` outlives the handle.
GKG_NODISCARD GkgStatus gkg_database_open(GkgDatabase **database,
                                          const char *path,
                                          GkgDatabaseMode mode,
                                          GkgError *error);

/// Makes the changes durable. After it the handle is good only for closing.
GKG_NODISCARD GkgStatus gkg_database_commit(GkgDatabase *database,
                                            GkgError *error);

/// Discards what is not committed. `database` may be NULL.
void gkg_database_close(GkgDatabase *database);

/// Checks the structure of the whole file, and every source's digest.
GKG_NODISCARD GkgStatus gkg_database_verify(GkgDatabase *database,
                                            GkgError *error);

/// Sets `error` for a file in which `cause` was found.
GkgStatus gkg_database_damaged(const GkgDatabase *database, const char *cause,
                               GkgError *error);

// Sources. Those that are read and changed together form a unit.

typedef struct {
  const char *unit, *name;
  int64_t digest; ///< Of the rest, so it tells one revision from another.
  const void *content;
  size_t size;
} GkgStoredSource;

/// `source` lasts for the call, which may not use the database.
typedef GkgStatus (*GkgStoredSink)(void *context, const GkgStoredSource *source,
                                   GkgError *error);

/// Sends every source, without its content, in byte order of unit and name.
GKG_NODISCARD GkgStatus gkg_database_list(GkgDatabase *database,
                                          GkgStoredSink sink, void *context,
                                          GkgError *error);

/// Sends the sources of `unit`, or all for NULL, in the same order, and checks
/// their digests. `sink` may be NULL.
GKG_NODISCARD GkgStatus gkg_database_read(GkgDatabase *database,
                                          const char *unit, GkgStoredSink sink,
                                          void *context, GkgError *error);

/// Adds or replaces a source. It computes the digest itself.
GKG_NODISCARD GkgStatus gkg_database_put(GkgDatabase *database,
                                         const GkgStoredSource *source,
                                         GkgError *error);

/// Removes all the sources and keys of `unit`.
GKG_NODISCARD GkgStatus gkg_database_clear(GkgDatabase *database,
                                           const char *unit, GkgError *error);

/// Files `unit` under `key`. `other` receives another unit that has that key,
/// for the caller to free; NULL if none has, or if `unit` had it already.
GKG_NODISCARD GkgStatus gkg_database_add_key(GkgDatabase *database,
                                             const char *unit, const char *key,
                                             char **other, GkgError *error);

#endif
