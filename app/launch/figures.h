// The figures that a command reports of itself, in a file.
#ifndef GKG_LAUNCH_FIGURES_H
#define GKG_LAUNCH_FIGURES_H

#include "actions/lookup.h"

typedef struct {
  GkgAmount elapsed_ns, communication_ns;
  char throughput[32]; ///< An xsd:double, or empty.
  char unit[48];       ///< Of the throughput; may be empty.
} GkgFigures;

/// Reads lines of a key and a value, or a flat JSON object, of which the last
/// value of a key counts. `wall_ns` is how long the command ran. On failure,
/// and for empty text, no figure is known.
GKG_NODISCARD GkgStatus gkg_figures_parse(const char *text, uint64_t wall_ns,
                                          GkgFigures *figures, GkgError *error);

/// As gkg_figures_parse, from a file in any Unicode form, which may be absent.
GKG_NODISCARD GkgStatus gkg_figures_read(const char *path, uint64_t wall_ns,
                                         GkgFigures *figures, GkgError *error);

#endif
