// Jobs as JSON. The bench also sends every model that any test checks.
#include "models/bench.h"
#include "models/travel.h"

#include "actions/check_job.h"

static GkgError error;

static void a_file_and_its_flags_stay_apart(void **state) {
  static const char *const files[] = {
      "#!/bin/sh\n#SBATCH -N2 --gres=gpu:a100:4\n#GPUKG --model c.json\n",
      "#!/bin/sh\nvllm serve absent/model --tensor-parallel-size 2\n",
      "memory: 1G\nneeds: [fp8]\nmodel: c.json\n",
      "<job> a <" GPU("GPUWorkload") "> ; <note> <other> .\n"};
  (void)state;
  write_text("c.json", "{" SEVEN_B "}");
  for (size_t i = 0; i < GKG_COUNT(files); ++i) {
    GkgJob *job = gkg_job_new();
    write_text("job", files[i]);
    assert_ok(gkg_job_read_file(job, "job", &error), error);
    assert_travels(job);
    assert_ok(gkg_job_set(job, "needs", "fp64, bf16", &error), error);
    assert_ok(gkg_job_set(job, "needs", "fp16", &error), error);
    assert_ok(gkg_job_set(job, "gpus", "16", &error), error);
    assert_ok(gkg_job_set(job, "strict", NULL, &error), error);
    assert_ok(gkg_job_set(job, "allow-cpu", "no", &error), error);
    assert_travels(job);
    gkg_job_free(job);
  }
}

/// An option that is added later is held to this too.
static void a_sealed_job_takes_no_path(void **state) {
  (void)state;
  write_text("c.json", "{" SEVEN_B "}");
  size_t paths = 0;
  for (int id = 0; id < GKG_JOB_OPTION_COUNT; ++id) {
    const GkgJobOption *option = &gkg_job_option_table[id];
    if (option->value &&
        (strstr(option->value, "PATH") || strstr(option->value, "FILE"))) {
      GkgJob *job = gkg_job_new_sealed();
      assert_int_equal(gkg_job_set(job, option->name, "c.json", &error),
                       GKG_BAD_INPUT);
      assert_non_null(strstr(error.message, "a server opens no file"));
      gkg_job_free(job);
      ++paths;
    }
  }
  assert_true(paths > 0);
}

/// Puts each of some odd values in the place of each value of a digest.
static void a_changed_digest_is_used_or_refused(void **state) {
  static const char *const odd[] = {"0",  "0.5",  "1024", "1e15", "1e-320",
                                    "-1", "null", "[]",   "true", "\"nan\""};
  static const char *const uses[] = {"", "\"pp\":3,\"engine\":\"llama.cpp\",",
                                     "\"train\":\"qlora\",\"tp\":2,"};
  (void)state;
  write_text("c.json", "{'model_type': 'llama'," TINY "}");
  GkgJob *job = gkg_job_new();
  assert_ok(gkg_job_set(job, "model", "c.json", &error), error);
  char *sound = job_text(job);
  size_t tried = 0;
  size_t refused = 0;
  for (const char *at = strstr(sound, "gpukg_digest"); *at; ++at) {
    const size_t length = strcspn(at, ",]}");
    if (!strchr(":[,", at[-1]) || *at == '[' || memchr(at, '{', length)) {
      continue;
    }
    for (size_t i = 0; i < GKG_COUNT(odd); ++i, ++tried) {
      GkgBuffer json = {0};
      GkgBuffer statements = {0};
      gkg_buffer_printf(&json, "{%s%.*s%s%s", uses[tried % GKG_COUNT(uses)],
                        (int)(at - sound - 1), sound + 1, odd[i], at + length);
      const GkgStatus status = receive_job(json.data, &statements, &error);
      assert_true(status == GKG_OK || status == GKG_BAD_INPUT);
      refused += status != GKG_OK;
      gkg_buffer_free(&json);
      gkg_buffer_free(&statements);
    }
  }
  assert_in_range(refused, tried / 10, tried - tried / 10);
  free(sound);
  gkg_job_free(job);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_file_and_its_flags_stay_apart),
      cmocka_unit_test(a_sealed_job_takes_no_path),
      cmocka_unit_test(a_changed_digest_is_used_or_refused),
  };
  return cmocka_run_group_tests(tests, bench_open, bench_close);
}
