// A property path, made ready to follow from one of its ends.
#ifndef GKG_JOIN_ROUTE_H
#define GKG_JOIN_ROUTE_H

#include "join/planner.h"

typedef struct GkgRoute GkgRoute;

/// `from` is GKG_SUBJECT or GKG_OBJECT. The route lasts with the plan, and must
/// be released even when this fails.
GKG_NODISCARD GkgStatus gkg_route_plan(const GkgCursor *cursor,
                                       const GkgPath *path, int from,
                                       GkgRoute **planned);
void gkg_route_release(GkgRoute *route);

/// Whether `path` can lead from a term to itself along no edge.
bool gkg_path_can_stay(const GkgPath *path);

/// Appends the nodes reached from `start`, each as often as SPARQL counts it.
GKG_NODISCARD GkgStatus gkg_route_follow(GkgRoute *route, const GkgRun *run,
                                         GkgTerm start, GkgNumbers *ends);

/// How often `end` is in `ends`, which is all that the last call above gave.
size_t gkg_route_count(const GkgRoute *route, const GkgNumbers *ends,
                       GkgTerm end);

/// Adds to `starts` every node of the graph that the route may lead from.
GKG_NODISCARD GkgStatus gkg_route_starts(const GkgRoute *route,
                                         const GkgRun *run, GkgTuples *starts);

/// Finds whether `term` is a subject or an object in the route's graph.
GKG_NODISCARD GkgStatus gkg_route_has_node(const GkgRoute *route,
                                           const GkgRun *run, GkgTerm term,
                                           bool *found);

#endif
