#include "models/formats.h"

#include "base/caseless.h"
#include "base/status.h"

#include <string.h>

static const GkgNumberFormat formats[] = {
    {"fp32", GKG_FORMAT_FLOAT, 32},
    {"bf16", GKG_FORMAT_FLOAT, 16},
    {"fp16", GKG_FORMAT_FLOAT, 16},
    {"fp8", GKG_FORMAT_PACKED, 8},
    {"int8", GKG_FORMAT_PACKED, 8},
    // A 16-bit scale and a 4-bit zero point for each 128 values.
    {"int4", GKG_FORMAT_PACKED, 4 + 20.0 / 128},
    {"awq", GKG_FORMAT_PACKED, 4 + 20.0 / 128},
    {"gptq", GKG_FORMAT_PACKED, 4 + 20.0 / 128},
    // An 8-bit scale for each 64 values, and a 32-bit one for 256 of those.
    {"nf4", GKG_FORMAT_PACKED, 4 + (8 + 32.0 / 256) / 64},
    {"mxfp4", GKG_FORMAT_PACKED, 4 + 8.0 / 32},
    {"nvfp4", GKG_FORMAT_PACKED, 4 + 8.0 / 16},
    {"q8_0", GKG_FORMAT_GGUF, 8.5},
    {"q6_k", GKG_FORMAT_GGUF, 6.5625},
    {"q5_k_m", GKG_FORMAT_GGUF, 5.5, 6.5625, 6.5625},
    {"q5_k_s", GKG_FORMAT_GGUF, 5.5, 0, 6.5625},
    {"q5_1", GKG_FORMAT_GGUF, 6, 0, 6.5625},
    {"q5_0", GKG_FORMAT_GGUF, 5.5, 0, 6.5625},
    {"q4_k_m", GKG_FORMAT_GGUF, 4.5, 6.5625, 6.5625},
    {"q4_k_s", GKG_FORMAT_GGUF, 4.5, 0, 6.5625},
    {"q4_1", GKG_FORMAT_GGUF, 5, 0, 6.5625},
    {"q4_0", GKG_FORMAT_GGUF, 4.5, 0, 6.5625},
};

static const char *const other_names[][2] = {
    {"float32", "fp32"},     {"float", "fp32"},        {"f32", "fp32"},
    {"bfloat16", "bf16"},    {"float16", "fp16"},      {"half", "fp16"},
    {"f16", "fp16"},         {"float8", "fp8"},        {"fp8_e4m3", "fp8"},
    {"fp8_e5m2", "fp8"},     {"float8_e4m3fn", "fp8"}, {"fbgemm_fp8", "fp8"},
    {"8bit", "int8"},        {"4bit", "int4"},         {"awq_marlin", "awq"},
    {"gptq_marlin", "gptq"}, {"bitsandbytes", "nf4"},  {"fp4", "nvfp4"},
    {"q4_k", "q4_k_m"},      {"q5_k", "q5_k_m"}};

const GkgNumberFormat *gkg_format_at(size_t index) {
  return index < GKG_COUNT(formats) ? &formats[index] : NULL;
}

const GkgNumberFormat *gkg_format_find(const char *name) {
  for (size_t i = 0; i < GKG_COUNT(other_names); ++i) {
    name = gkg_caseless_compare(name, other_names[i][0]) == 0
               ? other_names[i][1]
               : name;
  }
  for (size_t i = 0; i < GKG_COUNT(formats); ++i) {
    if (gkg_caseless_compare(name, formats[i].name) == 0) {
      return &formats[i];
    }
  }
  return NULL;
}
