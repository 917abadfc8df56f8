// The node that says what kind of evidence one host's share of an input is.
#ifndef GKG_COMMON_REPORT_H
#define GKG_COMMON_REPORT_H

#include "common/emit.h"

typedef enum {
  GKG_DECLARED, ///< By a scheduler.
  GKG_REPORTED, ///< By a vendor's tool.
  GKG_MEASURED, ///< By gpukg's own probe.
} GkgEvidence;

typedef struct {
  /// Its name; "" for what belongs to a whole cluster, such as partitions.
  const char *host;
  /// Such as "nvidia-smi-csv". A newer report replaces the one with the same
  /// host and format, so independent views of one format differ in a suffix.
  const char *format;
  GkgEvidence evidence;
  /// The input itself shows that it lists every device that the tool sees on
  /// the host. A device missing from such a listing has failed.
  bool lists_all;
  bool timed;   ///< The input says when it was made,
  int64_t time; ///< in seconds since 1970.
} GkgReportHead;

/// Sends urn:gpukg:report:HOST:FORMAT, citing the current line or call. A
/// reader does so once for each host, before or after its other facts.
void gkg_emit_report(GkgEmitter *out, const GkgReportHead *head);

#endif
