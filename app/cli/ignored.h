// Notes on input that is valid but has no effect, such as a misspelled term.
#ifndef GKG_CLI_IGNORED_H
#define GKG_CLI_IGNORED_H

#include "cli/sources.h"

/// Notes each gpu: name in the SPARQL `text` that the graph holds nowhere.
/// `place` says what the text is, such as "the query".
GKG_NODISCARD GkgStatus gkg_call_note_terms(const GkgCall *call,
                                            const char *text, const char *place,
                                            GkgError *error);

/// As gkg_call_note_terms, for each rule that is not built in.
GKG_NODISCARD GkgStatus gkg_call_note_rule_terms(const GkgCall *call,
                                                 GkgError *error);

/// Notes the statements and rule terms that no verdict takes into account, if
/// the command was given files.
GKG_NODISCARD GkgStatus gkg_call_note_ignored(const GkgCall *call,
                                              GkgError *error);

#endif
