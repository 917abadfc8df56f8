// The parts of an explanation.
#ifndef GKG_STEP_H
#define GKG_STEP_H

#include <gkg/term.h>

/// Confidence is counted in millionths. It is a score, not a probability.
enum { GKG_CERTAIN = 1000000 };

typedef enum {
  GKG_STEP_ASSERTED,  ///< `triple` comes from `origin`, at `line`.
  GKG_STEP_DERIVED,   ///< `rule` gives `triple` from the children.
  GKG_STEP_COMPUTED,  ///< The engine gives `triple`, as `text` says.
  GKG_STEP_REPEATED,  ///< `triple` is proved earlier in the same tree.
  GKG_STEP_CONDITION, ///< `text`, a test or an absence, holds.
  GKG_STEP_MISSING,   ///< `triple` does not hold; the children say why.
  GKG_STEP_ATTEMPT,   ///< `rule` could give the parent, but a child fails.
  GKG_STEP_FAILED,    ///< `text`, a test or a pattern, fails.
  GKG_STEP_BLOCKED,   ///< A guard forbids it, as `text` says.
  GKG_STEP_NOTE,      ///< `text` is a remark.
} GkgStepKind;

/// A node of an explanation. Fields that its kind does not use are 0 or NULL.
typedef struct GkgStep {
  GkgStepKind kind;
  GkgTriple triple; ///< A missing one may have GKG_ANY in it.
  GkgTerm rule;
  const char *text;   ///< With `rule`, its label, if it has one.
  const char *origin; ///< The file or probe call; a rule's too.
  uint32_t line;
  uint32_t confidence;
  bool possible; ///< Rests on a rule whose modality is gkg:Possible.
  const struct GkgStep *children;
  size_t count;
} GkgStep;

#endif
