// Undoes what mail, chat and web pages do to pasted text. Every line keeps its
// number, and the text only gets shorter.
#ifndef GKG_COMMON_PASTE_H
#define GKG_COMMON_PASTE_H

#include "base/buffer.h"

/// The length of the terminal's control sequence at `at`, or 0. One that is cut
/// short counts as far as it goes.
size_t gkg_paste_control_length(const char *at, const char *end);

/// The length of the no-break space at `at`, or 0.
size_t gkg_paste_no_break_length(const char *at, const char *end);

/// Turns no-break spaces into plain ones, drops colour codes, and takes off the
/// marks of a quoted e-mail if most lines have them.
void gkg_paste_tidy(GkgBuffer *text);

/// Empties the lines outside Markdown's fences, if there are any.
void gkg_paste_keep_fenced(GkgBuffer *text);

#endif
