#include "infer/links.h"

#include "infer/engine.h"
#include "infer/guard.h"

enum {
  BOTH_WAYS = GKG_LINK_SAME | GKG_LINK_EQUAL_CLASS | GKG_LINK_EQUAL_PROPERTY,
  OF_CLASSES = GKG_LINK_SUB_CLASS | GKG_LINK_SAME | GKG_LINK_EQUAL_CLASS,
  OF_ANYTHING = OF_CLASSES | GKG_LINK_SUB_PROPERTY | GKG_LINK_EQUAL_PROPERTY,
};

enum { FROM, TO };

/// What is said of `ends[FROM]` holds of `ends[TO]`.
typedef struct {
  GkgTerm ends[2];
  GkgTriple stated;
  GkgTriple blamed; ///< What to block in order to lose the arc; {0} if shipped.
  uint32_t kind;
} Arc;

typedef struct {
  GkgEngine *engine;
  GkgError *error;
  GKG_VECTOR(Arc) arcs;
  GkgIndex by_end[2];
  GkgTuples reached[2];
  GKG_VECTOR(GkgBlock) blocks; ///< Found, and not yet applied.
} Settler;

void gkg_links_reset(GkgLinks *links) {
  for (size_t i = 0; i < links->disjoint.count; ++i) {
    gkg_tuples_free(&links->disjoint.items[i].under[0]);
    gkg_tuples_free(&links->disjoint.items[i].under[1]);
  }
  free(links->disjoint.items);
  free(links->kinds.items);
  gkg_tuples_free(&links->predicates);
  gkg_tuples_free(&links->watched_predicates);
  gkg_tuples_free(&links->watched_nodes);
  *links = (GkgLinks){.predicates = {.width = 1},
                      .watched_predicates = {.width = 1},
                      .watched_nodes = {.width = 1}};
}

static GkgTriple standard_form(const Arc *arc) {
  return (GkgTriple){arc->stated.subject, gkg_link_predicate(arc->kind),
                     arc->stated.object};
}

static GkgStatus add_arcs(void *context, GkgTriple link) {
  Settler *settler = context;
  bool shipped = false;
  GKG_TRY(gkg_sources_ship(settler->engine, link, &shipped, settler->error));
  const uint32_t kinds =
      gkg_links_kinds(&settler->engine->links, link.predicate);
  for (uint32_t kind = 1; kind <= kinds; kind *= 2) {
    Arc arc = {{link.subject, link.object}, link, link, kind};
    if (!(kind & kinds)) {
      continue;
    }
    // A shipped triple stays, even where a user has made it mean more.
    if (shipped) {
      arc.blamed = link.predicate == gkg_link_predicate(kind)
                       ? (GkgTriple){0}
                       : standard_form(&arc);
    }
    GKG_TRY(GKG_PUSH(settler->arcs, settler->error, arc));
    if (kind & BOTH_WAYS) {
      arc.ends[FROM] = link.object;
      arc.ends[TO] = link.subject;
      GKG_TRY(GKG_PUSH(settler->arcs, settler->error, arc));
    }
  }
  return GKG_OK;
}

static GkgStatus list_arcs(Settler *settler) {
  GkgEngine *engine = settler->engine;
  for (uint32_t i = 0; i < engine->links.predicates.count; ++i) {
    const GkgTriple links = {0, *gkg_tuples_at(&engine->links.predicates, i),
                             0};
    GKG_TRY(gkg_store_scan(engine->store, links, GKG_VIEW_NOW, add_arcs,
                           settler, settler->error));
  }
  const uint32_t count = (uint32_t)settler->arcs.count;
  for (int end = FROM; end <= TO; ++end) {
    if (!GKG_RESERVE(settler->arcs, 1) ||
        !gkg_index_build(&settler->by_end[end], &settler->arcs.items->ends[end],
                         sizeof(Arc) / sizeof(GkgTerm), count, count, count)) {
      return GKG_OUT_OF_MEMORY(settler->error);
    }
  }
  return GKG_OK;
}

static bool is_standing(const Settler *settler, const Arc *arc) {
  const GkgTuples *blocked = &settler->engine->given.blocked;
  return !arc->blamed.subject ||
         (!gkg_tuples_has(blocked, GKG_TUPLE(arc->blamed)) &&
          !gkg_tuples_has(blocked, GKG_TUPLE(standard_form(arc))));
}

