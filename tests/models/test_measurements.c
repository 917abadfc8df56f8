// Compares estimates with published counts and measurements, and prints each
// comparison. It needs ../shared beside the checkout.
#include "models/bench.h"

#include <math.h>
#include <unistd.h>

#define SHARED GKG_SOURCE_DIR "/../shared/"

enum {
  MODEL,
  CONFIG,
  ENGINE,
  DTYPE,
  CONTEXT,
  BATCH,
  SPLIT,
  DEVICE,
  QUANTITY,
  VALUE,
  UNIT,
  KIND,
  SOURCE,
  NOTE,
  COLUMNS
};

typedef struct {
  char line[1024];
  const char *cell[COLUMNS];
} Row;

static FILE *open_table(const char *path, Row *row) {
  FILE *table = fopen(path, "r");
  assert_non_null(table);
  assert_non_null(fgets(row->line, sizeof row->line, table));
  return table;
}

static bool read_row(FILE *table, Row *row) {
  char *next = fgets(row->line, sizeof row->line, table);
  for (size_t i = 0; next && i < COLUMNS; ++i) {
    row->cell[i] = next;
    next += strcspn(next, "\t\n");
    if (*next) {
      *next++ = '\0';
    }
  }
  return next;
}

static void counts_are_exact_and_ranges_narrow(void **state) {
  enum { FILE_NAME, PUBLISHED = 2, COMPUTED };
  static const char *const engines[] = {"vllm", "llama.cpp", "transformers"};
  (void)state;
  Row row;
  FILE *table = open_table(SHARED "samples/hf/params.tsv", &row);
  size_t counted = 0;
  while (read_row(table, &row)) {
    const char *count =
        row.cell[strstr(row.cell[FILE_NAME], "gemma-3") ? PUBLISHED : COMPUTED];
    for (size_t i = 0; i < GKG_COUNT(engines); ++i) {
      const GkgModelUse *model =
          ESTIMATE("model=%ssamples/hf/%s engine=%s", SHARED,
                   row.cell[FILE_NAME], engines[i]);
      const double low = (double)model->low_bytes.value;
      assert_true(model->high_bytes.known);
      assert_true(model->high_bytes.value - low <= fmax(6 * GIB, 0.15 * low));
      if (*count) {
        assert_int_equal(model->parameters.value, strtoull(count, NULL, 10));
        assert_true(model->count_is_exact);
        ++counted;
      }
    }
  }
  fclose(table);
  assert_true(counted > 0);
}

static bool has(const Row *row, int column, const char *words) {
  return strstr(row->cell[column], words);
}

static long number_in(const char *text) {
  return strtol(text + strcspn(text, "0123456789"), NULL, 10);
}

/// The recipes of one series build on each other.
static void add_training(GkgBuffer *job, const Row *row, GkgBuffer *series) {
  gkg_buffer_printf(job, " batch=%s train=%s", row->cell[BATCH],
                    has(row, ENGINE, "QLoRA")  ? "qlora"
                    : has(row, ENGINE, "LoRA") ? "lora"
                                               : "full");
  gkg_buffer_add_text(series, has(row, NOTE, "checkpointing") ? " checkpointing"
                              : has(row, NOTE, "8-bit")
                                  ? " optimizer=adamw-8bit"
                                  : "");
  gkg_buffer_add_text(job, gkg_buffer_text(series));
}

/// The options that a row states, for the estimate of one device.
static const GkgModelUse *estimate_row(const Row *row, GkgBuffer *series) {
  GkgBuffer job = {0};
  const char *output = strchr(row->cell[CONTEXT], '+');
  const long context =
      number_in(row->cell[CONTEXT]) + (output ? number_in(output) : 0);
  gkg_buffer_printf(&job, "model=%ssamples/%s gpus=%ld", SHARED,
                    row->cell[CONFIG], number_in(row->cell[SPLIT]));
  if (context) {
    gkg_buffer_printf(&job, " context=%ld", context);
  }
  if (has(row, ENGINE, "vLLM")) {
    gkg_buffer_add_text(&job, " engine=vllm");
  } else if (has(row, ENGINE, "llama.cpp")) {
    gkg_buffer_printf(&job, " engine=llama.cpp dtype=%s", row->cell[DTYPE]);
  } else if (has(row, ENGINE, "torchtune")) {
    add_training(&job, row, series);
  }
  const GkgModelUse *model = ESTIMATE("%s", job.data);
  gkg_buffer_free(&job);
  return model;
}

