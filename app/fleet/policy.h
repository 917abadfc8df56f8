// The ontology's tables for merging and comparing reports.
#ifndef GKG_FLEET_POLICY_H
#define GKG_FLEET_POLICY_H

#include <gkg/source.h>

typedef struct GkgPolicy GkgPolicy;

/// Builds the tables from the ontology, which `reader` sends. Read them once,
/// for all hosts.
GKG_NODISCARD GkgStatus gkg_policy_read(GkgPolicy **policy, GkgReader reader,
                                        void *context, GkgError *error);

/// Releases `policy`, which may be NULL.
void gkg_policy_free(GkgPolicy *policy);

#endif
