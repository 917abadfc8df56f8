#include "models/bench.h"

#include "jobs/job.h"

#include <sys/stat.h>

// Embeddings and output, then for each layer attention, MLP and norms.
enum { ENDS = 2 * 6400 + 64, ATTENTION = 12288, MLP = 24576, NORMS = 128 };
enum { DENSE = ENDS + 2 * (ATTENTION + MLP + NORMS) };

static const GkgModelUse *configured(const char *settings,
                                     const char *options) {
  char text[2048];
  snprintf(text, sizeof text, "{%s, " TINY "}", settings);
  write_text("tiny.json", text);
  return ESTIMATE("model=tiny.json context=100 %s", options);
}

static void architectures_have_their_own_tensors(void **state) {
  static const struct {
    const char *settings;
    int more;
  } cases[] = {
      {"'model_type': 'llama'", 0},
      {"'model_type': 'llama', 'tie_word_embeddings': true", -6400},
      {"'model_type': 'llama', 'attention_bias': true", 2 * 192},
      {"'model_type': 'qwen2'", 2 * 128},
      {"'model_type': 'qwen3', 'head_dim': 16", 2 * 32},
      {"'model_type': 'gemma2', 'head_dim': 16", 2 * NORMS - 6400},
      {"'model_type': 'mixtral', 'num_local_experts': 4", 2 * (3 * MLP + 256)},
      {"'model_type': 'qwen3_moe', 'num_experts': 2, 'mlp_only_layers': [0], "
       "'moe_intermediate_size': 64",
       128 + 2 * 32}};
  (void)state;
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    assert_int_equal(configured(cases[i].settings, "")->parameters.value,
                     DENSE + cases[i].more);
  }
}

static void caches_follow_windows_and_latents(void **state) {
  static const char latent[] =
      "'model_type': 'deepseek_v3', 'n_routed_experts': 2, "
      "'num_experts_per_tok': 1, 'kv_lora_rank': 24, 'qk_rope_head_dim': 8, "
      "'qk_nope_head_dim': 16, 'v_head_dim': 16";
  static const struct {
    const char *settings, *options;
    int bytes;
  } cases[] = {{"'model_type': 'llama'", "batch=3", 3 * 200 * 128},
               {"'model_type': 'llama'", "kv-dtype=fp8", 200 * 64},
               {"'model_type': 'llama'", "pp=2", 100 * 128},
               {"'model_type': 'mistral', 'sliding_window': 10", "", 20 * 128},
               {"'model_type': 'qwen2', 'sliding_window': 10", "", 200 * 128},
               {"'model_type': 'gemma2', 'head_dim': 16, 'sliding_window': 10",
                "", 110 * 128},
               {latent, "engine=vllm tp=2", 200 * 2 * 32},
               {latent, "", 200 * 2 * 2 * 40}};
  (void)state;
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    assert_int_equal(
        configured(cases[i].settings, cases[i].options)->kv_cache_bytes.value,
        cases[i].bytes);
  }
}

static void quantisation_spares_what_it_lists(void **state) {
  static const struct {
    const char *settings;
    int saved;
  } cases[] = {
      {"'quant_method': 'fp8'", 2 * (ATTENTION + MLP)},
      {"'quant_method': 'fp8', 'modules_to_not_convert': ['gate', "
       "'model.layers.1.mlp']",
       2 * ATTENTION + MLP},
      {"'quant_method': 'awq', 'bits': 4, 'group_size': 32",
       2 * (ATTENTION + MLP) * 91 / 64},
      {"'quant_method': 'gptq', 'bits': 8, 'group_size': -1",
       2 * (ATTENTION + MLP)},
      {"'quant_method': 'mxfp4', 'modules_to_not_convert': "
       "['model.layers.*.self_attn']",
       2 * MLP * 47 / 32},
      {"'quant_method': 'compressed-tensors', 'ignore': "
       "['re:.*(up|gate|down)_proj'], 'config_groups': {'a': {'weights': "
       "{'num_bits': 4, 'group_size': 16, 'symmetric': true}}}",
       2 * ATTENTION * 11 / 8}};
  (void)state;
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    char text[512];
    snprintf(text, sizeof text,
             "'model_type': 'llama', 'quantization_config': {%s}",
             cases[i].settings);
    assert_int_equal(configured(text, "")->weights_bytes.value,
                     2 * DENSE - cases[i].saved);
  }
  assert_false(configured("'model_type': 'llama', 'quantization_config': "
                          "{'quant_method': 'novel'}",
                          "")
                   ->weights_bytes.known);
}

