// What a file's path gives: a name to show, an IRI and a host name.
#ifndef GKG_ACTIONS_PATH_H
#define GKG_ACTIONS_PATH_H

#include "base/buffer.h"

/// The path as messages and proofs show it.
const char *gkg_path_shown(const char *path);

/// Appends the absolute file: IRI of `path`. "-" is /dev/stdin.
GKG_NODISCARD GkgStatus gkg_path_iri(GkgBuffer *iri, const char *path,
                                     GkgError *error);

/// Appends the file's name without its extension, or nothing where the name
/// says nothing of the content, as with standard input and <(COMMAND).
void gkg_path_stem(GkgBuffer *stem, const char *path);

/// Appends all of a file as UTF-8.
GKG_NODISCARD GkgStatus gkg_path_read(GkgBuffer *text, const char *path,
                                      GkgError *error);

/// As gkg_path_read, for what is never large: a job, a query or a key.
GKG_NODISCARD GkgStatus gkg_path_read_small(GkgBuffer *text, const char *path,
                                            GkgError *error);

#endif
