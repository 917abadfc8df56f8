// The answer to a question in words.
#ifndef GKG_REPORT_RESPONSE_H
#define GKG_REPORT_RESPONSE_H

#include "ask/ask.h"
#include "report/json.h"
#include "report/output.h"

void gkg_response_write(const GkgResponse *response, GkgOutput out);

json_t *gkg_response_json(const GkgResponse *response);

#endif
