// Files that cmake/Embed.cmake compiles into the program.
#ifndef GKG_BASE_EMBEDDED_H
#define GKG_BASE_EMBEDDED_H

#include <stddef.h>

typedef struct {
  const char *path; ///< Relative to the repository.
  const char *text; ///< Ends in NUL.
  size_t length;
} GkgEmbedded;

/// Declares a table. It is sorted by path and ends with a NULL path.
#define GKG_EMBEDDED(symbol) extern const GkgEmbedded symbol[]

#endif
