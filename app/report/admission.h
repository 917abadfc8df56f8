// Kubernetes' AdmissionReview, version 1.
#ifndef GKG_REPORT_ADMISSION_H
#define GKG_REPORT_ADMISSION_H

#include <gkg/graph.h>

#include <jansson.h>

enum { GKG_MOST_ARRIVALS = 16, GKG_NODE_NAME_BYTES = 254 };

/// The latest Nodes whose creation was reviewed, which no import may have
/// brought yet. It starts as {0}.
typedef struct {
  struct {
    char name[GKG_NODE_NAME_BYTES];
    int64_t time;
  } items[GKG_MOST_ARRIVALS];
  size_t next; ///< The one to overwrite.
} GkgArrivals;

/// Answers the review in `text` by the gates' policy. It fails only for text
/// that is no review, and for want of time or memory. The job may stay asserted
/// in the graph.
GKG_NODISCARD GkgStatus gkg_admission_answer(GkgGraph *graph, const char *text,
                                             size_t length, int64_t now,
                                             GkgArrivals *arrivals,
                                             json_t **answer, GkgError *error);

#endif
