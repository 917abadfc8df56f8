// Fills a report from what the rules have derived for a job.
#ifndef GKG_ACTIONS_CHECK_READ_H
#define GKG_ACTIONS_CHECK_READ_H

#include "actions/check.h"

GkgWorkload gkg_workload_read(GkgLookup *lookup, GkgTerm job);

/// All but the suggestions, for the job's assessments on `devices`.
GKG_NODISCARD GkgStatus gkg_report_read(GkgLookup *lookup, GkgTerm job,
                                        GkgTermList devices, GkgScoring scoring,
                                        GkgReport *report);

#endif
