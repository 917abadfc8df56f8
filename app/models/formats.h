// The ways in which a model's numbers are stored.
#ifndef GKG_MODELS_FORMATS_H
#define GKG_MODELS_FORMATS_H

#include <stddef.h>

typedef enum {
  GKG_FORMAT_FLOAT,  ///< Also a type to compute in.
  GKG_FORMAT_PACKED, ///< For the linear layers; the rest stays in floats.
  GKG_FORMAT_GGUF,   ///< One of llama.cpp's mixes of block types.
} GkgFormatFamily;

typedef struct {
  const char *name;
  GkgFormatFamily family;
  double bits; ///< For each value, with its share of the scales.
  /// A GGUF mix keeps some value and down projections, and the output layer,
  /// in larger blocks. 0 where it does not.
  double sensitive_bits, output_bits;
} GkgNumberFormat;

/// The format at `index`, or NULL past the last.
const GkgNumberFormat *gkg_format_at(size_t index);

/// Finds a format by any of its names, in any case. NULL if there is none.
const GkgNumberFormat *gkg_format_find(const char *name);

#endif
