#include "check.h"
#include "launch/record.h"

#include <unistd.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool is_same_command(const char *const *on_one,
                            const char *const *on_two) {
  GkgDigest keys[2];
  GkgError error = {0};
  assert_ok(gkg_command_key(on_one, 1, &keys[0], &error), error);
  assert_ok(gkg_command_key(on_two, 2, &keys[1], &error), error);
  return strcmp(keys[0].text, keys[1].text) == 0;
}

static void only_a_count_of_devices_may_differ(void **state) {
  (void)state;
  assert_true(is_same_command(WORDS("torchrun", "--nproc-per-node=1", "a"),
                              WORDS("torchrun", "--nproc-per-node", "2", "a")));
  assert_false(is_same_command(WORDS("a", "--epochs", "1"),
                               WORDS("a", "--epochs", "2")));
  assert_false(is_same_command(WORDS("mpirun", "-np", "1"),
                               WORDS("mpirun", "-np", "4")));
  assert_false(is_same_command(WORDS("a", "b c"), WORDS("a", "b", "c")));
}

/// `flags` are options and their values in turn.
static GkgJobKeys keys_of(const char *const *flags) {
  GkgJobKeys keys;
  GkgError error = {0};
  GkgJob *job = gkg_job_new();
  assert_non_null(job);
  for (; *flags; flags += 2) {
    assert_ok(gkg_job_set(job, flags[0], flags[1], &error), error);
  }
  assert_ok(gkg_job_keys(job, &keys, &error), error);
  gkg_job_free(job);
  return keys;
}

static void keys_follow_the_work_and_not_its_circumstances(void **state) {
  (void)state;
  const GkgJobKeys first = keys_of(WORDS("name", "a", "needs", "fp64,fp16"));
  const GkgJobKeys wider =
      keys_of(WORDS("needs", "fp16,fp64", "gpus", "4", "name", "a"));
  const GkgJobKeys larger =
      keys_of(WORDS("name", "a", "needs", "fp64,fp16", "memory", "1G"));
  assert_string_equal(first.workload, "name a");
  assert_string_equal(first.problem.text, wider.problem.text);
  assert_string_equal(first.shape.text, wider.shape.text);
  assert_string_equal(first.problem.text, larger.problem.text);
  assert_string_not_equal(first.shape.text, larger.shape.text);
  assert_string_not_equal(first.problem.text,
                          keys_of(WORDS("needs", "fp64")).problem.text);
  assert_string_not_equal(keys_of(WORDS("memory", "1G")).workload,
                          keys_of(WORDS("memory", "2G")).workload);
  // Stores keep these keys: this is the start of SHA-256 of nothing.
  assert_string_equal(keys_of(WORDS("name", "a")).problem.text,
                      "e3b0c44298fc1c149afbf4c8996fb924");
}

static void add_run(GkgEdit *edit, size_t number, const char *workload) {
  GkgError error = {0};
  GkgJobKeys keys = {0};
  char lease[16];
  snprintf(keys.workload, sizeof keys.workload, "%s", workload);
  snprintf(lease, sizeof lease, "%zu", number);
  GkgRun run = {lease, 1, &keys, WORDS("true")};
  assert_ok(gkg_run_store(&run, edit, &error), error);
}

static size_t count_claims(const GkgEdit *edit, const char *predicate,
                           const char *value) {
  const GkgHostReport *runs = gkg_edit_find(edit, "runs");
  size_t count = 0;
  for (size_t i = 0; i < runs->claims.count; ++i) {
    const GkgClaim *claim = &runs->claims.items[i];
    count += strcmp(claim->predicate, predicate) == 0 &&
             (!value || strcmp(claim->object.text, value) == 0);
  }
  return count;
}

static void a_store_keeps_only_the_latest_runs(void **state) {
  (void)state;
  char path[] = GKG_BINARY_DIR "/runs-XXXXXX";
  close(mkstemp(path));
  GkgError error = {0};
  GkgEdit edit = {&(GkgStored){path, 1}};
  assert_ok(gkg_edit_begin(&edit, GKG_DATABASE_CREATE, &error), error);
  size_t number = 0;
  add_run(&edit, number++, "rare");
  while (number <= 2 * (size_t)GKG_MOST_LIKE_RUNS) {
    add_run(&edit, number++, "frequent");
  }
  assert_int_equal(count_claims(&edit, GPU("ranWorkload"), "frequent"),
                   GKG_MOST_LIKE_RUNS);
  assert_int_equal(count_claims(&edit, GPU("ranUnder"), "urn:gpukg:lease::1"),
                   0);
  assert_int_equal(count_claims(&edit, GPU("ranWorkload"), "rare"), 1);
  for (size_t i = GKG_MOST_LIKE_RUNS; i < GKG_MOST_RUNS; ++i) {
    char name[16];
    snprintf(name, sizeof name, "%zu", i);
    add_run(&edit, number++, name);
  }
  assert_int_equal(count_claims(&edit, GPU("ranWorkload"), NULL),
                   GKG_MOST_RUNS);
  assert_int_equal(count_claims(&edit, GPU("ranWorkload"), "rare"), 0);
  assert_int_equal(gkg_edit_end(&edit, GKG_STOP, &error), GKG_STOP);
  unlink(path);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_a_count_of_devices_may_differ),
      cmocka_unit_test(keys_follow_the_work_and_not_its_circumstances),
      cmocka_unit_test(a_store_keeps_only_the_latest_runs)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
