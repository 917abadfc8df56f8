// Raising and passing on errors.
#ifndef GKG_BASE_STATUS_H
#define GKG_BASE_STATUS_H

#include <gkg/error.h>

#define GKG_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define GKG_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/// Returns from the caller unless `call` gives GKG_OK.
#define GKG_TRY(call)                                                          \
  do {                                                                         \
    const GkgStatus tried_ = (call);                                           \
    if (tried_ != GKG_OK) {                                                    \
      return tried_;                                                           \
    }                                                                          \
  } while (0)

/// Resets `error` to `status` and a message, and evaluates to `status`.
#define GKG_FAIL(error, status, ...)                                           \
  (gkg_error_set((error), (status), __VA_ARGS__), (status))

#define GKG_OUT_OF_MEMORY(error) GKG_FAIL(error, GKG_NO_MEMORY, "out of memory")

GKG_PRINTF(3)
void gkg_error_set(GkgError *error, GkgStatus status, const char *format, ...);

/// Adds the next step to an error that is already set.
GKG_PRINTF(2) void gkg_error_help(GkgError *error, const char *format, ...);

/// Adds the place. `file` may be NULL and `line` 0, which leave theirs as is.
void gkg_error_at(GkgError *error, const char *file, uint32_t line);

/// Adds the line, column, excerpt and caret of byte `offset` in `text`.
void gkg_error_point(GkgError *error, const char *text, size_t length,
                     size_t offset);

#endif
