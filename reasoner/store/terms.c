#include "store/terms.h"

#include "base/block.h"
#include "base/hash.h"

#include <inttypes.h>

enum { FIRST_SLOTS = 1024, LONGEST_LANGUAGE = 255 };

static const char *const vocabulary[] = {
#define GKG_X(space, name, local) GKG_NS_##space local,
    GKG_VOCABULARY(GKG_X)
#undef GKG_X
};

static const struct {
  int64_t least, most;
} integer_ranges[] = {
    {INT64_MIN, INT64_MAX}, {INT64_MIN, 0},         {INT64_MIN, -1},
    {0, INT64_MAX},         {1, INT64_MAX},         {INT64_MIN, INT64_MAX},
    {INT32_MIN, INT32_MAX}, {INT16_MIN, INT16_MAX}, {INT8_MIN, INT8_MAX},
    {0, INT64_MAX},         {0, UINT32_MAX},        {0, UINT16_MAX},
    {0, UINT8_MAX},
};
_Static_assert(GKG_COUNT(integer_ranges) ==
                   GKG_XSD_UNSIGNED_BYTE - GKG_XSD_INTEGER + 1,
               "one range for each integer type, in the vocabulary's order");

static void read_integer(GkgTermData *data) {
  if (data->datatype < GKG_XSD_INTEGER ||
      data->datatype > GKG_XSD_UNSIGNED_BYTE) {
    return;
  }
  const bool negative = data->text[0] == '-';
  uint32_t at = negative || data->text[0] == '+';
  if (at == data->length) {
    return;
  }
  int64_t value = 0;
  for (; at < data->length; ++at) {
    const int digit = data->text[at] - '0';
    if (digit < 0 || digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
        __builtin_add_overflow(value, negative ? -digit : digit, &value)) {
      return;
    }
  }
  const size_t type = data->datatype - GKG_XSD_INTEGER;
  data->integer = value;
  data->is_integer =
      value >= integer_ranges[type].least && value <= integer_ranges[type].most;
}

static uint32_t hash_of(const GkgTermData *key) {
  const uint64_t seed =
      key->kind + ((uint64_t)key->datatype << 2) + key->language;
  return (uint32_t)gkg_hash_bytes(key->text, key->length, seed);
}

/// The slot that holds `key`, or the empty one where it belongs.
static uint64_t *locate(const GkgTerms *terms, const GkgTermData *key,
                        uint32_t hash) {
  const size_t mask = terms->slot_count - 1;
  for (size_t at = hash & mask;; at = (at + 1) & mask) {
    uint64_t *slot = &terms->slots[at];
    if (!*slot) {
      return slot;
    }
    if (*slot >> 32 != hash) {
      continue;
    }
    const GkgTermData *held = gkg_terms_data(terms, (GkgTerm)*slot);
    if (held->length == key->length && held->kind == key->kind &&
        held->datatype == key->datatype && held->language == key->language &&
        memcmp(held->text, key->text, key->length) == 0) {
      return slot;
    }
  }
}

static bool grow(GkgTerms *terms) {
  const size_t count = terms->slot_count ? terms->slot_count * 2 : FIRST_SLOTS;
  uint64_t *slots =
      count > UINT32_MAX ? NULL : gkg_block_zeroed(count, sizeof *slots);
  if (!slots) {
    return false;
  }
  for (size_t i = 0; i < terms->slot_count; ++i) {
    if (terms->slots[i]) {
      size_t at = (terms->slots[i] >> 32) & (count - 1);
      while (slots[at]) {
        at = (at + 1) & (count - 1);
      }
      slots[at] = terms->slots[i];
    }
  }
  gkg_block_free(terms->slots);
  terms->slots = slots;
  terms->slot_count = count;
  return true;
}

static GkgStatus intern(GkgTerms *terms, GkgTermData key, size_t length,
                        GkgTerm *term, GkgError *error) {
  if (length > INT32_MAX) {
    return GKG_FAIL(error, GKG_OVER_LIMIT, "a term is longer than 2 GiB");
  }
  key.text = length ? key.text : "";
  key.length = (uint32_t)length;
  if (terms->data.count * 3 > terms->slot_count * 2 && !grow(terms)) {
    return GKG_OUT_OF_MEMORY(error);
  }
  const uint32_t hash = hash_of(&key);
  uint64_t *slot = locate(terms, &key, hash);
  if (!*slot) {
    key.text = gkg_arena_copy(&terms->text, key.text, length);
    if (!key.text) {
      return GKG_OUT_OF_MEMORY(error);
    }
    read_integer(&key);
    GKG_TRY(GKG_PUSH(terms->data, error, key));
    *slot = (uint64_t)hash << 32 | (terms->data.count - 1);
  }
  *term = (GkgTerm)*slot;
  return GKG_OK;
}

GkgStatus gkg_terms_add_literal(GkgTerms *terms, const char *text,
                                size_t length, GkgTerm datatype,
                                GkgTerm language, GkgTerm *term,
                                GkgError *error) {
  const GkgTermData key = {.text = text,
                           .kind = GKG_LITERAL,
                           .datatype = datatype,
                           .language = language};
  return intern(terms, key, length, term, error);
}

static bool lower_language(const char *tag, char *lower) {
  const size_t length = strlen(tag);
  for (size_t i = 0; i <= length && length <= LONGEST_LANGUAGE; ++i) {
    lower[i] = (char)(tag[i] >= 'A' && tag[i] <= 'Z' ? tag[i] + 32 : tag[i]);
  }
  return length <= LONGEST_LANGUAGE;
}

