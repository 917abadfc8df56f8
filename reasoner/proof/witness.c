// The triples that make a property path hold.
#include "proof/derive.h"

/// A term reached, and the last triple on the way to it.
typedef struct {
  GkgTerm term;
  uint32_t previous;
  GkgTriple step;
} Trail;

/// Trails that end at different terms.
typedef struct {
  GkgTuples terms;
  GkgNumbers trails;
} Frontier;

typedef struct {
  GkgEngine *engine;
  GkgView view;
  GkgError *error;
  GKG_VECTOR(Trail) trails;
  GkgTriples edges;
} Walk;

static void release(Frontier *frontier) {
  gkg_tuples_free(&frontier->terms);
  free(frontier->trails.items);
}

static GkgStatus arrive(Walk *walk, Frontier *frontier, uint32_t trail) {
  GKG_TRY(gkg_tuples_add(&frontier->terms, &walk->trails.items[trail].term,
                         NULL, walk->error));
  return frontier->terms.count > frontier->trails.count
             ? GKG_PUSH(frontier->trails, walk->error, trail)
             : GKG_OK;
}

static int compare_edges(const void *left, const void *right, void *terms) {
  return gkg_triple_compare(terms, *(const GkgTriple *)left,
                            *(const GkgTriple *)right);
}

static GkgStatus cross(Walk *walk, const GkgPath *path, bool backwards,
                       uint32_t trail, Frontier *out) {
  const GkgTerm here = walk->trails.items[trail].term;
  const GkgTriple pattern = {backwards ? GKG_ANY : here,
                             path->kind == GKG_PATH_LINK ? path->predicate
                                                         : GKG_ANY,
                             backwards ? here : GKG_ANY};
  walk->edges.count = 0;
  GKG_TRY(gkg_store_collect(walk->engine->store, pattern, walk->view,
                            &walk->edges, walk->error));
  if (walk->edges.count > 1) {
    qsort_r(walk->edges.items, walk->edges.count, sizeof(GkgTriple),
            compare_edges, walk->engine->terms);
  }
  for (size_t i = 0; i < walk->edges.count; ++i) {
    const GkgTriple edge = walk->edges.items[i];
    const Trail next = {backwards ? edge.subject : edge.object, trail, edge};
    bool skipped = gkg_tuples_has(&out->terms, &next.term);
    for (size_t k = 0; k < path->excluded_count; ++k) {
      skipped = skipped || path->excluded[k] == edge.predicate;
    }
    if (!skipped) {
      GKG_TRY(GKG_PUSH(walk->trails, walk->error, next));
      GKG_TRY(arrive(walk, out, (uint32_t)walk->trails.count - 1));
    }
  }
  return gkg_budget_tick(&walk->engine->budget, walk->error);
}

static GkgStatus extend(Walk *walk, const GkgPath *path, bool backwards,
                        uint32_t trail, Frontier *out);

/// Goes by `first`, then by `second`: once, or with `repeat` again and again.
static GkgStatus extend_twice(Walk *walk, const GkgPath *first,
                              const GkgPath *second, bool repeat,
                              bool backwards, uint32_t trail, Frontier *out) {
  Frontier middle = {{.width = 1}};
  GkgStatus status = extend(walk, first, backwards, trail, &middle);
  for (size_t i = 0; i < middle.trails.count && status == GKG_OK; ++i) {
    const uint32_t reached = middle.trails.items[i];
    status = extend(walk, second, backwards, reached, repeat ? &middle : out);
    if (repeat && status == GKG_OK) {
      status = arrive(walk, out, reached);
    }
  }
  release(&middle);
  return status;
}

/// Adds to `out` where `path` leads from the end of `trail`.
static GkgStatus extend(Walk *walk, const GkgPath *path, bool backwards,
                        uint32_t trail, Frontier *out) {
  if (path->kind == GKG_PATH_ZERO_OR_ONE ||
      path->kind == GKG_PATH_ZERO_OR_MORE) {
    GKG_TRY(arrive(walk, out, trail));
  }
  switch (path->kind) {
  case GKG_PATH_INVERSE:
    return extend(walk, path->left, !backwards, trail, out);
  case GKG_PATH_ZERO_OR_ONE:
    return extend(walk, path->left, backwards, trail, out);
  case GKG_PATH_ZERO_OR_MORE:
  case GKG_PATH_ONE_OR_MORE:
    return extend_twice(walk, path->left, path->left, true, backwards, trail,
                        out);
  case GKG_PATH_SEQUENCE:
    return extend_twice(walk, backwards ? path->right : path->left,
                        backwards ? path->left : path->right, false, backwards,
                        trail, out);
  case GKG_PATH_ALTERNATIVE:
    GKG_TRY(extend(walk, path->left, backwards, trail, out));
    return extend(walk, path->right, backwards, trail, out);
  default:
    return cross(walk, path, backwards, trail, out);
  }
}

static GkgStatus append_steps(const Walk *walk, uint32_t end,
                              GkgTriples *steps) {
  size_t length = 0;
  for (uint32_t at = end; at; at = walk->trails.items[at].previous) {
    ++length;
  }
  if (!GKG_RESERVE(*steps, length)) {
    return GKG_OUT_OF_MEMORY(walk->error);
  }
  steps->count += length;
  size_t place = steps->count;
  for (uint32_t at = end; at; at = walk->trails.items[at].previous) {
    steps->items[--place] = walk->trails.items[at].step;
  }
  return GKG_OK;
}

GkgStatus gkg_path_witness(GkgEngine *engine, const GkgPath *path, GkgTerm from,
                           GkgTerm to, GkgView view, GkgTriples *steps,
                           bool *found, GkgError *error) {
  Walk walk = {engine, view, error};
  Frontier ends = {{.width = 1}};
  GkgStatus status = GKG_PUSH(walk.trails, error, (Trail){from});
  if (status == GKG_OK) {
    status = extend(&walk, path, false, 0, &ends);
  }
  const uint32_t at = gkg_tuples_find(&ends.terms, &to);
  *found = status == GKG_OK && at < ends.trails.count;
  if (*found) {
    status = append_steps(&walk, ends.trails.items[at], steps);
  }
  release(&ends);
  free(walk.trails.items);
  free(walk.edges.items);
  return status;
}
