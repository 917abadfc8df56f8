// What every report reader shares. The first failure stays in the emitter's
// status, so a reader checks once, at the end.
#ifndef GKG_IMPORT_READING_H
#define GKG_IMPORT_READING_H

#include "base/arena.h"
#include "base/ascii.h"
#include "common/emit.h"

#include <stdarg.h>

/// Keeps `status` unless there has been a failure. True while there is none.
bool gkg_reading_check(GkgEmitter *out, GkgStatus status);

/// Returns `allocated`, and fails if that is NULL.
void *gkg_reading_allocated(GkgEmitter *out, void *allocated);

/// Refuses the input at `line`, which may be 0, with `help` as the next step.
GKG_PRINTF(4)
void gkg_reading_refuse(GkgEmitter *out, uint32_t line, const char *help,
                        const char *format, ...);
__attribute__((format(printf, 4, 0))) void
gkg_reading_vrefuse(GkgEmitter *out, uint32_t line, const char *help,
                    const char *format, va_list arguments);

/// The IRI that gkg_name_resource gives, kept in `arena`; "" without memory.
const char *gkg_reading_name(GkgEmitter *out, GkgArena *arena, const char *kind,
                             const char *host, const char *key);

/// Gives the end of the line at `*at`, and moves past its LF, CR or CRLF.
const char *gkg_reading_take_line(const char **at, const char *limit);

/// Cuts spaces, tabs and carriage returns off both ends.
char *gkg_reading_trim(char *text);

/// Whether `text` is one to `most` digits and nothing else.
bool gkg_reading_is_digits(const char *text, size_t most);

#endif
