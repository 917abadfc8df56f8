#include "models/model.h"

#include <stdarg.h>
#include <string.h>

const char *gkg_notes_text(GkgNotes *notes, GkgArena *arena, const char *format,
                           ...) {
  char text[2048];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  const char *kept = gkg_arena_copy(arena, text, strlen(text));
  notes->failed |= !kept;
  return kept ? kept : "";
}

void gkg_notes_add(GkgNotes *notes, const char *text) {
  if (notes->count < GKG_MOST_NOTES) {
    notes->items[notes->count++] = text;
  } else {
    notes->failed = true;
  }
}
