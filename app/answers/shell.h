// Commands to suggest.
#ifndef GKG_ANSWERS_SHELL_H
#define GKG_ANSWERS_SHELL_H

#include "base/buffer.h"

/// Appends a space, and `word` as a shell reads it.
void gkg_shell_add_word(GkgBuffer *line, const char *word);

#endif
