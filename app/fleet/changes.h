// How one state of a host differs from the next.
#ifndef GKG_FLEET_CHANGES_H
#define GKG_FLEET_CHANGES_H

#include "fleet/policy.h"
#include "fleet/report.h"

/// Its strings last only as long as the call that receives it.
typedef struct {
  const char *kind;     ///< The IRI of a subclass of gpu:Change.
  const char *subject;  ///< The IRI of a device, host, runtime or job.
  const char *property; ///< An IRI.
  /// Lexical forms or IRIs; NULL where there was, or is, no value.
  const char *before, *after;
  int64_t time;
  const GkgHostReport *source;
} GkgChange;

typedef GkgStatus (*GkgChangeSink)(void *context, const GkgChange *change,
                                   GkgError *error);

/// Sends the changes between two results of gkg_host_resolve, either of which
/// may be empty. `cause`, the report that was imported or retired in between,
/// gives them their time and source.
GKG_NODISCARD GkgStatus gkg_host_compare(const GkgPolicy *policy,
                                         const GkgReports *before,
                                         const GkgReports *after,
                                         const GkgHostReport *cause,
                                         GkgChangeSink sink, void *context,
                                         GkgError *error);

#endif
