// Describes the table of commands to man, bash and zsh, during the build.
#ifndef GKG_REFERENCE_REFERENCE_H
#define GKG_REFERENCE_REFERENCE_H

#include "base/buffer.h"
#include "cli/command.h"

/// Each appends its part of the template of the same name in this folder.
void gkg_reference_man(GkgBuffer *out);
void gkg_reference_bash(GkgBuffer *out);
void gkg_reference_zsh(GkgBuffer *out);

/// What a shell can offer for a value or an operand.
typedef enum {
  GKG_OFFER_NOTHING,
  GKG_OFFER_FILE,
  GKG_OFFER_NAMED_FILE, ///< A file after an equals sign.
  GKG_OFFER_WORD,
  GKG_OFFER_WORDS, ///< Between commas.
} GkgOffer;

/// Goes through a command's options. Start with the command alone.
typedef struct {
  const GkgCommand *command;
  size_t group, passed;
  GkgOption option;
} GkgOptionWalk;

bool gkg_option_walk_next(GkgOptionWalk *walk);

/// What to offer for the current option's value.
GkgOffer gkg_offer_for_value(const GkgOptionWalk *walk);

/// Appends the words of that offer, between spaces.
void gkg_offer_add_words(const GkgOptionWalk *walk, GkgBuffer *out);

bool gkg_command_takes_files(const GkgCommand *command);

#endif