static int compared;

static void compare(const Row *row, const char *what, double measured,
                    double low, double high, double tolerance) {
  print_message("%s | %s | %s | %s | %s: %.2f, estimate %.2f to %.2f GiB\n",
                row->cell[MODEL], row->cell[ENGINE], row->cell[CONTEXT],
                row->cell[SPLIT], what, measured / GIB, low / GIB, high / GIB);
  assert_true(low <= measured * (1 + tolerance));
  assert_true(high >= measured * (1 - tolerance));
  ++compared;
}

/// What earlier rows of the same run have said.
typedef struct {
  double activations, cache_room;
  GkgBuffer series;
} Run;

static void compare_row(const Row *row, Run *run) {
  const GkgModelUse *model = estimate_row(row, &run->series);
  const char *name = row->cell[QUANTITY];
  const double value =
      strtod(row->cell[VALUE], NULL) * (has(row, UNIT, "GiB") ? GIB
                                        : has(row, UNIT, "M") ? MIB
                                                              : 1);
  const double weights = (double)model->weights_bytes.value;
  const double cache = (double)model->kv_cache_bytes.value;
  const double low = (double)model->low_bytes.value;
  const double high = (double)model->high_bytes.value;
  // Of two devices, the estimate is for the fuller, which is the second.
  if (has(row, QUANTITY, "weights") && !has(row, QUANTITY, "host") &&
      !has(row, QUANTITY, "gpu0")) {
    compare(row, name, value, weights, weights, model->format ? 0.05 : 0.02);
  } else if (has(row, QUANTITY, "kv_buffer") && !has(row, QUANTITY, "gpu0")) {
    compare(row, name, value, cache, cache, 0.01);
  } else if (has(row, QUANTITY, "kv_available")) {
    run->cache_room = value;
  } else if (has(row, QUANTITY, "kv_") && value < 1e6) {
    const double tokens = has(row, UNIT, "blocks") ? 16 * value : value;
    const double bytes = tokens * cache / (double)model->context.value;
    compare(row, name, run->cache_room, bytes, bytes, 0.01);
  } else if (has(row, QUANTITY, "activation_peak")) {
    run->activations = value;
  } else if (has(row, QUANTITY, "non_torch") ||
             has(row, QUANTITY, "compute_buffer")) {
    compare(row, "overhead", run->activations + value, low - weights - cache,
            high - weights - cache, 0);
    run->activations = 0;
  } else if (has(row, QUANTITY, "gpu_memory") ||
             has(row, QUANTITY, "train_peak")) {
    compare(row, name, value, low, high, 0);
  }
}

static void measurements_lie_in_the_ranges(void **state) {
  (void)state;
  Row row;
  Run run = {0};
  FILE *table = open_table(SHARED "facts/memory-measurements.tsv", &row);
  while (read_row(table, &row)) {
    if (*row.cell[CONFIG] && !has(&row, NOTE, "no oracle") &&
        !has(&row, NOTE, "options are not stated")) {
      compare_row(&row, &run);
    }
  }
  fclose(table);
  gkg_buffer_free(&run.series);
  assert_true(compared >= 30);
}

int main(void) {
  if (access(SHARED "facts/memory-measurements.tsv", R_OK) != 0) {
    puts("skipped: the measurements in ../shared are absent");
    return 77;
  }
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(counts_are_exact_and_ranges_narrow),
      cmocka_unit_test(measurements_lie_in_the_ranges),
  };
  return cmocka_run_group_tests(tests, bench_open, bench_close);
}
