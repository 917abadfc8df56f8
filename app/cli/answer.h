// Runs a command that a server can answer too.
#ifndef GKG_CLI_ANSWER_H
#define GKG_CLI_ANSWER_H

#include "answers/question.h"
#include "cli/job.h"
#include "cli/remote.h"
#include "cli/sources.h"

enum { GKG_MOST_OPERAND_PARAMETERS = 3 };

typedef struct {
  const GkgAnswer *answer;
  /// Those of these options that the answer takes become its parameters.
  const GkgOptionGroup *options;
  const char *job_path; ///< May be NULL.
  /// Parameters that options override. One without a value is left out.
  GkgGiven more[GKG_MOST_OPERAND_PARAMETERS];
  /// Notes what the call's own files say to no effect. May be NULL.
  GkgStatus (*review)(const GkgCall *call, GkgError *error);
} GkgAsking;

/// Prints the answer from the call's sources, or from its server.
GKG_NODISCARD GkgStatus gkg_call_answer(GkgCall *call, const GkgAsking *asking,
                                        GkgError *error);

#endif
