// A group taken apart into elements that may run in any order that respects
// their constraints.
//
// SPARQL evaluates a group from left to right, but only FILTER, BIND, OPTIONAL
// and MINUS can tell. Each variable that one of them reads is of three kinds:
//
//  - The patterns to its left always bind it. Then anything may bind it first,
//    since the join forces the same value. The element `needs` it.
//  - They never bind it. Then it is `hidden` while the element runs.
//  - They sometimes do. Then it is `fragile`: whatever may bind it keeps its
//    written side of the element, and the whole group runs with it hidden.
#ifndef GKG_JOIN_ELEMENT_H
#define GKG_JOIN_ELEMENT_H

#include "join/cost.h"

typedef struct {
  const GkgPattern *pattern;
  GkgVariables possible, certain; ///< What it binds.
  GkgVariables needs, hidden, fragile;
  GkgVariables mentions;
  const bool *required; ///< As in GkgCursor.
  bool strict;          ///< A BIND that must succeed.
  bool barrier;         ///< Random, and so not to be moved.
  bool implied;         ///< Known to hold, so of use only for what it binds.
} GkgElement;

typedef struct {
  GKG_VECTOR(GkgElement) list; ///< In an order that is always sound.
  bool *possible, *certain;    ///< What the whole group binds.
} GkgElements;

/// Fills `elements`, whose list the caller frees. Nested groups are merged in
/// where that is sound. `condition` is as for gkg_plan_condition.
GKG_NODISCARD GkgStatus gkg_elements_collect(const GkgCursor *cursor,
                                             const GkgPattern *group,
                                             bool condition,
                                             GkgElements *elements);

/// Whether the element is implied and has nothing left to bind.
bool gkg_element_is_settled(const GkgElement *element, const GkgState *state);

typedef struct {
  const GkgElement *element;
  double rows; ///< For each row that comes in.
} GkgTurn;

/// Fills one turn for each element, in the cheapest order found.
GKG_NODISCARD GkgStatus gkg_elements_schedule(const GkgCursor *cursor,
                                              const GkgElements *elements,
                                              GkgTurn *turns);

#endif
