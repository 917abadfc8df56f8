#include "check.h"
#include "common/paste.h"

#include <string.h>

static void measures_control_sequences(void **state) {
  (void)state;
  static const struct {
    const char *text;
    size_t length;
  } cases[] = {{"\033[0mGPU", 4},   {"\033[01;31m1", 8}, {"\033[K", 3},
               {"\033[?2004l$", 8}, {"\033[12", 4},      {"\033[", 2},
               {"\033[1\nGPU", 3},  {"\033[é", 2},       {"\033", 0},
               {"\033]0;", 0},      {"[0m", 0},          {"", 0}};
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    const char *text = cases[i].text;
    assert_int_equal(gkg_paste_control_length(text, strchr(text, '\0')),
                     cases[i].length);
  }
}

static void stops_at_the_end(void **state) {
  (void)state;
  const char *colour = "\033[0m";
  const char *space = "\xc2\xa0";
  assert_int_equal(gkg_paste_control_length(colour, colour + 3), 3);
  assert_int_equal(gkg_paste_control_length(colour, colour + 1), 0);
  assert_int_equal(gkg_paste_no_break_length(space, space + 2), 2);
  assert_int_equal(gkg_paste_no_break_length(space, space + 1), 0);
}

static void tidying_drops_only_colours_and_keeps_every_line(void **state) {
  (void)state;
  GkgBuffer text = {0};
  gkg_buffer_add_text(&text, "\033[1;31m80\xc2\xa0GiB\033[0m \033[2J\033[1\nm");
  gkg_paste_tidy(&text);
  assert_string_equal(gkg_buffer_text(&text), "80 GiB \033[2J\033[1\nm");
  gkg_buffer_free(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(measures_control_sequences),
      cmocka_unit_test(stops_at_the_end),
      cmocka_unit_test(tidying_drops_only_colours_and_keeps_every_line)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