/// Fills `found` with `start` and all that standing arcs of `kinds` lead to
/// from their `near` end, going no further than `stop`.
static GkgStatus reach(Settler *settler, GkgTerm start, GkgTerm stop, int near,
                       uint32_t kinds, GkgTuples *found) {
  const GkgIndex *index = &settler->by_end[near];
  gkg_tuples_clear(found);
  GKG_TRY(gkg_tuples_add(found, &start, NULL, settler->error));
  for (uint32_t i = 0; i < found->count; ++i) {
    const GkgTerm node = *gkg_tuples_at(found, i);
    for (uint32_t at = gkg_index_first(index, node);
         at != GKG_NOT_FOUND && node != stop; at = index->older[at]) {
      const Arc *arc = &settler->arcs.items[at];
      if (arc->kind & kinds && is_standing(settler, arc)) {
        GKG_TRY(gkg_tuples_add(found, &arc->ends[!near], NULL, settler->error));
      }
    }
    GKG_TRY(gkg_budget_tick(&settler->engine->budget, settler->error));
  }
  return GKG_OK;
}

static GkgStatus condemn(Settler *settler, GkgBlock block, GkgTriple triple) {
  block.statement = triple;
  return triple.subject ? GKG_PUSH(settler->blocks, settler->error, block)
                        : GKG_OK;
}

static GkgStatus apply_blocks(Settler *settler) {
  for (size_t i = 0; i < settler->blocks.count; ++i) {
    GKG_TRY(gkg_given_block(settler->engine, &settler->blocks.items[i],
                            settler->error));
  }
  settler->blocks.count = 0;
  return GKG_OK;
}

/// Condemns every unshipped link on a way from `from` to `to`.
static GkgStatus keep_apart(Settler *settler, GkgTerm from, GkgTerm to,
                            GkgBlock block) {
  GkgTuples *reached = settler->reached;
  GKG_TRY(reach(settler, from, to, FROM, OF_ANYTHING, &reached[FROM]));
  if (from == to || !gkg_tuples_has(&reached[FROM], &to)) {
    return GKG_OK;
  }
  GKG_TRY(reach(settler, to, from, TO, OF_ANYTHING, &reached[TO]));
  for (size_t i = 0; i < settler->arcs.count; ++i) {
    const Arc *arc = &settler->arcs.items[i];
    if (arc->ends[TO] != from && arc->ends[FROM] != to &&
        gkg_tuples_has(&reached[FROM], &arc->ends[FROM]) &&
        gkg_tuples_has(&reached[TO], &arc->ends[TO])) {
      GKG_TRY(condemn(settler, block, arc->blamed));
    }
  }
  return GKG_OK;
}

static bool are_unequal(const GkgEngine *engine, GkgTerm a, GkgTerm b) {
  return gkg_store_has(engine->store, (GkgTriple){a, GKG_GKG_DOES_NOT_EQUAL, b},
                       GKG_VIEW_NOW);
}

static GkgBlock disjointness(const GkgDisjoint *pair) {
  return (GkgBlock){"G303",
                    .protects = {*gkg_tuples_at(&pair->under[0], 0),
                                 *gkg_tuples_at(&pair->under[1], 0)},
                    .between = "is disjoint with"};
}

static GkgStatus guard_pairs(Settler *settler) {
  GkgEngine *engine = settler->engine;
  for (size_t i = 0; i < engine->program.guards.count; ++i) {
    const GkgGuard guard = engine->program.guards.items[i];
    GkgBlock block = {"G301", .protects = {guard.conclusion, guard.evidence},
                      .between = "does not follow from"};
    if (are_unequal(engine, guard.evidence, guard.conclusion)) {
      block.protects[0] = guard.evidence;
      block.protects[1] = guard.conclusion;
    }
    if (are_unequal(engine, block.protects[0], block.protects[1])) {
      block.between = "does not equal";
    }
    if (guard.evidence) {
      GKG_TRY(keep_apart(settler, guard.evidence, guard.conclusion, block));
    }
  }
  for (size_t i = 0; i < engine->links.disjoint.count; ++i) {
    const GkgBlock block = disjointness(&engine->links.disjoint.items[i]);
    GKG_TRY(keep_apart(settler, block.protects[0], block.protects[1], block));
    GKG_TRY(keep_apart(settler, block.protects[1], block.protects[0], block));
  }
  return apply_blocks(settler);
}

