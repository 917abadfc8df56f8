// The tables of completion.zsh, as specifications for zsh's _arguments.
#include "reference/reference.h"

#include <string.h>

/// Appends text inside single quotes, where it must not end a field.
static void add_field(const char *text, const char *special, GkgBuffer *out) {
  for (; *text; ++text) {
    if (*text == '\'') {
      gkg_buffer_add_text(out, "'\\''");
    } else {
      gkg_buffer_printf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
  }
}

static void add_value(const GkgOptionWalk *walk, GkgBuffer *out) {
  static const char *const actions[][2] = {
      [GKG_OFFER_NOTHING] = {" ", ""},
      [GKG_OFFER_FILE] = {"_files", ""},
      [GKG_OFFER_NAMED_FILE] = {"_gpukg_named_file", ""},
      [GKG_OFFER_WORD] = {"(", ")"},
      [GKG_OFFER_WORDS] = {"_sequence compadd - ", ""}};
  const char *const *action = actions[gkg_offer_for_value(walk)];
  gkg_buffer_add_char(out, ':');
  add_field(walk->option.value, ":\\", out);
  gkg_buffer_printf(out, ":%s", action[0]);
  gkg_offer_add_words(walk, out);
  gkg_buffer_add_text(out, action[1]);
}

static void add_command(const GkgCommand *command, GkgBuffer *out) {
  gkg_buffer_printf(out, "    %s)\n      takes_program=%s\n      specs=(\n",
                    command->name, command->takes_program ? "yes" : "no");
  for (GkgOptionWalk walk = {command}; gkg_option_walk_next(&walk);) {
    const GkgOption *option = &walk.option;
    gkg_buffer_printf(out, "        '%s--%s%s[", option->repeatable ? "*" : "",
                      option->name, option->value ? "=" : "");
    add_field(option->help, ":[]\\", out);
    gkg_buffer_add_char(out, ']');
    if (option->value) {
      add_value(&walk, out);
    }
    gkg_buffer_add_text(out, "'\n");
  }
  if (command->max_operands) {
    gkg_buffer_add_text(out, "        '*:");
    add_field(command->operands, ":\\", out);
    gkg_buffer_printf(out, ":%s'\n",
                      gkg_command_takes_files(command) ? "_files" : " ");
  }
  gkg_buffer_add_text(out, "      ) ;;\n");
}

void gkg_reference_zsh(GkgBuffer *out) {
  gkg_buffer_add_text(out, "  subcommands=(\n");
  for (const GkgCommand *const *command = gkg_commands; *command; ++command) {
    gkg_buffer_printf(out, "    '%s:", (*command)->name);
    add_field((*command)->summary, "\\", out);
    gkg_buffer_add_text(out, "'\n");
  }
  gkg_buffer_add_text(out, "  )\n  case $words[2] in\n");
  for (const GkgCommand *const *command = gkg_commands; *command; ++command) {
    add_command(*command, out);
  }
  gkg_buffer_add_text(out, "  esac\n");
}
