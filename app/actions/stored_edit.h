// One transaction on the store, a host at a time.
#ifndef GKG_ACTIONS_STORED_EDIT_H
#define GKG_ACTIONS_STORED_EDIT_H

#include "actions/stored.h"

/// Starts as {store}.
typedef struct {
  const GkgStored *store;
  GkgDatabase *database;
  const GkgPolicy *policy;
  GkgPolicy *own_policy; ///< The same, unless the store gave one.
  GkgGraph *trial; ///< Holds what must be reasoned over before it is stored.
  uint64_t changes;

  // The host in hand.
  const char *host;
  GkgReports reports;
  GkgReports resolved; ///< What `reports` gave when they were last compared.
  size_t set_aside;    ///< How many of its devices were, before it was touched.
  bool touched;
  bool doubted; ///< It has new statements that the rules may refuse.
} GkgEdit;

GKG_NODISCARD GkgStatus gkg_edit_begin(GkgEdit *edit, GkgDatabaseMode mode,
                                       GkgError *error);

/// Writes the host in hand, if it was touched, and lets go of it.
GKG_NODISCARD GkgStatus gkg_edit_flush(GkgEdit *edit, GkgError *error);

/// Writes the host in hand, if it was touched, and reads the reports of `host`.
/// The name lasts until the next call, or the end.
GKG_NODISCARD GkgStatus gkg_edit_take(GkgEdit *edit, const char *host,
                                      GkgError *error);

/// The report of the host in hand that has `format`, or NULL.
GkgHostReport *gkg_edit_find(const GkgEdit *edit, const char *format);

/// Comes before each change to `edit->reports`, and fills `edit->resolved`.
GKG_NODISCARD GkgStatus gkg_edit_touch(GkgEdit *edit, GkgError *error);

/// Moves `report` into the place of its source, and leaves it empty.
GKG_NODISCARD GkgStatus gkg_edit_put(GkgEdit *edit, GkgHostReport *report,
                                     GkgError *error);

/// Adds to the history what has changed since the host was last compared.
GKG_NODISCARD GkgStatus gkg_edit_record(GkgEdit *edit,
                                        const GkgHostReport *cause,
                                        GkgError *error);

/// Commits if `status` is GKG_OK, and releases everything.
GKG_NODISCARD GkgStatus gkg_edit_end(GkgEdit *edit, GkgStatus status,
                                     GkgError *error);

/// Appends the reports of `host`, in the order of their IRIs.
GKG_NODISCARD GkgStatus gkg_stored_read_host(GkgDatabase *database,
                                             const char *host,
                                             GkgReports *reports,
                                             GkgError *error);

/// Adds or replaces the source of `report`, in the unit of its host.
GKG_NODISCARD GkgStatus gkg_stored_write_report(GkgDatabase *database,
                                                const GkgHostReport *report,
                                                GkgError *error);

/// Appends the report that `source` holds.
GKG_NODISCARD GkgStatus gkg_stored_decode(const GkgStoredSource *source,
                                          GkgReports *reports, GkgError *error);

GKG_PRINTF(2)
void gkg_stored_note(const GkgStored *store, const char *format, ...);

void gkg_stored_progress(const GkgStored *store, const char *step, size_t done,
                         size_t total);

#endif
