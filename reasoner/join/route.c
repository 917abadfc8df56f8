// Sequences and alternatives count every way through them, so they are followed
// part by part. A closure gives each node once, so all that is inside it is one
// automaton, searched together with the graph in time linear in both.
#include "join/route.h"

/// A change of an automaton's state.
typedef struct {
  GkgRoute *edge; ///< NULL to stay on the node.
  uint32_t target;
  uint32_t next; ///< The state's next move, or GKG_NOT_FOUND.
} Move;

/// A path with its inverses worked in.
struct GkgRoute {
  const GkgPath *path;
  GkgSource source;
  int from;
  GkgRelation *relation;    ///< Of a link in the default graph.
  GkgRoute *first, *second; ///< Of a sequence or alternative, as travelled.
  GkgNumbers states;        ///< Each one's first move. The search starts in 0.
  GKG_VECTOR(Move) moves;
  uint32_t last_state;
  GkgNumbers between;
  GkgTuples seen; ///< Nodes; in a closure, each with a state.
};

/// Gathers ends of the triples that a scan finds.
typedef struct {
  const GkgRun *run;
  const GkgPath *path; ///< NULL for any predicate.
  bool sides[2];
  GkgTuples *nodes; ///< NULL to stop at the first triple.
} Harvest;

static bool is_edge(const GkgPath *path) {
  return path->kind == GKG_PATH_LINK || path->kind == GKG_PATH_NEGATED;
}

static bool is_closure(const GkgPath *path) {
  return path->kind == GKG_PATH_ZERO_OR_ONE ||
         path->kind == GKG_PATH_ZERO_OR_MORE ||
         path->kind == GKG_PATH_ONE_OR_MORE;
}

/// The part of a sequence or alternative that is met first from `side`.
static const GkgPath *part_at(const GkgPath *path, int side) {
  return side == GKG_SUBJECT ? path->left : path->right;
}

bool gkg_path_can_stay(const GkgPath *path) {
  switch (path->kind) {
  case GKG_PATH_INVERSE:
  case GKG_PATH_ONE_OR_MORE:
    return gkg_path_can_stay(path->left);
  case GKG_PATH_SEQUENCE:
    return gkg_path_can_stay(path->left) && gkg_path_can_stay(path->right);
  case GKG_PATH_ALTERNATIVE:
    return gkg_path_can_stay(path->left) || gkg_path_can_stay(path->right);
  default:
    return is_closure(path);
  }
}

static GkgStatus add_state(const GkgCursor *cursor, GkgRoute *route,
                           uint32_t *state) {
  *state = (uint32_t)route->states.count;
  return GKG_PUSH(route->states, cursor->planner->error, GKG_NOT_FOUND);
}

static GkgStatus add_move(const GkgCursor *cursor, GkgRoute *route,
                          uint32_t source, uint32_t target) {
  const Move move = {NULL, target, route->states.items[source]};
  route->states.items[source] = (uint32_t)route->moves.count;
  return GKG_PUSH(route->moves, cursor->planner->error, move);
}

/// Adds the moves by which `path` leads from `source` to `target`. Every loop
/// gets states of its own, so the two may be the same.
static GkgStatus add_moves(const GkgCursor *cursor, GkgRoute *route,
                           const GkgPath *path, int from, uint32_t source,
                           uint32_t target) {
  uint32_t in = 0;
  uint32_t out = 0;
  switch (path->kind) {
  case GKG_PATH_LINK:
  case GKG_PATH_NEGATED:
    GKG_TRY(add_move(cursor, route, source, target));
    return gkg_route_plan(cursor, path, from,
                          &route->moves.items[route->moves.count - 1].edge);
  case GKG_PATH_INVERSE:
    return add_moves(cursor, route, path->left, !from, source, target);
  case GKG_PATH_ALTERNATIVE:
    GKG_TRY(add_moves(cursor, route, path->left, from, source, target));
    return add_moves(cursor, route, path->right, from, source, target);
  case GKG_PATH_SEQUENCE:
    GKG_TRY(add_state(cursor, route, &in));
    GKG_TRY(add_moves(cursor, route, part_at(path, from), from, source, in));
    return add_moves(cursor, route, part_at(path, !from), from, in, target);
  case GKG_PATH_ZERO_OR_ONE:
    GKG_TRY(add_move(cursor, route, source, target));
    return add_moves(cursor, route, path->left, from, source, target);
  default:
    GKG_TRY(add_state(cursor, route, &in));
    out = in;
    if (path->kind == GKG_PATH_ONE_OR_MORE) {
      GKG_TRY(add_state(cursor, route, &out));
      GKG_TRY(add_move(cursor, route, out, in));
    }
    GKG_TRY(add_move(cursor, route, source, in));
    GKG_TRY(add_move(cursor, route, out, target));
    return add_moves(cursor, route, path->left, from, in, out);
  }
}

/// The outermost loop is laid on the last state, so that a plain p* or p+ meets
/// each node in one state only.
static GkgStatus plan_closure(const GkgCursor *cursor, GkgRoute *route) {
  const GkgPath *path = route->path;
  uint32_t *last = &route->last_state;
  route->seen.width = 2;
  GKG_TRY(add_state(cursor, route, last));
  if (path->kind != GKG_PATH_ZERO_OR_MORE) {
    GKG_TRY(add_state(cursor, route, last));
    GKG_TRY(add_moves(cursor, route, path->left, route->from, 0, *last));
  }
  return path->kind == GKG_PATH_ZERO_OR_ONE
             ? add_move(cursor, route, 0, *last)
             : add_moves(cursor, route, path->left, route->from, *last, *last);
}

