// The tensors of a transformer, from its figures or from their names.
#include "models/architectures.h"

#include <math.h>
#include <string.h>

/// After the first failure `status` stays set.
typedef struct {
  GkgModelReader *reader;
  const double *size;
  unsigned traits;
  int layer;
  GkgStatus status;
} Builder;

static void add(Builder *builder, GkgTensor tensor) {
  GkgModelReader *reader = builder->reader;
  tensor.layer = builder->layer;
  if (builder->status == GKG_OK && tensor.values > 0) {
    builder->status = GKG_PUSH(reader->shapes, reader->error, tensor);
  }
}

static void add_small(Builder *builder, double values) {
  add(builder,
      (GkgTensor){GKG_TENSOR_SMALL, .values = values, .replicated = true});
}

static void add_norms(Builder *builder, double count) {
  add_small(builder, count * builder->size[GKG_HIDDEN] *
                         (builder->traits & GKG_HAS_NORM_BIAS ? 2 : 1));
}

/// Adds `copies` matrices, which are experts if there are several.
static void add_matrices(Builder *builder, const char *name, double inputs,
                         double outputs, double copies) {
  builder->reader->model->adapter_size += copies * (inputs + outputs);
  add(builder,
      (GkgTensor){copies > 1 ? GKG_TENSOR_EXPERT : GKG_TENSOR_LINEAR,
                  .values = copies * inputs * outputs, .name = name,
                  .replicated = strstr(name, "_a_proj"),
                  .sensitive = strstr(name, ".v_") || strstr(name, ".down_")});
}

static void add_latent_attention(Builder *builder) {
  const double *size = builder->size;
  const double hidden = size[GKG_HIDDEN];
  const double heads = size[GKG_HEADS];
  const double rank = size[GKG_QUERY_RANK];
  if (rank) {
    add_matrices(builder, "self_attn.q_a_proj", hidden, rank, 1);
  }
  add_matrices(builder, rank ? "self_attn.q_b_proj" : "self_attn.q_proj",
               rank ? rank : hidden, heads * size[GKG_KEY_SIZE], 1);
  add_matrices(builder, "self_attn.kv_a_proj_with_mqa", hidden,
               size[GKG_KV_RANK] + size[GKG_ROTARY_SIZE], 1);
  add_matrices(builder, "self_attn.kv_b_proj", size[GKG_KV_RANK],
               heads * (size[GKG_PLAIN_KEY_SIZE] + size[GKG_VALUE_SIZE]), 1);
  add_matrices(builder, "self_attn.o_proj", heads * size[GKG_VALUE_SIZE],
               hidden, 1);
  add_small(builder, rank + size[GKG_KV_RANK]);
}

static void add_attention(Builder *builder) {
  const double *size = builder->size;
  const unsigned traits = builder->traits;
  const double hidden = size[GKG_HIDDEN];
  const double queries = size[GKG_HEADS] * size[GKG_KEY_SIZE];
  const double keys = size[GKG_KV_HEADS] * size[GKG_KEY_SIZE];
  add_matrices(builder, "self_attn.q_proj", hidden, queries, 1);
  add_matrices(builder, "self_attn.k_proj", hidden, keys, 1);
  add_matrices(builder, "self_attn.v_proj", hidden, keys, 1);
  add_matrices(builder, "self_attn.o_proj", queries, hidden, 1);
  if (traits & GKG_HAS_QKV_BIAS) {
    add_small(builder, queries + 2 * keys);
  } else if (size[GKG_ATTENTION_BIAS]) {
    add_small(builder, queries + 2 * keys + hidden);
  }
  add_small(builder, traits & GKG_HAS_HEAD_NORMS ? 2 * size[GKG_KEY_SIZE] : 0);
  add_small(builder, traits & GKG_HAS_WIDE_NORMS ? queries + keys : 0);
  add_small(builder, traits & GKG_HAS_SINKS ? size[GKG_HEADS] : 0);
}

#define MLP_NAMES(prefix)                                                      \
  ((const char *const[]){prefix "gate_proj", prefix "up_proj",                 \
                         prefix "down_proj"})

static void add_mlp(Builder *builder, const char *const names[3], double inner,
                    double copies) {
  const double hidden = builder->size[GKG_HIDDEN];
  const bool gated = !(builder->traits & GKG_HAS_PLAIN_MLP);
  if (gated) {
    add_matrices(builder, names[0], hidden, inner, copies);
  }
  add_matrices(builder, names[1], hidden, inner, copies);
  add_matrices(builder, names[2], inner, hidden, copies);
  add_small(builder, builder->size[GKG_MLP_BIAS] * copies *
                         ((gated ? 2 : 1) * inner + hidden));
}

static void add_experts(Builder *builder) {
  const double *size = builder->size;
  add_small(builder,
            size[GKG_EXPERTS] * (size[GKG_HIDDEN] + size[GKG_MLP_BIAS]));
  add_mlp(builder, MLP_NAMES("mlp.experts.0."), size[GKG_EXPERT_INNER],
          size[GKG_EXPERTS]);
  if (size[GKG_SHARED_EXPERTS]) {
    add_mlp(builder, MLP_NAMES("mlp.shared_experts."),
            size[GKG_SHARED_EXPERTS] * size[GKG_EXPERT_INNER], 1);
  }
  if (size[GKG_SHARED_INNER]) {
    add_mlp(builder, MLP_NAMES("mlp.shared_expert."), size[GKG_SHARED_INNER],
            1);
    add_small(builder, size[GKG_HIDDEN]);
  }
}

