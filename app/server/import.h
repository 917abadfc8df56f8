// POST /api/import.
//
// The body is one report or RDF file. With the type GKG_TYPE_FILES it is
// several, which are stored together or not at all:
//
//   {"files": [{"name": "gpu07.xml", "text": "...",
//               "host": "gpu07", "modified": 1772357400}]}
//
// A name is only ever shown, and gives the defaults that a path would. "host"
// and "modified", the file's time in seconds since 1970, may be left out.
#ifndef GKG_SERVER_IMPORT_H
#define GKG_SERVER_IMPORT_H

#include "server/lanes.h"

#define GKG_TYPE_FILES "application/vnd.gpukg.files+json"

/// Stores the imports with one commit, which makes them durable, and shows them
/// to the graphs. One that is refused does not take the others with it.
void gkg_imports_answer(GkgServer *server, GkgTask **tasks, size_t count);

#endif
