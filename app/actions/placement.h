// Picks devices for a job among those that the rules allow.
#ifndef GKG_ACTIONS_PLACEMENT_H
#define GKG_ACTIONS_PLACEMENT_H

#include "base/vector.h"

/// The distance between devices that no link is known to join.
enum { GKG_UNLINKED = 1 << 16 };

/// Two devices are linked when both have a link of one id.
typedef struct {
  uint32_t id, distance;
  const char *kind; ///< May be NULL.
} GkgLink;

typedef struct {
  const GkgLink *items; ///< By id.
  size_t count;
} GkgLinks;

/// A device in one of its pools. Equal numbers mean the same pool, host or
/// model.
typedef struct {
  size_t device; ///< Where all else is equal, the lowest is taken.
  uint32_t pool, host, model;
  bool last_resort;  ///< Its pool is used only if no other will do.
  unsigned concerns; ///< How much speaks against it.
  uint64_t size;     ///< Its memory.
  GkgLinks links;
} GkgCandidate;

typedef GKG_VECTOR(GkgCandidate) GkgCandidates;

typedef struct {
  size_t devices, hosts; ///< Both at least 1. Every host gets a device.
} GkgShape;

typedef struct {
  GKG_VECTOR(size_t) devices; ///< In order. Empty if there is no placement.
  bool unlike;                ///< The devices differ in model or size.
  bool uneven;                ///< The hosts' shares differ by more than one.
} GkgPlacement;

/// Places `shape` within one pool. It prefers, in this order, like devices, an
/// even spread, few concerns, short links, small devices, and hosts with few
/// devices left over. It reorders `candidates`. The caller frees
/// `placement->devices.items`.
GKG_NODISCARD GkgStatus gkg_place(GkgCandidates *candidates, GkgShape shape,
                                  GkgPlacement *placement, GkgError *error);

/// The fewest hosts that hold so many devices of one pool, or 0 if none do. It
/// reorders `candidates`.
GKG_NODISCARD GkgStatus gkg_fewest_hosts(GkgCandidates *candidates,
                                         size_t devices, size_t *hosts,
                                         GkgError *error);

#endif
