// The fleet, as the rules see it.
#ifndef GKG_ACTIONS_DEVICES_H
#define GKG_ACTIONS_DEVICES_H

#include "actions/lookup.h"

/// Text that is not known is NULL.
typedef struct {
  GkgTerm term;
  const char *id;
  const char *host;
  const char *name; ///< Its model, or else a scheduler's label.
  const char *kind; ///< "gpu", "mig", "cpu" or "accelerator".
  const char *target, *driver, *profile;
  const char *health;     ///< "ok", "degraded", "failed" or "unknown".
  const char *card;       ///< For a MIG slice, its parent's id.
  const char *scheduling; ///< "unavailable", "allocated" or "free".
  bool partitioned;
  GkgAmount index; ///< For a MIG slice, its parent's.
  GkgAmount total_bytes, free_bytes, usable_bytes, available_bytes;
  GkgAmount low_bytes, high_bytes; ///< What a label implies, with no total.
  GkgAmount utilisation_percent;
  GkgAmount bandwidth, fp32; ///< Measured, each second.
  GkgTexts faults;
  GkgTexts holders; ///< Its allocations: a lease by its id, others by IRI.
} GkgDevice;

typedef struct {
  GkgDevice *items;
  size_t count;
} GkgFleet;

/// A check has no use for a device's state: its target, driver, health, faults,
/// free memory, utilisation and speed.
typedef enum { GKG_WITHOUT_STATE, GKG_WITH_STATE } GkgFleetDetail;

/// Each device once, by host and then by index, with slices after their card.
GkgFleet gkg_fleet_read(GkgLookup *lookup, GkgFleetDetail detail);

/// As gkg_fleet_read, for the devices in `terms`, which it reorders.
GkgFleet gkg_fleet_read_some(GkgLookup *lookup, GkgTermList terms,
                             GkgFleetDetail detail);

/// Every device, perhaps more than once, in any order.
static inline GkgTermList gkg_fleet_terms(GkgLookup *lookup) {
  return gkg_lookup_subjects(lookup, GPU("deviceKind"), GKG_ANY);
}

/// How to get facts about devices, for when there are none. May be NULL.
const char *gkg_fleet_hint(GkgLookup *lookup);

static inline bool gkg_device_is(const GkgDevice *device, const char *kind) {
  return device->kind && strcmp(device->kind, kind) == 0;
}

/// Orders text as people count, "gpu2" before "gpu10", and NULL last.
int gkg_compare_names(const char *left, const char *right);

/// As gkg_compare_names, for qsort on an array of names.
int gkg_compare_name_entries(const void *left, const void *right);

static inline int gkg_compare_numbers(uint64_t left, uint64_t right) {
  return (left > right) - (left < right);
}

#endif
