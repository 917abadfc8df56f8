// Runs each fuzz target on its seeds and on what fuzzing has found. Given a
// target and files, it runs those instead.
#include "check.h"

#include "base/text.h"
#include "fuzz/fuzz.h"

#include <glob.h>

static bool replay(const Target *target, const char *path) {
  GkgError error;
  GkgBuffer bytes = {0};
  // A broken property aborts, so the file is named first.
  print_message("%s\n", path);
  fflush(stdout);
  assert_ok(gkg_file_read(path, &bytes, &error), error);
  const bool taken = target_run(target, gkg_buffer_text(&bytes), bytes.length);
  gkg_buffer_free(&bytes);
  return taken;
}

/// Returns how many files match `pattern`, within the repository.
static size_t find(const char *pattern, size_t length, glob_t *found) {
  GkgBuffer whole = {0};
  gkg_buffer_printf(&whole, GKG_SOURCE_DIR "/%.*s", (int)length, pattern);
  const size_t before = found->gl_pathc;
  glob(whole.data, before ? GLOB_APPEND : 0, NULL, found);
  gkg_buffer_free(&whole);
  return found->gl_pathc - before;
}

static void find_each(const char *patterns, glob_t *found) {
  for (const char *at = patterns; at && *at; at += strspn(at, " ")) {
    const size_t length = strcspn(at, " ");
    if (!find(at, length, found)) {
      fail_msg("no file is %.*s", (int)length, at);
    }
    at += length;
  }
}

static void find_own(const char *kind, const Target *target, glob_t *found) {
  char pattern[128];
  snprintf(pattern, sizeof pattern, "tests/fuzz/%s/%s/*", kind, target->name);
  find(pattern, strlen(pattern), found);
}

/// A seed that is refused would leave most of its parser out of reach.
static void replay_target(void **state) {
  const Target *target = *state;
  glob_t found = {0};
  find_each(target->words, &found);
  const size_t words = found.gl_pathc;
  find_own("seeds", target, &found);
  const size_t own = found.gl_pathc;
  find_each(target->seeds, &found);
  const size_t seeds = found.gl_pathc;
  find_own("findings", target, &found);
  size_t good_seeds = 0;
  for (size_t i = words; i < found.gl_pathc; ++i) {
    const bool taken = replay(target, found.gl_pathv[i]);
    if (!taken && i < own) {
      fail_msg("%s is refused", found.gl_pathv[i]);
    }
    good_seeds += taken && i < seeds;
  }
  assert_true(good_seeds > 0);
  globfree(&found);
}

static void each_folder_has_a_target(void **state) {
  (void)state;
  glob_t found = {0};
  find_each("tests/fuzz/*/*", &found);
  for (size_t i = 0; i < found.gl_pathc; ++i) {
    if (!target_find(strrchr(found.gl_pathv[i], '/') + 1)) {
      fail_msg("no target reads %s", found.gl_pathv[i]);
    }
  }
  globfree(&found);
}

int main(int count, char **arguments) {
  if (count > 1) {
    const Target *target = target_find(arguments[1]);
    for (int i = 2; target && i < count; ++i) {
      puts(replay(target, arguments[i]) ? "  accepted" : "  refused");
    }
    return target ? 0 : 2;
  }
  struct CMUnitTest tests[64] = {cmocka_unit_test(each_folder_has_a_target)};
  size_t used = 1;
  for (const Target *target = targets; target->name; ++target) {
    REQUIRE(used < GKG_COUNT(tests));
    tests[used++] = (struct CMUnitTest){target->name, replay_target,
                                        .initial_state = (void *)target};
  }
  return _cmocka_run_group_tests("replay", tests, used, NULL, NULL);
}
