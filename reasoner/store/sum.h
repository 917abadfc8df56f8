// A sum of numbers that does not depend on their order.
#ifndef GKG_STORE_SUM_H
#define GKG_STORE_SUM_H

#include "store/number.h"

/// Starts as {0}. Floats and doubles are summed exactly too, and rounded last.
typedef struct {
  GkgNumber exact;
  GkgBuffer long_text; ///< What `exact` borrows when it is long.
  struct GkgRealSum *reals;
} GkgSum;

/// `scratch` is used only during the call.
GKG_NODISCARD GkgStatus gkg_sum_add(GkgSum *sum, const GkgNumber *number,
                                    GkgArena *scratch, GkgError *error);

/// The total with `extra` added, in the widest type that was given.
GKG_NODISCARD GkgStatus gkg_sum_total(const GkgSum *sum, int64_t extra,
                                      GkgArena *arena, GkgNumber *total,
                                      GkgError *error);

void gkg_sum_free(GkgSum *sum);

#endif
