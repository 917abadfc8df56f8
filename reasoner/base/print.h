// Formatted text of any length, kept in an arena.
#ifndef GKG_BASE_PRINT_H
#define GKG_BASE_PRINT_H

#include "base/arena.h"

#include <stdarg.h>

/// As vsprintf. NULL without memory.
__attribute__((format(printf, 2, 0))) char *
gkg_arena_vprintf(GkgArena *arena, const char *format, va_list arguments);

#endif
