// Quads out, as RDF text that reads back exactly.
#ifndef GKG_IO_WRITE_H
#define GKG_IO_WRITE_H

#include "store/spell.h"
#include "store/store.h"

#include <gkg/format.h>

/// Sorts `quads` and writes each once. The output depends on the set alone. A
/// graph of GKG_ANY is the default one, and syntaxes without graphs merge them
/// all. Only the prefixes that get used are declared.
GKG_NODISCARD GkgStatus gkg_rdf_write(const GkgTerms *terms, GkgQuad *quads,
                                      size_t count, GkgSyntax syntax,
                                      GkgPrefixes prefixes, FILE *stream,
                                      GkgError *error);

#endif
