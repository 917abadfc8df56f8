#include "import/reading_cases.h"

#include <stdlib.h>

static void reads_as_stated(void **state) {
  const ReadingCase *reading = *state;
  GkgBuffer text = {0};
  if (*reading->input == '@') {
    text = read_source_file(reading->input + 1);
  } else {
    gkg_buffer_add_text(&text, reading->input);
  }
  Imported got = import_bytes(text.data, text.length);
  GkgBuffer said = imported_outcome(&got);
  for (const char *const *count = reading->counts; *count; ++count) {
    char *part = NULL;
    const size_t wanted = strtoul(*count, &part, 10);
    if (count_text(&said, part + 1) != wanted) {
      fail_msg("not \"%s\" in:\n%.3000s", *count, gkg_buffer_text(&said));
    }
  }
  gkg_buffer_free(&said);
  gkg_buffer_free(&text);
  imported_free(&got);
}

int run_reading_cases(const ReadingCase *cases, size_t count) {
  struct CMUnitTest *tests = calloc(count, sizeof *tests);
  if (!tests) {
    return 1;
  }
  for (size_t i = 0; i < count; ++i) {
    tests[i] = (struct CMUnitTest){.name = cases[i].name,
                                   .test_func = reads_as_stated,
                                   .initial_state = (void *)&cases[i]};
  }
  const int failed = _cmocka_run_group_tests("cases", tests, count, NULL, NULL);
  free(tests);
  return failed;
}
