#include "actions/placement.h"

#include "actions/placement_links.h"

#include <string.h>

/// Costs are compared in this order, and the lowest wins.
enum {
  LAST_RESORT,
  UNLIKE,
  UNEVEN,
  CONCERNS,
  WORST_LINK,
  ALL_LINKS,
  SIZE,
  LEFT_OVER,
  FIRST,
  COSTS
};

typedef struct {
  uint64_t of[COSTS];
} Cost;

/// The candidates of one group on one host, the best first.
typedef struct {
  GkgCandidate *first;
  size_t count, taken;
  Cost cost;
} Host;

typedef struct {
  GkgCandidates *candidates;
  bool alike; ///< A group is a pool's like devices, and not the whole pool.
  size_t next;
  GKG_VECTOR(Host) hosts; ///< Of the current group.
} Groups;

static int compare_rows(const uint64_t *left, const uint64_t *right,
                        size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (left[i] != right[i]) {
      return left[i] < right[i] ? -1 : 1;
    }
  }
  return 0;
}

enum { GROUP_KEYS = 3, HOST_KEYS = 4, ALL_KEYS = 7 };

static int compare_by(const GkgCandidate *left, const GkgCandidate *right,
                      bool alike, size_t key_count) {
  uint64_t keys[2][ALL_KEYS];
  for (size_t side = 0; side < 2; ++side) {
    const GkgCandidate *one = side ? right : left;
    const uint64_t row[ALL_KEYS] = {
        one->pool,  alike ? one->model : 0, alike ? one->size : 0,
        one->host,  one->concerns,          one->size,
        one->device};
    memcpy(keys[side], row, sizeof row);
  }
  return compare_rows(keys[0], keys[1], key_count);
}

static int compare_candidates(const void *left, const void *right,
                              void *groups) {
  return compare_by(left, right, ((const Groups *)groups)->alike, ALL_KEYS);
}

static GkgStatus start_groups(Groups *groups, bool alike, GkgError *error) {
  GkgCandidates *candidates = groups->candidates;
  groups->alike = alike;
  groups->next = groups->hosts.count = 0;
  if (candidates->count) {
    qsort_r(candidates->items, candidates->count, sizeof(GkgCandidate),
            compare_candidates, groups);
  }
  return GKG_RESERVE(groups->hosts, candidates->count)
             ? GKG_OK
             : GKG_OUT_OF_MEMORY(error);
}

static bool next_group(Groups *groups) {
  groups->hosts.count = 0;
  Host *host = NULL;
  for (; groups->next < groups->candidates->count; ++groups->next) {
    GkgCandidate *candidate = &groups->candidates->items[groups->next];
    if (host && compare_by(host->first, candidate, groups->alike, GROUP_KEYS)) {
      break;
    }
    if (!host || compare_by(host->first, candidate, groups->alike, HOST_KEYS)) {
      host = &groups->hosts.items[groups->hosts.count++];
      *host = (Host){candidate};
    }
    ++host->count;
  }
  return host != NULL;
}

/// Puts the host's best `taken` candidates first, and adds what they cost.
static void add_cost(Cost *cost, Host *host, size_t taken) {
  const GkgSpread spread = gkg_links_arrange(host->first, host->count, taken);
  if (spread.worst > cost->of[WORST_LINK]) {
    cost->of[WORST_LINK] = spread.worst;
  }
  cost->of[ALL_LINKS] += spread.total;
  cost->of[LEFT_OVER] += host->count - taken;
  for (size_t i = 0; i < taken; ++i) {
    const GkgCandidate *candidate = &host->first[i];
    cost->of[LAST_RESORT] |= candidate->last_resort;
    cost->of[CONCERNS] += candidate->concerns;
    if (candidate->size > cost->of[SIZE]) {
      cost->of[SIZE] = candidate->size;
    }
    cost->of[FIRST] += candidate->device;
  }
}

static int compare_costs(const void *left, const void *right) {
  return compare_rows(((const Host *)left)->cost.of,
                      ((const Host *)right)->cost.of, COSTS);
}

static int compare_counts(const void *left, const void *right) {
  const Host *hosts[] = {left, right};
  const uint64_t keys[2][2] = {{hosts[1]->count, hosts[0]->first->device},
                               {hosts[0]->count, hosts[1]->first->device}};
  return compare_rows(keys[0], keys[1], 2);
}

