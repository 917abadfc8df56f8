// IRI references, as RFC 3986 resolves them.
#ifndef GKG_STORE_IRI_H
#define GKG_STORE_IRI_H

#include "base/buffer.h"

/// Whether the text starts with a scheme.
bool gkg_iri_is_absolute(const char *text, size_t length);

/// Appends `reference` resolved against `base`. An absolute reference is
/// appended as it stands, because RDF compares IRIs by their spelling; so is
/// any reference when `base` is NULL. Neither may point into `out`.
void gkg_iri_resolve(GkgBuffer *out, const char *base, const char *reference,
                     size_t length);

#endif
