// Parts of a rule's body as SPARQL again, with values in place of variables.
#ifndef GKG_PROOF_PHRASE_H
#define GKG_PROOF_PHRASE_H

#include "infer/engine.h"

typedef struct {
  const GkgEngine *engine;
  const GkgRule *rule;
  const GkgTerm *row; ///< A variable that is unbound here keeps its name.
  GkgBuffer *out;
} GkgPhraser;

/// Appends one child of a group. Filters and binds come without their keyword.
void gkg_phrase(const GkgPhraser *phraser, const GkgPattern *pattern);

#endif
