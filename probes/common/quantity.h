// Counts, times and rates that span many powers of ten, as people write and
// read them. Nothing here depends on the locale.
#ifndef GKG_COMMON_QUANTITY_H
#define GKG_COMMON_QUANTITY_H

#include "base/buffer.h"

/// Reads the unsigned number that starts `text`, such as 1.5 or 2e12, times
/// 10^`scale`. Returns its length, or 0 if there is none.
size_t gkg_quantity_read(const char *text, int scale, double *value);

/// Reads such a number after any sign, and returns what follows it; NULL if
/// `text` starts with none.
const char *gkg_quantity_read_signed(const char *text, double *value);

/// Appends the fewest digits that read back as `value`, without an exponent.
/// `value` is finite and not negative.
void gkg_quantity_add_exact(GkgBuffer *text, double value);

/// Appends `value`, which is finite, to three significant digits: "0.0833".
void gkg_quantity_add(GkgBuffer *text, double value);

/// As gkg_quantity_add, with a decimal prefix before `unit`: "19.5 TFLOP/s".
void gkg_quantity_add_prefixed(GkgBuffer *text, double value, const char *unit);

/// As gkg_quantity_add, in a unit from "ns" to "d".
void gkg_quantity_add_time(GkgBuffer *text, double seconds);

#endif
