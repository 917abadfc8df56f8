// What a model's files say of it. No weights are read.
//
// Counts and sizes are doubles, which cannot wrap around. The readers refuse a
// model of GKG_MOST_VALUES values, below which they are exact.
#ifndef GKG_MODELS_MODEL_H
#define GKG_MODELS_MODEL_H

#include "base/arena.h"
#include "base/status.h"
#include "models/formats.h"

#include <stdbool.h>

#define GKG_MOST_VALUES 1e15

enum { GKG_MOST_LAYERS = 1024, GKG_MOST_NOTES = 32, GKG_NO_LAYER = -1 };

typedef enum {
  GKG_LAYERS,
  GKG_HIDDEN,
  GKG_HEADS,
  GKG_INNER, ///< The width of a dense feed-forward layer.
  GKG_VOCABULARY,
  GKG_KV_HEADS,
  GKG_KEY_SIZE,
  GKG_VALUE_SIZE,
  GKG_POSITIONS, ///< The longest context.
  GKG_WINDOW,
  GKG_WINDOW_PERIOD, ///< Every so many layers, one sees the whole context.
  GKG_EXPERTS,
  GKG_ACTIVE_EXPERTS,
  GKG_EXPERT_INNER,
  GKG_SHARED_EXPERTS,
  GKG_SHARED_INNER,
  GKG_DENSE_LAYERS, ///< Those before the first with experts.
  GKG_EXPERT_PERIOD,
  GKG_KV_RANK, ///< This and the next three are of latent attention (MLA).
  GKG_QUERY_RANK,
  GKG_ROTARY_SIZE,
  GKG_PLAIN_KEY_SIZE,
  GKG_TOKEN_TYPES,
  GKG_TIED, ///< This and the next two are 0 or 1.
  GKG_ATTENTION_BIAS,
  GKG_MLP_BIAS,
  GKG_FIGURE_COUNT,
} GkgFigureId;

typedef enum {
  GKG_TENSOR_EMBEDDING,
  GKG_TENSOR_OUTPUT,
  GKG_TENSOR_LINEAR,
  GKG_TENSOR_EXPERT,
  GKG_TENSOR_SMALL, ///< A norm, bias or router, which is never quantised.
  GKG_TENSOR_VISION,
} GkgTensorRole;

/// One tensor, or the like tensors of all a layer's experts.
typedef struct {
  GkgTensorRole role;
  int layer;
  double values;
  double bits;      ///< As stored. 0 for floats, which take the job's dtype.
  const char *name; ///< Within the layer, where a config gave the tensor.
  bool replicated;  ///< Tensor parallelism gives each device all of it.
  bool sensitive;   ///< A value or down projection.
} GkgTensor;

typedef struct {
  const GkgTensor *items;
  size_t count;
} GkgTensors;

typedef struct {
  bool windowed;  ///< It attends to the last GKG_WINDOW tokens only.
  bool recurrent; ///< It keeps a state of fixed size, and no KV cache.
  bool sparse;    ///< It has experts.
} GkgLayer;

/// Assumptions, in words.
typedef struct {
  const char *items[GKG_MOST_NOTES];
  size_t count;
  bool failed; ///< Memory ran out.
} GkgNotes;

typedef struct {
  const char *file; ///< The one that gave the most.
  const char *architecture;
  /// Why its memory cannot be estimated, or NULL. Its tensors may be known.
  const char *gap;
  double figures[GKG_FIGURE_COUNT]; ///< 0 where there is no such thing.
  const char *origins[GKG_FIGURE_COUNT];
  GkgLayer layers[GKG_MOST_LAYERS];
  double state_bytes;  ///< Of a recurrent layer, for each sequence.
  GkgTensors shapes;   ///< Unpacked, so that any format can be applied.
  GkgTensors stored;   ///< As the files have them.
  double parameters;   ///< 0 if unknown.
  double adapter_size; ///< Parameters that LoRA adds for each unit of rank.
  double index_bytes;  ///< What an index says, where its shards were not read.
  const GkgNumberFormat *dtype, *format; ///< Either may be NULL.
  const char *dtype_origin, *format_origin, *stored_origin;
  bool is_gguf, is_encoder, has_vision;
  bool approximate;     ///< Its vision tower is sized by a general formula.
  bool fixed_positions; ///< No engine can exceed GKG_POSITIONS.
  GkgNotes notes;
} GkgModel;

/// Reads a config, a safetensors or GGUF file, an index, or a folder of them.
/// The model lives in `arena`.
GKG_NODISCARD GkgStatus gkg_model_read(const char *path, GkgArena *arena,
                                       const GkgModel **model, GkgError *error);

/// Formatted text in `arena`. Without memory it is empty, and `notes` failed.
__attribute__((format(printf, 3, 4))) const char *
gkg_notes_text(GkgNotes *notes, GkgArena *arena, const char *format, ...);

/// Adds a note, which lives as long as `notes`.
void gkg_notes_add(GkgNotes *notes, const char *text);

#define GKG_NOTE(notes, arena, ...)                                            \
  gkg_notes_add((notes), gkg_notes_text((notes), (arena), __VA_ARGS__))

#endif
