#include "models/model.h"

#include "base/print.h"

#include <string.h>

const char *gkg_notes_text(GkgNotes *notes, GkgArena *arena, const char *format,
                           ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *kept = gkg_arena_vprintf(arena, format, arguments);
  va_end(arguments);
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
