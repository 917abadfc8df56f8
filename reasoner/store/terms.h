// Interned terms. A term keeps its number and its text for the table's life.
#ifndef GKG_STORE_TERMS_H
#define GKG_STORE_TERMS_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/image.h"
#include "base/vector.h"
#include "store/vocabulary.h"

#include <gkg/term.h>

typedef struct {
  const char *text; ///< NUL-terminated; never moves.
  /// The value, when `is_integer`. For a minted IRI, where its keys start.
  int64_t integer;
  uint32_t length;
  /// Literals only. A plain string has xsd:string, a tagged one rdf:langString.
  GkgTerm datatype;
  GkgTerm language; ///< A plain string holding the tag in lower case, or 0.
  uint8_t kind;     ///< A GkgKind.
  bool is_integer;  ///< Valid for its integer datatype, and fits 64 bits.
} GkgTermData;

typedef struct {
  GKG_VECTOR(GkgTermData) data;
  GkgArena text;
  uint64_t *slots; ///< Hash above, term below.
  size_t slot_count;
  GkgNumbers mint_keys; ///< For each minted IRI, how many keys, and the keys.
  uint64_t blanks_made;
  GkgMapping image; ///< Holds the texts and tables of a restored store.
} GkgTerms;

/// Returns a table that holds the vocabulary, or NULL without memory.
GkgTerms *gkg_terms_new(void);
void gkg_terms_free(GkgTerms *terms);

/// The pointer is valid until the next term is added.
static inline const GkgTermData *gkg_terms_data(const GkgTerms *terms,
                                                GkgTerm term) {
  return &terms->data.items[term];
}

/// GKG_ABSENT for GKG_ANY.
static inline GkgKind gkg_terms_kind(const GkgTerms *terms, GkgTerm term) {
  return (GkgKind)terms->data.items[term].kind;
}

static inline const char *gkg_terms_text(const GkgTerms *terms, GkgTerm term) {
  return terms->data.items[term].text;
}

/// The term spelled out. Its strings last as long as the table.
GkgNode gkg_terms_node(const GkgTerms *terms, GkgTerm term);

/// Interns `node`. Lexical forms are kept as they are. GKG_ABSENT gives
/// GKG_ANY.
GKG_NODISCARD GkgStatus gkg_terms_add(GkgTerms *terms, GkgNode node,
                                      GkgTerm *term, GkgError *error);

/// As gkg_terms_add, with the datatype and language as in GkgTermData.
GKG_NODISCARD GkgStatus gkg_terms_add_literal(GkgTerms *terms, const char *text,
                                              size_t length, GkgTerm datatype,
                                              GkgTerm language, GkgTerm *term,
                                              GkgError *error);

GKG_NODISCARD GkgStatus gkg_terms_add_integer(GkgTerms *terms, int64_t value,
                                              GkgTerm *term, GkgError *error);

/// Makes a blank node that differs from every other in the table.
GKG_NODISCARD GkgStatus gkg_terms_add_blank(GkgTerms *terms, GkgTerm *term,
                                            GkgError *error);

/// The number of `node`, or GKG_ANY if it was never added.
GkgTerm gkg_terms_find(const GkgTerms *terms, GkgNode node);

/// A total order on terms by their spelling, the same in every table.
int gkg_terms_compare(const GkgTerms *terms, GkgTerm left, GkgTerm right);

#endif
