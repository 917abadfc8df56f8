// Reads a command's options and operands.
#include "cli/commands.h"

#include <string.h>

static GkgStatus misused(const GkgCall *call, GkgError *error) {
  gkg_error_help(error, "`gpukg %s --help` shows how to use it",
                 call->command->name);
  return GKG_BAD_INPUT;
}

static bool is_long_option(const char *word) {
  return word[0] == '-' && word[1] == '-';
}

static GkgStatus add_argument(GkgCall *call, const GkgOption *option,
                              GkgArgument argument, GkgError *error) {
  const char *earlier = gkg_call_value(call, option->name);
  if (option->value && (!argument.value || !argument.value[0])) {
    gkg_error_set(error, GKG_BAD_INPUT, "--%s needs a value: --%s %s",
                  option->name, option->name, option->value);
  } else if (!option->value && argument.value) {
    gkg_error_set(error, GKG_BAD_INPUT, "--%s takes no value", option->name);
  } else if (earlier && argument.value && !option->repeatable &&
             strcmp(earlier, argument.value) != 0) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "--%s is given twice, as \"%s\" and as \"%s\"", option->name,
                  earlier, argument.value);
  } else {
    return GKG_PUSH(call->arguments, error, argument);
  }
  return misused(call, error);
}

/// Reads `word`, and `next` too if that is its value. `next` may be NULL.
static GkgStatus read_option(GkgCall *call, const char *word, const char *next,
                             bool *took_next, GkgError *error) {
  const char *start = word + 1 + is_long_option(word);
  const char *equals = strchrnul(start, '=');
  char name[128];
  snprintf(name, sizeof name, "%.*s", (int)(equals - start), start);
  GkgOption option;
  const GkgOptionGroup *group =
      gkg_command_option(call->command, name, &option);
  if (!is_long_option(word)) {
    gkg_error_set(error, GKG_BAD_INPUT, "there is no option -%s", name);
    if (!group) {
      return misused(call, error);
    }
    gkg_error_help(error, "did you mean --%s?", name);
    return GKG_BAD_INPUT;
  }
  if (!group) {
    return gkg_command_lacks(call->command, name, error);
  }
  GkgArgument argument = {group, option.name, *equals ? equals + 1 : NULL,
                          call->operands.count};
  if (option.value && !argument.value && next && !is_long_option(next)) {
    argument.value = next;
    *took_next = true;
  }
  return add_argument(call, &option, argument, error);
}

static GkgStatus check_operands(const GkgCall *call, GkgError *error) {
  const GkgCommand *command = call->command;
  if (call->operands.count < command->min_operands) {
    gkg_error_set(error, GKG_BAD_INPUT, "`%s` needs %s", command->name,
                  command->operands);
    return misused(call, error);
  }
  if (call->operands.count <= command->max_operands) {
    return GKG_OK;
  }
  gkg_error_set(error, GKG_BAD_INPUT, "`%s` does not expect \"%s\"",
                command->name, call->operands.items[command->max_operands]);
  GkgOption data;
  if (!gkg_command_option(command, "data", &data)) {
    return misused(call, error);
  }
  gkg_error_help(error, "put --data before each file of facts, and quotes "
                        "around text with spaces");
  return GKG_BAD_INPUT;
}

static bool names_standard_input(const char *value) {
  const char *equals = value ? strrchr(value, '=') : NULL;
  return value && strcmp(equals ? equals + 1 : value, "-") == 0;
}

static GkgStatus check_standard_input(const GkgCall *call, GkgError *error) {
  size_t uses = 0;
  for (size_t i = 0; i < call->arguments.count; ++i) {
    uses += names_standard_input(call->arguments.items[i].value);
  }
  for (size_t i = 0; i < call->operands.count; ++i) {
    uses += strcmp(call->operands.items[i], "-") == 0;
  }
  if (uses <= 1) {
    return GKG_OK;
  }
  gkg_error_set(error, GKG_BAD_INPUT, "standard input can be read only once");
  gkg_error_help(error, "give \"-\" for one file at most");
  return GKG_BAD_INPUT;
}

GkgStatus gkg_call_parse(GkgCall *call, int count, char **words,
                         GkgError *error) {
  bool options_ended = false;
  for (int i = 0; i < count; ++i) {
    const char *word = words[i];
    bool took_next = false;
    if (options_ended || word[0] != '-' || !word[1]) {
      GKG_TRY(GKG_PUSH(call->operands, error, word));
    } else if (strcmp(word, "--") == 0 && call->command->takes_program) {
      call->program = words + i + 1;
      break;
    } else if (strcmp(word, "--") == 0) {
      options_ended = true;
    } else {
      const char *next = i + 1 < count ? words[i + 1] : NULL;
      GKG_TRY(read_option(call, word, next, &took_next, error));
    }
    i += took_next;
  }
  GKG_TRY(check_operands(call, error));
  return check_standard_input(call, error);
}

static const GkgArgument *find_last(const GkgCall *call, const char *option) {
  for (size_t i = call->arguments.count; i--;) {
    if (strcmp(call->arguments.items[i].name, option) == 0) {
      return &call->arguments.items[i];
    }
  }
  return NULL;
}

bool gkg_call_has(const GkgCall *call, const char *option) {
  return find_last(call, option) != NULL;
}

const char *gkg_call_value(const GkgCall *call, const char *option) {
  const GkgArgument *argument = find_last(call, option);
  return argument ? argument->value : NULL;
}

const char *gkg_call_first_of(const GkgCall *call,
                              const GkgOptionGroup *group) {
  for (size_t i = 0; i < call->arguments.count; ++i) {
    if (call->arguments.items[i].group == group) {
      return call->arguments.items[i].name;
    }
  }
  return NULL;
}

GkgStatus gkg_call_refuse(const GkgCall *call, const char *option,
                          const char *when, GkgError *error) {
  if (!gkg_call_has(call, option)) {
    return GKG_OK;
  }
  gkg_error_set(error, GKG_BAD_INPUT, "--%s does not apply %s", option, when);
  return misused(call, error);
}

GkgStatus gkg_call_choice(const GkgCall *call, const char *option,
                          const GkgChoice *choices, int *meaning,
                          GkgError *error) {
  for (size_t i = 0; i < call->arguments.count; ++i) {
    if (strcmp(call->arguments.items[i].name, option) == 0) {
      GKG_TRY(gkg_value_choice(option, call->arguments.items[i].value, choices,
                               meaning, error));
    }
  }
  return GKG_OK;
}
