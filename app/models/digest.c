#include "models/digest.h"

#include "common/json_values.h"
#include "models/reader.h"

#include <math.h>
#include <string.h>

/// A server refuses any other. Raise it when GkgModel changes.
#define VERSION "1"

enum { MOST_BITS = 1024 };

typedef struct {
  const char *key;
  size_t offset;
} Field;

#define FIELD(name)                                                            \
  { #name, offsetof(GkgModel, name) }

static const Field texts[] = {FIELD(file), FIELD(architecture), FIELD(gap),
                              FIELD(dtype_origin), FIELD(format_origin)};
static const Field numbers[] = {FIELD(state_bytes), FIELD(parameters),
                                FIELD(adapter_size), FIELD(index_bytes)};
static const Field switches[] = {FIELD(is_gguf), FIELD(is_encoder),
                                 FIELD(has_vision), FIELD(approximate),
                                 FIELD(fixed_positions)};
static const Field formats[] = {FIELD(dtype), FIELD(format)};

#define AT(Type, model, field) (*(Type *)((char *)(model) + (field).offset))

static json_t *tensors_json(GkgTensors tensors) {
  json_t *list = json_array();
  for (size_t i = 0; i < tensors.count; ++i) {
    const GkgTensor *tensor = &tensors.items[i];
    list = gkg_json_append(
        list,
        json_pack("[i i f f i o]", tensor->role, tensor->layer - GKG_NO_LAYER,
                  tensor->values, tensor->bits,
                  tensor->replicated | tensor->sensitive << 1,
                  gkg_json_text(tensor->name)));
  }
  return list;
}

static json_t *add_lists(json_t *digest, const GkgModel *model) {
  json_t *figures = json_array();
  json_t *layers = json_array();
  json_t *notes = json_array();
  for (size_t i = 0; i < GKG_FIGURE_COUNT; ++i) {
    figures =
        gkg_json_append(figures, json_pack("[f o]", model->figures[i],
                                           gkg_json_text(model->origins[i])));
  }
  for (int i = 0; i < fmin(model->figures[GKG_LAYERS], GKG_MOST_LAYERS); ++i) {
    const GkgLayer layer = model->layers[i];
    layers = gkg_json_append(layers, json_integer(layer.windowed |
                                                  layer.recurrent << 1 |
                                                  layer.sparse << 2));
  }
  for (size_t i = 0; i < model->notes.count; ++i) {
    notes = gkg_json_append(notes, gkg_json_text(model->notes.items[i]));
  }
  digest = gkg_json_set(digest, "figures", figures);
  digest = gkg_json_set(digest, "layers", layers);
  digest = gkg_json_set(digest, "notes", notes);
  digest = gkg_json_set(digest, "shapes", tensors_json(model->shapes));
  return model->stored.items == model->shapes.items
             ? digest
             : gkg_json_set(digest, "stored", tensors_json(model->stored));
}

json_t *gkg_model_digest(const GkgModel *model) {
  json_t *digest = json_pack("{ss}", "gpukg_digest", VERSION);
  for (size_t i = 0; i < GKG_COUNT(texts); ++i) {
    digest = gkg_json_set(digest, texts[i].key,
                          gkg_json_text(AT(const char *, model, texts[i])));
  }
  for (size_t i = 0; i < GKG_COUNT(numbers); ++i) {
    digest = gkg_json_set(digest, numbers[i].key,
                          json_real(AT(double, model, numbers[i])));
  }
  for (size_t i = 0; i < GKG_COUNT(switches); ++i) {
    digest = gkg_json_set(digest, switches[i].key,
                          json_boolean(AT(bool, model, switches[i])));
  }
  for (size_t i = 0; i < GKG_COUNT(formats); ++i) {
    const GkgNumberFormat *format =
        AT(const GkgNumberFormat *, model, formats[i]);
    digest = gkg_json_set(digest, formats[i].key,
                          gkg_json_text(format ? format->name : NULL));
  }
  if (model->stored_origin != model->file) {
    digest = gkg_json_set(digest, "stored_origin",
                          gkg_json_text(model->stored_origin));
  }
  return add_lists(digest, model);
}

/// Faults stick, so a caller checks once.
typedef struct {
  GkgModel *model;
  GkgArena *arena;
  bool damaged;
} Reading;

static const GkgItem *first_of(const GkgItem *list) {
  return list && list->kind == GKG_ITEM_LIST ? list->first : NULL;
}

/// Gives the item at `*cursor`, which may be NULL, and moves past it.
static const GkgItem *take(const GkgItem **cursor) {
  const GkgItem *item = *cursor;
  *cursor = item ? item->next : NULL;
  return item;
}

static const char *text_of(Reading *reading, const GkgItem *item) {
  return item && item->kind == GKG_ITEM_SCALAR
             ? gkg_notes_text(&reading->model->notes, reading->arena, "%s",
                              item->text)
             : NULL;
}

static double number_of(Reading *reading, const GkgItem *item, double most) {
  char *end = NULL;
  const double number =
      item && item->kind == GKG_ITEM_SCALAR ? strtod(item->text, &end) : -1;
  const bool sound = end && !*end && number >= 0 && number <= most;
  reading->damaged |= !sound;
  return sound ? number : 0;
}

static GkgTensors read_tensors(Reading *reading, const GkgItem *list) {
  size_t count = 0;
  for (const GkgItem *item = first_of(list); item; item = item->next) {
    ++count;
  }
  GkgTensor *items = GKG_NEW(reading->arena, GkgTensor, count + 1);
  reading->model->notes.failed |= !items;
  GkgTensor *tensor = items;
  for (const GkgItem *item = first_of(list); items && item;
       item = item->next, ++tensor) {
    const GkgItem *at = first_of(item);
    tensor->role =
        (GkgTensorRole)number_of(reading, take(&at), GKG_TENSOR_VISION);
    tensor->layer =
        (int)number_of(reading, take(&at), INT32_MAX) + GKG_NO_LAYER;
    tensor->values = number_of(reading, take(&at), GKG_MOST_VALUES);
    tensor->bits = number_of(reading, take(&at), MOST_BITS);
    const unsigned traits = (unsigned)number_of(reading, take(&at), 3);
    tensor->replicated = traits & 1;
    tensor->sensitive = traits & 2;
    tensor->name = text_of(reading, take(&at));
  }
  return (GkgTensors){items, items ? count : 0};
}

static void read_lists(Reading *reading, const GkgItem *digest) {
  GkgModel *model = reading->model;
  const GkgItem *at = first_of(gkg_item_find(digest, "figures"));
  for (size_t i = 0; i < GKG_FIGURE_COUNT; ++i) {
    const GkgItem *pair = first_of(take(&at));
    model->figures[i] =
        number_of(reading, take(&pair),
                  i == GKG_LAYERS ? GKG_MOST_LAYERS : GKG_MOST_VALUES);
    const char *origin = text_of(reading, pair);
    model->origins[i] = origin ? origin : model->file;
  }
  at = first_of(gkg_item_find(digest, "layers"));
  for (int i = 0; i < model->figures[GKG_LAYERS]; ++i) {
    const unsigned traits = (unsigned)number_of(reading, take(&at), 7);
    model->layers[i] = (GkgLayer){traits & 1, traits & 2, traits & 4};
  }
  for (at = first_of(gkg_item_find(digest, "notes")); at; at = at->next) {
    const char *note = text_of(reading, at);
    reading->damaged |= !note || model->notes.count == GKG_MOST_NOTES;
    gkg_notes_add(&model->notes, note);
  }
  const GkgItem *stored = gkg_item_find(digest, "stored");
  model->shapes = read_tensors(reading, gkg_item_find(digest, "shapes"));
  model->stored = stored ? read_tensors(reading, stored) : model->shapes;
}

static void read_fields(Reading *reading, const GkgItem *digest) {
  GkgModel *model = reading->model;
  for (size_t i = 0; i < GKG_COUNT(texts); ++i) {
    AT(const char *, model, texts[i]) =
        text_of(reading, gkg_item_find(digest, texts[i].key));
  }
  for (size_t i = 0; i < GKG_COUNT(numbers); ++i) {
    AT(double, model, numbers[i]) = number_of(
        reading, gkg_item_find(digest, numbers[i].key), GKG_MOST_VALUES);
  }
  for (size_t i = 0; i < GKG_COUNT(switches); ++i) {
    AT(bool, model, switches[i]) =
        strcmp(gkg_config_text(digest, switches[i].key), "true") == 0;
  }
  for (size_t i = 0; i < GKG_COUNT(formats); ++i) {
    const char *name = gkg_config_text(digest, formats[i].key);
    const GkgNumberFormat *format = gkg_format_find(name);
    reading->damaged |= *name && !format;
    AT(const GkgNumberFormat *, model, formats[i]) = format;
  }
  const char *origin = text_of(reading, gkg_item_find(digest, "stored_origin"));
  model->stored_origin = origin ? origin : model->file;
}

static GkgStatus read_digest(Reading *reading, const GkgItem *digest,
                             GkgError *error) {
  const GkgModel *model = reading->model;
  read_fields(reading, digest);
  read_lists(reading, digest);
  if (reading->damaged || !model->file ||
      (!model->gap && model->figures[GKG_LAYERS] < 1) ||
      strcmp(gkg_config_text(digest, "gpukg_digest"), VERSION) != 0) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "the model's digest is damaged, or from another version");
    gkg_error_help(error, "use the server's version of gpukg, or send the "
                          "content of the model's config.json");
    return GKG_BAD_INPUT;
  }
  return model->notes.failed ? GKG_OUT_OF_MEMORY(error) : GKG_OK;
}

GkgStatus gkg_model_receive(const GkgItem *item, const char *name,
                            GkgArena *arena, const GkgModel **model,
                            GkgError *error) {
  if (!gkg_item_find(item, "gpukg_digest")) {
    return gkg_model_from_config(item, name, arena, model, error);
  }
  Reading reading = {GKG_NEW(arena, GkgModel, 1), arena};
  const GkgStatus status = reading.model ? read_digest(&reading, item, error)
                                         : GKG_OUT_OF_MEMORY(error);
  *model = status == GKG_OK ? reading.model : NULL;
  return status;
}
