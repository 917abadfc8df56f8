// Quads out, as RDF text that reads back exactly.
#ifndef GKG_IO_WRITE_H
#define GKG_IO_WRITE_H

#include "store/spell.h"
#include "store/store.h"

#include <gkg/format.h>

/// Writes each of `quads` once, in order. The output depends on the set alone.
/// A graph of GKG_ANY is the default one, and syntaxes without graphs merge
/// them all. Only the prefixes that get used are declared. What is not RDF,
/// such as a literal subject, is refused before anything is written.
GKG_NODISCARD GkgStatus gkg_rdf_write(const GkgTerms *terms,
                                      const GkgQuad *quads, size_t count,
                                      GkgSyntax syntax, GkgPrefixes prefixes,
                                      FILE *stream, GkgError *error);

#endif
