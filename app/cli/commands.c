#include "cli/commands.h"

#include "common/nearest.h"
#include "jobs/options.h"

extern const GkgCommand gkg_allocate_command;
extern const GkgCommand gkg_allocations_command;
extern const GkgCommand gkg_ask_command;
extern const GkgCommand gkg_backup_command;
extern const GkgCommand gkg_changes_command;
extern const GkgCommand gkg_check_command;
extern const GkgCommand gkg_devices_command;
extern const GkgCommand gkg_doctor_command;
extern const GkgCommand gkg_explain_command;
extern const GkgCommand gkg_export_command;
extern const GkgCommand gkg_gate_command;
extern const GkgCommand gkg_import_command;
extern const GkgCommand gkg_probe_command;
extern const GkgCommand gkg_prune_command;
extern const GkgCommand gkg_query_command;
extern const GkgCommand gkg_reason_command;
extern const GkgCommand gkg_release_command;
extern const GkgCommand gkg_restore_command;
extern const GkgCommand gkg_retire_command;
extern const GkgCommand gkg_run_command;
extern const GkgCommand gkg_serve_command;
extern const GkgCommand gkg_watch_command;

// clang-format off
const GkgCommand *const gkg_commands[] = {
    &gkg_check_command,
    &gkg_devices_command,
    &gkg_probe_command,
    &gkg_import_command,
    &gkg_changes_command,
    &gkg_run_command,
    &gkg_allocate_command,
    &gkg_release_command,
    &gkg_allocations_command,
    &gkg_watch_command,
    &gkg_explain_command,
    &gkg_doctor_command,
    &gkg_ask_command,
    &gkg_gate_command,
    &gkg_query_command,
    &gkg_export_command,
    &gkg_reason_command,
    &gkg_serve_command,
    &gkg_retire_command,
    &gkg_prune_command,
    &gkg_backup_command,
    &gkg_restore_command,
    NULL,
};
// clang-format on

GkgStatus gkg_command_find(const char *name, const GkgCommand **command,
                           GkgError *error) {
  GkgNearest nearest = {name};
  for (const GkgCommand *const *known = gkg_commands; *known; ++known) {
    if (strcmp((*known)->name, name) == 0) {
      *command = *known;
      return GKG_OK;
    }
    gkg_nearest_offer(&nearest, (*known)->name);
  }
  gkg_error_set(error, GKG_BAD_INPUT,
                name[0] == '-' ? "a command must come before `%s`"
                               : "there is no command `%s`",
                name);
  if (nearest.word[0]) {
    gkg_error_help(error, "did you mean `gpukg %s`?", nearest.word);
  } else {
    gkg_error_help(error, "`gpukg --help` lists the commands");
  }
  return GKG_BAD_INPUT;
}

GkgOption gkg_option_at(const GkgOptionGroup *group, size_t index) {
  return group->at ? group->at(index) : group->options[index];
}

/// Offers every option that it passes to `nearest`, which may be NULL.
static const GkgOptionGroup *search(const GkgCommand *command, const char *name,
                                    GkgOption *option, GkgNearest *nearest) {
  for (size_t g = 0; g < GKG_MAX_OPTION_GROUPS && command->groups[g]; ++g) {
    const GkgOptionGroup *group = command->groups[g];
    for (size_t i = 0; (*option = gkg_option_at(group, i)).name; ++i) {
      if (strcmp(option->name, name) == 0) {
        return group;
      }
      if (nearest) {
        gkg_nearest_offer(nearest, option->name);
      }
    }
  }
  return NULL;
}

const GkgOptionGroup *gkg_command_option(const GkgCommand *command,
                                         const char *name, GkgOption *option) {
  return search(command, name, option, NULL);
}

static bool is_known_elsewhere(const char *name) {
  GkgOption option;
  for (const GkgCommand *const *other = gkg_commands; *other; ++other) {
    if (gkg_command_option(*other, name, &option)) {
      return true;
    }
  }
  return false;
}

GkgStatus gkg_command_lacks(const GkgCommand *command, const char *name,
                            GkgError *error) {
  GkgNearest nearest = {name};
  GkgOption option;
  if (is_known_elsewhere(name)) {
    gkg_error_set(error, GKG_BAD_INPUT, "--%s does not apply to `%s`", name,
                  command->name);
  } else {
    gkg_error_set(error, GKG_BAD_INPUT, "there is no option --%s", name);
    search(command, name, &option, &nearest);
    gkg_nearest_offer(&nearest, "help");
  }
  if (nearest.word[0]) {
    gkg_error_help(error, "did you mean --%s?", nearest.word);
  } else if (strcmp(name, "json") == 0 &&
             gkg_command_option(command, "results", &option)) {
    gkg_error_help(error, "use --results json");
  } else {
    gkg_error_help(error, "`gpukg %s --help` lists its options", command->name);
  }
  return GKG_BAD_INPUT;
}
