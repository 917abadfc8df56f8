#include "actions/shell_word.h"

#include "base/control.h"

#include <string.h>

/// Appends the character at `text` inside single quotes, and gives its size.
static size_t add_quoted(GkgBuffer *line, const char *text, size_t length) {
  uint32_t code = 0;
  const size_t size = gkg_control_size(text, length, &code);
  if (!size) {
    gkg_buffer_add_text(line, *text == '\'' ? "'\\'" : "");
    gkg_buffer_add_char(line, *text);
    return 1;
  }
  // These quotes hold only digits, so a shell without $'' is safe too.
  gkg_buffer_add_text(line, "'$'");
  for (size_t i = 0; i < size; ++i) {
    gkg_buffer_printf(line, "\\%03o", (unsigned char)text[i]);
  }
  gkg_buffer_add_text(line, "''");
  return size;
}

void gkg_shell_add_word(GkgBuffer *line, const char *word) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789_-+=:,./@"
                              "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const size_t length = strlen(word);
  const bool quoted = !length || strspn(word, plain) < length;
  gkg_buffer_add_text(line, quoted ? " '" : " ");
  for (size_t at = 0; at < length;) {
    at += add_quoted(line, word + at, length - at);
  }
  gkg_buffer_add_text(line, quoted ? "'" : "");
}

void gkg_shell_help(GkgError *error, const char *before, const char *word,
                    const char *after) {
  GkgBuffer quoted = {0};
  gkg_shell_add_word(&quoted, word);
  gkg_error_help(error, "%s%s%s", before, quoted.failed ? " ..." : quoted.data,
                 after);
  gkg_buffer_free(&quoted);
}
