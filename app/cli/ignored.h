// Notes on input that is valid but has no effect, such as a misspelled term.
#ifndef GKG_CLI_IGNORED_H
#define GKG_CLI_IGNORED_H

#include "cli/sources.h"

/// Notes the unknown gpu: names in each rule that is not built in.
GKG_NODISCARD GkgStatus gkg_call_note_rule_terms(const GkgCall *call,
                                                 GkgError *error);

/// Notes the statements and rule terms that no verdict takes into account, if
/// the command was given files.
GKG_NODISCARD GkgStatus gkg_call_note_ignored(const GkgCall *call,
                                              GkgError *error);

#endif
