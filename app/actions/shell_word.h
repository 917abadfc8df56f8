// Users' text inside the commands that gpukg suggests.
#ifndef GKG_ACTIONS_SHELL_WORD_H
#define GKG_ACTIONS_SHELL_WORD_H

#include "base/buffer.h"

/// Appends a space, and `word` as a shell reads it.
void gkg_shell_add_word(GkgBuffer *line, const char *word);

/// Sets the error's next step to `before`, a space, the quoted `word`, `after`.
void gkg_shell_help(GkgError *error, const char *before, const char *word,
                    const char *after);

#endif