GkgStatus gkg_route_plan(const GkgCursor *cursor, const GkgPath *path, int from,
                         GkgRoute **planned) {
  for (; path->kind == GKG_PATH_INVERSE; path = path->left) {
    from = !from;
  }
  GkgRoute *route = *planned = GKG_KEPT(cursor, GkgRoute, 1);
  GKG_NEED(cursor, route);
  *route = (GkgRoute){path, cursor->source, from, .seen = {.width = 1}};
  if (is_edge(path)) {
    return path->kind == GKG_PATH_LINK && !cursor->source.graph
               ? gkg_cursor_relation(cursor, path->predicate, &route->relation)
               : GKG_OK;
  }
  if (is_closure(path)) {
    return plan_closure(cursor, route);
  }
  GKG_TRY(gkg_route_plan(cursor, part_at(path, from), from, &route->first));
  return gkg_route_plan(cursor, part_at(path, !from), from, &route->second);
}

void gkg_route_release(GkgRoute *route) {
  if (!route) {
    return;
  }
  for (size_t i = 0; i < route->moves.count; ++i) {
    gkg_route_release(route->moves.items[i].edge);
  }
  gkg_route_release(route->first);
  gkg_route_release(route->second);
  gkg_tuples_free(&route->seen);
  free(route->states.items);
  free(route->moves.items);
  free(route->between.items);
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
  for (uint32_t i = 0; i < route->seen.count; ++i) {
    GKG_TRY(GKG_PUSH(*ends, run->error, *gkg_tuples_at(&route->seen, i)));
  }
  return GKG_OK;
}

static GkgStatus visit(GkgRoute *route, const GkgRun *run, GkgTerm node,
                       uint32_t state) {
  return gkg_tuples_add(&route->seen, (const uint32_t[]){node, state}, NULL,
                        run->error);
}

static GkgStatus make_move(GkgRoute *route, const GkgRun *run, const Move *move,
                           GkgTerm node) {
  if (!move->edge) {
    return visit(route, run, node, move->target);
  }
  route->between.count = 0;
  GKG_TRY(gkg_route_follow(move->edge, run, node, &route->between));
  for (size_t i = 0; i < route->between.count; ++i) {
    GKG_TRY(visit(route, run, route->between.items[i], move->target));
  }
  return GKG_OK;
}

/// Breadth first, with `seen` as the queue.
static GkgStatus follow_closure(GkgRoute *route, const GkgRun *run,
                                GkgTerm start, GkgNumbers *ends) {
  gkg_tuples_clear(&route->seen);
  GKG_TRY(visit(route, run, start, 0));
  for (uint32_t at = 0; at < route->seen.count; ++at) {
    const GkgTerm node = gkg_tuples_at(&route->seen, at)[0];
    const uint32_t state = gkg_tuples_at(&route->seen, at)[1];
    if (state == route->last_state) {
      GKG_TRY(GKG_PUSH(*ends, run->error, node));
    }
    for (uint32_t move = route->states.items[state]; move != GKG_NOT_FOUND;
         move = route->moves.items[move].next) {
      GKG_TRY(make_move(route, run, &route->moves.items[move], node));
    }
  }
  return GKG_OK;
}

static GkgStatus follow_sequence(GkgRoute *route, const GkgRun *run,
                                 GkgTerm start, GkgNumbers *ends) {
  route->between.count = 0;
  GKG_TRY(gkg_route_follow(route->first, run, start, &route->between));
  for (size_t i = 0; i < route->between.count; ++i) {
    GKG_TRY(
        gkg_route_follow(route->second, run, route->between.items[i], ends));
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
    return gkg_tuples_has(&route->seen,
                          (const uint32_t[]){end, route->last_state});
  }
  size_t count = 0;
  for (size_t i = 0; i < ends->count; ++i) {
    count += ends->items[i] == end;
  }
  return count;
}

/// Adds the nodes from which `path` may take its first edge.
static GkgStatus add_starts(GkgSource source, const GkgPath *path, int from,
                            const GkgRun *run, GkgTuples *starts) {
  if (is_edge(path)) {
    Harvest harvest = {run, path, .nodes = starts};
    harvest.sides[from] = true;
    return scan_edges(source, from, GKG_ANY, &harvest);
  }
  if (path->kind != GKG_PATH_SEQUENCE && path->kind != GKG_PATH_ALTERNATIVE) {
    return add_starts(source, path->left,
                      path->kind == GKG_PATH_INVERSE ? !from : from, run,
                      starts);
  }
  GKG_TRY(add_starts(source, part_at(path, from), from, run, starts));
  return path->kind == GKG_PATH_ALTERNATIVE ||
                 gkg_path_can_stay(part_at(path, from))
             ? add_starts(source, part_at(path, !from), from, run, starts)
             : GKG_OK;
}

GkgStatus gkg_route_starts(const GkgRoute *route, const GkgRun *run,
                           GkgTuples *starts) {
  Harvest every_node = {run, NULL, {true, true}, starts};
  return gkg_path_can_stay(route->path)
             ? scan_edges(route->source, route->from, GKG_ANY, &every_node)
             : add_starts(route->source, route->path, route->from, run, starts);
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
