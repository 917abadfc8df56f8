// The header of a GGUF file, versions 2 and 3: settings, and then the name,
// shape and type of each tensor. It is read in order, so a pipe will do.
#include "models/architectures.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_HEADER_BYTES = 1 << 28, MOST_ITEMS = 1 << 20, MOST_RANK = 4 };
enum { FLOAT32 = 6, STRING = 8, ARRAY = 9, FLOAT64 = 12 };

static const uint8_t value_sizes[] = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

/// Bits for each value, by ggml's number for the type.
static const double type_bits[] = {
    [0] = 32,      [1] = 16,      [2] = 4.5,     [3] = 5,      [6] = 5.5,
    [7] = 6,       [8] = 8.5,     [9] = 9,       [10] = 2.625, [11] = 3.4375,
    [12] = 4.5,    [13] = 5.5,    [14] = 6.5625, [15] = 9.125, [16] = 2.0625,
    [17] = 2.3125, [18] = 3.0625, [19] = 1.5625, [20] = 4.5,   [21] = 3.4375,
    [22] = 2.5625, [23] = 4.25,   [24] = 8,      [25] = 16,    [26] = 32,
    [27] = 64,     [28] = 64,     [29] = 1.75,   [30] = 16,    [34] = 1.6875,
    [35] = 2.0625, [39] = 4.25};

/// The architectures whose cache follows from the settings below.
static const struct {
  const char *names;
  double window_period;
} architectures[] = {
    {"llama|mistral3|qwen2|qwen2moe|qwen2vl|qwen3|qwen3moe|qwen3vl|qwen3vlmoe|"
     "qwen3next|qwen35|qwen35moe|gemma|phi2|phi3|granite|olmo2|starcoder2|"
     "command-r|glm4|deepseek2|gpt2|gptneox|falcon|bloom"},
    {"gemma2|gpt-oss", 2},
    {"gemma3", 6},
};

enum {
  ATTENTION_PERIOD = GKG_FIGURE_COUNT,
  STATE_SIZE,
  STATE_INNER,
  SETTING_COUNT,
};

/// Each key follows the architecture's name and a dot.
static const char *const keys[SETTING_COUNT] = {
    [GKG_LAYERS] = "block_count",
    [GKG_HIDDEN] = "embedding_length",
    [GKG_HEADS] = "attention.head_count",
    [GKG_INNER] = "feed_forward_length",
    [GKG_VOCABULARY] = "vocab_size",
    [GKG_KV_HEADS] = "attention.head_count_kv",
    [GKG_KEY_SIZE] = "attention.key_length",
    [GKG_VALUE_SIZE] = "attention.value_length",
    [GKG_POSITIONS] = "context_length",
    [GKG_WINDOW] = "attention.sliding_window",
    [GKG_EXPERTS] = "expert_count",
    [GKG_ACTIVE_EXPERTS] = "expert_used_count",
    [GKG_EXPERT_INNER] = "expert_feed_forward_length",
    [GKG_KV_RANK] = "attention.kv_lora_rank",
    [GKG_ROTARY_SIZE] = "rope.dimension_count",
    [ATTENTION_PERIOD] = "full_attention_interval",
    [STATE_SIZE] = "ssm.state_size",
    [STATE_INNER] = "ssm.inner_size"};

/// After the first failure `status` stays set and every read gives zeros.
typedef struct {
  GkgModelReader *reader;
  FILE *stream;
  uint64_t position;
  GkgStatus status;
  char architecture[64];
  double settings[SETTING_COUNT];
  const char *uneven; ///< A setting that is not one whole number.
} Header;

static void refuse(Header *header, const char *problem) {
  if (header->status == GKG_OK) {
    header->status =
        GKG_MODEL_FAIL(header->reader, 0, "at byte %" PRIu64 ", %s",
                       header->position, problem);
    gkg_error_help(header->reader->error,
                   "the file may be damaged or cut short; its whole header is "
                   "needed, though none of its weights");
  }
}

