#include "base/budget.h"

#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SAMPLE_EVERY_NS = 4000000 };

int64_t gkg_monotonic_ns(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/// 0 where the system does not say.
static size_t resident_bytes(void) {
  char text[128] = "";
  const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return 0;
  }
  const ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  char *second = text;
  (void)strtoull(text, &second, 10);
  return length > 0 ? strtoull(second, NULL, 10) * (size_t)getpagesize() : 0;
}

GkgBudget gkg_budget_start(GkgLimits limits) {
  const int64_t now = gkg_monotonic_ns();
  return (GkgBudget){.limits = limits, .started_ns = now, .sampled_ns = now};
}

GkgStatus gkg_budget_check(GkgBudget *budget, GkgError *error) {
  const GkgLimits limits = budget->limits;
  const int64_t now = gkg_monotonic_ns();
  if (limits.seconds > 0 &&
      (double)(now - budget->started_ns) > limits.seconds * 1e9) {
    gkg_error_set(error, GKG_OVER_LIMIT, "stopped at the time limit of %g s",
                  limits.seconds);
    gkg_error_help(error, "narrow the patterns, or raise --timeout");
    return GKG_OVER_LIMIT;
  }
  if (budget->demand.is_wanted && now - budget->asked_ns > SAMPLE_EVERY_NS) {
    budget->asked_ns = now;
    if (!budget->demand.is_wanted(budget->demand.context)) {
      return GKG_FAIL(error, GKG_OVER_LIMIT, "stopped, as nobody waits for it");
    }
  }
  // The baseline is taken at the first check, so short work never pays for it.
  if (limits.memory_bytes && !budget->baseline_bytes) {
    budget->baseline_bytes = resident_bytes();
  } else if (limits.memory_bytes &&
             now - budget->sampled_ns > SAMPLE_EVERY_NS) {
    budget->sampled_ns = now;
    const size_t used = resident_bytes();
    if (used > budget->baseline_bytes &&
        used - budget->baseline_bytes > limits.memory_bytes) {
      gkg_error_set(error, GKG_OVER_LIMIT,
                    "stopped at the memory limit of %.0f MiB",
                    (double)limits.memory_bytes / (1 << 20));
      gkg_error_help(error, "narrow the patterns, or raise --max-memory");
      return GKG_OVER_LIMIT;
    }
  }
  return GKG_OK;
}
