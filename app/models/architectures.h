// The architectures whose tensors follow from a config.
#ifndef GKG_MODELS_ARCHITECTURES_H
#define GKG_MODELS_ARCHITECTURES_H

#include "models/reader.h"

enum {
  GKG_HAS_QKV_BIAS = 1 << 0,
  GKG_HAS_HEAD_NORMS = 1 << 1, ///< On queries and keys, one head wide.
  GKG_HAS_WIDE_NORMS = 1 << 2, ///< On queries and keys, across the heads.
  GKG_HAS_POST_NORMS = 1 << 3, ///< Four norms in a layer, not two.
  GKG_HAS_NORM_BIAS = 1 << 4,
  GKG_HAS_PLAIN_MLP = 1 << 5, ///< Two matrices, without a gate.
  GKG_HAS_POSITION_TABLE = 1 << 6,
  GKG_HAS_EMBEDDING_NORM = 1 << 7,
  GKG_HAS_POOLER = 1 << 8, ///< An encoder, with no output layer or KV cache.
  GKG_HAS_SINKS = 1 << 9,
  GKG_HAS_EXPERTS = 1 << 10,
  GKG_HAS_LATENT_ATTENTION = 1 << 11,
  GKG_HAS_WINDOW = 1 << 12,
  GKG_HAS_WINDOW_SWITCH = 1 << 13, ///< use_sliding_window turns it on.
  GKG_HAS_SCALED_LIMIT = 1 << 14,  ///< Its limit already counts RoPE scaling.
};

typedef struct {
  const char *types; ///< Values of model_type, with "|" between them.
  unsigned traits;
  /// What its configuration class takes for a key that a file leaves out.
  double defaults[GKG_FIGURE_COUNT];
} GkgArchitecture;

/// Whether `word` is among `words`, which have "|" between them.
bool gkg_words_include(const char *words, const char *word);

/// NULL if `type` is not a known language model.
const GkgArchitecture *gkg_architecture_find(const char *type);

/// Whether `type` is a known language model beside a vision tower.
bool gkg_architecture_is_multimodal(const char *type);

/// Adds to `shapes` the language model that the figures describe.
GKG_NODISCARD GkgStatus gkg_architecture_build(GkgModelReader *reader,
                                               unsigned traits);

/// Adds to `shapes` the tower that a vision_config describes.
GKG_NODISCARD GkgStatus gkg_architecture_add_vision(GkgModelReader *reader,
                                                    const GkgItem *vision);

#endif
