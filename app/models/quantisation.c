// The quantization_config of a Hugging Face config.
#define PCRE2_CODE_UNIT_WIDTH 8

#include "base/buffer.h"
#include "models/architectures.h"

#include <pcre2.h>
#include <string.h>

enum { MOST_NAMES = 65536, MOST_PATTERNS = 512, MOST_STEPS = 10000 };

typedef struct {
  const GkgNumberFormat *format; ///< NULL if the scheme is not known.
  double bits;
} Scheme;

static Scheme scheme_named(const char *name) {
  const GkgNumberFormat *format = gkg_format_find(name);
  return format && format->family == GKG_FORMAT_PACKED
             ? (Scheme){format, format->bits}
             : (Scheme){0};
}

static bool is_true(const GkgItem *map, const char *keys) {
  return strcmp(gkg_config_text(map, keys), "true") == 0;
}

/// Integers with a 16-bit scale, and perhaps a zero point, for each group.
static GkgStatus read_groups(GkgModelReader *reader, const GkgItem *settings,
                             bool zero_points, Scheme *scheme) {
  static const char group_keys[] = "group_size|q_group_size";
  double bits = 0;
  double group = 0;
  GKG_TRY(gkg_config_size(reader, settings, "bits|w_bit|num_bits", &bits));
  // A group size of -1 stands for a whole row.
  if (strcmp(gkg_config_text(settings, group_keys), "-1") != 0) {
    GKG_TRY(gkg_config_size(reader, settings, group_keys, &group));
  }
  scheme->bits = bits + (group ? (zero_points ? 16 + bits : 16) / group : 0);
  *scheme = bits && bits <= 8 ? *scheme : (Scheme){0};
  return GKG_OK;
}

static GkgStatus read_compressed(GkgModelReader *reader,
                                 const GkgItem *settings, Scheme *scheme) {
  const GkgItem *groups = gkg_item_find(settings, "config_groups");
  if (!groups || !groups->first || groups->first->next) {
    return GKG_OK;
  }
  const GkgItem *weights = gkg_item_find(groups->first, "weights");
  const bool is_byte = strcmp(gkg_config_text(weights, "num_bits"), "8") == 0;
  if (strcmp(gkg_config_text(weights, "type"), "float") == 0) {
    const bool is_mx = !strcmp(gkg_config_text(weights, "group_size"), "32");
    *scheme = scheme_named(is_byte ? "fp8" : is_mx ? "mxfp4" : "nvfp4");
    return GKG_OK;
  }
  *scheme = scheme_named(is_byte ? "int8" : "int4");
  return read_groups(reader, weights, !is_true(weights, "symmetric"), scheme);
}

static GkgStatus read_scheme(GkgModelReader *reader, const GkgItem *settings,
                             Scheme *scheme) {
  const char *method = gkg_config_text(settings, "quant_method");
  if (gkg_words_include("awq|gptq", method)) {
    *scheme = scheme_named(method);
    return read_groups(reader, settings, true, scheme);
  }
  if (strcmp(method, "compressed-tensors") == 0) {
    return read_compressed(reader, settings, scheme);
  }
  if (is_true(settings, "load_in_4bit")) {
    *scheme = scheme_named("nf4");
    if (!is_true(settings, "bnb_4bit_use_double_quant")) {
      scheme->bits = 4 + 32.0 / 64;
    }
  } else if (is_true(settings, "load_in_8bit")) {
    *scheme = scheme_named("int8");
  } else if (strcmp(method, "modelopt") == 0) {
    *scheme = scheme_named(gkg_config_text(settings, "quant_algo"));
  } else if (gkg_words_include("fp8|fbgemm_fp8|mxfp4", method)) {
    *scheme = scheme_named(method);
  }
  return GKG_OK;
}

/// A multimodal checkpoint puts its language model under either prefix.
static const char *without_prefix(const char *name) {
  static const char *const prefixes[] = {"model.", "language_model.", "model."};
  for (size_t i = 0; i < GKG_COUNT(prefixes); ++i) {
    const size_t length = strlen(prefixes[i]);
    name += strncmp(name, prefixes[i], length) == 0 ? length : 0;
  }
  return name;
}

/// Whether `module` is whole parts of `name`, so that "gate" is not gate_proj.
static bool names_module(const char *name, const char *module) {
  const size_t length = strlen(module);
  for (const char *at = name; length && (at = strstr(at, module)); ++at) {
    if ((at == name || at[-1] == '.') && (!at[length] || at[length] == '.')) {
      return true;
    }
  }
  return false;
}

/// Compiles "re:EXPRESSION", or a name with "*" in it.
static pcre2_code *compile(const char *pattern) {
  GkgBuffer text = {0};
  if (strncmp(pattern, "re:", 3) == 0) {
    gkg_buffer_printf(&text, "^(?:%s)", pattern + 3);
  } else {
    gkg_buffer_add_text(&text, "(^|\\.)\\Q");
    for (const char *next = without_prefix(pattern); *next; ++next) {
      gkg_buffer_add(&text, *next == '*' ? "\\E.*\\Q" : next,
                     *next == '*' ? strlen("\\E.*\\Q") : 1);
    }
    gkg_buffer_add_text(&text, "\\E(\\.|$)");
  }
  int code = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code *compiled = text.failed
                             ? NULL
                             : pcre2_compile((PCRE2_SPTR)text.data, text.length,
                                             0, &code, &offset, NULL);
  gkg_buffer_free(&text);
  return compiled;
}

