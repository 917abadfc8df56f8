// What doctor found, for a person and as JSON.
#ifndef GKG_REPORT_DOCTOR_H
#define GKG_REPORT_DOCTOR_H

#include "actions/doctor.h"
#include "report/json.h"
#include "report/output.h"

/// The totals, then every check with the first few findings of each kind.
void gkg_diagnosis_write(const GkgDiagnosis *diagnosis, GkgOutput out);

/// Every check and finding; NULL without memory.
json_t *gkg_diagnosis_json(const GkgDiagnosis *diagnosis);

#endif