static void a_guessed_vision_tower_is_not_shown_as_exact(void **state) {
  (void)state;
  write_text(
      "llava",
      "{'model_type': 'llava', 'text_config': {'model_type': 'llama'}, "
      "'vision_config': {'hidden_size': 1024, 'num_hidden_layers': 24}}");
  const GkgModelUse *model = ESTIMATE("model=llava");
  assert_in_range(model->parameters.value, 7000000000, 7100000000);
  assert_false(model->count_is_exact);
  assert_true(assumes(model, "hidden_size is 4096"));
  write_text("bare", "{'model_type': 'llama'}");
  assert_false(ESTIMATE("model=bare")->parameters.known);
}

static void bad_configs_are_refused_with_their_line(void **state) {
  static const struct {
    const char *text, *message;
    unsigned line;
  } cases[] = {
      {"{'model_type': 'llama',\n'hidden_size': -4}", "whole number", 2},
      {"{'model_type': 'llama',\n\n'num_hidden_layers': 5000}", "1024", 3},
      {"{'model_type': 'llama', 'num_attention_heads': 0}", "cannot be 0", 1},
      {"{'model_type': 'llama', 'tie_word_embeddings': 2}", "true or false", 1},
      {"{'model_type': 'llama',\n", "not valid JSON", 0},
      {"{'model_type': 'mixtral', 'num_local_experts': 2000000000, "
       "'moe_intermediate_size': 2000000000, " TINY "}",
       "10^15", 0},
      {"{'model_type': 'llama', " TINY
       ", 'quantization_config': {'ignore': ['re:(']}}",
       "pattern", 1},
      {"{'name': 'something else'}", "not a model", 0},
      {"", "not a model", 0},
      {"version 1 of a pointer", "Git LFS", 0}};
  (void)state;
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    write_text("bad", cases[i].text);
    const GkgError *error = refusal("model=bad");
    assert_contains(error->message, cases[i].message);
    assert_string_equal(error->file, "bad");
    assert_true(!cases[i].line || error->line == cases[i].line);
  }
}

static void add_number(GkgBuffer *bytes, uint64_t number, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    gkg_buffer_add_char(bytes, (char)(number >> 8 * i));
  }
}

static void write_safetensors(const char *path, const char *header) {
  GkgBuffer bytes = {0};
  add_number(&bytes, strlen(header), 8);
  for (; *header; ++header) {
    gkg_buffer_add(&bytes, *header == '\'' ? "\"" : header, 1);
  }
  write_bytes(path, bytes.data, bytes.length);
  gkg_buffer_free(&bytes);
}

#define TENSOR(name, type, shape, bytes)                                       \
  "'" name "': {'dtype': '" type "', 'shape': " shape                          \
  ", 'data_offsets': [0, " bytes "]}"

static void headers_outrank_the_config(void **state) {
  (void)state;
  mkdir("folder", 0700);
  write_text("folder/config.json",
             "{'model_type': 'llama', 'tie_word_embeddings': true, " TINY "}");
  write_text("folder/model.safetensors.index.json",
             "{'weight_map': {'a': 'model-00001-of-00002.safetensors', 'b': "
             "'model-00002-of-00002.safetensors'}}");
  write_safetensors("folder/model-00001-of-00002.safetensors",
                    "{'__metadata__': {}, " TENSOR(
                        "model.embed_tokens.weight", "F32", "[100, 64]",
                        "25600") ", " TENSOR("lm_head.weight", "F16",
                                             "[100, 64]", "12800") "}");
  const GkgModelUse *model = ESTIMATE("model=folder");
  assert_int_equal(model->weights_bytes.value, 2 * (DENSE - 6400));
  assert_true(assumes(model, "not all the safetensors"));
  write_safetensors(
      "folder/model-00002-of-00002.safetensors",
      "{" TENSOR("model.layers.1.mlp.up_proj.qweight", "I32", "[64, 16]",
                 "4096") ", " TENSOR("model.layers.2.eh_proj.weight", "F16",
                                     "[64, 64]", "8192") "}");
  assert_int_equal(ESTIMATE("model=folder")->weights_bytes.value, 12800 + 4096);
  assert_int_equal(ESTIMATE("model=folder/model-00002-of-00002.safetensors")
                       ->weights_bytes.value,
                   12800 + 4096);
  assert_int_equal(
      ESTIMATE("model=folder/model.safetensors.index.json")->parameters.value,
      DENSE - 6400);
  write_text("folder/model.safetensors.index.json",
             "{'weight_map': {'a': '../b'}}");
  assert_contains(refusal("model=folder")->message, "same folder");
}

