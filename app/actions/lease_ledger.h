// The leases of a store, within one transaction. Each is a plain report in a
// unit that no host can be, so backups and caches carry it like any other.
#ifndef GKG_ACTIONS_LEASE_LEDGER_H
#define GKG_ACTIONS_LEASE_LEDGER_H

#include "actions/leases.h"

#define GKG_LEASE_UNIT "(leases)"

/// Holds the lapses that a reader has seen and no writer has recorded.
#define GKG_LAPSE_SOURCE "urn:gpukg:source:lapses"

/// The ended leases that a store keeps, for `explain` and `allocations --all`.
enum { GKG_ENDED_LEASES_KEPT = 200 };

/// Starts as {database, now, cause}, and must then stay where it is. After the
/// first failure `out.status` stays set, so a caller checks once at the end.
typedef struct {
  GkgDatabase *database;
  int64_t now;
  const char *cause; ///< Stands for a file in proofs and in the history.
  /// Receives the changes in place of the history, unless NULL.
  GkgEventSink record;
  void *context;

  GkgReports leases; ///< A report's format is its lease's id.
  bool changed;
  GkgEmitter out;
  GkgSink sink;
  GkgHostReport *written;
  GkgArena arena;
} GkgLedger;

/// Opens a ledger, runs `work` on it, and commits, all in one transaction.
GKG_NODISCARD GkgStatus gkg_ledger_transact(
    const GkgStored *store, GkgDatabaseMode mode, const char *cause,
    GkgStatus (*work)(void *context, GkgLedger *ledger, GkgEdit *edit),
    void *context, GkgError *error);

/// Makes the leases in `graph` those of the ledger.
GKG_NODISCARD GkgStatus gkg_ledger_show(GkgLedger *ledger, GkgGraph *graph);

/// As gkg_ledger_show, and records the interruptions that begin or end by what
/// the graph then derives.
GKG_NODISCARD GkgStatus gkg_ledger_review(GkgLedger *ledger, GkgGraph *graph);

/// Joins two texts into one that lasts as long as the ledger. Never NULL.
const char *gkg_ledger_join(GkgLedger *ledger, const char *start,
                            const char *end);

// One lease.

/// NULL if there is none.
GkgHostReport *gkg_ledger_find(const GkgLedger *ledger, const char *id);

/// The IRI of the lease.
static inline const char *gkg_record_iri(const GkgHostReport *lease) {
  return lease->claims.count ? lease->claims.items[0].subject : "";
}

/// The first value, or NULL. A NULL `subject` is the lease.
const char *gkg_record_value(const GkgHostReport *lease, const char *subject,
                             const char *predicate);

static inline bool gkg_record_is_live(const GkgHostReport *lease) {
  return !gkg_record_value(lease, NULL, GPU("leaseEndedAt"));
}

/// The emitter that adds to `lease`, until the next call.
GkgEmitter *gkg_ledger_write(GkgLedger *ledger, GkgHostReport *lease);

/// Removes the statements of `subject` that match. NULL matches anything.
void gkg_ledger_erase(GkgLedger *ledger, GkgHostReport *lease,
                      const char *subject, const char *predicate,
                      const char *object);

/// Adds an AllocationChange to the history. It is about the lease's workload if
/// `property` is gpu:workloadState, and otherwise about the lease.
void gkg_ledger_tell(GkgLedger *ledger, const GkgHostReport *lease,
                     const char *property, const char *before,
                     const char *after);

/// Adds `device`, with what finds it again if it is renamed.
void gkg_ledger_add_device(GkgLedger *ledger, GkgHostReport *lease,
                           GkgLookup *lookup, const char *device);

/// Ends a live lease in `state`, an IRI, and forgets what its job needed.
void gkg_ledger_end(GkgLedger *ledger, GkgHostReport *lease, const char *state);

// For those who read or change the rest of the store.

/// Sends the changes of the lapses that nobody has recorded yet. It writes
/// nothing.
GKG_NODISCARD GkgStatus gkg_leases_foresee(GkgDatabase *database, int64_t now,
                                           GkgEventSink sink, void *context,
                                           GkgError *error);

/// Revokes the leases on `device`, an IRI, or for NULL on any device of `host`.
GKG_NODISCARD GkgStatus gkg_leases_revoke(GkgEdit *edit, const char *host,
                                          const char *device, GkgError *error);

/// Forgets the leases that ended before `before`.
GKG_NODISCARD GkgStatus gkg_leases_prune(GkgDatabase *database, int64_t now,
                                         int64_t before, GkgError *error);

#endif
