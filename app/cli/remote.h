// --server: a command's work, done by a running `gpukg serve`.
#ifndef GKG_CLI_REMOTE_H
#define GKG_CLI_REMOTE_H

#include "actions/watch.h"
#include "answers/question.h"
#include "cli/command.h"

#include <jansson.h>

/// --server, --token-file and --ca-file, for a command with gkg_limit_options.
extern const GkgOptionGroup gkg_server_options;

/// Those and --timeout, for any other command.
extern const GkgOptionGroup gkg_server_wait_options;

/// Sets `call->server` if one is to be asked, and refuses what cannot go with
/// that. main() calls this before a command.
GKG_NODISCARD GkgStatus gkg_call_find_server(GkgCall *call, GkgError *error);

/// Reads --token-file, else GPUKG_TOKEN, else GPUKG_TOKEN_FILE into `content`,
/// and points `*token` there. Without any of them it stays as it is.
GKG_NODISCARD GkgStatus gkg_call_token(const GkgCall *call, GkgBuffer *content,
                                       const char **token, GkgError *error);

/// Has the server answer, and prints all that it printed.
GKG_NODISCARD GkgStatus gkg_remote_answer(const GkgCall *call,
                                          GkgQuestion *question,
                                          GkgError *error);

/// As gkg_stored_import, into the server's store. `import->store` only receives
/// the notes.
GKG_NODISCARD GkgStatus gkg_remote_import(const GkgCall *call,
                                          GkgImport *import, GkgError *error);

/// As gkg_leases_review, in the server's store. `store` only receives the
/// notes.
GKG_NODISCARD GkgStatus gkg_remote_review(const GkgCall *call,
                                          const GkgStored *store,
                                          GkgError *error);

/// Stores a probe that launched nothing, so that the server knows the devices
/// by its ids, and gets what `devices --json` then has for its host. `store`
/// only receives the notes.
GKG_NODISCARD GkgStatus gkg_remote_fleet(const GkgCall *call,
                                         const GkgStored *store,
                                         GkgReports *probed, json_t **fleet,
                                         GkgError *error);

/// As gkg_watch_deliver, to the server's store.
GKG_NODISCARD GkgStatus gkg_remote_deliver(const GkgCall *call, GkgWatch *watch,
                                           GkgReports *reports,
                                           GkgChanges *changes,
                                           GkgError *error);

#endif
