// Undoes what mail, chat and web pages do to pasted text. Every line keeps its
// number, and the text only gets shorter.
#ifndef GKG_COMMON_PASTE_H
#define GKG_COMMON_PASTE_H

#include "base/buffer.h"

#include <string.h>

#define GKG_NO_BREAK "\xc2\xa0"

// These two are inline because readers ask at every byte.

/// The length of the terminal's control sequence at `at`, or 0. One that is cut
/// short counts as far as it goes.
static inline size_t gkg_paste_control_length(const char *at, const char *end) {
  if (end - at < 2 || at[0] != '\x1b' || at[1] != '[') {
    return 0;
  }
  // ECMA-48: parameter and intermediate bytes, and then one final byte.
  const char *last = at + 2;
  while (last < end && *last >= ' ' && *last < '@') {
    ++last;
  }
  return (size_t)(last - at) + (last < end && *last >= '@' && *last <= '~');
}

/// The length of the no-break space at `at`, or 0.
static inline size_t gkg_paste_no_break_length(const char *at,
                                               const char *end) {
  const size_t length = sizeof GKG_NO_BREAK - 1;
  return (size_t)(end - at) >= length && memcmp(at, GKG_NO_BREAK, length) == 0
             ? length
             : 0;
}

/// Turns no-break spaces into plain ones, drops colour codes, and takes off the
/// marks of a quoted e-mail if most lines have them.
void gkg_paste_tidy(GkgBuffer *text);

/// Empties the lines outside Markdown's fences, if there are any.
void gkg_paste_keep_fenced(GkgBuffer *text);

#endif