static void add_ends(Builder *builder) {
  const double *size = builder->size;
  const double hidden = size[GKG_HIDDEN];
  const double table = size[GKG_VOCABULARY] * hidden;
  add(builder, (GkgTensor){GKG_TENSOR_EMBEDDING, .values = table});
  if (builder->traits & GKG_HAS_POSITION_TABLE) {
    add_small(builder, (size[GKG_POSITIONS] + size[GKG_TOKEN_TYPES]) * hidden);
  }
  add_norms(builder, builder->traits & GKG_HAS_EMBEDDING_NORM ? 2 : 1);
  if (builder->traits & GKG_HAS_POOLER) {
    add_small(builder, (hidden + 1) * hidden);
  } else if (!size[GKG_TIED]) {
    add(builder, (GkgTensor){GKG_TENSOR_OUTPUT, .values = table});
  }
}

GkgStatus gkg_architecture_build(GkgModelReader *reader, unsigned traits) {
  const double *size = reader->model->figures;
  Builder builder = {reader, size, traits, GKG_NO_LAYER};
  add_ends(&builder);
  for (builder.layer = 0; builder.layer < size[GKG_LAYERS]; ++builder.layer) {
    add_norms(&builder, traits & GKG_HAS_POST_NORMS ? 4 : 2);
    if (traits & GKG_HAS_LATENT_ATTENTION) {
      add_latent_attention(&builder);
    } else {
      add_attention(&builder);
    }
    if (reader->model->layers[builder.layer].sparse) {
      add_experts(&builder);
    } else {
      add_mlp(&builder, MLP_NAMES("mlp."), size[GKG_INNER], 1);
    }
  }
  return builder.status;
}

enum { DEPTH, WIDTH, INNER, IMAGE, PATCH, TOWER_FIGURES };

GkgStatus gkg_architecture_add_vision(GkgModelReader *reader,
                                      const GkgItem *vision) {
  static const char *const keys[TOWER_FIGURES] = {
      "num_hidden_layers|depth|vt_num_hidden_layers",
      "embed_dim|hidden_size|vt_hidden_size",
      "intermediate_size|vt_intermediate_size", "image_size", "patch_size"};
  GkgModel *model = reader->model;
  double size[TOWER_FIGURES] = {0};
  for (size_t i = 0; i < TOWER_FIGURES; ++i) {
    GKG_TRY(gkg_config_size(reader, vision, keys[i], &size[i]));
  }
  if (!size[DEPTH] || !size[WIDTH]) {
    model->gap = "its config does not give the size of its vision tower";
    return GKG_OK;
  }
  const double width = size[WIDTH];
  const double text = model->figures[GKG_HIDDEN];
  const double inner = size[INNER] ? size[INNER] : 4 * width;
  const double patches = size[PATCH] ? floor(size[IMAGE] / size[PATCH]) : 0;
  // SigLIP, with Gemma 3's norm and projection.
  double values =
      size[DEPTH] *
          (4 * width * width + 2 * width * inner + inner + 9 * width) +
      width * (3 * size[PATCH] * size[PATCH] + patches * patches + 4 + text);
  model->has_vision = true;
  model->approximate = strcmp(model->architecture, "gemma3") != 0 || !patches;
  if (model->approximate) {
    values += 4 * width * (4 * width + text); // Merges 2 x 2 patches.
  }
  return GKG_PUSH(reader->shapes, reader->error,
                  (GkgTensor){GKG_TENSOR_VISION, GKG_NO_LAYER, values});
}

/// Whether one of the parts of `name`, between its dots, is among `words`.
static bool has_part(const char *name, const char *words) {
  for (size_t length; *name; name += length + (name[length] == '.')) {
    char part[32];
    length = strcspn(name, ".");
    snprintf(part, sizeof part, "%.*s", (int)(length % sizeof part), name);
    if (length < sizeof part && gkg_words_include(words, part)) {
      return true;
    }
  }
  return false;
}

static int layer_in(const char *name) {
  for (const char *dot = name; (dot = strchr(dot, '.'));) {
    const size_t digits = strspn(++dot, "0123456789");
    if (digits && digits < 7 && dot[digits] == '.') {
      return (int)strtol(dot, NULL, 10);
    }
  }
  return GKG_NO_LAYER;
}

GkgTensor gkg_tensor_named(const char *name, size_t rank) {
  if (has_part(name, "vision_tower|vision_model|visual|multi_modal_projector|"
                     "mm_projector")) {
    return (GkgTensor){GKG_TENSOR_VISION, GKG_NO_LAYER};
  }
  GkgTensor tensor = {GKG_TENSOR_LINEAR, layer_in(name)};
  if (rank < 2 || has_part(name, "gate|router|ffn_gate_inp|bias")) {
    tensor.role = GKG_TENSOR_SMALL;
  } else if (tensor.layer != GKG_NO_LAYER) {
    const bool expert = has_part(name, "experts") || strstr(name, "_exps");
    tensor.role = expert ? GKG_TENSOR_EXPERT : GKG_TENSOR_LINEAR;
  } else if (has_part(name, "lm_head|output|embed_out")) {
    tensor.role = GKG_TENSOR_OUTPUT;
  } else if (has_part(name, "embed_tokens|token_embd|tok_embeddings|wte|"
                            "word_embeddings|embed_in")) {
    tensor.role = GKG_TENSOR_EMBEDDING;
  }
  tensor.replicated =
      tensor.role == GKG_TENSOR_SMALL || strstr(name, "_a_proj");
  tensor.sensitive =
      has_part(name, "v_proj|down_proj|attn_v|ffn_down|ffn_down_exps");
  return tensor;
}
