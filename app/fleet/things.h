// Claims grouped by their subject.
#ifndef GKG_FLEET_THINGS_H
#define GKG_FLEET_THINGS_H

#include "common/emit.h"
#include "fleet/report.h"

#define GKG_TYPE GKG_NS_RDF "type"
#define GKG_TIME GKG_NS_GKG "observedAt"

typedef enum { GKG_NO_DEVICE, GKG_CARD, GKG_SLICE, GKG_CPU } GkgDeviceKind;

typedef struct GkgThing {
  const char *iri;
  const GkgClaim **claims; ///< In order of predicate.
  size_t count;
  const GkgClaim *first; ///< In the order of its report.
  GkgDeviceKind kind;
  const char *uuid, *address; ///< NULL if unknown.
  long index;                 ///< In its tool's list, or -1.
  bool mentioned;             ///< Named, and not described.
  struct GkgThing *partner;   ///< Itself in an earlier or later state, or NULL.
} GkgThing;

typedef struct {
  GkgThing *items; ///< In order of IRI.
  size_t count;
} GkgThings;

/// Groups the claims of all `reports`. The result lives in `arena`, and points
/// into them.
GKG_NODISCARD GkgStatus gkg_things_read(GkgThings *things,
                                        const GkgHostReport *reports,
                                        size_t count, GkgArena *arena,
                                        GkgError *error);

/// NULL if nothing is said about `iri`, which may be NULL.
GkgThing *gkg_things_find(const GkgThings *things, const char *iri);

/// The position of the first claim with `predicate`, and how many there are.
size_t gkg_thing_range(const GkgThing *thing, const char *predicate,
                       size_t *count);

/// The text of its first value for `predicate`, or NULL.
const char *gkg_thing_value(const GkgThing *thing, const char *predicate);

/// Makes partners of what has one name in both states.
void gkg_things_match_names(GkgThings *before, GkgThings *after);

/// As gkg_things_match_names, and also of one host's devices that
/// stand in one place. With `by_count`, devices left over on both sides are
/// paired too, unless their bus addresses tell them apart.
void gkg_things_follow(GkgThings *before, GkgThings *after, bool by_count);

/// Whether both are there and equal.
static inline bool gkg_same_text(const char *left, const char *right) {
  return left && right && strcmp(left, right) == 0;
}

/// Whether both are there and unequal.
static inline bool gkg_other_text(const char *left, const char *right) {
  return left && right && strcmp(left, right) != 0;
}

/// As strcmp, with NULL first.
static inline int gkg_order_text(const char *left, const char *right) {
  if (left == right) {
    return 0;
  }
  return left && right ? strcmp(left, right) : left ? 1 : -1;
}

#define GKG_ORDER(left, right) (((left) > (right)) - ((left) < (right)))

#endif