/// Reads `size` bytes and keeps as many as `room` holds.
static void take(Header *header, uint64_t size, void *kept, size_t room) {
  char skipped[4096];
  memset(kept, 0, room);
  if (size > MOST_HEADER_BYTES - header->position) {
    refuse(header, "a length runs past the 256 MiB that a header may have");
  }
  for (uint64_t done = 0; header->status == GKG_OK && done < size;) {
    const size_t most = done < room ? room : sizeof skipped;
    const size_t part = size - done < most ? size - done : most;
    const size_t got =
        fread(done < room ? kept : skipped, 1, part, header->stream);
    header->position += got;
    done += got;
    if (got < part) {
      refuse(header, "the file ends within its GGUF header");
    }
  }
}

static uint64_t take_number(Header *header, size_t size) {
  unsigned char bytes[8];
  take(header, size, bytes, sizeof bytes);
  return gkg_little_endian(bytes, sizeof bytes);
}

static void take_text(Header *header, char *text, size_t room) {
  take(header, take_number(header, 8), text, room - 1);
  text[room - 1] = '\0';
}

static uint64_t take_count(Header *header, uint64_t most) {
  const uint64_t count = take_number(header, 8);
  if (count > most) {
    refuse(header, "a count is larger than any model's");
  }
  return header->status == GKG_OK ? count : 0;
}

/// Gives the value if it is a whole number that could be a size, or else -1.
static double take_scalar(Header *header, uint64_t type) {
  char text[2];
  if (type == STRING) {
    take_text(header, text, sizeof text);
    return -1;
  }
  if (type >= GKG_COUNT(value_sizes) || type == ARRAY) {
    refuse(header, "a value has a type that GGUF does not define there");
    return -1;
  }
  const uint64_t number = take_number(header, value_sizes[type]);
  return type == FLOAT32 || type == FLOAT64 || number > INT32_MAX
             ? -1
             : (double)number;
}

/// As take_scalar. An array counts as a number if all its items are that one.
static double take_value(Header *header, uint64_t type) {
  if (type != ARRAY) {
    return take_scalar(header, type);
  }
  type = take_number(header, 4);
  const uint64_t count = take_count(header, MOST_HEADER_BYTES);
  double common = -1;
  for (uint64_t i = 0; header->status == GKG_OK && i < count; ++i) {
    const double value = take_scalar(header, type);
    common = i == 0 || value == common ? value : -1;
  }
  return common;
}

static void take_setting(Header *header) {
  char key[128];
  take_text(header, key, sizeof key);
  const uint64_t type = take_number(header, 4);
  if (type == STRING && strcmp(key, "general.architecture") == 0) {
    take_text(header, header->architecture, sizeof header->architecture);
    return;
  }
  const double value = take_value(header, type);
  if (strcmp(key, "split.count") == 0 && value > 0) {
    header->reader->gguf_splits = (unsigned)value;
  }
  const char *dot = strchr(key, '.');
  for (size_t i = 0; dot && i < SETTING_COUNT; ++i) {
    if (keys[i] && strcmp(dot + 1, keys[i]) == 0) {
      header->settings[i] = fmax(value, 0);
      header->uneven = value < 0 ? keys[i] : header->uneven;
    }
  }
}

static void take_tensor(Header *header) {
  GkgModelReader *reader = header->reader;
  char name[128];
  take_text(header, name, sizeof name);
  const uint64_t rank = take_number(header, 4);
  if (rank > MOST_RANK) {
    refuse(header, "a tensor has more than 4 dimensions");
  }
  GkgTensor tensor = gkg_tensor_named(name, rank);
  tensor.values = 1;
  for (uint64_t i = 0; header->status == GKG_OK && i < rank; ++i) {
    tensor.values *= (double)take_number(header, 8);
  }
  const uint64_t type = take_number(header, 4);
  take_number(header, 8); // Where its weights are.
  tensor.bits = type < GKG_COUNT(type_bits) ? type_bits[type] : 0;
  if (!tensor.bits && !reader->unread_format) {
    reader->unread_format = true;
    reader->model->gap = GKG_MODEL_TEXT(
        reader, "its tensors have ggml type %" PRIu64 ", which is not known",
        type);
  }
  if (header->status == GKG_OK) {
    header->status = GKG_PUSH(reader->stored, reader->error, tensor);
  }
}

