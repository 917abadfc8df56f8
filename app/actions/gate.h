// What a gate does with a job, as rules/gates.ttl decides it.
#ifndef GKG_ACTIONS_GATE_H
#define GKG_ACTIONS_GATE_H

#include "actions/check.h"
#include "jobs/job.h"

/// One reason, and the nodes with a device that it applies to.
typedef struct {
  const GkgReason *reason;
  GkgTexts hosts;
} GkgCause;

/// Starts as {0}, which accepts, and is released by gkg_ruling_free.
typedef struct {
  GkgArena arena;
  bool rejects;
  GkgVerdict verdict;
  const char *workload;
  const char *problem; ///< Why the job could not be read. It has no verdict.
  GkgReasons reasons;  ///< Of the job as a whole.
  /// What bars devices, or makes the excluded nodes unfit. The closest first.
  GKG_VECTOR(GkgCause) causes;
  GkgTexts doubts;   ///< Why an infeasible job is accepted.
  GkgTexts excluded; ///< The nodes to steer it from.
  GkgTexts unheeded; ///< Options for gpukg that a gate does not act on.
} GkgRuling;

/// Rules on a job that "jobs/gate.h" has read, and that must outlast the
/// ruling. It stays asserted in the graph.
GKG_NODISCARD GkgStatus gkg_gate_judge(GkgGraph *graph, const GkgJob *job,
                                       GkgRuling *ruling, GkgError *error);

/// As gkg_gate_judge, given the names of nodes that have only just joined.
GKG_NODISCARD GkgStatus gkg_gate_judge_with(GkgGraph *graph, const GkgJob *job,
                                            GkgTexts new_nodes,
                                            GkgRuling *ruling, GkgError *error);

void gkg_ruling_free(GkgRuling *ruling);

#endif
