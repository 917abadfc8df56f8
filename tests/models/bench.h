// Checks jobs against made-up devices and model files.
#ifndef GKG_TESTS_MODELS_BENCH_H
#define GKG_TESTS_MODELS_BENCH_H

#include "check.h"

#include "actions/check.h"

#define GIB 1073741824.0
#define MIB 1048576.0

/// A 7.6-billion-parameter shape with 28 heads and 4 KV heads, on line 2.
#define SEVEN_B                                                                \
  "'model_type': 'qwen2', 'torch_dtype': 'bfloat16', 'hidden_size': 3584,\n"   \
  "'num_attention_heads': 28, 'num_key_value_heads': 4,\n"                     \
  "'num_hidden_layers': 28, 'intermediate_size': 18944,\n"                     \
  "'vocab_size': 152064, 'max_position_embeddings': 32768"

/// 2 layers of 4 heads, 2 KV heads and width 64; 86,848 parameters as a llama.
#define TINY                                                                   \
  "'hidden_size': 64, 'num_attention_heads': 4, 'num_key_value_heads': 2,"     \
  "'num_hidden_layers': 2, 'intermediate_size': 128, 'vocab_size': 100,"       \
  "'torch_dtype': 'float16'"

/// Group fixtures. The tests run in a folder of their own.
int bench_open(void **state);
int bench_close(void **state);

/// Replaces the fleet with `count` like devices on one host. `more` is Turtle
/// that follows a semicolon.
void fleet(int count, double gib, const char *capability, const char *more);

void write_bytes(const char *path, const void *bytes, size_t size);

/// Writes text, with double quotes for its single ones.
void write_text(const char *path, const char *text);

/// Checks the job "OPTION=VALUE ...". The report lasts until the next check.
GKG_PRINTF(1) const GkgReport *check(const char *format, ...);

#define ESTIMATE(...) (&check(__VA_ARGS__)->workload.model)

/// The error that refuses the job.
const GkgError *refusal(const char *options);

/// Asserts the verdict, and the first device's codes with spaces between them.
void assert_outcome(const GkgReport *checked, GkgVerdict verdict,
                    const char *codes);

bool assumes(const GkgModelUse *model, const char *words);

/// The part's range, or zeros.
GkgMemoryPart part_of(const GkgModelUse *model, const char *name);

#endif
