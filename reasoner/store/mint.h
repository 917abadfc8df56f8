// IRIs that rules make for the nodes they create: gkg:mint(class, key...).
#ifndef GKG_STORE_MINT_H
#define GKG_STORE_MINT_H

#include "store/terms.h"

/// The class counts as the first key.
enum { GKG_MINT_MAX_KEYS = 8 };

/// Gives urn:gkg:NAME:HASH, where NAME is the class's local name and HASH is
/// the first 128 bits of SHA-256 over the keys' length-prefixed spellings.
/// `count` is 1 to GKG_MINT_MAX_KEYS, and no key is GKG_ANY.
GKG_NODISCARD GkgStatus gkg_mint(GkgTerms *terms, const GkgTerm *keys,
                                 size_t count, GkgTerm *minted,
                                 GkgError *error);

/// Runs gkg_mint backwards: fills `keys` and returns their count, or returns 0
/// if this table has not minted `term`.
size_t gkg_mint_keys(const GkgTerms *terms, GkgTerm term,
                     GkgTerm keys[GKG_MINT_MAX_KEYS]);

#endif