static GkgStatus add_disjoint(void *context, GkgTriple triple) {
  Settler *settler = context;
  GkgLinks *links = &settler->engine->links;
  GKG_TRY(GKG_PUSH(links->disjoint, settler->error,
                   (GkgDisjoint){{{.width = 1}, {.width = 1}}}));
  GkgTuples *under = links->disjoint.items[links->disjoint.count - 1].under;
  GKG_TRY(gkg_tuples_add(&under[0], &triple.subject, NULL, settler->error));
  return gkg_tuples_add(&under[1], &triple.object, NULL, settler->error);
}

static GkgStatus find_subclasses(Settler *settler) {
  const GkgLinks *links = &settler->engine->links;
  for (size_t i = 0; i < links->disjoint.count * 2; ++i) {
    GkgTuples *under = &links->disjoint.items[i / 2].under[i % 2];
    GKG_TRY(reach(settler, *gkg_tuples_at(under, 0), GKG_ANY, TO, OF_CLASSES,
                  under));
  }
  return GKG_OK;
}

/// Under how many of the pair's classes `type` lies.
static int sides(const GkgDisjoint *pair, GkgTerm type) {
  return gkg_tuples_has(&pair->under[0], &type) +
         gkg_tuples_has(&pair->under[1], &type);
}

/// A class under both loses the links by which it gets to each.
static GkgStatus guard_classes(Settler *settler) {
  const GkgLinks *links = &settler->engine->links;
  const GkgIndex *index = &settler->by_end[FROM];
  GKG_TRY(find_subclasses(settler));
  for (size_t i = 0; i < links->disjoint.count; ++i) {
    const GkgDisjoint *pair = &links->disjoint.items[i];
    for (uint32_t k = 0; k < pair->under[0].count; ++k) {
      const GkgTerm type = *gkg_tuples_at(&pair->under[0], k);
      for (uint32_t at = gkg_index_first(index, type);
           at != GKG_NOT_FOUND && sides(pair, type) == 2;
           at = index->older[at]) {
        const Arc *arc = &settler->arcs.items[at];
        if (arc->kind & OF_CLASSES && sides(pair, arc->ends[TO]) == 1) {
          GKG_TRY(condemn(settler, disjointness(pair), arc->blamed));
        }
      }
    }
  }
  GKG_TRY(apply_blocks(settler));
  return find_subclasses(settler);
}

typedef struct {
  Settler *settler;
  const GkgDisjoint *pair;
  GkgTriple typing;
} Clash;

static GkgStatus condemn_typing(Clash *clash, GkgTriple typing) {
  Settler *settler = clash->settler;
  bool shipped = false;
  GKG_TRY(gkg_sources_ship(settler->engine, typing, &shipped, settler->error));
  GKG_TRY(gkg_tuples_add(&settler->engine->links.watched_nodes, &typing.subject,
                         NULL, settler->error));
  return shipped ? GKG_OK : condemn(settler, disjointness(clash->pair), typing);
}

static GkgStatus compare_typing(void *context, GkgTriple other) {
  Clash *clash = context;
  if (!gkg_tuples_has(&clash->pair->under[1], &other.object)) {
    return GKG_OK;
  }
  GKG_TRY(condemn_typing(clash, clash->typing));
  return condemn_typing(clash, other);
}

static GkgStatus check_typing(void *context, GkgTriple typing) {
  Clash *clash = context;
  clash->typing = typing;
  return gkg_store_scan(clash->settler->engine->store,
                        (GkgTriple){typing.subject, GKG_RDF_TYPE, 0},
                        GKG_VIEW_NOW, compare_typing, clash,
                        clash->settler->error);
}

/// An individual under both loses those types.
static GkgStatus guard_individuals(Settler *settler) {
  const GkgLinks *links = &settler->engine->links;
  for (size_t i = 0; i < links->disjoint.count; ++i) {
    Clash clash = {settler, &links->disjoint.items[i]};
    for (uint32_t k = 0; k < clash.pair->under[0].count; ++k) {
      const GkgTriple typings = {0, GKG_RDF_TYPE,
                                 *gkg_tuples_at(&clash.pair->under[0], k)};
      GKG_TRY(gkg_store_scan(settler->engine->store, typings, GKG_VIEW_NOW,
                             check_typing, &clash, settler->error));
    }
  }
  return apply_blocks(settler);
}

