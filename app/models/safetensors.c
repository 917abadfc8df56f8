// The header of a safetensors file: a length, and then that much JSON.
#include "models/architectures.h"

#include <string.h>

enum { MOST_HEADER_BYTES = 100000000 }; // The format's own limit.

bool gkg_safetensors_recognise(const unsigned char start[GKG_MAGIC_SIZE]) {
  const uint64_t length = gkg_little_endian(start, GKG_MAGIC_SIZE);
  return length >= strlen("{}") && length <= MOST_HEADER_BYTES;
}

/// Whether a loader leaves the tensor out: a buffer that it computes itself, a
/// layer for speculative decoding, or a second copy of tied embeddings.
static bool is_unloaded(const GkgModel *model, const char *name,
                        const GkgTensor *tensor, size_t rank) {
  const double layers = model->figures[GKG_LAYERS];
  return strstr(name, "rotary_emb.inv_freq") || strstr(name, ".masked_bias") ||
         (rank == 4 &&
          (strstr(name, "attn.bias") || strstr(name, "attention.bias"))) ||
         (layers && tensor->layer >= layers) ||
         (tensor->role == GKG_TENSOR_OUTPUT && model->figures[GKG_TIED]);
}

/// Reads the tensor's place in the file, which gives its size.
static GkgStatus read_bytes(GkgModelReader *reader, const GkgItem *item,
                            double *bytes) {
  const GkgItem *offsets = gkg_item_find(item, "data_offsets");
  const GkgItem *begin = offsets ? offsets->first : NULL;
  double start = 0;
  *bytes = -1;
  if (begin && begin->next) {
    GKG_TRY(gkg_config_whole(reader, begin, GKG_MOST_VALUES, &start));
    GKG_TRY(gkg_config_whole(reader, begin->next, GKG_MOST_VALUES, bytes));
  }
  *bytes -= start;
  return *bytes >= 0
             ? GKG_OK
             : GKG_MODEL_FAIL(reader, 0,
                              "the tensor \"%.80s\" has no valid data_offsets",
                              item->key);
}

/// The number in a type's name, such as F8_E4M3, is its width. 0 if it has
/// none, or one that no type has.
static double bits_of(const char *type) {
  enum { WIDEST = 128 };
  const double bits =
      (double)strtoul(type + strcspn(type, "0123456789"), NULL, 10);
  return strcmp(type, "BOOL") == 0 ? 8 : bits <= WIDEST ? bits : 0;
}

static GkgStatus add_tensor(GkgModelReader *reader, const GkgItem *item) {
  const GkgItem *shape = gkg_item_find(item, "shape");
  const char *type = gkg_config_text(item, "dtype");
  double values = 1;
  double bytes = 0;
  size_t rank = 0;
  GKG_TRY(read_bytes(reader, item, &bytes));
  for (const GkgItem *side = shape ? shape->first : NULL; side;
       side = side->next, ++rank) {
    double length = 0;
    GKG_TRY(gkg_config_whole(reader, side, GKG_MOST_VALUES, &length));
    values *= length;
  }
  if (!shape || !bits_of(type) || values * bits_of(type) != 8 * bytes) {
    return GKG_MODEL_FAIL(reader, 0,
                          "the shape, dtype and data_offsets of the tensor "
                          "\"%.80s\" do not agree",
                          item->key);
  }
  GkgModel *model = reader->model;
  GkgTensor tensor = gkg_tensor_named(item->key, rank);
  if (is_unloaded(model, item->key, &tensor, rank)) {
    return GKG_OK;
  }
  const bool is_float = gkg_words_include("F32|F16|BF16", type) &&
                        !strstr(item->key, "scale") &&
                        !strstr(item->key, "absmax");
  tensor.values = values;
  tensor.bits = is_float ? 0 : bits_of(type);
  reader->packed |= tensor.bits && !strstr(item->key, "position_ids");
  if (is_float && values > reader->typed_values &&
      (!model->dtype || reader->typed_values)) {
    reader->typed_values = values;
    model->dtype = gkg_format_find(type);
    model->dtype_origin = reader->file;
  }
  return GKG_PUSH(reader->stored, reader->error, tensor);
}

GkgStatus gkg_safetensors_add(GkgModelReader *reader, const GkgItem *header) {
  if (header->kind != GKG_ITEM_MAP) {
    return GKG_MODEL_FAIL(reader, 0, "its header is not a JSON object");
  }
  for (const GkgItem *item = header->first; item; item = item->next) {
    if (strcmp(item->key, "__metadata__") != 0) {
      GKG_TRY(add_tensor(reader, item));
    }
  }
  return GKG_OK;
}

static GkgStatus read_header(GkgModelReader *reader, size_t length,
                             FILE *stream, GkgArena *scratch) {
  char *text = GKG_NEW(scratch, char, length + 1);
  if (!text) {
    return GKG_OUT_OF_MEMORY(reader->error);
  }
  if (fread(text, 1, length, stream) != length) {
    return GKG_MODEL_FAIL(
        reader, 0, "the file ends within its header of %zu bytes", length);
  }
  const GkgDocumentInput input = {text, length, reader->file, scratch};
  const GkgItem *header = NULL;
  GKG_TRY(gkg_json_read(&input, &header, reader->error));
  return gkg_safetensors_add(reader, header);
}

GkgStatus gkg_safetensors_read(GkgModelReader *reader,
                               const unsigned char start[GKG_MAGIC_SIZE],
                               FILE *stream) {
  GkgArena scratch = {0};
  const GkgStatus status = read_header(
      reader, gkg_little_endian(start, GKG_MAGIC_SIZE), stream, &scratch);
  gkg_arena_free(&scratch);
  return status;
}
