// A Hugging Face config.json.
#include "models/architectures.h"

#include <math.h>
#include <string.h>

#define MOST_SIZE 2147483647.0

static const struct {
  const char *keys;
  unsigned trait; ///< Of the architectures that heed it, or 0 for all.
  bool required;
} figures[GKG_FIGURE_COUNT] = {
    [GKG_LAYERS] = {"num_hidden_layers|n_layer", 0, true},
    [GKG_HIDDEN] = {"hidden_size|n_embd|n_embed", 0, true},
    [GKG_HEADS] = {"num_attention_heads|n_head", 0, true},
    [GKG_INNER] = {"intermediate_size|n_inner", 0, true},
    [GKG_VOCABULARY] = {"vocab_size", 0, true},
    [GKG_KV_HEADS] = {"num_key_value_heads"},
    [GKG_KEY_SIZE] = {"head_dim"},
    [GKG_VALUE_SIZE] = {"v_head_dim", GKG_HAS_LATENT_ATTENTION, true},
    [GKG_POSITIONS] = {"max_position_embeddings|n_positions"},
    [GKG_WINDOW] = {"sliding_window", GKG_HAS_WINDOW},
    [GKG_WINDOW_PERIOD] = {"sliding_window_pattern|_sliding_window_pattern",
                           GKG_HAS_WINDOW},
    [GKG_EXPERTS] = {"num_local_experts|num_experts|n_routed_experts",
                     GKG_HAS_EXPERTS, true},
    [GKG_ACTIVE_EXPERTS] = {"num_experts_per_tok", GKG_HAS_EXPERTS, true},
    [GKG_EXPERT_INNER] = {"moe_intermediate_size", GKG_HAS_EXPERTS},
    [GKG_SHARED_EXPERTS] = {"n_shared_experts", GKG_HAS_EXPERTS},
    [GKG_SHARED_INNER] = {"shared_expert_intermediate_size", GKG_HAS_EXPERTS},
    [GKG_DENSE_LAYERS] = {"first_k_dense_replace", GKG_HAS_EXPERTS},
    [GKG_EXPERT_PERIOD] = {"decoder_sparse_step|moe_layer_freq",
                           GKG_HAS_EXPERTS},
    [GKG_KV_RANK] = {"kv_lora_rank", GKG_HAS_LATENT_ATTENTION, true},
    [GKG_QUERY_RANK] = {"q_lora_rank", GKG_HAS_LATENT_ATTENTION},
    [GKG_ROTARY_SIZE] = {"qk_rope_head_dim", GKG_HAS_LATENT_ATTENTION},
    [GKG_PLAIN_KEY_SIZE] = {"qk_nope_head_dim", GKG_HAS_LATENT_ATTENTION},
    [GKG_TOKEN_TYPES] = {"type_vocab_size", GKG_HAS_POOLER},
    [GKG_TIED] = {"tie_word_embeddings"},
    [GKG_ATTENTION_BIAS] = {"attention_bias"},
    [GKG_MLP_BIAS] = {"mlp_bias"},
};

typedef struct {
  GkgModelReader *reader;
  const GkgItem *root;
  const GkgItem *text; ///< The language model's settings; often the root.
  const GkgArchitecture *architecture;
} Config;

const GkgItem *gkg_config_member(const GkgItem *map, const char *keys) {
  for (size_t length; map && *keys; keys += length + (keys[length] == '|')) {
    char key[64];
    length = strcspn(keys, "|");
    snprintf(key, sizeof key, "%.*s", (int)length, keys);
    const GkgItem *member = gkg_item_find(map, key);
    if (member) {
      return member;
    }
  }
  return NULL;
}

const char *gkg_config_text(const GkgItem *map, const char *keys) {
  const GkgItem *member = gkg_config_member(map, keys);
  return member && member->kind == GKG_ITEM_SCALAR ? member->text : "";
}

