// Runs the checks that the graph itself describes: see ontology/doctor.ttl.
#ifndef GKG_ACTIONS_DOCTOR_H
#define GKG_ACTIONS_DOCTOR_H

#include "base/arena.h"
#include "base/vector.h"

#include <gkg/graph.h>

typedef enum { GKG_PASSED, GKG_WARNED, GKG_ERRED } GkgSeverity;

typedef struct {
  GkgSeverity severity;
  const char *subject; ///< The IRI of what it is about, or NULL.
  const char *text;
  const char *help; ///< What to do.
} GkgFinding;

typedef struct {
  const char *name, *title;
  bool coherence;       ///< One of the specification's checks.
  GkgSeverity severity; ///< The worst of its findings.
  /// Errors first; those with the same help are next to each other.
  GKG_VECTOR(GkgFinding) findings;
} GkgDoctorCheck;

/// Its strings last until it or the graph is freed.
typedef struct {
  GKG_VECTOR(GkgDoctorCheck) checks;
  size_t errors, warnings;
  GkgArena text;
} GkgDiagnosis;

typedef enum {
  GKG_EXAMINE_ALL,
  GKG_EXAMINE_IGNORED, ///< Only for input that no verdict takes into account.
} GkgExamination;

/// Fills `diagnosis`, which the caller frees, after a failure too.
GKG_NODISCARD GkgStatus gkg_doctor_examine(GkgGraph *graph,
                                           GkgExamination scope,
                                           GkgDiagnosis *diagnosis,
                                           GkgError *error);

void gkg_diagnosis_free(GkgDiagnosis *diagnosis);

#endif
