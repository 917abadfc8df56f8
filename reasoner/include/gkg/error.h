#ifndef GKG_ERROR_H
#define GKG_ERROR_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define GKG_API __attribute__((visibility("default")))
#define GKG_NODISCARD __attribute__((warn_unused_result))

typedef enum {
  GKG_OK,
  GKG_STOP,      ///< A sink has seen enough. Not a failure.
  GKG_BAD_INPUT, ///< A file, query, rule or argument is wrong.
  GKG_NO_MEMORY,
  GKG_IO_FAILED,
  GKG_OVER_LIMIT, ///< A time, memory or size limit was reached.
} GkgStatus;

/// Where, what, and what to do next. Empty text and zeros mean "not known".
typedef struct {
  GkgStatus status;
  char file[512];
  uint32_t line;   ///< From 1.
  uint32_t column; ///< From 1, in characters.
  char message[1024];
  char help[512];
  char excerpt[256]; ///< The offending line, or a window on it.
  uint32_t caret;    ///< The character of `excerpt` to point at, from 1.
} GkgError;

/// Writes `error` for a person, with control characters made harmless.
GKG_API void gkg_error_write(const GkgError *error, FILE *stream);

/// Bounds on one query or one run of the rules. Zero means no bound.
typedef struct {
  double seconds;
  size_t memory_bytes; ///< Growth of the process's resident memory.
} GkgLimits;

#endif
