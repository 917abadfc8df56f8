// Where assertions come from.
#ifndef GKG_SOURCE_H
#define GKG_SOURCE_H

#include <gkg/term.h>

typedef enum {
  GKG_ROLE_DATA,    ///< Facts. Rules among them are not run.
  GKG_ROLE_NAMED,   ///< Facts that a bare graph keeps out of its default graph.
  GKG_ROLE_RULES,   ///< A site's rules, and facts that go with them.
  GKG_ROLE_SHIPPED, ///< Trusted: its links stand, and its rules may license.
} GkgRole;

typedef struct {
  const char *iri;  ///< Names the source and its graph.
  const char *name; ///< As proofs and errors show it, such as a file's path.
  GkgRole role;
  /// When its readings were taken, in seconds since 1970, unless it gives their
  /// subject a gkg:observedAt. With neither (0), they never age.
  int64_t observed_at;
} GkgSource;

/// An `observed_at` whose readings never age, whatever times the source gives.
#define GKG_ALWAYS_CURRENT INT64_MAX

/// Sends a source's statements to `sink`.
typedef GkgStatus (*GkgReader)(void *context, const GkgSink *sink,
                               GkgError *error);

#endif
