// Sizes in bytes, as people write and read them.
#ifndef GKG_COMMON_SIZE_H
#define GKG_COMMON_SIZE_H

#include "base/status.h"

typedef struct {
  char text[32];
} GkgSizeText;

/// Reads a number and a unit. K, Ki and KiB are binary and KB is decimal,
/// likewise M, G, T and P, in any case; B is bytes. Part of a byte counts as a
/// whole one. The result is below 2^63.
GKG_NODISCARD GkgStatus gkg_size_parse(const char *text, uint64_t *bytes,
                                       GkgError *error);

/// In binary units, rounded down to two decimals: "79.17 GiB".
GkgSizeText gkg_size_text(uint64_t bytes);

/// As gkg_size_text, with the digits that it takes to tell `bytes` from
/// `other`.
GkgSizeText gkg_size_text_beside(uint64_t bytes, uint64_t other);

/// As gkg_size_parse reads it, and never more than `bytes`: "81079MiB".
GkgSizeText gkg_size_argument(uint64_t bytes);

#endif
