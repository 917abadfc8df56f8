// Builds the tree that says why a fact holds, or why it does not.
#ifndef GKG_PROOF_EXPLAIN_H
#define GKG_PROOF_EXPLAIN_H

#include "join/phrase.h"
#include "proof/score.h"

typedef struct {
  GkgSupport *support;
  const GkgFactors *factors;
  GkgArena *arena; ///< Receives the steps and their texts.
  GkgError *error;
  GkgTuples shown; ///< Of width 3: the facts already in the tree.
  GkgBuffer text;  ///< The next step's, as it is put together.
} GkgExplainer;

typedef GKG_VECTOR(GkgStep) GkgSteps;

/// Fills `step` with the proof of `triple`, which holds.
GKG_NODISCARD GkgStatus gkg_explain_fact(GkgExplainer *explainer,
                                         GkgTriple triple, GkgStep *step);

/// Fills `step` with the reasons why nothing matches `pattern`.
GKG_NODISCARD GkgStatus gkg_explain_absence(GkgExplainer *explainer,
                                            GkgTriple pattern, GkgStep *step);

/// Appends `step` with the text gathered so far, and empties that.
GKG_NODISCARD GkgStatus gkg_steps_say(GkgExplainer *explainer, GkgSteps *steps,
                                      GkgStep step);

/// Makes `children` those of `step` if `status` is GKG_OK, and releases them.
GKG_NODISCARD GkgStatus gkg_steps_attach(GkgExplainer *explainer,
                                         GkgStatus status, GkgSteps *children,
                                         GkgStep *step);

/// Writes parts of `rule`, with the values in `row`, to the next step's text.
GkgPhraser gkg_explainer_phraser(GkgExplainer *explainer, const GkgRule *rule,
                                 const GkgTerm *row);

/// Fills in a rule's name, label and place.
void gkg_step_cite(const GkgEngine *engine, const GkgRule *rule, GkgStep *step);

#endif