typedef struct {
  GkgModelReader *reader;
  const char **names; ///< Of each of `shapes`, in full. NULL unless linear.
  pcre2_match_data *match;
  pcre2_match_context *limits;
} Exclusion;

/// As pcre2_match, for the name with either prefix.
static int match(const Exclusion *work, const pcre2_code *pattern,
                 const char *name) {
  int result = PCRE2_ERROR_NOMATCH;
  for (int i = 0; i < 2 && result == PCRE2_ERROR_NOMATCH; ++i) {
    result = pcre2_match(
        pattern, (PCRE2_SPTR)name + (i ? 0 : strlen("language_model.")),
        PCRE2_ZERO_TERMINATED, 0, 0, work->match, work->limits);
  }
  return result;
}

static bool is_pattern(const char *text) {
  return strncmp(text, "re:", 3) == 0 || strchr(text, '*');
}

static GkgStatus exclude(const Exclusion *work, const GkgItem *item) {
  GkgModelReader *reader = work->reader;
  const char *module = without_prefix(item->text);
  pcre2_code *pattern = is_pattern(item->text) ? compile(item->text) : NULL;
  bool readable = pattern || !is_pattern(item->text);
  for (size_t i = 0; readable && i < reader->shapes.count; ++i) {
    const char *name = work->names[i];
    const int result = !name                        ? PCRE2_ERROR_NOMATCH
                       : pattern                    ? match(work, pattern, name)
                       : names_module(name, module) ? 0
                                                    : PCRE2_ERROR_NOMATCH;
    readable = result >= PCRE2_ERROR_NOMATCH;
    reader->shapes.items[i].bits *= result < 0;
  }
  pcre2_code_free(pattern);
  return readable ? GKG_OK
                  : GKG_MODEL_FAIL(reader, item->line,
                                   "the pattern \"%.80s\" is not valid, or is "
                                   "too costly to match",
                                   item->text);
}

static GkgStatus exclude_all(Exclusion *work, const GkgItem *list,
                             GkgArena *scratch) {
  GkgModelReader *reader = work->reader;
  work->names = GKG_NEW(scratch, const char *, reader->shapes.count + 1);
  if (!work->names || !work->match || !work->limits) {
    return GKG_OUT_OF_MEMORY(reader->error);
  }
  pcre2_set_match_limit(work->limits, MOST_STEPS);
  for (size_t i = 0; i < reader->shapes.count; ++i) {
    const GkgTensor *tensor = &reader->shapes.items[i];
    if (tensor->name) {
      work->names[i] = gkg_notes_text(&reader->model->notes, scratch,
                                      "language_model.model.layers.%d.%s",
                                      tensor->layer, tensor->name);
    }
  }
  GKG_TRY(reader->model->notes.failed ? GKG_OUT_OF_MEMORY(reader->error)
                                      : GKG_OK);
  size_t names = 0;
  size_t patterns = 0;
  for (const GkgItem *item = list->first; item; item = item->next) {
    if (item->kind != GKG_ITEM_SCALAR) {
      return GKG_MODEL_FAIL(reader, item->line, "this is not a module's name");
    }
    patterns += is_pattern(item->text);
    if (++names > MOST_NAMES || patterns > MOST_PATTERNS) {
      return GKG_MODEL_FAIL(reader, item->line,
                            "%s has more than %d names or %d patterns",
                            list->key, MOST_NAMES, MOST_PATTERNS);
    }
    GKG_TRY(exclude(work, item));
  }
  return GKG_OK;
}

/// Leaves in floats the modules that `list` names.
static GkgStatus read_exclusions(GkgModelReader *reader, const GkgItem *list) {
  GkgArena scratch = {0};
  Exclusion work = {reader, NULL, pcre2_match_data_create(1, NULL),
                    pcre2_match_context_create(NULL)};
  const GkgStatus status = exclude_all(&work, list, &scratch);
  pcre2_match_data_free(work.match);
  pcre2_match_context_free(work.limits);
  gkg_arena_free(&scratch);
  return status;
}

GkgStatus gkg_config_quantise(GkgModelReader *reader, const GkgItem *settings) {
  Scheme scheme = {0};
  GKG_TRY(read_scheme(reader, settings, &scheme));
  reader->model->format = scheme.format;
  reader->model->format_origin = gkg_config_origin(reader, settings);
  reader->unread_format = !scheme.format;
  for (size_t i = 0; i < reader->shapes.count; ++i) {
    GkgTensor *tensor = &reader->shapes.items[i];
    tensor->bits = tensor->name ? scheme.bits : 0;
  }
  for (const GkgItem *list = settings->first; list; list = list->next) {
    if (list->key && list->kind == GKG_ITEM_LIST &&
        gkg_words_include("modules_to_not_convert|ignore|ignored_layers|"
                          "llm_int8_skip_modules|exclude_modules",
                          list->key)) {
      GKG_TRY(read_exclusions(reader, list));
    }
  }
  return GKG_OK;
}
