// Turns filters that test equality into patterns, from which an index can be
// used. Each function gives NULL where it does not apply. `certain` marks the
// variables that the filter always sees bound.
#ifndef GKG_JOIN_REWRITE_H
#define GKG_JOIN_REWRITE_H

#include "join/element.h"

/// Gives VALUES that can replace ?x = <term>, or ?x IN (<term>, ...).
GKG_NODISCARD GkgStatus gkg_rewrite_as_values(const GkgCursor *cursor,
                                              const GkgExpr *filter,
                                              const bool *certain,
                                              const GkgPattern **values);

/// For ?x = ?y, gives a BIND of the argument at `target` that copies the other
/// one when no different term can equal it. The filter is still needed.
GKG_NODISCARD GkgStatus gkg_rewrite_as_copy(const GkgCursor *cursor,
                                            const GkgExpr *filter, int target,
                                            const bool *certain,
                                            const GkgElements *group,
                                            const GkgPattern **bind);

#endif
