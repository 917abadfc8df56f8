// Kubernetes' AdmissionReview, version 1.
#ifndef GKG_REPORT_ADMISSION_H
#define GKG_REPORT_ADMISSION_H

#include <gkg/graph.h>

#include <jansson.h>

/// Answers the review in `text` by the gates' policy. It fails only for text
/// that is no review, and for want of time or memory. The job may stay asserted
/// in the graph.
GKG_NODISCARD GkgStatus gkg_admission_answer(GkgGraph *graph, const char *text,
                                             size_t length, json_t **answer,
                                             GkgError *error);

#endif
