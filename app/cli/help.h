// Help, written from the commands' descriptions.
#ifndef GKG_CLI_HELP_H
#define GKG_CLI_HELP_H

#include "cli/command.h"

void gkg_help_write_overview(FILE *stream);
void gkg_help_write_command(const GkgCommand *command, FILE *stream);

#endif