/// Reads digits with an optional fraction, and says whether that is all.
static bool read_decimal(const char *text, double *value) {
  const char *start = text;
  for (*value = 0; *text >= '0' && *text <= '9'; ++text) {
    *value = 10 * *value + (*text - '0');
  }
  double place = 0.1;
  for (text += *text == '.'; *text >= '0' && *text <= '9'; ++text) {
    *value += place * (*text - '0');
    place /= 10;
  }
  return text != start && !*text;
}

GkgStatus gkg_config_whole(GkgModelReader *reader, const GkgItem *item,
                           double most, double *value) {
  const char *text = item->kind == GKG_ITEM_SCALAR ? item->text : "";
  if (most == 1 && gkg_words_include("true|false", text)) {
    *value = *text == 't';
    return GKG_OK;
  }
  if (read_decimal(text, value) && *value == floor(*value) && *value <= most) {
    return GKG_OK;
  }
  const char *key = item->key ? item->key : "an item of this list";
  return most == 1
             ? GKG_MODEL_FAIL(reader, item->line, "%.80s is not true or false",
                              key)
             : GKG_MODEL_FAIL(reader, item->line,
                              "%.80s is not a whole number from 0 to %.0f", key,
                              most);
}

GkgStatus gkg_config_size(GkgModelReader *reader, const GkgItem *map,
                          const char *keys, double *value) {
  const GkgItem *item = gkg_config_member(map, keys);
  return item && item->kind != GKG_ITEM_NULL
             ? gkg_config_whole(reader, item, MOST_SIZE, value)
             : GKG_OK;
}

const char *gkg_config_origin(GkgModelReader *reader, const GkgItem *item) {
  return GKG_MODEL_TEXT(reader, "%s:%u", reader->file, (unsigned)item->line);
}

/// A setting of the whole model, which either level of the config may hold.
static const GkgItem *find_setting(const Config *config, const char *keys) {
  const GkgItem *outer = gkg_config_member(config->root, keys);
  return outer && outer->kind != GKG_ITEM_NULL
             ? outer
             : gkg_config_member(config->text, keys);
}

static void take_default(const Config *config, GkgFigureId id) {
  GkgModelReader *reader = config->reader;
  const double value = config->architecture->defaults[id];
  const char *key = figures[id].keys;
  const int length = (int)strcspn(key, "|");
  // Only a nested config is saved without the sizes that equal its defaults.
  if (!value || (id < GKG_VOCABULARY && config->text == config->root)) {
    return;
  }
  reader->model->figures[id] = value;
  reader->model->origins[id] =
      GKG_MODEL_TEXT(reader, "the default %.*s of %s", length, key,
                     reader->model->architecture);
  if (id == GKG_TIED) {
    GKG_MODEL_NOTE(reader, "tied embeddings, the architecture's default");
  } else if (id < GKG_TIED) {
    GKG_MODEL_NOTE(reader, "%.*s is %.0f, the architecture's default", length,
                   key, value);
  }
}

static GkgStatus read_figure(const Config *config, GkgFigureId id) {
  GkgModelReader *reader = config->reader;
  GkgModel *model = reader->model;
  const GkgItem *item = gkg_config_member(config->text, figures[id].keys);
  if (!item && id == GKG_TIED) {
    item = gkg_config_member(config->root, figures[id].keys);
  }
  if (!item) {
    take_default(config, id);
  } else if (item->kind != GKG_ITEM_NULL) {
    const double most = id >= GKG_TIED     ? 1
                        : id == GKG_LAYERS ? GKG_MOST_LAYERS
                                           : MOST_SIZE;
    GKG_TRY(gkg_config_whole(reader, item, most, &model->figures[id]));
    model->origins[id] = gkg_config_origin(reader, item);
    if (!model->figures[id] && (figures[id].required || id == GKG_KV_HEADS)) {
      return GKG_MODEL_FAIL(reader, item->line, "%s cannot be 0", item->key);
    }
  }
  return GKG_OK;
}

/// Gives a figure that the config lacks the value that follows from `from`.
static void imply(GkgModel *model, GkgFigureId id, double value,
                  GkgFigureId from) {
  if (!model->figures[id]) {
    model->figures[id] = value;
    model->origins[id] = model->origins[from];
  }
}

