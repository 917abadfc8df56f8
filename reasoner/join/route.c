#include "join/route.h"

/// A path with its inverses worked in.
struct GkgRoute {
  const GkgPath *path;
  GkgSource source;
  int from;
  bool counts; ///< False within a closure, which takes each node once.
  bool can_stay;
  GkgRelation *relation;    ///< Of a link in the default graph.
  GkgRoute *first, *second; ///< In the order of travel.
  GkgNumbers between;
  GkgTuples seen;
};

/// Gathers ends of the triples that a scan finds.
typedef struct {
  const GkgRun *run;
  const GkgPath *path; ///< NULL for any predicate.
  bool sides[2];
  GkgTuples *nodes; ///< NULL to stop at the first triple.
} Harvest;

static bool is_closure(const GkgPath *path) {
  return path->kind == GKG_PATH_ZERO_OR_ONE ||
         path->kind == GKG_PATH_ZERO_OR_MORE ||
         path->kind == GKG_PATH_ONE_OR_MORE;
}

static bool can_stay(const GkgRoute *route) {
  switch (route->path->kind) {
  case GKG_PATH_ONE_OR_MORE:
    return route->first->can_stay;
  case GKG_PATH_SEQUENCE:
    return route->first->can_stay && route->second->can_stay;
  case GKG_PATH_ALTERNATIVE:
    return route->first->can_stay || route->second->can_stay;
  default:
    return is_closure(route->path);
  }
}

static GkgStatus plan_route(const GkgCursor *cursor, const GkgPath *path,
                            int from, bool counts, GkgRoute **planned) {
  for (; path->kind == GKG_PATH_INVERSE; path = path->left) {
    from = !from;
  }
  GkgRoute *route = *planned = GKG_KEPT(cursor, GkgRoute, 1);
  GKG_NEED(cursor, route);
  *route = (GkgRoute){path, cursor->source, from, counts, .seen = {.width = 1}};
  if (path->kind == GKG_PATH_LINK && !cursor->source.graph) {
    return gkg_cursor_relation(cursor, path->predicate, &route->relation);
  }
  if (is_closure(path)) {
    GKG_TRY(plan_route(cursor, path->left, from, false, &route->first));
  } else if (path->kind == GKG_PATH_SEQUENCE ||
             path->kind == GKG_PATH_ALTERNATIVE) {
    const GkgPath *parts[] = {path->left, path->right};
    GKG_TRY(plan_route(cursor, parts[from], from, counts, &route->first));
    GKG_TRY(plan_route(cursor, parts[!from], from, counts, &route->second));
  }
  route->can_stay = can_stay(route);
  return GKG_OK;
}

GkgStatus gkg_route_plan(const GkgCursor *cursor, const GkgPath *path, int from,
                         GkgRoute **route) {
  return plan_route(cursor, path, from, true, route);
}

void gkg_route_release(GkgRoute *route) {
  if (route) {
    gkg_route_release(route->first);
    gkg_route_release(route->second);
    gkg_tuples_free(&route->seen);
    free(route->between.items);
  }
}

bool gkg_route_can_stay(const GkgRoute *route) {
  return route->can_stay;
}

static GkgStatus harvest_triple(void *context, GkgTriple triple) {
  const Harvest *harvest = context;
  const GkgPath *path = harvest->path;
  const GkgTerm ends[] = {triple.subject, triple.object};
  GKG_TRY(gkg_run_tick(harvest->run));
  for (size_t i = 0; path && i < path->excluded_count; ++i) {
    if (path->excluded[i] == triple.predicate) {
      return GKG_OK;
    }
  }
  for (int side = 0; harvest->nodes && side < 2; ++side) {
    if (harvest->sides[side]) {
      GKG_TRY(gkg_tuples_add(harvest->nodes, &ends[side], NULL,
                             harvest->run->error));
    }
  }
  return harvest->nodes ? GKG_OK : GKG_STOP;
}

static GkgStatus harvest_quad(void *context, const GkgQuad *quad) {
  return harvest_triple(context, quad->triple);
}

/// Scans the edges that have `node`, which may be GKG_ANY, on the side `from`.
static GkgStatus scan_edges(GkgSource source, int from, GkgTerm node,
                            Harvest *harvest) {
  const GkgRun *run = harvest->run;
  const bool link = harvest->path && harvest->path->kind == GKG_PATH_LINK;
  const GkgTriple wanted = {from == GKG_SUBJECT ? node : GKG_ANY,
                            link ? harvest->path->predicate : GKG_ANY,
                            from == GKG_OBJECT ? node : GKG_ANY};
  GkgStore *store = source.plan->store;
  return source.graph ? gkg_quads_scan(&store->quads, wanted, *source.graph,
                                       harvest_quad, harvest, run->error)
                      : gkg_store_scan(store, wanted, run->view, harvest_triple,
                                       harvest, run->error);
}

static GkgStatus append_seen(const GkgRoute *route, const GkgRun *run,
                             GkgNumbers *ends) {
  if (!GKG_RESERVE(*ends, route->seen.count)) {
    return GKG_OUT_OF_MEMORY(run->error);
  }
  for (uint32_t i = 0; i < route->seen.count; ++i) {
    ends->items[ends->count++] = *gkg_tuples_at(&route->seen, i);
  }
  return GKG_OK;
}

static GkgStatus follow_relation(const GkgRoute *route, const GkgRun *run,
                                 GkgTerm start, GkgNumbers *ends) {
  GkgRelation *relation = route->relation;
  const GkgIndex *index = &relation->index[route->from];
  GKG_TRY(gkg_relation_index(relation, route->from, run->error));
  for (uint32_t at = gkg_index_first(index, start); at != GKG_NOT_FOUND;
       at = index->older[at]) {
    GKG_TRY(gkg_run_tick(run));
    if (!(relation->flags[at] & run->view)) {
      GKG_TRY(
          GKG_PUSH(*ends, run->error, relation->rows[at].side[!route->from]));
    }
  }
  return GKG_OK;
}