static void weights_alone_can_only_rule_out(void **state) {
  (void)state;
  write_safetensors(
      "alone", "{" TENSOR("w", "BF16", "[65536, 65536]", "8589934592") "}");
  fleet(1, 9, "9.0", "");
  const GkgReport *report = check("model=alone");
  assert_outcome(report, GKG_UNKNOWN, "missing-fact");
  assert_int_equal(report->workload.model.parameters.value, UINT64_C(1) << 32);
  assert_outcome(check("model=alone dtype=fp32"), GKG_INFEASIBLE,
                 "memory missing-fact");
  write_text("index", "{'metadata': {'total_size': 10000000000}, 'weight_map': "
                      "{'w': 'absent.safetensors'}}");
  assert_outcome(check("model=index"), GKG_INFEASIBLE, "memory missing-fact");
  assert_outcome(check("model=index dtype=bf16"), GKG_UNKNOWN, "missing-fact");
  write_safetensors("alone", "{" TENSOR("w", "BF16", "[2, 2]", "9") "}");
  assert_contains(refusal("model=alone")->message, "do not agree");
}

static void add_string(GkgBuffer *bytes, const char *text) {
  add_number(bytes, strlen(text), 8);
  gkg_buffer_add_text(bytes, text);
}

static void add_tensor(GkgBuffer *bytes, const char *name, uint64_t rows,
                       uint64_t type) {
  add_string(bytes, name);
  add_number(bytes, 2, 4);
  add_number(bytes, 4096, 8);
  add_number(bytes, rows, 8);
  add_number(bytes, type, 4);
  add_number(bytes, 0, 8);
}

/// The header of a 5.3 GB model in Q4_K, with an output layer of `output_type`.
static GkgBuffer gguf(const char *architecture, uint64_t output_type) {
  enum { UINT32 = 4, STRING = 8, ARRAY = 9, Q4_K = 12, LAYERS = 32 };
  static const struct {
    const char *key;
    uint64_t value;
  } settings[] = {{"block_count", LAYERS},
                  {"embedding_length", 4096},
                  {"attention.head_count", 32},
                  {"attention.head_count_kv", 8},
                  {"context_length", 262144}};
  GkgBuffer bytes = {0};
  char name[64];
  gkg_buffer_add_text(&bytes, "GGUF");
  add_number(&bytes, 3, 4);
  add_number(&bytes, LAYERS + 2, 8);
  add_number(&bytes, GKG_COUNT(settings) + 2, 8);
  add_string(&bytes, "general.architecture");
  add_number(&bytes, STRING, 4);
  add_string(&bytes, architecture);
  for (size_t i = 0; i < GKG_COUNT(settings); ++i) {
    snprintf(name, sizeof name, "%s.%s", architecture, settings[i].key);
    add_string(&bytes, name);
    add_number(&bytes, UINT32, 4);
    add_number(&bytes, settings[i].value, 4);
  }
  add_string(&bytes, "tokenizer.ggml.tokens");
  add_number(&bytes, ARRAY, 4);
  add_number(&bytes, STRING, 4);
  add_number(&bytes, 2, 8);
  add_string(&bytes, "one");
  add_string(&bytes, "two");
  add_tensor(&bytes, "token_embd.weight", 131072, Q4_K);
  add_tensor(&bytes, "output.weight", 131072, output_type);
  for (int i = 0; i < LAYERS; ++i) {
    snprintf(name, sizeof name, "blk.%d.ffn_up.weight", i);
    add_tensor(&bytes, name, 61440, Q4_K);
  }
  return bytes;
}

enum { Q6_K = 14 };

static void write_gguf(const char *architecture, uint64_t output_type) {
  GkgBuffer bytes = gguf(architecture, output_type);
  write_bytes("m.gguf", bytes.data, bytes.length);
  gkg_buffer_free(&bytes);
}