GkgStatus gkg_terms_add(GkgTerms *terms, GkgNode node, GkgTerm *term,
                        GkgError *error) {
  if (node.kind == GKG_ABSENT) {
    *term = GKG_ANY;
    return GKG_OK;
  }
  GkgTermData key = {.text = node.text, .kind = (uint8_t)node.kind};
  if (node.kind == GKG_LITERAL && node.language && node.language[0]) {
    char tag[LONGEST_LANGUAGE + 1];
    if (!lower_language(node.language, tag)) {
      return GKG_FAIL(error, GKG_OVER_LIMIT,
                      "a language tag is longer than %d characters",
                      LONGEST_LANGUAGE);
    }
    key.datatype = GKG_RDF_LANG_STRING;
    GKG_TRY(gkg_terms_add_literal(terms, tag, strlen(tag), GKG_XSD_STRING, 0,
                                  &key.language, error));
  } else if (node.kind == GKG_LITERAL && node.datatype) {
    const GkgTermData type = {.text = node.datatype, .kind = GKG_IRI};
    GKG_TRY(intern(terms, type, strlen(node.datatype), &key.datatype, error));
  } else if (node.kind == GKG_LITERAL) {
    key.datatype = GKG_XSD_STRING;
  }
  return intern(terms, key, node.length, term, error);
}

GkgTerm gkg_terms_find(const GkgTerms *terms, GkgNode node) {
  GkgTermData key = {.text = node.length ? node.text : "",
                     .length = (uint32_t)node.length,
                     .kind = (uint8_t)node.kind};
  if (node.kind == GKG_LITERAL && node.language && node.language[0]) {
    char tag[LONGEST_LANGUAGE + 1];
    if (!lower_language(node.language, tag)) {
      return GKG_ANY;
    }
    key.datatype = GKG_RDF_LANG_STRING;
    key.language = gkg_terms_find(terms, gkg_node_literal(tag, NULL));
  } else if (node.kind == GKG_LITERAL) {
    key.datatype = node.datatype
                       ? gkg_terms_find(terms, gkg_node_iri(node.datatype))
                       : GKG_XSD_STRING;
  }
  return (GkgTerm)*locate(terms, &key, hash_of(&key));
}

GkgStatus gkg_terms_add_integer(GkgTerms *terms, int64_t value, GkgTerm *term,
                                GkgError *error) {
  char text[24];
  char *start = text + sizeof text;
  uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
  do {
    *--start = (char)('0' + rest % 10);
    rest /= 10;
  } while (rest);
  if (value < 0) {
    *--start = '-';
  }
  return gkg_terms_add_literal(terms, start,
                               (size_t)(text + sizeof text - start),
                               GKG_XSD_INTEGER, 0, term, error);
}

GkgStatus gkg_terms_add_blank(GkgTerms *terms, GkgTerm *term, GkgError *error) {
  char label[32];
  GkgNode node = {.kind = GKG_BLANK, .text = label};
  do {
    node.length = (size_t)snprintf(label, sizeof label, "n%" PRIu64,
                                   ++terms->blanks_made);
  } while (gkg_terms_find(terms, node));
  return gkg_terms_add(terms, node, term, error);
}

GkgNode gkg_terms_node(const GkgTerms *terms, GkgTerm term) {
  const GkgTermData *data = gkg_terms_data(terms, term);
  GkgNode node = {(GkgKind)data->kind, data->text, data->length, NULL, NULL};
  if (data->language) {
    node.language = gkg_terms_text(terms, data->language);
  } else if (data->datatype && data->datatype != GKG_XSD_STRING) {
    node.datatype = gkg_terms_text(terms, data->datatype);
  }
  return node;
}

int gkg_terms_compare(const GkgTerms *terms, GkgTerm left, GkgTerm right) {
  if (left == right) {
    return 0;
  }
  const GkgTermData *a = gkg_terms_data(terms, left);
  const GkgTermData *b = gkg_terms_data(terms, right);
  if (a->kind != b->kind) {
    return a->kind < b->kind ? -1 : 1;
  }
  const int order =
      memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
  if (order || a->length != b->length) {
    return order ? order : (a->length < b->length ? -1 : 1);
  }
  return a->datatype != b->datatype
             ? gkg_terms_compare(terms, a->datatype, b->datatype)
             : gkg_terms_compare(terms, a->language, b->language);
}

static GkgStatus add_vocabulary(GkgTerms *terms, GkgError *error) {
  GkgTerm term = GKG_ANY;
  GKG_TRY(GKG_PUSH(terms->data, error, (GkgTermData){.text = ""}));
  for (size_t i = 0; i < GKG_COUNT(vocabulary); ++i) {
    GKG_TRY(gkg_terms_add(terms, gkg_node_iri(vocabulary[i]), &term, error));
  }
  GKG_TRY(gkg_terms_add_literal(terms, "true", 4, GKG_XSD_BOOLEAN, 0, &term,
                                error));
  return gkg_terms_add_literal(terms, "false", 5, GKG_XSD_BOOLEAN, 0, &term,
                               error);
}

GkgTerms *gkg_terms_new(void) {
  GkgError error;
  GkgTerms *terms = calloc(1, sizeof *terms);
  if (!terms || add_vocabulary(terms, &error) != GKG_OK) {
    gkg_terms_free(terms);
    return NULL;
  }
  return terms;
}

void gkg_terms_free(GkgTerms *terms) {
  if (terms) {
    free(terms->mint_keys.items);
    gkg_arena_free(&terms->text);
    free(terms->data.items);
    gkg_block_free(terms->slots);
    gkg_mapping_free(terms->image);
    free(terms);
  }
}
