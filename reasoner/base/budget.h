// Holds long work to its time and memory limits.
#ifndef GKG_BASE_BUDGET_H
#define GKG_BASE_BUDGET_H

#include "base/status.h"

#include <stdbool.h>

/// Asked every few milliseconds whether the work is still wanted. {0} is not
/// asked.
typedef struct {
  bool (*is_wanted)(void *context);
  void *context;
} GkgDemand;

/// {0} is a budget without limits.
typedef struct {
  GkgLimits limits;
  int64_t started_ns;
  int64_t sampled_ns; ///< When memory was last measured.
  size_t baseline_bytes;
  uint32_t ticks;
  GkgDemand demand;
  int64_t asked_ns;
} GkgBudget;

GkgBudget gkg_budget_start(GkgLimits limits);

/// GKG_OVER_LIMIT once a limit is passed, or the work is not wanted.
GKG_NODISCARD GkgStatus gkg_budget_check(GkgBudget *budget, GkgError *error);

/// As gkg_budget_check, but cheap enough for an inner loop.
static inline GkgStatus gkg_budget_tick(GkgBudget *budget, GkgError *error) {
  return __builtin_expect(++budget->ticks & 0xfff, 1)
             ? GKG_OK
             : gkg_budget_check(budget, error);
}

/// Nanoseconds on a clock that never steps back.
int64_t gkg_monotonic_ns(void);

#endif
