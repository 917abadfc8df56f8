#include "models/architectures.h"

#include <string.h>

enum {
  LIKE_GPT = GKG_HAS_NORM_BIAS | GKG_HAS_PLAIN_MLP,
  LIKE_QWEN = GKG_HAS_WINDOW | GKG_HAS_WINDOW_SWITCH,
};

// clang-format off
#define BIASED [GKG_ATTENTION_BIAS] = 1, [GKG_MLP_BIAS] = 1

static const GkgArchitecture architectures[] = {
    {"llama", 0,
     {[GKG_LAYERS] = 32, [GKG_HIDDEN] = 4096, [GKG_HEADS] = 32,
      [GKG_INNER] = 11008, [GKG_VOCABULARY] = 32000, [GKG_POSITIONS] = 2048}},
    {"granite", 0, {[GKG_POSITIONS] = 2048}},
    {"olmo2", GKG_HAS_WIDE_NORMS, {[GKG_POSITIONS] = 2048}},
    {"phi3", GKG_HAS_WINDOW, {[GKG_VOCABULARY] = 32064, [GKG_POSITIONS] = 4096}},
    {"mistral", GKG_HAS_WINDOW,
     {[GKG_LAYERS] = 32, [GKG_HIDDEN] = 4096, [GKG_HEADS] = 32,
      [GKG_INNER] = 14336, [GKG_VOCABULARY] = 32000, [GKG_KV_HEADS] = 8,
      [GKG_POSITIONS] = 131072, [GKG_WINDOW] = 4096}},
    {"mixtral", GKG_HAS_WINDOW | GKG_HAS_EXPERTS,
     {[GKG_VOCABULARY] = 32000, [GKG_KV_HEADS] = 8, [GKG_POSITIONS] = 131072,
      [GKG_EXPERTS] = 8, [GKG_ACTIVE_EXPERTS] = 2}},
    {"qwen2|qwen2_vl|qwen2_vl_text|qwen2_5_vl|qwen2_5_vl_text",
     LIKE_QWEN | GKG_HAS_QKV_BIAS,
     {[GKG_VOCABULARY] = 151936, [GKG_POSITIONS] = 32768}},
    {"qwen2_moe", LIKE_QWEN | GKG_HAS_QKV_BIAS | GKG_HAS_EXPERTS,
     {[GKG_VOCABULARY] = 151936, [GKG_POSITIONS] = 32768,
      [GKG_ACTIVE_EXPERTS] = 4, [GKG_EXPERT_INNER] = 1408,
      [GKG_SHARED_INNER] = 5632}},
    {"qwen3|qwen3_vl_text", LIKE_QWEN | GKG_HAS_HEAD_NORMS,
     {[GKG_VOCABULARY] = 151936, [GKG_KEY_SIZE] = 128, [GKG_POSITIONS] = 32768}},
    {"qwen3_moe|qwen3_vl_moe_text",
     LIKE_QWEN | GKG_HAS_HEAD_NORMS | GKG_HAS_EXPERTS,
     {[GKG_VOCABULARY] = 151936, [GKG_KV_HEADS] = 4, [GKG_POSITIONS] = 32768,
      [GKG_ACTIVE_EXPERTS] = 8, [GKG_EXPERT_INNER] = 768}},
    {"gemma", 0,
     {[GKG_VOCABULARY] = 256000, [GKG_KV_HEADS] = 16, [GKG_KEY_SIZE] = 256,
      [GKG_POSITIONS] = 8192, [GKG_TIED] = 1}},
    {"gemma2", GKG_HAS_POST_NORMS | GKG_HAS_WINDOW,
     {[GKG_VOCABULARY] = 256000, [GKG_KV_HEADS] = 4, [GKG_KEY_SIZE] = 256,
      [GKG_POSITIONS] = 8192, [GKG_WINDOW] = 4096, [GKG_WINDOW_PERIOD] = 2,
      [GKG_TIED] = 1}},
    {"gemma3_text",
     GKG_HAS_POST_NORMS | GKG_HAS_HEAD_NORMS | GKG_HAS_WINDOW |
         GKG_HAS_SCALED_LIMIT,
     {[GKG_LAYERS] = 26, [GKG_HIDDEN] = 2304, [GKG_HEADS] = 8,
      [GKG_INNER] = 9216, [GKG_VOCABULARY] = 262208, [GKG_KV_HEADS] = 4,
      [GKG_KEY_SIZE] = 256, [GKG_POSITIONS] = 131072, [GKG_WINDOW] = 4096,
      [GKG_WINDOW_PERIOD] = 6, [GKG_TIED] = 1}},
    {"deepseek_v2|deepseek_v3|kimi_k2",
     GKG_HAS_EXPERTS | GKG_HAS_LATENT_ATTENTION,
     {[GKG_KV_RANK] = 512, [GKG_QUERY_RANK] = 1536, [GKG_ROTARY_SIZE] = 64,
      [GKG_PLAIN_KEY_SIZE] = 128, [GKG_VALUE_SIZE] = 128}},
    {"gpt_oss", GKG_HAS_EXPERTS | GKG_HAS_SINKS | GKG_HAS_WINDOW,
     {[GKG_VOCABULARY] = 201088, [GKG_KV_HEADS] = 8, [GKG_KEY_SIZE] = 64,
      [GKG_POSITIONS] = 131072, [GKG_WINDOW] = 128, [GKG_WINDOW_PERIOD] = 2,
      [GKG_ACTIVE_EXPERTS] = 4, BIASED}},
    {"gpt2", LIKE_GPT | GKG_HAS_POSITION_TABLE,
     {[GKG_VOCABULARY] = 50257, [GKG_POSITIONS] = 1024, [GKG_TIED] = 1, BIASED}},
    {"gpt_neox", LIKE_GPT, {[GKG_POSITIONS] = 2048, BIASED}},
    {"bloom", LIKE_GPT | GKG_HAS_EMBEDDING_NORM,
     {[GKG_VOCABULARY] = 250880, [GKG_TIED] = 1, BIASED}},
    {"bert|roberta|xlm-roberta",
     LIKE_GPT | GKG_HAS_POSITION_TABLE | GKG_HAS_POOLER,
     {[GKG_POSITIONS] = 512, [GKG_TOKEN_TYPES] = 2, BIASED}},
};
// clang-format on

bool gkg_words_include(const char *words, const char *word) {
  for (size_t length; *words; words += length + (words[length] == '|')) {
    length = strcspn(words, "|");
    if (strncmp(words, word, length) == 0 && !word[length]) {
      return true;
    }
  }
  return false;
}

const GkgArchitecture *gkg_architecture_find(const char *type) {
  for (size_t i = 0; i < GKG_COUNT(architectures); ++i) {
    if (gkg_words_include(architectures[i].types, type)) {
      return &architectures[i];
    }
  }
  return NULL;
}

bool gkg_architecture_is_multimodal(const char *type) {
  return gkg_words_include("gemma3|llava|llava_next|mistral3|kimi_k25|qwen2_vl|"
                           "qwen2_5_vl|qwen3_vl|qwen3_vl_moe",
                           type);
}
