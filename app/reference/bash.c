// The tables of completion.sh.
#include "reference/reference.h"

static const char *const offers[] = {[GKG_OFFER_NOTHING] = "text",
                                     [GKG_OFFER_FILE] = "file",
                                     [GKG_OFFER_NAMED_FILE] = "file",
                                     [GKG_OFFER_WORD] = "word ",
                                     [GKG_OFFER_WORDS] = "words "};

static void add_command(const GkgCommand *command, GkgBuffer *out) {
  gkg_buffer_printf(out,
                    "    %s)\n"
                    "      operand=%s takes_program=%s\n"
                    "      options=(\n",
                    command->name,
                    gkg_command_takes_files(command) ? "file" : "text",
                    command->takes_program ? "yes" : "no");
  for (GkgOptionWalk walk = {command}; gkg_option_walk_next(&walk);) {
    gkg_buffer_printf(out, "        [--%s]='", walk.option.name);
    if (walk.option.value) {
      gkg_buffer_add_text(out, offers[gkg_offer_for_value(&walk)]);
      gkg_offer_add_words(&walk, out);
    }
    gkg_buffer_add_text(out, "'\n");
  }
  gkg_buffer_add_text(out, "        [--help]=''\n      ) ;;\n");
}

void gkg_reference_bash(GkgBuffer *out) {
  gkg_buffer_add_text(out, "  commands='");
  for (const GkgCommand *const *command = gkg_commands; *command; ++command) {
    gkg_buffer_printf(out, "%s ", (*command)->name);
  }
  gkg_buffer_add_text(out, "help'\n  case $1 in\n");
  for (const GkgCommand *const *command = gkg_commands; *command; ++command) {
    add_command(*command, out);
  }
  gkg_buffer_add_text(out, "  esac\n");
}
