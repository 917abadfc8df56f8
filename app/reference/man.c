// The commands of page.roff.
#include "reference/reference.h"

#include <string.h>

/// Appends one character as roff prints it unchanged.
static void add_literal(char character, GkgBuffer *out) {
  static const char special[] = "\\-'`\"^~";
  static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                        "\\(dq", "\\(ha", "\\(ti"};
  const char *found = strchr(special, character);
  if (found) {
    gkg_buffer_add_text(out, escapes[found - special]);
  } else {
    gkg_buffer_add_char(out, character);
  }
}

static void add_code(const char *text, GkgBuffer *out) {
  for (; *text; ++text) {
    add_literal(*text, out);
  }
}

/// Appends a line of prose, in which `this` is bold.
static void add_prose(const char *text, GkgBuffer *out) {
  bool bold = false;
  gkg_buffer_add_text(out, "\\&");
  for (const char *at = text; *at; ++at) {
    if (*at == '`') {
      bold = !bold;
      gkg_buffer_add_text(out, bold ? "\\fB" : "\\fR");
    } else if (*at == '\n') {
      gkg_buffer_add_text(out, "\n\\&");
    } else {
      add_literal(*at, out);
    }
  }
  const size_t length = strlen(text);
  gkg_buffer_add_text(out, length && text[length - 1] == '.' ? "\n" : ".\n");
}

/// The first command with `group`, under which the page lists its options.
static const GkgCommand *home_of(const GkgOptionGroup *group) {
  for (const GkgCommand *const *command = gkg_commands; *command; ++command) {
    for (size_t g = 0; g < GKG_MAX_OPTION_GROUPS; ++g) {
      if ((*command)->groups[g] == group) {
        return *command;
      }
    }
  }
  return NULL;
}

static void add_group(const GkgCommand *command, const GkgOptionGroup *group,
                      GkgBuffer *out) {
  const GkgCommand *home = home_of(group);
  GkgOption option;
  gkg_buffer_add_text(out, ".PP\n");
  add_code(group->title, out);
  if (home != command) {
    gkg_buffer_printf(out, ", as for \\fB%s\\fR", home->name);
  }
  gkg_buffer_add_text(out, ":\n");
  for (size_t i = 0; (option = gkg_option_at(group, i)).name; ++i) {
    gkg_buffer_printf(out, "%s\\fB\\-\\-", home == command ? ".TP\n" : "");
    add_code(option.name, out);
    if (home == command) {
      gkg_buffer_printf(out, "%s\\fI", option.value ? " " : "");
      add_code(option.value ? option.value : "", out);
      gkg_buffer_add_text(out, "\\fR\n");
      add_prose(option.help, out);
    } else {
      gkg_buffer_printf(out, "\\fR%s\n",
                        gkg_option_at(group, i + 1).name ? "," : ".");
    }
  }
}

/// Each is a hanging paragraph, so that a long one wraps.
static void add_examples(const char *lines, GkgBuffer *out) {
  gkg_buffer_add_text(out, ".PP\nExamples:\n.RS 4\n");
  for (const char *at = lines; *at; ++at) {
    if (at == lines || at[-1] == '\n') {
      gkg_buffer_add_text(out, ".IP $ 2\n\\&");
    }
    add_literal(*at, out);
  }
  gkg_buffer_add_text(out, ".RE\n");
}

static void add_command(const GkgCommand *command, GkgBuffer *out) {
  gkg_buffer_printf(out, ".SS gpukg %s%s", command->name,
                    command->operands ? " " : "");
  add_code(command->operands ? command->operands : "", out);
  gkg_buffer_add_char(out, '\n');
  add_prose(command->summary, out);
  if (command->details) {
    add_prose(command->details, out);
  }
  add_examples(command->examples, out);
  for (size_t g = 0; g < GKG_MAX_OPTION_GROUPS && command->groups[g]; ++g) {
    add_group(command, command->groups[g], out);
  }
}

void gkg_reference_man(GkgBuffer *out) {
  for (const GkgCommand *const *command = gkg_commands; *command; ++command) {
    add_command(*command, out);
  }
}