static const char *find_gap(const Header *header, double *window_period) {
  static const GkgFigureId required[] = {GKG_LAYERS, GKG_HIDDEN, GKG_HEADS};
  GkgModelReader *reader = header->reader;
  size_t row = 0;
  while (row < GKG_COUNT(architectures) &&
         !gkg_words_include(architectures[row].names, header->architecture)) {
    ++row;
  }
  if (row == GKG_COUNT(architectures)) {
    return *header->architecture
               ? GKG_MODEL_TEXT(reader, "its architecture, %s, is not known",
                                header->architecture)
               : "its header names no architecture";
  }
  if (header->uneven) {
    return GKG_MODEL_TEXT(reader, "its %s is not one whole number",
                          header->uneven);
  }
  for (size_t i = 0; i < GKG_COUNT(required); ++i) {
    if (!header->settings[required[i]]) {
      return GKG_MODEL_TEXT(reader, "its header does not give %s",
                            keys[required[i]]);
    }
  }
  *window_period = architectures[row].window_period;
  return header->settings[GKG_LAYERS] > GKG_MOST_LAYERS
             ? "it has more layers than any known model"
             : NULL;
}

static void describe(const Header *header) {
  GkgModel *model = header->reader->model;
  double *size = model->figures;
  double window_period = 0;
  const char *gap = find_gap(header, &window_period);
  model->is_gguf = true;
  model->file = header->reader->file;
  model->architecture =
      *header->architecture
          ? GKG_MODEL_TEXT(header->reader, "%s", header->architecture)
          : NULL;
  if (gap) {
    model->gap = gap;
    return;
  }
  memcpy(size, header->settings, sizeof model->figures);
  for (size_t i = 0; i < GKG_FIGURE_COUNT; ++i) {
    model->origins[i] = size[i] ? GKG_MODEL_TEXT(header->reader, "%s (%s)",
                                                 model->file, keys[i])
                                : model->file;
  }
  const double head_size = ceil(size[GKG_HIDDEN] / size[GKG_HEADS]);
  size[GKG_KV_HEADS] =
      size[GKG_KV_HEADS] ? size[GKG_KV_HEADS] : size[GKG_HEADS];
  size[GKG_KEY_SIZE] = size[GKG_KEY_SIZE] ? size[GKG_KEY_SIZE] : head_size;
  size[GKG_VALUE_SIZE] =
      size[GKG_VALUE_SIZE] ? size[GKG_VALUE_SIZE] : size[GKG_KEY_SIZE];
  size[GKG_WINDOW] = window_period ? size[GKG_WINDOW] : 0;
  const double period = header->settings[ATTENTION_PERIOD];
  for (int i = 0; i < size[GKG_LAYERS]; ++i) {
    model->layers[i].windowed = size[GKG_WINDOW] && fmod(i + 1, window_period);
    model->layers[i].recurrent = period && fmod(i + 1, period);
  }
  model->state_bytes =
      4 * header->settings[STATE_SIZE] * header->settings[STATE_INNER];
}

GkgStatus gkg_gguf_read(GkgModelReader *reader,
                        const unsigned char start[GKG_MAGIC_SIZE],
                        FILE *stream) {
  const uint64_t version = gkg_little_endian(start + 4, 4);
  if (version != 2 && version != 3) {
    return GKG_MODEL_FAIL(reader, 0,
                          "it is not little-endian GGUF of version 2 or 3");
  }
  Header header = {reader, stream, GKG_MAGIC_SIZE};
  const uint64_t tensors = take_count(&header, MOST_ITEMS);
  const uint64_t settings = take_count(&header, MOST_ITEMS);
  for (uint64_t i = 0; header.status == GKG_OK && i < settings; ++i) {
    take_setting(&header);
  }
  for (uint64_t i = 0; header.status == GKG_OK && i < tensors; ++i) {
    take_tensor(&header);
  }
  // Of a model in several files, the first has the settings.
  if (header.status == GKG_OK && !reader->model->is_gguf) {
    describe(&header);
  }
  return header.status;
}
