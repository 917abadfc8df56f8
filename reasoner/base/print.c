#include "base/print.h"

#include <stdio.h>

char *gkg_arena_vprintf(GkgArena *arena, const char *format,
                        va_list arguments) {
  va_list measured;
  va_copy(measured, arguments);
  const int length = vsnprintf(NULL, 0, format, measured);
  va_end(measured);
  char *text =
      length < 0 ? NULL : gkg_arena_array(arena, (size_t)length + 1, 1);
  if (text) {
    vsnprintf(text, (size_t)length + 1, format, arguments);
  }
  return text;
}
