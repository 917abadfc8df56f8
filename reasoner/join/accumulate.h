// The running value of one aggregate in one group.
#ifndef GKG_JOIN_ACCUMULATE_H
#define GKG_JOIN_ACCUMULATE_H

#include "join/expr.h"

/// Starts as {0}.
typedef struct {
  uint64_t count;
  int64_t sum;
  GkgTerm term;
  bool failed;
  struct GkgAccumulatorRest *rest; ///< Whatever does not fit above.
} GkgAccumulator;

/// Takes in one value, GKG_ANY for an error. The caller has applied DISTINCT.
/// COUNT(*) is given GKG_TRUE. Only SAMPLE and GROUP_CONCAT depend on order.
GKG_NODISCARD GkgStatus gkg_accumulator_add(const GkgExprScope *scope,
                                            const GkgAggregate *aggregate,
                                            GkgAccumulator *accumulator,
                                            GkgTerm value);

/// Gives the aggregate's value, or GKG_ANY for an error.
GKG_NODISCARD GkgStatus gkg_accumulator_value(const GkgExprScope *scope,
                                              const GkgAggregate *aggregate,
                                              const GkgAccumulator *accumulator,
                                              GkgTerm *value);

void gkg_accumulator_free(GkgAccumulator *accumulator);

#endif