static GkgStatus follow_edges(GkgRoute *route, const GkgRun *run, GkgTerm start,
                              GkgNumbers *ends) {
  Harvest harvest = {run, route->path, .nodes = &route->seen};
  harvest.sides[!route->from] = true;
  gkg_tuples_clear(&route->seen);
  GKG_TRY(scan_edges(route->source, route->from, start, &harvest));
  return append_seen(route, run, ends);
}

/// Adds to `seen` what the first part reaches from `node`.
static GkgStatus visit(GkgRoute *route, const GkgRun *run, GkgTerm node) {
  route->between.count = 0;
  GKG_TRY(gkg_route_follow(route->first, run, node, &route->between));
  for (size_t i = 0; i < route->between.count; ++i) {
    GKG_TRY(gkg_tuples_add(&route->seen, &route->between.items[i], NULL,
                           run->error));
  }
  return GKG_OK;
}

/// Breadth first, with `seen` as the queue.
static GkgStatus follow_closure(GkgRoute *route, const GkgRun *run,
                                GkgTerm start, GkgNumbers *ends) {
  const GkgPathKind kind = route->path->kind;
  gkg_tuples_clear(&route->seen);
  if (kind != GKG_PATH_ONE_OR_MORE) {
    GKG_TRY(gkg_tuples_add(&route->seen, &start, NULL, run->error));
  }
  uint32_t at = route->seen.count;
  GKG_TRY(visit(route, run, start));
  for (; kind != GKG_PATH_ZERO_OR_ONE && at < route->seen.count; ++at) {
    GKG_TRY(visit(route, run, *gkg_tuples_at(&route->seen, at)));
  }
  return append_seen(route, run, ends);
}

static GkgStatus follow_sequence(GkgRoute *route, const GkgRun *run,
                                 GkgTerm start, GkgNumbers *ends) {
  route->between.count = 0;
  GKG_TRY(gkg_route_follow(route->first, run, start, &route->between));
  gkg_tuples_clear(&route->seen);
  for (size_t i = 0; i < route->between.count; ++i) {
    const GkgTerm node = route->between.items[i];
    const uint32_t count = route->seen.count;
    if (!route->counts) {
      GKG_TRY(gkg_tuples_add(&route->seen, &node, NULL, run->error));
    }
    if (route->counts || route->seen.count > count) {
      GKG_TRY(gkg_route_follow(route->second, run, node, ends));
    }
  }
  return GKG_OK;
}

GkgStatus gkg_route_follow(GkgRoute *route, const GkgRun *run, GkgTerm start,
                           GkgNumbers *ends) {
  GKG_TRY(gkg_run_tick(run));
  switch (route->path->kind) {
  case GKG_PATH_LINK:
  case GKG_PATH_NEGATED:
    return route->relation ? follow_relation(route, run, start, ends)
                           : follow_edges(route, run, start, ends);
  case GKG_PATH_SEQUENCE:
    return follow_sequence(route, run, start, ends);
  case GKG_PATH_ALTERNATIVE:
    GKG_TRY(gkg_route_follow(route->first, run, start, ends));
    return gkg_route_follow(route->second, run, start, ends);
  default:
    return follow_closure(route, run, start, ends);
  }
}

size_t gkg_route_count(const GkgRoute *route, const GkgNumbers *ends,
                       GkgTerm end) {
  if (is_closure(route->path)) {
    return gkg_tuples_has(&route->seen, &end);
  }
  size_t count = 0;
  for (size_t i = 0; i < ends->count; ++i) {
    count += ends->items[i] == end;
  }
  return count;
}

GkgStatus gkg_route_starts(const GkgRoute *route, const GkgRun *run,
                           GkgTuples *starts) {
  Harvest harvest = {run, NULL, {true, true}, starts};
  if (route->can_stay) {
    return scan_edges(route->source, route->from, GKG_ANY, &harvest);
  }
  if (!route->first) {
    harvest.path = route->path;
    harvest.sides[!route->from] = false;
    return scan_edges(route->source, route->from, GKG_ANY, &harvest);
  }
  GKG_TRY(gkg_route_starts(route->first, run, starts));
  return route->path->kind == GKG_PATH_ALTERNATIVE
             ? gkg_route_starts(route->second, run, starts)
             : GKG_OK;
}

/// Whether an index that is built already shows `term` as a node.
static bool is_indexed_node(const GkgStore *store, GkgView view, GkgTerm term) {
  for (size_t i = 0; i < store->relations.count * 2; ++i) {
    const GkgRelation *relation = store->relations.items[i / 2];
    const GkgIndex *index = &relation->index[i % 2];
    const uint32_t at =
        index->slots ? gkg_index_first(index, term) : GKG_NOT_FOUND;
    if (at != GKG_NOT_FOUND && !(relation->flags[at] & view)) {
      return true;
    }
  }
  return false;
}

GkgStatus gkg_route_has_node(const GkgRoute *route, const GkgRun *run,
                             GkgTerm term, bool *found) {
  const GkgSource source = route->source;
  *found =
      !source.graph && is_indexed_node(source.plan->store, run->view, term);
  for (int side = 0; !*found && side < 2; ++side) {
    const GkgStatus status = scan_edges(source, side, term, &(Harvest){run});
    *found = status == GKG_STOP;
    GKG_TRY(*found ? GKG_OK : status);
  }
  return GKG_OK;
}
