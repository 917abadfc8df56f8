#include "actions/placement_links.h"

#include <string.h>

/// Every choice among 16 devices takes fewer steps. On a larger host the best
/// found by then is used.
enum { MOST_DEVICES = 64, MOST_STEPS = 1 << 16 };

typedef struct {
  uint32_t distances[MOST_DEVICES][MOST_DEVICES];
  uint32_t shortest;
  size_t count, taken;
  size_t settled; ///< The first so many are taken whatever their links.
  size_t trial[MOST_DEVICES], best[MOST_DEVICES];
  GkgSpread spread; ///< Of `best`.
  size_t steps;
} Choice;

const GkgLink *gkg_links_shared(GkgLinks left, GkgLinks right) {
  size_t r = 0;
  for (size_t l = 0; l < left.count; ++l) {
    while (r < right.count && right.items[r].id < left.items[l].id) {
      ++r;
    }
    if (r < right.count && right.items[r].id == left.items[l].id) {
      return &left.items[l];
    }
  }
  return NULL;
}

static uint64_t pairs(size_t count) {
  return (uint64_t)count * (count - 1) / 2;
}

static bool can_improve(const Choice *choice, GkgSpread spread, size_t chosen) {
  const uint64_t total =
      spread.total + (pairs(choice->taken) - pairs(chosen)) * choice->shortest;
  return spread.worst < choice->spread.worst ||
         (spread.worst == choice->spread.worst && total < choice->spread.total);
}

static void extend(Choice *choice, size_t chosen, GkgSpread spread) {
  if (chosen == choice->taken) {
    memcpy(choice->best, choice->trial, chosen * sizeof *choice->best);
    choice->spread = spread;
    return;
  }
  const size_t last = chosen < choice->settled
                          ? chosen
                          : choice->count - (choice->taken - chosen);
  for (size_t next = chosen ? choice->trial[chosen - 1] + 1 : 0;
       next <= last && ++choice->steps < MOST_STEPS; ++next) {
    GkgSpread wider = spread;
    for (size_t i = 0; i < chosen; ++i) {
      const uint32_t distance = choice->distances[next][choice->trial[i]];
      wider.worst = distance > wider.worst ? distance : wider.worst;
      wider.total += distance;
    }
    if (can_improve(choice, wider, chosen + 1)) {
      choice->trial[chosen] = next;
      extend(choice, chosen + 1, wider);
    }
  }
}

static void measure(Choice *choice, const GkgCandidate *candidates) {
  choice->shortest = UINT32_MAX;
  for (size_t i = 0; i < choice->count; ++i) {
    for (size_t j = 0; j < i; ++j) {
      const GkgLink *link =
          gkg_links_shared(candidates[i].links, candidates[j].links);
      const uint32_t distance = link ? link->distance : GKG_UNLINKED;
      choice->distances[i][j] = distance;
      choice->shortest =
          distance < choice->shortest ? distance : choice->shortest;
    }
  }
}

GkgSpread gkg_links_arrange(GkgCandidate *candidates, size_t count,
                            size_t taken) {
  if (taken < 2) {
    return (GkgSpread){0};
  }
  if (taken > MOST_DEVICES) {
    return (GkgSpread){GKG_UNLINKED, pairs(taken) * GKG_UNLINKED};
  }
  Choice choice = {.taken = taken, .spread = {UINT64_MAX}};
  const unsigned concerns = candidates[taken - 1].concerns;
  for (; choice.count < count && choice.count < MOST_DEVICES &&
         candidates[choice.count].concerns <= concerns;
       ++choice.count) {
    choice.settled += candidates[choice.count].concerns < concerns;
  }
  measure(&choice, candidates);
  extend(&choice, 0, (GkgSpread){0});
  for (size_t i = 0; i < taken; ++i) {
    const GkgCandidate chosen = candidates[choice.best[i]];
    memmove(&candidates[i + 1], &candidates[i],
            (choice.best[i] - i) * sizeof chosen);
    candidates[i] = chosen;
  }
  return choice.spread;
}