/// States each standing link of the `kinds` with its standard predicate.
static GkgStatus standardise(Settler *settler, uint32_t kinds) {
  for (size_t i = 0; i < settler->arcs.count; ++i) {
    const Arc *arc = &settler->arcs.items[i];
    const GkgCause cause = {"its premise uses a subproperty of this link", NULL,
                            &arc->stated, 1};
    if (arc->kind & kinds && is_standing(settler, arc)) {
      GKG_TRY(gkg_given_compute(settler->engine, standard_form(arc), cause,
                                settler->error));
    }
  }
  return GKG_OK;
}

static GkgStatus settle(Settler *settler) {
  static const GkgTerm watched[] = {
      GKG_GKG_DOES_NOT_EQUAL, GKG_GKG_BUT_NOT,        GKG_GKG_EVIDENCE,
      GKG_OWL_DISJOINT_WITH,  GKG_OWL_DIFFERENT_FROM, GKG_GKG_FRESH_FOR,
      GKG_GKG_EXPIRES_AFTER,  GKG_GKG_RAISES,         GKG_GKG_LOWERS,
      GKG_GKG_WEIGHT};
  GkgEngine *engine = settler->engine;
  GkgError *error = settler->error;
  for (size_t i = 0; i < GKG_COUNT(watched); ++i) {
    GKG_TRY(gkg_tuples_add(&engine->links.watched_predicates, &watched[i], NULL,
                           error));
  }
  GKG_TRY(gkg_guards_load(engine, error));
  GKG_TRY(gkg_store_scan(engine->store,
                         (GkgTriple){0, GKG_OWL_DISJOINT_WITH, 0}, GKG_VIEW_NOW,
                         add_disjoint, settler, error));
  GKG_TRY(gkg_links_gather(engine, error));
  GKG_TRY(list_arcs(settler));
  GKG_TRY(guard_pairs(settler));
  GKG_TRY(guard_classes(settler));
  GKG_TRY(standardise(settler, GKG_LINK_SAME));
  GKG_TRY(gkg_identity_guard(engine, error));
  GKG_TRY(find_subclasses(settler));
  GKG_TRY(guard_individuals(settler));
  GKG_TRY(standardise(settler, OF_ANYTHING));
  return gkg_identity_share(engine, error);
}

GkgStatus gkg_links_settle(GkgEngine *engine, GkgError *error) {
  Settler settler = {engine, error, .reached = {{.width = 1}, {.width = 1}}};
  const GkgStatus status = settle(&settler);
  for (int end = FROM; end <= TO; ++end) {
    gkg_index_free(&settler.by_end[end]);
    gkg_tuples_free(&settler.reached[end]);
  }
  free(settler.arcs.items);
  free(settler.blocks.items);
  return status;
}

static GkgStatus stop_if_under(void *under, const GkgQuad *quad) {
  return gkg_tuples_has(under, &quad->triple.object) ? GKG_STOP : GKG_OK;
}

GkgStatus gkg_links_unsettled_by(GkgEngine *engine, GkgTriple triple,
                                 bool *unsettled, GkgError *error) {
  const GkgLinks *links = &engine->links;
  const bool typing = triple.predicate == GKG_RDF_TYPE;
  *unsettled = links->watches_all ||
               gkg_tuples_has(&links->watched_predicates, &triple.predicate) ||
               gkg_tuples_has(&links->watched_nodes, &triple.subject) ||
               gkg_tuples_has(&links->watched_nodes, &triple.object) ||
               (typing && (triple.object == GKG_GKG_ASSERTED_ONLY ||
                           triple.object == GKG_GKG_IDENTIFIER));
  for (size_t i = 0; typing && !*unsettled && i < links->disjoint.count * 2;
       ++i) {
    GkgTuples *under = links->disjoint.items[i / 2].under;
    if (gkg_tuples_has(&under[i % 2], &triple.object)) {
      const GkgStatus status = gkg_quads_scan(
          &engine->store->quads, (GkgTriple){triple.subject, GKG_RDF_TYPE, 0},
          GKG_ANY, stop_if_under, &under[1 - i % 2], error);
      *unsettled = status == GKG_STOP;
      GKG_TRY(*unsettled ? GKG_OK : status);
    }
  }
  return GKG_OK;
}
