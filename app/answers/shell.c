#include "answers/shell.h"

#include <string.h>

void gkg_shell_add_word(GkgBuffer *line, const char *word) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789_-+=:,./@"
                              "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const bool quoted = word[strspn(word, plain)] != '\0';
  gkg_buffer_add_text(line, quoted ? " '" : " ");
  for (; *word; ++word) {
    if (*word == '\'') {
      gkg_buffer_add_text(line, "'\\'");
    }
    gkg_buffer_add_char(line, *word);
  }
  gkg_buffer_add_text(line, quoted ? "'" : "");
}
