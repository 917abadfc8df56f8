#include "models/recipe.h"

#include "base/status.h"

static const GkgOptimiser optimisers[] = {
    {"adamw", 4, 12, 8,
     "AdamW, from 16-bit moments to 32-bit moments with a 32-bit master copy; "
     "--optimizer adamw-bf16 or adamw-mixed says which"},
    {"adamw-bf16", 4, 4, 4, "AdamW with 16-bit moments and no master copy"},
    {"adamw-mixed", 12, 12, 8,
     "AdamW with 32-bit moments and a 32-bit master copy"},
    {"adamw-8bit", 2, 6, 2,
     "AdamW with 8-bit moments, with or without a 32-bit master copy"},
    {"paged-adamw-8bit", 0, 6, 2,
     "AdamW with 8-bit moments, which may be paged out to the host"},
    {"adafactor", 0, 4, 0,
     "Adafactor without momentum, with or without a 32-bit master copy"},
    {"sgd", 0, 8, 4, "SGD, with or without momentum and a 32-bit master copy"},
    {"offload", 0, 0, 0, "an optimiser whose state is in the host's memory"},
};

const GkgOptimiser *gkg_optimiser_at(size_t index) {
  return index < GKG_COUNT(optimisers) ? &optimisers[index] : NULL;
}
