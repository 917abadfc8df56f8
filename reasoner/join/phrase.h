// The algebra as SPARQL again, for plans and proofs.
#ifndef GKG_JOIN_PHRASE_H
#define GKG_JOIN_PHRASE_H

#include "join/algebra.h"
#include "store/spell.h"
#include "store/terms.h"

typedef struct {
  const GkgTerms *terms;
  const char *const *names; ///< Of the variables.
  GkgPrefixes prefixes;
  const GkgTerm *row; ///< Values to write in place of names. May be NULL.
  GkgBuffer *out;
} GkgPhraser;

/// Appends one child of a group. Filters and binds come without their keyword.
void gkg_phrase(const GkgPhraser *phraser, const GkgPattern *pattern);

void gkg_phrase_expr(const GkgPhraser *phraser, const GkgExpr *expr);
void gkg_phrase_slot(const GkgPhraser *phraser, GkgSlot slot);

#endif
