// The store: reports that are kept between commands. Each function that writes
// is one transaction.
#ifndef GKG_ACTIONS_STORED_H
#define GKG_ACTIONS_STORED_H

#include "actions/reports.h"
#include "persist/history.h"

typedef struct {
  const char *path;
  int64_t now; ///< In seconds since 1970.
  /// For graphs that are read from the store, or that try what goes into it.
  /// Its `note` receives all warnings.
  GkgGraphOptions graph;
  /// Hears that `done` of `total` things are through a step. May be NULL.
  void (*progress)(void *context, const char *step, size_t done, size_t total);
  void *context;
  /// The built-in policy, for a caller that writes often. May be NULL.
  const GkgPolicy *policy;
} GkgStored;

// Reading.

/// Makes a graph of the built-in ontology and the stored reports, whose
/// readings age against `as_of`, and counts the reports. It keeps the reasoned
/// graph in a file beside the store, where it may.
GKG_NODISCARD GkgStatus gkg_stored_load(const GkgStored *store, int64_t as_of,
                                        GkgGraph **graph, size_t *count,
                                        GkgError *error);

/// Asserts which of the graph's leases have lost their holder, or have run out
/// by `now`. gkg_stored_load does so, and whoever keeps a graph does it again
/// before each use. It is cheap, and changes the graph only when a lease
/// lapses.
GKG_NODISCARD GkgStatus gkg_leases_observe(GkgGraph *graph, int64_t now,
                                           GkgError *error);

/// Puts the stored reports of the hosts in `reports` before them.
GKG_NODISCARD GkgStatus gkg_stored_recall(const GkgStored *store,
                                          GkgReports *reports, GkgError *error);

typedef struct {
  GKG_VECTOR(GkgEvent) events; ///< Earliest first. A unit is a host's name.
  GkgArena arena;
} GkgChanges;

/// Fills `changes`, which starts as {0}, from `since` on. It includes the
/// lapses of leases that no writer has recorded yet.
GKG_NODISCARD GkgStatus gkg_stored_changes(const GkgStored *store,
                                           int64_t since, GkgChanges *changes,
                                           GkgError *error);

/// Appends to `changes`, which may be NULL, what was recorded after the change
/// `*seen`, and moves that on to the last.
GKG_NODISCARD GkgStatus gkg_stored_follow(const GkgStored *store, int64_t *seen,
                                          GkgChanges *changes, GkgError *error);

/// Appends a copy of `event`.
GKG_NODISCARD GkgStatus gkg_changes_add(GkgChanges *changes,
                                        const GkgEvent *event, GkgError *error);

void gkg_changes_free(GkgChanges *changes);

// Writing.

typedef enum {
  GKG_IMPORT_NEW,
  GKG_IMPORT_UPDATED,
  GKG_IMPORT_UNCHANGED,
  GKG_IMPORT_OLDER,
} GkgImportResult;

/// Stores `reports`. One without a time gets that of its file's last change, or
/// else the present. `results` has room for one each.
GKG_NODISCARD GkgStatus gkg_stored_import(const GkgStored *store,
                                          GkgReports *reports,
                                          GkgImportResult *results,
                                          uint64_t *changes, GkgError *error);

/// The arguments of one gkg_stored_import.
typedef struct {
  const GkgStored *store;
  GkgReports *reports;
  GkgImportResult *results;
  uint64_t changes;
} GkgImport;

/// Does one or more imports into the same file, in order, as one transaction.
GKG_NODISCARD GkgStatus gkg_stored_import_all(GkgImport *imports, size_t count,
                                              GkgError *error);

typedef struct {
  const char *const *hosts; ///< "" holds RDF, and what concerns a cluster.
  size_t count;
  const char *format; ///< Only the report in this format, if not NULL.
  const char *device; ///< Only this UUID, bus address or IRI, if not NULL.
} GkgRetirement;

/// Forgets hosts or a part of them, and keeps their history. What the store
/// does not hold is refused.
GKG_NODISCARD GkgStatus gkg_stored_retire(const GkgStored *store,
                                          const GkgRetirement *what,
                                          uint64_t *changes, GkgError *error);

/// Removes the changes, and the ended leases, before `before`. A `limit` above
/// 0 becomes the number of changes that the store keeps from now on.
GKG_NODISCARD GkgStatus gkg_stored_prune(const GkgStored *store, int64_t before,
                                         int64_t limit, uint64_t *removed,
                                         GkgError *error);

// Backups, as N-Quads.

typedef struct {
  uint64_t reports, changes;
} GkgBackupSize;

GKG_NODISCARD GkgStatus gkg_stored_back_up(const GkgStored *store, FILE *stream,
                                           GkgError *error);

/// Fills a store that is absent or empty from the backup at `path`.
GKG_NODISCARD GkgStatus gkg_stored_restore(const GkgStored *store,
                                           const char *path,
                                           GkgBackupSize *size,
                                           GkgError *error);

#endif