static GkgStatus read_figures(const Config *config) {
  GkgModel *model = config->reader->model;
  double *size = model->figures;
  const unsigned traits = config->architecture->traits;
  for (int id = 0; id < GKG_FIGURE_COUNT; ++id) {
    if (!(figures[id].trait & ~traits)) {
      GKG_TRY(read_figure(config, id));
    }
  }
  if (traits & GKG_HAS_PLAIN_MLP) {
    imply(model, GKG_INNER, 4 * size[GKG_HIDDEN], GKG_HIDDEN);
  }
  for (int id = 0; id < GKG_FIGURE_COUNT; ++id) {
    if (figures[id].required && !(figures[id].trait & ~traits) && !size[id]) {
      model->gap =
          GKG_MODEL_TEXT(config->reader, "its config does not give %.*s",
                         (int)strcspn(figures[id].keys, "|"), figures[id].keys);
      return GKG_OK;
    }
  }
  if (traits & GKG_HAS_LATENT_ATTENTION) {
    size[GKG_KEY_SIZE] = 0;
    imply(model, GKG_KEY_SIZE, size[GKG_PLAIN_KEY_SIZE] + size[GKG_ROTARY_SIZE],
          GKG_PLAIN_KEY_SIZE);
  }
  imply(model, GKG_KV_HEADS, size[GKG_HEADS], GKG_HEADS);
  imply(model, GKG_KEY_SIZE, floor(size[GKG_HIDDEN] / size[GKG_HEADS]),
        GKG_HIDDEN);
  imply(model, GKG_VALUE_SIZE, size[GKG_KEY_SIZE], GKG_KEY_SIZE);
  if (size[GKG_EXPERTS]) {
    imply(model, GKG_EXPERT_INNER, size[GKG_INNER], GKG_INNER);
  }
  return size[GKG_KEY_SIZE]
             ? GKG_OK
             : GKG_MODEL_FAIL(config->reader, config->text->line,
                              "its attention heads have no width");
}

static GkgStatus read_windows(const Config *config) {
  GkgModel *model = config->reader->model;
  const GkgItem *types = gkg_item_find(config->text, "layer_types");
  const GkgItem *type = types ? types->first : NULL;
  const double period = model->figures[GKG_WINDOW_PERIOD];
  double first = 0;
  if (config->architecture->traits & GKG_HAS_WINDOW_SWITCH) {
    GKG_TRY(gkg_config_size(config->reader, config->text, "max_window_layers",
                            &first));
    if (strcmp(gkg_config_text(config->text, "use_sliding_window"), "true") !=
        0) {
      model->figures[GKG_WINDOW] = 0;
    }
  }
  for (int i = 0; i < model->figures[GKG_LAYERS]; ++i) {
    bool windowed = i >= first && (!period || fmod(i + 1, period));
    if (type) {
      const char *name = type->kind == GKG_ITEM_SCALAR ? type->text : "";
      windowed = strcmp(name, "sliding_attention") == 0;
      if (!windowed && strcmp(name, "full_attention") != 0) {
        model->gap = GKG_MODEL_TEXT(
            config->reader, "its layer type \"%.60s\" is not known", name);
        return GKG_OK;
      }
      type = type->next;
    }
    model->layers[i].windowed = windowed && model->figures[GKG_WINDOW];
  }
  return GKG_OK;
}

static GkgStatus read_sparse_layers(const Config *config) {
  GkgModel *model = config->reader->model;
  const double *size = model->figures;
  // DeepSeek counts its period from 0, and Qwen from 1.
  const int start = !size[GKG_KV_RANK];
  for (int i = 0; size[GKG_EXPERTS] && i < size[GKG_LAYERS]; ++i) {
    model->layers[i].sparse =
        i >= size[GKG_DENSE_LAYERS] &&
        !fmod(i + start, fmax(size[GKG_EXPERT_PERIOD], 1));
  }
  const GkgItem *dense = gkg_item_find(config->text, "mlp_only_layers");
  for (dense = dense ? dense->first : NULL; dense; dense = dense->next) {
    double layer = 0;
    GKG_TRY(
        gkg_config_whole(config->reader, dense, GKG_MOST_LAYERS - 1, &layer));
    model->layers[(int)layer].sparse = false;
  }
  return GKG_OK;
}

