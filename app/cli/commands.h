// Finding a command, and saying what a word that names none might mean.
#ifndef GKG_CLI_COMMANDS_H
#define GKG_CLI_COMMANDS_H

#include "cli/command.h"

GKG_NODISCARD GkgStatus gkg_command_find(const char *name,
                                         const GkgCommand **command,
                                         GkgError *error);

/// The group of `command` that has the option `name`, or NULL.
const GkgOptionGroup *gkg_command_option(const GkgCommand *command,
                                         const char *name, GkgOption *option);

/// Says why `command` has no option `name`, and what may have been meant.
GKG_NODISCARD GkgStatus gkg_command_lacks(const GkgCommand *command,
                                          const char *name, GkgError *error);

#endif
