#include "jobs/model_options.h"

#include "base/ascii.h"
#include "base/caseless.h"
#include "jobs/choices.h"
#include "models/recipe.h"

#include <string.h>

static const GkgJobValue engines[] = {{GKG_VLLM, "vllm"},
                                      {GKG_LLAMA_CPP, "llama.cpp"},
                                      {GKG_TRANSFORMERS, "transformers"},
                                      {0}};

static const GkgJobValue methods[] = {
    {GKG_FULL, "full"}, {GKG_LORA, "lora"}, {GKG_QLORA, "qlora"}, {0}};

static const GkgJobValue stages[] = {{0, "0"}, {1, "1"},    {2, "2"},
                                     {3, "3"}, {3, "fsdp"}, {0}};

static const char *const other_optimiser_names[][2] = {
    {"adam", "adamw"},
    {"adamw_torch", "adamw"},
    {"adamw_torch_fused", "adamw"},
    {"adam8bit", "adamw-8bit"},
    {"adamw_bnb_8bit", "adamw-8bit"}};

/// Whether the words differ only in case and punctuation.
static bool is_same_word(const char *left, const char *right) {
  for (;; ++left, ++right) {
    left += strspn(left, "-_.");
    right += strspn(right, "-_.");
    if (!*left || gkg_lower((uint8_t)*left) != gkg_lower((uint8_t)*right)) {
      return *left == *right;
    }
  }
}

static bool suits(GkgJobOptionType type, const GkgNumberFormat *format) {
  if (type == GKG_TAKES_KV_DTYPE) {
    return format->family == GKG_FORMAT_FLOAT ||
           strcmp(format->name, "fp8") == 0 ||
           (format->family == GKG_FORMAT_GGUF && !strchr(format->name, 'k'));
  }
  return type == GKG_TAKES_DTYPE || format->family != GKG_FORMAT_FLOAT;
}

static const GkgJobValue *values_of(GkgJobOptionType type) {
  return type == GKG_TAKES_ENGINE   ? engines
         : type == GKG_TAKES_METHOD ? methods
         : type == GKG_TAKES_STAGE  ? stages
                                    : NULL;
}

void gkg_model_choices(GkgJobOptionType type, GkgBuffer *choices) {
  const bool is_format = type == GKG_TAKES_DTYPE ||
                         type == GKG_TAKES_QUANTISATION ||
                         type == GKG_TAKES_KV_DTYPE;
  for (const GkgJobValue *at = values_of(type); at && at->word; ++at) {
    gkg_choices_add(choices, at->word);
  }
  for (size_t i = 0; is_format && gkg_format_at(i); ++i) {
    if (suits(type, gkg_format_at(i))) {
      gkg_choices_add(choices, gkg_format_at(i)->name);
    }
  }
  for (size_t i = 0; type == GKG_TAKES_OPTIMISER && gkg_optimiser_at(i); ++i) {
    gkg_choices_add(choices, gkg_optimiser_at(i)->name);
  }
}

static GkgStatus refuse(GkgJobOptionType type, const char *text,
                        GkgError *error) {
  GkgBuffer choices = {0};
  gkg_model_choices(type, &choices);
  gkg_error_set(error, GKG_BAD_INPUT, "\"%.80s\" is not one of its values",
                text);
  gkg_error_help(error, "give one of %s", gkg_buffer_text(&choices));
  gkg_buffer_free(&choices);
  return GKG_BAD_INPUT;
}

static GkgStatus choose(GkgJobOptionType type, const char *text,
                        GkgJobValue *value, GkgError *error) {
  for (const GkgJobValue *choice = values_of(type); choice->word; ++choice) {
    if ((gkg_is_letter((uint8_t)*text) || gkg_is_digit((uint8_t)*text)) &&
        is_same_word(choice->word, text)) {
      *value = *choice;
      return GKG_OK;
    }
  }
  return refuse(type, text, error);
}

static GkgStatus parse_format(GkgJobOptionType type, const char *text,
                              GkgJobValue *value, GkgError *error) {
  const GkgNumberFormat *format = gkg_format_find(text);
  if (is_same_word(text, "auto") || (format && suits(type, format))) {
    value->word = format ? format->name : "auto";
    return GKG_OK;
  }
  return refuse(type, text, error);
}

static GkgStatus parse_optimiser(const char *text, GkgJobValue *value,
                                 GkgError *error) {
  for (size_t i = 0; i < GKG_COUNT(other_optimiser_names); ++i) {
    const char *const *names = other_optimiser_names[i];
    text = is_same_word(names[0], text) ? names[1] : text;
  }
  for (size_t i = 0; gkg_optimiser_at(i); ++i) {
    const char *name = gkg_optimiser_at(i)->name;
    if (is_same_word(name, text)) {
      *value = (GkgJobValue){i, name};
      return GKG_OK;
    }
  }
  return refuse(GKG_TAKES_OPTIMISER, text, error);
}

static GkgStatus parse_fraction(const char *text, uint64_t *thousandths,
                                GkgError *error) {
  const char *next = text + strspn(text, "0");
  *thousandths = *next == '1' ? 1000 : 0;
  next += *next == '1';
  if (*next == '.') {
    for (uint64_t place = 100; gkg_is_digit((uint8_t) * ++next); place /= 10) {
      *thousandths += place * (uint64_t)(*next - '0');
    }
  }
  if (*next || *thousandths < 1 || *thousandths > 1000) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "\"%.80s\" is not a fraction from 0.001 to 1", text);
    gkg_error_help(error, "write 90%% as 0.9");
    return GKG_BAD_INPUT;
  }
  return GKG_OK;
}

GkgStatus gkg_model_value_parse(GkgJobOptionType type, const char *text,
                                GkgJobValue *value, GkgError *error) {
  switch (type) {
  case GKG_TAKES_PATH:
    value->word = text;
    return *text ? GKG_OK : GKG_FAIL(error, GKG_BAD_INPUT, "the path is empty");
  case GKG_TAKES_ENGINE:
  case GKG_TAKES_METHOD:
    return choose(type, text, value, error);
  case GKG_TAKES_FRACTION:
    return parse_fraction(text, &value->number, error);
  case GKG_TAKES_OPTIMISER:
    return parse_optimiser(text, value, error);
  case GKG_TAKES_STAGE:
    GKG_TRY(choose(type, text, value, error));
    value->word = NULL;
    return GKG_OK;
  default:
    return parse_format(type, text, value, error);
  }
}
