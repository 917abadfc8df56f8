// A gate's ruling, for the submitter and for the hooks.
#ifndef GKG_REPORT_GATE_H
#define GKG_REPORT_GATE_H

#include "actions/gate.h"
#include "report/output.h"

#include <jansson.h>

/// What to tell the submitter, as an array of lines. It is empty for a job that
/// simply fits. NULL without memory.
json_t *gkg_ruling_messages(const GkgRuling *ruling);

/// NULL without memory.
json_t *gkg_ruling_json(const GkgRuling *ruling);

/// Writes the lines that the Slurm hooks read.
GKG_NODISCARD GkgStatus gkg_ruling_write_text(const GkgRuling *ruling,
                                              GkgOutput out, GkgError *error);

#endif
