#include "store/mint.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>

enum { HASH_BYTES = 16, LONGEST_NAME = 48 };

static void hash_field(struct sha256_ctx *hash, const char *text,
                       size_t length) {
  const uint8_t prefix[] = {(uint8_t)(length >> 24), (uint8_t)(length >> 16),
                            (uint8_t)(length >> 8), (uint8_t)length};
  sha256_update(hash, sizeof prefix, prefix);
  sha256_update(hash, length, (const uint8_t *)text);
}

static void hash_term(struct sha256_ctx *hash, const GkgTerms *terms,
                      GkgTerm term) {
  const GkgTermData *data = gkg_terms_data(terms, term);
  const GkgTermData *tag =
      gkg_terms_data(terms, data->language ? data->language : data->datatype);
  sha256_update(hash, 1, &data->kind);
  hash_field(hash, data->text, data->length);
  hash_field(hash, tag->text, tag->length);
}

static bool is_alphanumeric(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
         (c >= '0' && c <= '9');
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
         is_alphanumeric(name[-1])) {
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
  GkgMints *mints = terms->mints;
  GkgTerm padded[GKG_MINT_MAX_KEYS] = {0};
  memcpy(padded, keys, count * sizeof *keys);
  const uint32_t known = gkg_tuples_find(&mints->keys, padded);
  if (known != GKG_NOT_FOUND) {
    *minted = *gkg_tuples_at(&mints->results, known);
    return GKG_OK;
  }
  GKG_TRY(make_iri(terms, keys, count, minted, error));
  GKG_TRY(gkg_tuples_reserve(&mints->keys, error));
  GKG_TRY(gkg_tuples_add(&mints->results, minted, NULL, error));
  return gkg_tuples_add(&mints->keys, padded, NULL, error);
}

size_t gkg_mint_keys(const GkgTerms *terms, GkgTerm term,
                     GkgTerm keys[GKG_MINT_MAX_KEYS]) {
  const uint32_t known = gkg_tuples_find(&terms->mints->results, &term);
  size_t count = 0;
  if (known != GKG_NOT_FOUND) {
    const GkgTerm *held = gkg_tuples_at(&terms->mints->keys, known);
    for (; count < GKG_MINT_MAX_KEYS && held[count]; ++count) {
      keys[count] = held[count];
    }
  }
  return count;
}

GkgMints *gkg_mints_new(void) {
  GkgMints *mints = malloc(sizeof *mints);
  if (mints) {
    *mints = (GkgMints){{.width = GKG_MINT_MAX_KEYS}, {.width = 1}};
  }
  return mints;
}

void gkg_mints_free(GkgMints *mints) {
  if (mints) {
    gkg_tuples_free(&mints->keys);
    gkg_tuples_free(&mints->results);
    free(mints);
  }
}
