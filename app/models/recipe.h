// How a model is run or trained.
#ifndef GKG_MODELS_RECIPE_H
#define GKG_MODELS_RECIPE_H

#include "models/model.h"

typedef enum {
  GKG_ANY_ENGINE,
  GKG_TRANSFORMERS,
  GKG_VLLM,
  GKG_LLAMA_CPP
} GkgEngineKind;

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

/// What is 0 or NULL was not stated, until gkg_recipe_settle.
typedef struct {
  GkgEngineKind engine;
  GkgTraining training;
  const GkgNumberFormat *dtype;  ///< To compute in.
  const GkgNumberFormat *format; ///< To convert the weights to, if any.
  const GkgNumberFormat *kv_format;
  const GkgOptimiser *optimiser;
  double context, batch, tp, pp, gpus, sequence_limit, rank, zero;
  double copies; ///< Of the model, for data parallelism. Never stated.
  bool checkpointing;
  bool automatic_dtype; ///< The engine chooses.
} GkgRecipe;

/// The format that the weights have on the device, or NULL for floats.
const GkgNumberFormat *gkg_recipe_format(const GkgRecipe *recipe,
                                         const GkgModel *model);

/// Fills in what was not stated, and notes each choice.
void gkg_recipe_settle(GkgRecipe *recipe, const GkgModel *model,
                       GkgNotes *notes, GkgArena *arena);

#endif
