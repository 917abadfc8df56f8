// How a model is run or trained.
#ifndef GKG_MODELS_RECIPE_H
#define GKG_MODELS_RECIPE_H

#include "models/formats.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum { GKG_TRANSFORMERS, GKG_VLLM, GKG_LLAMA_CPP } GkgEngineKind;

typedef enum { GKG_INFER, GKG_FULL, GKG_LORA, GKG_QLORA } GkgTraining;

typedef struct {
  const char *name;
  /// Bytes of state for each trained parameter, where weights have 16 bits.
  double least, most;
  double with_fp32; ///< And where they have 32, and need no master copy.
  const char *meaning;
} GkgOptimiser;

/// The optimiser at `index`, or NULL past the last. The first is the default.
const GkgOptimiser *gkg_optimiser_at(size_t index);

#endif
