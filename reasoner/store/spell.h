// Terms as Turtle and N-Triples write them.
#ifndef GKG_STORE_SPELL_H
#define GKG_STORE_SPELL_H

#include "base/buffer.h"

#include <gkg/term.h>

typedef struct {
  const GkgPrefix *items;
  size_t count;
} GkgPrefixes;

/// Appends `node` in N-Triples form, with every control character escaped.
void gkg_spell_ntriples(GkgBuffer *out, GkgNode node);

/// Appends `node` in Turtle's shortest form that reads back as the same term:
/// prefixed names, and bare numbers and booleans. It stays on one line.
void gkg_spell_turtle(GkgBuffer *out, GkgNode node, GkgPrefixes prefixes);

/// The prefix that gkg_spell_turtle uses for `node` or its datatype, or NULL.
const GkgPrefix *gkg_spell_prefix(GkgNode node, GkgPrefixes prefixes);

/// The size of the bare Turtle number that starts the `length` bytes at `text`,
/// or 0 if none does. `datatype` receives the IRI of its type.
size_t gkg_spell_number_size(const char *text, size_t length,
                             const char **datatype);

#endif
