// Leases: allocations that a store keeps until they are released or lapse.
//
// Each function that writes is one transaction, at the time `store->now`, and
// first records the lapses that nobody has recorded yet. One that takes a graph
// brings the graph's leases up to date inside that transaction, and records the
// interruptions that follow there. So the graph may be opened beforehand, from
// any sources, and need not hold the store.
#ifndef GKG_ACTIONS_LEASES_H
#define GKG_ACTIONS_LEASES_H

#include "actions/check.h"
#include "actions/stored_edit.h"

#include <sys/types.h>

/// An id follows these, in the IRIs of a lease and of the workload it is for.
#define GKG_LEASE_IRI "urn:gpukg:lease::"
#define GKG_LEASE_WORKLOAD_IRI "urn:gpukg:leased-workload::"

enum {
  GKG_LEASE_ID_SIZE = 16,
  /// How long a renewal vouches for a holder, to those who cannot see its
  /// process. Renew several times as often.
  GKG_LEASE_RENEWAL_SECONDS = 600,
};

/// The id in a lease's IRI. Any other text, and NULL, comes back as it is.
static inline const char *gkg_lease_id(const char *name) {
  const size_t length = strlen(GKG_LEASE_IRI);
  return name && strncmp(name, GKG_LEASE_IRI, length) == 0 ? name + length
                                                           : name;
}

typedef struct {
  bool shared;  ///< Reserve the job's memory, and not whole devices.
  int64_t ttl;  ///< In seconds; 0 for no limit.
  pid_t holder; ///< Unless 0, the lease lapses when this process ends.
  bool renews;  ///< The holder will call gkg_lease_renew.
  bool local;   ///< Only this machine's devices will do.
  /// What a probe from this process saw, if one was made. It tells which
  /// devices the numbers in CUDA_VISIBLE_DEVICES and the like stand for.
  const GkgReports *probed;
  const char *purpose; ///< Shown in listings, such as a command. May be NULL.
  GkgScoring scoring;
} GkgLeaseRequest;

/// Checks `job`, within the devices that this process was granted, and reserves
/// the placement. `id` stays empty unless the verdict is feasible and the job
/// wants devices. The caller frees `*report`, after a failure too.
GKG_NODISCARD GkgStatus gkg_lease_take(const GkgStored *store, GkgGraph *graph,
                                       const GkgJob *job,
                                       const GkgLeaseRequest *request,
                                       GkgReport **report,
                                       char id[GKG_LEASE_ID_SIZE],
                                       GkgError *error);

/// Shows that the holder lives. `consumed`, if known, is the least that it uses
/// on any of its devices. `*held` is false if the lease has ended.
GKG_NODISCARD GkgStatus gkg_lease_renew(const GkgStored *store, const char *id,
                                        GkgAmount consumed, bool *held,
                                        GkgError *error);

typedef enum {
  GKG_OUTCOME_UNKNOWN,
  GKG_OUTCOME_COMPLETED,
  GKG_OUTCOME_FAILED,
} GkgOutcome;

typedef struct {
  GkgOutcome outcome;
  /// Stores more in the same transaction, even if the lease had ended. It
  /// starts with gkg_edit_take. May be NULL.
  GkgStatus (*also)(void *context, GkgEdit *edit, GkgError *error);
  void *context;
} GkgRelease;

/// Ends a lease. `*held` is false if it had ended before. An id that the store
/// does not know is refused.
GKG_NODISCARD GkgStatus gkg_lease_release(const GkgStored *store,
                                          const char *id,
                                          const GkgRelease *release, bool *held,
                                          GkgError *error);

/// Swaps each failed device of a lease for the replacement that the rules name.
/// `*moved` is false, and it keeps its devices, unless each has one.
GKG_NODISCARD GkgStatus gkg_lease_move(const GkgStored *store, GkgGraph *graph,
                                       const char *id, bool *moved,
                                       GkgError *error);

/// Only records lapses and interruptions. A NULL `graph` takes the store's
/// own, in which the cache leaves only the hosts that have changed to be
/// reasoned over. Without a live lease it does nothing.
GKG_NODISCARD GkgStatus gkg_leases_review(const GkgStored *store,
                                          GkgGraph *graph, GkgError *error);

// Reading.

/// Text that a lease does not have is NULL. Devices are given by their ids.
typedef struct {
  const char *id, *iri, *workload;
  /// "held", "interrupted", "released", "lapsed" or "revoked".
  const char *state;
  const char *cause;   ///< Why it lapsed.
  const char *outcome; ///< "completed" or "failed".
  bool live;           ///< It is held or interrupted.
  GkgTexts devices;
  GkgTexts failed; ///< Those of `devices` that are failed now.
  GkgTexts
      replacements; ///< For the first of `failed`, as far as there are any.
  GkgAmount bytes;  ///< On each device. Unknown if they are held whole.
  const char *user, *purpose;
  const char *host; ///< Where it was taken.
  GkgAmount pid;
  const char *granted, *expires, *ended; ///< As xsd:dateTime.
  size_t moves;
} GkgLease;

typedef struct {
  GkgLease *items;
  size_t count;
} GkgLeases;

/// What the rules derive of a lease. Its `state` is NULL if there is none.
GkgLease gkg_lease_read(GkgLookup *lookup, const char *id);

/// Every lease, the earliest first.
GkgLeases gkg_leases_read(GkgLookup *lookup);

#endif
