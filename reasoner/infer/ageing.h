// How much an assertion is worth: its source's trust, and its freshness.
#ifndef GKG_INFER_AGEING_H
#define GKG_INFER_AGEING_H

#include "infer/sources.h"

#include <gkg/step.h>

typedef struct {
  int64_t fresh_seconds, expiry_seconds;
} GkgLifetime;

typedef struct {
  bool timed; ///< Whether there is an `as_of`. Without one, nothing ages.
  int64_t as_of;
  GkgTuples properties; ///< Those that age, in the order of `lifetimes`.
  GKG_VECTOR(GkgLifetime) lifetimes;
} GkgAgeing;

/// Forgets the lifetimes, and keeps the time.
void gkg_ageing_reset(GkgAgeing *ageing);

/// Reads each property's gkg:freshFor and gkg:expiresAfter.
GKG_NODISCARD GkgStatus gkg_ageing_load(GkgEngine *engine, GkgError *error);

/// Moves the time, and marks as changed the readings that expire or come back.
/// With `fading`, it also marks those whose freshness changes.
void gkg_ageing_set_time(GkgEngine *engine, int64_t as_of, bool fading);

/// Marks as changed the assertions whose time or trust has changed.
GKG_NODISCARD GkgStatus gkg_ageing_spread(GkgEngine *engine, GkgError *error);

static inline bool gkg_ageing_applies(const GkgAgeing *ageing,
                                      GkgTerm property) {
  return gkg_tuples_has(&ageing->properties, &property);
}

/// In millionths. Only an expired assertion has 0.
GKG_NODISCARD GkgStatus gkg_ageing_freshness(GkgEngine *engine,
                                             const GkgQuad *quad,
                                             uint32_t *freshness,
                                             GkgError *error);

/// In millionths.
GKG_NODISCARD GkgStatus gkg_ageing_trust(GkgEngine *engine, const GkgQuad *quad,
                                         uint32_t *trust, GkgError *error);

/// Reads a number from 0 to 1 as millionths, rounding down.
bool gkg_millionths_read(const GkgTerms *terms, GkgTerm term, uint32_t *value);

static inline uint32_t gkg_millionths_times(uint32_t left, uint32_t right) {
  return (uint32_t)((uint64_t)left * right / GKG_CERTAIN);
}

/// Fails with the place of `quad`, whose object is not `expected`.
GkgStatus gkg_refuse_value(const GkgEngine *engine, const GkgQuad *quad,
                           const char *expected, GkgError *error);

#endif
