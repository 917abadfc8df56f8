#include "base/buffer.h"
#include "check.h"
#include "common/document.h"

typedef GkgStatus (*Reader)(const GkgDocumentInput *, const GkgItem **,
                            GkgError *);

/// Writes each item as LINE:KEY=VALUE.
static void outline(GkgBuffer *text, const GkgItem *item) {
  for (; item; item = item->next) {
    gkg_buffer_printf(text, "%u:%s=", (unsigned)item->line,
                      item->key ? item->key : "");
    if (item->kind == GKG_ITEM_LIST || item->kind == GKG_ITEM_MAP) {
      gkg_buffer_add_char(text, item->kind == GKG_ITEM_LIST ? '[' : '{');
      outline(text, item->first);
      gkg_buffer_add_char(text, ')');
    } else {
      gkg_buffer_add_text(text, item->kind == GKG_ITEM_NULL ? "~" : item->text);
    }
    gkg_buffer_add_text(text, item->next ? " " : "");
  }
}

static void assert_reads(Reader read, const char *text, const char *expected) {
  GkgArena arena = {0};
  GkgBuffer found = {0};
  GkgError error;
  const GkgItem *root = NULL;
  const GkgDocumentInput input = {text, strlen(text), "file", &arena};
  assert_ok(read(&input, &root, &error), error);
  outline(&found, root);
  assert_string_equal(gkg_buffer_text(&found), expected);
  gkg_buffer_free(&found);
  gkg_arena_free(&arena);
}

static void assert_refused(Reader read, const char *text, uint32_t line,
                           const char *cause) {
  GkgArena arena = {0};
  GkgError error;
  const GkgItem *root = NULL;
  const GkgDocumentInput input = {text, strlen(text), "file", &arena};
  assert_int_equal(read(&input, &root, &error), GKG_BAD_INPUT);
  assert_contains(error.message, cause);
  assert_string_equal(error.file, "file");
  assert_int_equal(error.line, line);
  gkg_arena_free(&arena);
}

static void json_keeps_lines_and_digits(void **state) {
  (void)state;
  assert_reads(gkg_json_read,
               "{\"z\\\"]\": \"a,\\\\\",\r\n\t\"e\": {}, \"list\":\n"
               "[18446744073709551617,\n true, null, []]}",
               "1:={1:z\"]=a,\\ 2:e={) 2:list=[3:=18446744073709551617 4:=true "
               "4:=~ 4:=[)))");
  assert_reads(gkg_json_read, "12", "1:=12");
}

static void bad_json_is_refused_with_its_line(void **state) {
  (void)state;
  assert_refused(gkg_json_read, "{\"a\": 1,\n\"a\": 2}", 2, "duplicate");
  assert_refused(gkg_json_read, "{\"a\": 1,\n\n}", 3, "not valid JSON");
  assert_refused(gkg_json_read, "{}\n{}", 2, "end of file");
}

static void yaml_has_documents_and_aliases(void **state) {
  (void)state;
  assert_reads(gkg_yaml_read, "# nothing\n", "");
  assert_reads(gkg_yaml_read,
               "---\n---\na: &list\n  - x\nb: *list\nc:\nd: 'null'\n---\nz\n",
               "3:={3:a=[4:=x) 5:b=[4:=x) 6:c=~ 7:d=null) 9:=z");
}

static void bad_yaml_is_refused_with_its_line(void **state) {
  (void)state;
  assert_refused(gkg_yaml_read, "a: 1\nb 2\n\nc: 3\n", 2, "expected ':'");
  assert_refused(gkg_yaml_read, "a: 1\nb: *gone\n", 2, "no earlier");
  assert_refused(gkg_yaml_read, "a: &loop [*loop]\n", 1, "no earlier");
  assert_refused(gkg_yaml_read, "a: \"x\\0y\"\n", 1, "NUL");
  assert_refused(gkg_yaml_read, "a: 1\nb: \x01\n", 2, "control characters");
  assert_refused(gkg_yaml_read, "[a]: 1\n", 1, "not plain text");
}

static void size_and_depth_are_bounded(void **state) {
  (void)state;
  GkgBuffer text = {0};
  gkg_buffer_add_text(&text, "[&a0 x");
  for (int i = 1; i < 40; ++i) {
    gkg_buffer_printf(&text, ", &a%d [*a%d, *a%d]", i, i - 1, i - 1);
  }
  gkg_buffer_add_char(&text, ']');
  assert_refused(gkg_yaml_read, gkg_buffer_text(&text), 1, "too many items");
  gkg_buffer_truncate(&text, strlen("[&a0 x"));
  for (int i = 1; i < 100; ++i) {
    gkg_buffer_printf(&text, ", &a%d [*a%d]", i, i - 1);
  }
  gkg_buffer_add_char(&text, ']');
  assert_refused(gkg_yaml_read, gkg_buffer_text(&text), 1, "too deeply");
  gkg_buffer_truncate(&text, 0);
  for (int i = 0; i < 400; ++i) {
    gkg_buffer_add_char(&text, i < 200 ? '[' : ']');
  }
  assert_refused(gkg_yaml_read, gkg_buffer_text(&text), 1, "too deeply");
  assert_refused(gkg_json_read, gkg_buffer_text(&text), 1, "nested more");
  gkg_buffer_free(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(json_keeps_lines_and_digits),
      cmocka_unit_test(bad_json_is_refused_with_its_line),
      cmocka_unit_test(yaml_has_documents_and_aliases),
      cmocka_unit_test(bad_yaml_is_refused_with_its_line),
      cmocka_unit_test(size_and_depth_are_bounded)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
