#include "base/budget.h"
#include "base/text.h"
#include "check.h"

#include <stdlib.h>

#define BYTES(literal) (literal), sizeof(literal) - 1

static GkgStatus decode(const char *bytes, size_t length, GkgBuffer *text,
                        GkgError *error) {
  gkg_buffer_add(text, bytes, length);
  return gkg_text_decode(text, "saved.txt", error);
}

static void every_encoding_gives_the_same_text(void **state) {
  (void)state;
  static const struct {
    const char *bytes;
    size_t length;
  } saved[] = {
      {BYTES("xy\xf0\x9f\x98\x80")},
      {BYTES("\xef\xbb\xbfxy\xf0\x9f\x98\x80")},
      {BYTES("\xff\xfex\0y\0\x3d\xd8\0\xde")},
      {BYTES("\xfe\xff\0x\0y\xd8\x3d\xde\0")},
      {BYTES("x\0y\0\x3d\xd8\0\xde")},
      {BYTES("\0x\0y\xd8\x3d\xde\0")},
      {BYTES("\xff\xfe\0\0x\0\0\0y\0\0\0\0\xf6\1\0")},
      {BYTES("\0\0\xfe\xff\0\0\0x\0\0\0y\0\1\xf6\0")},
  };
  for (size_t i = 0; i < GKG_COUNT(saved); ++i) {
    GkgBuffer text = {0};
    GkgError error;
    assert_ok(decode(saved[i].bytes, saved[i].length, &text, &error), error);
    assert_string_equal(text.data, saved[0].bytes);
    assert_int_equal(text.length, saved[0].length);
    gkg_buffer_free(&text);
  }
}

static void broken_text_is_refused_with_its_place(void **state) {
  (void)state;
  static const struct {
    const char *bytes;
    size_t length;
  } broken[] = {
      {BYTES("x\nyz\xe9 in Latin-1")},
      {BYTES("x\nyz\xc0\xaf overlong")},
      {BYTES("x\nyz\xed\xa0\x80 surrogate")},
      {BYTES("x\nyz\xf4\x90\x80\x80 beyond Unicode")},
      {BYTES("x\nyz\xe2\x82")},
      {BYTES("\xff\xfex\0\n\0y\0z\0\x3d\xd8x\0")},
      {BYTES("\xff\xfex\0\n\0y\0z\0x")},
  };
  for (size_t i = 0; i < GKG_COUNT(broken); ++i) {
    GkgBuffer text = {0};
    GkgError error;
    assert_int_equal(decode(broken[i].bytes, broken[i].length, &text, &error),
                     GKG_BAD_INPUT);
    assert_string_equal(error.file, "saved.txt");
    assert_int_equal(error.line, 2);
    assert_int_equal(error.column, 3);
    gkg_buffer_free(&text);
  }
}

static void a_folder_is_not_a_file(void **state) {
  (void)state;
  GkgBuffer bytes = {0};
  GkgError error;
  assert_int_equal(gkg_file_read(GKG_SOURCE_DIR, &bytes, &error),
                   GKG_IO_FAILED);
  assert_contains(error.help, "folder");
  gkg_buffer_free(&bytes);
}

static void an_error_points_and_cannot_drive_a_terminal(void **state) {
  (void)state;
  static const char text[] = "first\r\n\xc3\xa9\tbad\r\nlast";
  GkgError error;
  gkg_error_set(&error, GKG_BAD_INPUT, "saw %s", "\033[2J\n\xc2\x9b\xff");
  gkg_error_point(&error, BYTES(text), (size_t)(strstr(text, "bad") - text));
  gkg_error_at(&error, "in.rq", 0);
  gkg_error_help(&error, "mend it");
  char *written = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&written, &length);
  gkg_error_write(&error, stream);
  fclose(stream);
  assert_string_equal(written, "in.rq:2:3: error: saw \\x1b[2J\\x0a\\x9b\\xff\n"
                               "  \xc3\xa9 bad\n"
                               "    ^\n"
                               "  help: mend it\n");
  free(written);
}

static void a_long_line_is_shown_around_the_fault(void **state) {
  (void)state;
  char text[2000];
  memset(text, '.', sizeof text);
  text[1500] = '!';
  GkgError error = {0};
  gkg_error_point(&error, text, sizeof text, 1500);
  assert_int_equal(error.column, 1501);
  assert_int_equal(error.excerpt[error.caret - 1], '!');
}

static void a_budget_ends_when_its_time_is_spent(void **state) {
  (void)state;
  GkgError error;
  GkgBudget budget = gkg_budget_start((GkgLimits){.seconds = 1000});
  assert_ok(gkg_budget_check(&budget, &error), error);
  budget.started_ns -= INT64_C(1001000000000);
  assert_int_equal(gkg_budget_check(&budget, &error), GKG_OVER_LIMIT);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_encoding_gives_the_same_text),
      cmocka_unit_test(broken_text_is_refused_with_its_place),
      cmocka_unit_test(a_folder_is_not_a_file),
      cmocka_unit_test(an_error_points_and_cannot_drive_a_terminal),
      cmocka_unit_test(a_long_line_is_shown_around_the_fault),
      cmocka_unit_test(a_budget_ends_when_its_time_is_spent),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
