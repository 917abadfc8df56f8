// The form of a backup.
//
// Each report's statements are in its own graph. The rest is in
// GKG_BACKUP_GRAPH, a property at a time, and order matters: a report's
// description comes before its statements, and each run of them follows its
// origin. The last statement gives the SHA-256 of those before it, as this
// version spells them.
#ifndef GKG_ACTIONS_STORED_BACKUP_H
#define GKG_ACTIONS_STORED_BACKUP_H

#include "base/buffer.h"
#include "persist/history.h"

#include <gkg/term.h>

#include <nettle/sha2.h>

#define GKG_BACKUP_GRAPH "urn:gpukg:backup"
#define GKG_BACKUP(name) GKG_BACKUP_GRAPH "#" name

enum { GKG_BACKUP_VERSION = 1 };

/// The properties of a change, by GkgEventField.
extern const char *const gkg_backup_event_fields[GKG_EVENT_FIELDS];

/// Spells `statement` in `line` as N-Quads, and adds it to `hash`.
GKG_NODISCARD GkgStatus gkg_backup_spell(const GkgStatement *statement,
                                         GkgBuffer *line,
                                         struct sha256_ctx *hash,
                                         GkgError *error);

/// Writes the checksum so far in hex.
void gkg_backup_checksum(struct sha256_ctx hash,
                         char text[SHA256_DIGEST_SIZE * 2 + 1]);

#endif