/// RoPE scaling of some types extends the context beyond the stated positions.
static GkgStatus read_scaling(const Config *config) {
  GkgModel *model = config->reader->model;
  const GkgItem *scaling =
      gkg_config_member(config->text, "rope_scaling|rope_parameters");
  const char *type = gkg_config_text(scaling, "rope_type|type");
  double base = model->figures[GKG_POSITIONS];
  double factor = 0;
  if (config->architecture->traits & GKG_HAS_SCALED_LIMIT ||
      !gkg_words_include("linear|dynamic|yarn", type) ||
      !read_decimal(gkg_config_text(scaling, "factor"), &factor)) {
    return GKG_OK;
  }
  GKG_TRY(gkg_config_size(config->reader, scaling,
                          "original_max_position_embeddings", &base));
  if (base * factor > model->figures[GKG_POSITIONS]) {
    model->figures[GKG_POSITIONS] = fmin(floor(base * factor), MOST_SIZE);
    model->origins[GKG_POSITIONS] = gkg_config_origin(config->reader, scaling);
  }
  return GKG_OK;
}

static void read_dtype(const Config *config) {
  GkgModel *model = config->reader->model;
  const GkgItem *item = find_setting(config, "dtype|torch_dtype");
  const GkgNumberFormat *format = item && item->kind == GKG_ITEM_SCALAR
                                      ? gkg_format_find(item->text)
                                      : NULL;
  if (format && format->family == GKG_FORMAT_FLOAT) {
    model->dtype = format;
    model->dtype_origin = gkg_config_origin(config->reader, item);
  }
}

static GkgStatus read_tensors(const Config *config) {
  GkgModelReader *reader = config->reader;
  const unsigned traits = config->architecture->traits;
  reader->model->is_encoder = traits & GKG_HAS_POOLER;
  reader->model->fixed_positions = traits & GKG_HAS_POSITION_TABLE;
  GKG_TRY(read_windows(config));
  GKG_TRY(read_sparse_layers(config));
  GKG_TRY(read_scaling(config));
  GKG_TRY(gkg_architecture_build(reader, traits));
  if (gkg_architecture_is_multimodal(reader->model->architecture)) {
    GKG_TRY(gkg_architecture_add_vision(
        reader, gkg_item_find(config->root, "vision_config")));
  }
  return GKG_OK;
}

GkgStatus gkg_config_read(GkgModelReader *reader, const GkgItem *root) {
  GkgModel *model = reader->model;
  Config config = {reader, root, root};
  const char *type = gkg_config_text(root, "model_type");
  model->file = reader->file;
  model->architecture = *type ? GKG_MODEL_TEXT(reader, "%.60s", type) : NULL;
  const GkgItem *nested = gkg_item_find(root, "text_config");
  if (nested && gkg_architecture_is_multimodal(type)) {
    config.text = nested;
    type = gkg_config_text(nested, "model_type");
  }
  config.architecture = gkg_architecture_find(type);
  read_dtype(&config);
  if (config.architecture) {
    GKG_TRY(read_figures(&config));
  } else {
    model->gap =
        *type ? GKG_MODEL_TEXT(reader, "its architecture, %.60s, is not known",
                               type)
              : "its config names no model_type";
  }
  if (config.architecture && !model->gap) {
    GKG_TRY(read_tensors(&config));
  }
  if (model->gap) {
    reader->shapes.count = 0;
    memset(model->figures, 0, sizeof model->figures);
  }
  const GkgItem *settings = find_setting(&config, "quantization_config");
  return settings && settings->kind != GKG_ITEM_NULL
             ? gkg_config_quantise(reader, settings)
             : GKG_OK;
}