static void a_5_gb_gguf_fits_8_gb_at_the_usual_context(void **state) {
  (void)state;
  fleet(1, 7.6, "8.9", "");
  write_gguf("qwen3", Q6_K);
  const GkgReport *report = check("model=m.gguf");
  const GkgModelUse *model = &report->workload.model;
  assert_outcome(report, GKG_FEASIBLE, "");
  assert_string_equal(model->engine, "llama.cpp");
  assert_true(assumes(model, "4096 tokens, not the model's limit of 262144"));
  assert_int_equal(model->weights_bytes.value,
                   UINT64_C(16) * (131072 * 210 + 32 * 61440 * 144));
  assert_int_equal(model->kv_cache_bytes.value, 512 << 20);
  assert_outcome(check("model=m.gguf context=262144"), GKG_INFEASIBLE,
                 "kv-cache memory");
  write_gguf("novel", Q6_K);
  assert_outcome(check("model=m.gguf"), GKG_UNKNOWN, "missing-fact");
  write_gguf("qwen3", 999);
  assert_outcome(check("model=m.gguf"), GKG_UNKNOWN, "missing-fact");
}

static GkgStatus read_alone(const GkgBuffer *bytes, size_t length) {
  GkgArena arena = {0};
  GkgError error;
  const GkgModel *model = NULL;
  write_bytes("damaged", bytes->data, length);
  const GkgStatus status = gkg_model_read("damaged", &arena, &model, &error);
  gkg_arena_free(&arena);
  return status;
}

static void a_damaged_gguf_is_read_or_refused(void **state) {
  (void)state;
  GkgBuffer bytes = gguf("gemma3", Q6_K);
  uint64_t seed = 1;
  for (size_t length = 0; length < bytes.length; length += 7) {
    assert_int_equal(read_alone(&bytes, length), GKG_BAD_INPUT);
  }
  for (int i = 0; i < 500; ++i) {
    char *byte = &bytes.data[random_below(&seed, 500)];
    const char before = *byte;
    *byte = (char)random_below(&seed, 256);
    const GkgStatus status = read_alone(&bytes, bytes.length);
    assert_true(status == GKG_OK || status == GKG_BAD_INPUT);
    *byte = before;
  }
  gkg_buffer_free(&bytes);
}

static void a_name_is_found_in_the_cache(void **state) {
  static const char *const folders[] = {
      "hub", "hub/models--a--b", "hub/models--a--b/refs",
      "hub/models--a--b/snapshots", "hub/models--a--b/snapshots/12"};
  (void)state;
  for (size_t i = 0; i < GKG_COUNT(folders); ++i) {
    mkdir(folders[i], 0700);
  }
  write_text("hub/models--a--b/refs/main", "12");
  write_text("hub/models--a--b/snapshots/12/config.json",
             "\xef\xbb\xbf\r\n{'model_type': 'llama', " TINY "}");
  setenv("HF_HUB_CACHE", "hub", 1);
  assert_int_equal(ESTIMATE("model=a/b")->parameters.value, DENSE);
  assert_contains(refusal("model=a/c")->message, "not a file");
}

static GkgStatus list_origin(void *text, const GkgStatement *statement,
                             GkgError *error) {
  gkg_buffer_printf(text, "%s %s from %s\n", statement->predicate.text,
                    statement->object.text,
                    statement->call ? statement->call : "");
  return gkg_buffer_status(text, error);
}

static void figures_cite_their_lines_and_options(void **state) {
  (void)state;
  GkgJob *job = gkg_job_new();
  GkgBuffer text = {0};
  GkgError error;
  const GkgSink sink = {.statement = list_origin, .context = &text};
  write_text("7b", "{" SEVEN_B "}");
  assert_ok(gkg_job_set(job, "model", "7b", &error), error);
  assert_ok(gkg_job_set(job, "context", "10", &error), error);
  assert_ok(gkg_job_emit(job, "urn:example:job", &sink, &error), error);
  assert_contains(text.data, "#kvHeads 4 from 7b:2\n");
  assert_contains(text.data,
                  "#quantityLow 573440 from 7b:3,2,1; --context 10\n");
  gkg_buffer_free(&text);
  gkg_job_free(job);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(architectures_have_their_own_tensors),
      cmocka_unit_test(caches_follow_windows_and_latents),
      cmocka_unit_test(quantisation_spares_what_it_lists),
      cmocka_unit_test(a_guessed_vision_tower_is_not_shown_as_exact),
      cmocka_unit_test(bad_configs_are_refused_with_their_line),
      cmocka_unit_test(headers_outrank_the_config),
      cmocka_unit_test(weights_alone_can_only_rule_out),
      cmocka_unit_test(a_5_gb_gguf_fits_8_gb_at_the_usual_context),
      cmocka_unit_test(a_damaged_gguf_is_read_or_refused),
      cmocka_unit_test(a_name_is_found_in_the_cache),
      cmocka_unit_test(figures_cite_their_lines_and_options),
  };
  return cmocka_run_group_tests(tests, bench_open, bench_close);
}
