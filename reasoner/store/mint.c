#include "store/mint.h"

#include "base/ascii.h"

#include <endian.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>

enum { HASH_BYTES = 16, LONGEST_NAME = 48 };

static void hash_term(struct sha256_ctx *hash, const GkgTerms *terms,
                      GkgTerm term) {
  const GkgTermData *data = gkg_terms_data(terms, term);
  const GkgTermData *tag =
      gkg_terms_data(terms, data->language ? data->language : data->datatype);
  const uint32_t lengths[] = {htobe32(data->length), htobe32(tag->length)};
  sha256_update(hash, 1, &data->kind);
  sha256_update(hash, sizeof lengths[0], (const uint8_t *)&lengths[0]);
  sha256_update(hash, data->length, (const uint8_t *)data->text);
  sha256_update(hash, sizeof lengths[1], (const uint8_t *)&lengths[1]);
  sha256_update(hash, tag->length, (const uint8_t *)tag->text);
}

static GkgStatus make_iri(GkgTerms *terms, const GkgTerm *keys, size_t count,
                          GkgTerm *minted, GkgError *error) {
  struct sha256_ctx hash;
  sha256_init(&hash);
  for (size_t i = 0; i < count; ++i) {
    hash_term(&hash, terms, keys[i]);
  }
  uint8_t digest[HASH_BYTES];
  sha256_digest(&hash, sizeof digest, digest);

  const GkgTermData *type = gkg_terms_data(terms, keys[0]);
  const char *end = type->text + type->length;
  const char *name = end;
  while (name > type->text && end - name < LONGEST_NAME &&
         (gkg_is_letter(name[-1]) || gkg_is_digit(name[-1]))) {
    --name;
  }
  char iri[sizeof "urn:gkg::" + LONGEST_NAME + sizeof digest * 2];
  char *at = mempcpy(stpcpy(iri, "urn:gkg:"), name, (size_t)(end - name));
  *at++ = ':';
  base16_encode_update(at, sizeof digest, digest);
  at[sizeof digest * 2] = '\0';
  return gkg_terms_add(terms, gkg_node_iri(iri), minted, error);
}

GkgStatus gkg_mint(GkgTerms *terms, const GkgTerm *keys, size_t count,
                   GkgTerm *minted, GkgError *error) {
  GkgNumbers *kept = &terms->mint_keys;
  GKG_TRY(make_iri(terms, keys, count, minted, error));
  int64_t *place = &terms->data.items[*minted].integer;
  if (*place) {
    return GKG_OK;
  }
  if (!GKG_RESERVE(*kept, count + 1)) {
    return GKG_OUT_OF_MEMORY(error);
  }
  kept->items[kept->count++] = (uint32_t)count;
  *place = (int64_t)kept->count;
  memcpy(kept->items + kept->count, keys, count * sizeof *keys);
  kept->count += count;
  return GKG_OK;
}

size_t gkg_mint_keys(const GkgTerms *terms, GkgTerm term,
                     GkgTerm keys[GKG_MINT_MAX_KEYS]) {
  const GkgTermData *data = gkg_terms_data(terms, term);
  if (data->kind != GKG_IRI || !data->integer) {
    return 0;
  }
  const uint32_t *kept = terms->mint_keys.items + data->integer;
  memcpy(keys, kept, kept[-1] * sizeof *keys);
  return kept[-1];
}
