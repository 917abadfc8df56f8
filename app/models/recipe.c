#include "models/recipe.h"

#include <math.h>

enum { USUAL_CONTEXT = 4096, USUAL_RANK = 16 };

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

const GkgNumberFormat *gkg_recipe_format(const GkgRecipe *recipe,
                                         const GkgModel *model) {
  const GkgNumberFormat *format =
      recipe->format ? recipe->format : model->format;
  return format && format->family != GKG_FORMAT_FLOAT ? format : NULL;
}

typedef struct {
  GkgRecipe *recipe;
  const GkgModel *model;
  GkgNotes *notes;
  GkgArena *arena;
} Choice;

#define ASSUME(choice, ...)                                                    \
  GKG_NOTE((choice)->notes, (choice)->arena, __VA_ARGS__)

static bool is_gguf(const Choice *choice) {
  const GkgNumberFormat *format = choice->recipe->format;
  return format ? format->family == GKG_FORMAT_GGUF : choice->model->is_gguf;
}

static void settle_engine(const Choice *choice) {
  GkgRecipe *recipe = choice->recipe;
  if (!recipe->engine) {
    const bool native =
        !recipe->training && (is_gguf(choice) || choice->model->is_gguf);
    recipe->engine = native ? GKG_LLAMA_CPP : GKG_TRANSFORMERS;
    if (!recipe->training) {
      ASSUME(choice, "%s runs it (--engine)",
             native ? "llama.cpp" : "transformers");
    }
  }
}

static void settle_dtype(const Choice *choice) {
  GkgRecipe *recipe = choice->recipe;
  const GkgModel *model = choice->model;
  if (recipe->dtype) {
    return;
  }
  const bool quantised = is_gguf(choice) || gkg_recipe_format(recipe, model);
  const bool is_wide = !model->dtype || model->dtype->bits > 16;
  const bool halved = recipe->engine == GKG_LLAMA_CPP ||
                      (recipe->engine == GKG_VLLM && recipe->automatic_dtype);
  if (is_wide && (halved || quantised)) {
    recipe->dtype = gkg_format_find("fp16");
    ASSUME(choice, "what is not quantised has 16 bits");
  } else if (model->dtype) {
    recipe->dtype = model->dtype;
    ASSUME(choice, "%s, as %s has it (--dtype)%s", model->dtype->name,
           model->dtype_origin,
           is_wide && recipe->engine == GKG_VLLM
               ? "; left to itself vLLM halves that, as --dtype auto does"
               : "");
  } else {
    recipe->dtype = gkg_format_find("fp32");
    ASSUME(choice, "fp32, as the model names no type (--dtype)");
  }
}

static void settle_format(const Choice *choice) {
  GkgRecipe *recipe = choice->recipe;
  const GkgModel *model = choice->model;
  const GkgNumberFormat *wanted = recipe->format;
  if (wanted && model->format && wanted->bits == model->format->bits &&
      wanted->family == model->format->family) {
    recipe->format = wanted = NULL; // The checkpoint says more than its name.
  }
  if ((recipe->training == GKG_FULL && model->format_origin) ||
      (recipe->engine == GKG_TRANSFORMERS && is_gguf(choice))) {
    recipe->format = recipe->dtype;
    ASSUME(choice, "the quantised weights are expanded to %s when loaded",
           recipe->dtype->name);
  } else if (recipe->training == GKG_QLORA && !wanted &&
             !model->format_origin) {
    recipe->format = gkg_format_find("nf4");
    ASSUME(choice, "the frozen weights are nf4, with double quantisation");
  } else if (wanted && wanted->family != GKG_FORMAT_FLOAT) {
    const long tenths = lrint(wanted->bits * 10);
    ASSUME(choice, "the weights are converted to %s, of about %ld.%ld bits%s",
           wanted->name, tenths / 10, tenths % 10,
           wanted->family == GKG_FORMAT_PACKED
               ? ", apart from the embeddings and the output layer"
               : "");
  } else if (!wanted && model->format) {
    ASSUME(choice, "the weights stay in %s (%s), which takes kernels for it",
           model->format->name, model->format_origin);
  }
}

