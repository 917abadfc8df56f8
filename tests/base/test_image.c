#include "base/image.h"
#include "check.h"

#include <unistd.h>

/// An image of one tuple. `slots_at` gets where its number of slots lies.
static FILE *saved_set(off_t *slots_at) {
  GkgError error;
  GkgTuples set = {.width = 2};
  assert_ok(gkg_tuples_add(&set, (uint32_t[]){7, 8}, NULL, &error), error);
  FILE *file = tmpfile();
  assert_non_null(file);
  GkgImage image;
  gkg_image_start(&image, file, -1, &error);
  *slots_at = (off_t)(image.position + sizeof set.count);
  gkg_image_tuples(&image, &set);
  assert_ok(gkg_image_verify(&image), error);
  gkg_tuples_free(&set);
  return file;
}

static GkgStatus restore_and_close(FILE *file, GkgTuples *set) {
  GkgError error;
  GkgImage image;
  assert_int_equal(lseek(fileno(file), 0, SEEK_SET), 0);
  gkg_image_start(&image, NULL, fileno(file), &error);
  gkg_image_tuples(&image, set);
  const GkgStatus status = gkg_image_verify(&image);
  gkg_mapping_free(image.input);
  fclose(file);
  return status;
}

static void a_set_comes_back(void **state) {
  (void)state;
  off_t slots_at = 0;
  GkgTuples set = {.width = 2};
  assert_int_equal(restore_and_close(saved_set(&slots_at), &set), GKG_OK);
  assert_int_equal(set.count, 1);
  assert_int_equal(gkg_tuples_find(&set, (uint32_t[]){7, 8}), 0);
  gkg_tuples_free(&set);
}

static void a_damaged_size_takes_no_memory(void **state) {
  (void)state;
  off_t slots_at = 0;
  FILE *file = saved_set(&slots_at);
  const uint32_t slots = 1U << 20;
  assert_int_equal(pwrite(fileno(file), &slots, sizeof slots, slots_at),
                   sizeof slots);
  GkgTuples set = {.width = 2};
  assert_int_equal(restore_and_close(file, &set), GKG_BAD_INPUT);
  assert_null(set.values);
  gkg_tuples_free(&set);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_set_comes_back),
      cmocka_unit_test(a_damaged_size_takes_no_memory),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