/// Takes `each` devices from the `wanted` cheapest of `hosts`, which then come
/// first.
static bool take_from_best(Host *hosts, size_t count, size_t wanted,
                           size_t each) {
  for (size_t i = 0; i < count; ++i) {
    hosts[i].cost = (Cost){{hosts[i].count < each ? UINT64_MAX : 0}};
    add_cost(&hosts[i].cost, &hosts[i], hosts[i].count < each ? 0 : each);
  }
  qsort(hosts, count, sizeof *hosts, compare_costs);
  for (size_t i = 0; i < wanted; ++i) {
    hosts[i].taken = each;
  }
  return !wanted || hosts[wanted - 1].count >= each;
}

static bool spread_evenly(Host *hosts, size_t count, GkgShape shape) {
  const size_t each = shape.devices / shape.hosts;
  const size_t fuller = shape.devices % shape.hosts;
  return take_from_best(hosts, count, fuller, each + 1) &&
         take_from_best(hosts + fuller, count - fuller, shape.hosts - fuller,
                        each);
}

/// Deals devices round the largest hosts.
static bool spread_unevenly(Host *hosts, size_t count, GkgShape shape) {
  qsort(hosts, count, sizeof *hosts, compare_counts);
  size_t left = shape.devices;
  for (size_t round = 1; left && round <= hosts[0].count; ++round) {
    for (size_t i = 0; left && i < shape.hosts && hosts[i].count >= round;
         ++i) {
      hosts[i].taken = round;
      --left;
    }
  }
  return left == 0;
}

/// On success the hosts that are used come first.
static bool place_in_group(Groups *groups, GkgShape shape, Cost *cost) {
  Host *hosts = groups->hosts.items;
  const size_t count = groups->hosts.count;
  if (count < shape.hosts) {
    return false;
  }
  *cost = (Cost){{[UNLIKE] = !groups->alike}};
  cost->of[UNEVEN] = !spread_evenly(hosts, count, shape);
  if (cost->of[UNEVEN] && !spread_unevenly(hosts, count, shape)) {
    return false;
  }
  for (size_t i = 0; i < shape.hosts; ++i) {
    add_cost(cost, &hosts[i], hosts[i].taken);
  }
  return true;
}

static GkgStatus try_groups(Groups *groups, bool alike, GkgShape shape,
                            Cost *best, GkgPlacement *placement,
                            GkgError *error) {
  GKG_TRY(start_groups(groups, alike, error));
  for (Cost cost; next_group(groups);) {
    if (!place_in_group(groups, shape, &cost) ||
        compare_rows(cost.of, best->of, COSTS) >= 0) {
      continue;
    }
    *best = cost;
    placement->unlike = cost.of[UNLIKE];
    placement->uneven = cost.of[UNEVEN];
    placement->devices.count = 0;
    for (size_t h = 0; h < shape.hosts; ++h) {
      const Host *host = &groups->hosts.items[h];
      for (size_t i = 0; i < host->taken; ++i) {
        GKG_TRY(GKG_PUSH(placement->devices, error, host->first[i].device));
      }
    }
  }
  return GKG_OK;
}

static int compare_devices(const void *left, const void *right) {
  const uint64_t devices[] = {*(const size_t *)left, *(const size_t *)right};
  return compare_rows(&devices[0], &devices[1], 1);
}

GkgStatus gkg_place(GkgCandidates *candidates, GkgShape shape,
                    GkgPlacement *placement, GkgError *error) {
  *placement = (GkgPlacement){0};
  if (!shape.hosts || shape.devices < shape.hosts) {
    return GKG_OK;
  }
  Groups groups = {candidates};
  Cost best = {{UINT64_MAX}};
  GkgStatus status = try_groups(&groups, true, shape, &best, placement, error);
  if (status == GKG_OK && best.of[LAST_RESORT]) {
    status = try_groups(&groups, false, shape, &best, placement, error);
  }
  if (placement->devices.count) {
    qsort(placement->devices.items, placement->devices.count, sizeof(size_t),
          compare_devices);
  }
  free(groups.hosts.items);
  return status;
}

GkgStatus gkg_fewest_hosts(GkgCandidates *candidates, size_t devices,
                           size_t *hosts, GkgError *error) {
  Groups groups = {candidates};
  *hosts = 0;
  const GkgStatus status = start_groups(&groups, false, error);
  while (status == GKG_OK && next_group(&groups)) {
    qsort(groups.hosts.items, groups.hosts.count, sizeof(Host), compare_counts);
    size_t used = 0;
    size_t held = 0;
    while (held < devices && used < groups.hosts.count) {
      held += groups.hosts.items[used++].count;
    }
    if (held >= devices && (!*hosts || used < *hosts)) {
      *hosts = used;
    }
  }
  free(groups.hosts.items);
  return status;
}