static void settle_tokens(const Choice *choice) {
  GkgRecipe *recipe = choice->recipe;
  const double limit = choice->model->figures[GKG_POSITIONS];
  if (!recipe->context) {
    const bool whole =
        limit && (limit <= USUAL_CONTEXT || recipe->engine == GKG_VLLM);
    recipe->context = whole ? limit : USUAL_CONTEXT;
    if (whole || !limit) {
      ASSUME(choice, "a context of %.0f tokens%s (--context)", recipe->context,
             whole ? ", the model's limit" : "");
    } else {
      ASSUME(
          choice,
          "a context of %.0f tokens, not the model's limit of %.0f (--context)",
          recipe->context, limit);
    }
  }
  if (!recipe->batch) {
    recipe->batch = 1;
    ASSUME(choice, "%s (--batch)",
           recipe->engine == GKG_VLLM ? "room for one sequence of the full "
                                        "context, which vLLM needs to start"
                                      : "one sequence at a time");
  }
}

static void settle_devices(const Choice *choice) {
  GkgRecipe *recipe = choice->recipe;
  if (recipe->gpus > 1 && !recipe->tp && !recipe->pp && !recipe->training) {
    const bool by_tensor = recipe->engine == GKG_VLLM;
    *(by_tensor ? &recipe->tp : &recipe->pp) = recipe->gpus;
    ASSUME(choice, "the model is split over the devices as by --%s %.0f",
           by_tensor ? "tp" : "pp", recipe->gpus);
  }
  recipe->tp = fmax(recipe->tp, 1);
  recipe->pp = fmax(recipe->pp, 1);
  recipe->copies = fmax(floor(recipe->gpus / (recipe->tp * recipe->pp)), 1);
  if (recipe->copies > 1) {
    ASSUME(choice, "data parallelism over %.0f copies of the model",
           recipe->copies);
  }
  if (recipe->gpus > recipe->copies * recipe->tp * recipe->pp) {
    ASSUME(choice,
           "some devices stay idle, as --gpus is no multiple of tp times pp");
  }
  if (recipe->pp > 1) {
    ASSUME(choice, "the layers are dealt out evenly, and the figures are the "
                   "fullest device's");
  }
}

static void settle_training(const Choice *choice) {
  GkgRecipe *recipe = choice->recipe;
  recipe->optimiser = recipe->optimiser ? recipe->optimiser : &optimisers[0];
  ASSUME(choice, "%s", recipe->optimiser->meaning);
  if (!recipe->rank && recipe->training != GKG_FULL) {
    recipe->rank = USUAL_RANK;
    ASSUME(choice, "adapters of rank %d on every linear layer (--lora-rank)",
           USUAL_RANK);
  }
  if (!recipe->checkpointing) {
    ASSUME(choice, "no activation checkpointing (--checkpointing)");
  }
  if (recipe->copies > 1 && !recipe->zero) {
    ASSUME(choice, "ZeRO stage 0, so each copy holds everything (--zero)");
  } else if (recipe->copies == 1 && recipe->zero) {
    ASSUME(choice, "ZeRO saves nothing, with one copy of the model (--gpus)");
  }
  if (recipe->copies == 1) {
    ASSUME(choice, "at the low end, the optimiser steps during the backward "
                   "pass and keeps no gradients");
  }
  ASSUME(choice, "activations and logits range from a compiled model with a "
                 "chunked loss to an eager one with 32-bit logits");
}

static void settle_inference(const Choice *choice) {
  GkgRecipe *recipe = choice->recipe;
  if (recipe->engine == GKG_LLAMA_CPP) {
    recipe->kv_format =
        recipe->kv_format ? recipe->kv_format : gkg_format_find("fp16");
    ASSUME(
        choice,
        "every layer is on a GPU, and the token embeddings stay on the host");
  }
  recipe->kv_format = recipe->kv_format ? recipe->kv_format : recipe->dtype;
  if (choice->model->figures[GKG_KV_RANK]) {
    ASSUME(choice, "%s",
           recipe->engine == GKG_TRANSFORMERS
               ? "latent attention is cached as whole keys and values, as "
                 "transformers does"
               : "latent attention is cached compressed, and whole on each "
                 "tensor parallel device");
  }
}

void gkg_recipe_settle(GkgRecipe *recipe, const GkgModel *model,
                       GkgNotes *notes, GkgArena *arena) {
  const Choice choice = {recipe, model, notes, arena};
  settle_engine(&choice);
  settle_dtype(&choice);
  settle_format(&choice);
  settle_tokens(&choice);
  settle_devices(&choice);
  if (recipe->training) {
    settle_training(&choice);
  } else {
    settle_inference(&choice);
  }
}
