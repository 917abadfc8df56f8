// Uses the graph to answer English questions. It never guesses: a question with
// a word that has no place in any reading is not understood.
#ifndef GKG_ASK_ASK_H
#define GKG_ASK_ASK_H

#include "actions/lookup.h"

typedef GKG_VECTOR(const char *) GkgLines;

typedef struct {
  GkgArena arena;
  const char *question;
  const char *intent;  ///< Its label. NULL if the question was not understood.
  const char *reading; ///< How it was taken. NULL likewise.
  const char *answer;
  GkgLines evidence;
  GkgLines advice;      ///< What to run or ask next.
  GkgLines devices;     ///< The ids of those that the answer is about.
  GkgAmount confidence; ///< The least of the facts shown, in millionths.
} GkgResponse;

/// Fills `response`, which the caller frees even after a failure. The graph's
/// assertions are the same afterwards.
GKG_NODISCARD GkgStatus gkg_ask(GkgGraph *graph, const char *question,
                                GkgResponse *response, GkgError *error);

void gkg_response_free(GkgResponse *response);

#endif
