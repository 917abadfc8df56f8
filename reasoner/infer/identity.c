// Groups of terms that owl:sameAs makes one.
#include "infer/engine.h"

typedef struct {
  uint32_t parent; ///< Union-find.
  uint32_t next;   ///< Members of a group form a ring.
  GkgBlock fault;  ///< On a root: why the group cannot be one, if it cannot.
} Member;

typedef struct {
  GkgEngine *engine;
  GkgError *error;
  GkgTriples links;
  GkgTuples terms; ///< In the order of `members`.
  GKG_VECTOR(Member) members;
  GkgTriples facts;
} Groups;

static GkgTerm term_of(const Groups *groups, uint32_t member) {
  return *gkg_tuples_at(&groups->terms, member);
}

static uint32_t root_of(Groups *groups, uint32_t member) {
  Member *members = groups->members.items;
  while (members[member].parent != member) {
    members[member].parent = members[members[member].parent].parent;
    member = members[member].parent;
  }
  return member;
}

/// GKG_NOT_FOUND for a term in no group.
static uint32_t group_of(Groups *groups, GkgTerm term) {
  const uint32_t member = gkg_tuples_find(&groups->terms, &term);
  return member == GKG_NOT_FOUND ? member : root_of(groups, member);
}

static GkgStatus enrol(Groups *groups, GkgTerm term, uint32_t *root) {
  GKG_TRY(gkg_tuples_add(&groups->engine->links.watched_nodes, &term, NULL,
                         groups->error));
  GKG_TRY(gkg_tuples_add(&groups->terms, &term, root, groups->error));
  if (*root == groups->members.count) {
    GKG_TRY(GKG_PUSH(groups->members, groups->error, (Member){*root, *root}));
  }
  *root = root_of(groups, *root);
  return GKG_OK;
}

static GkgStatus collect(Groups *groups, GkgTriple pattern, GkgTriples *found) {
  return gkg_store_collect(groups->engine->store, pattern, GKG_VIEW_NOW, found,
                           groups->error);
}

static GkgStatus form_groups(Groups *groups) {
  GKG_TRY(collect(groups, (GkgTriple){0, GKG_OWL_SAME_AS, 0}, &groups->links));
  for (size_t i = 0; i < groups->links.count; ++i) {
    const GkgTriple link = groups->links.items[i];
    uint32_t left = 0;
    uint32_t right = 0;
    if (gkg_terms_kind(groups->engine->terms, link.object) == GKG_LITERAL) {
      continue;
    }
    GKG_TRY(enrol(groups, link.subject, &left));
    GKG_TRY(enrol(groups, link.object, &right));
    if (left != right) {
      Member *members = groups->members.items;
      const uint32_t after_left = members[left].next;
      members[left].next = members[right].next;
      members[right].next = after_left;
      members[right].parent = left;
    }
  }
  return GKG_OK;
}

/// Leaves in `facts` every value of `predicate` in the group.
static GkgStatus collect_values(Groups *groups, uint32_t root,
                                GkgTerm predicate) {
  groups->facts.count = 0;
  uint32_t member = root;
  do {
    GKG_TRY(collect(groups, (GkgTriple){term_of(groups, member), predicate, 0},
                    &groups->facts));
    member = groups->members.items[member].next;
  } while (member != root);
  return GKG_OK;
}

static void find_fault(Groups *groups, uint32_t root, GkgTerm left,
                       const char *between, GkgTerm right) {
  groups->members.items[root].fault =
      (GkgBlock){"G302", .protects = {left, right}, .between = between};
}

static GkgStatus check_types(Groups *groups, uint32_t root) {
  const GkgLinks *links = &groups->engine->links;
  GKG_TRY(collect_values(groups, root, GKG_RDF_TYPE));
  for (size_t i = 0; i < links->disjoint.count; ++i) {
    const GkgTuples *under = links->disjoint.items[i].under;
    bool has[2] = {false, false};
    for (size_t k = 0; k < groups->facts.count * 2; ++k) {
      has[k % 2] |=
          gkg_tuples_has(&under[k % 2], &groups->facts.items[k / 2].object);
    }
    if (has[0] && has[1]) {
      find_fault(groups, root, *gkg_tuples_at(&under[0], 0), "is disjoint with",
                 *gkg_tuples_at(&under[1], 0));
    }
  }
  return GKG_OK;
}

static GkgStatus check_differences(Groups *groups, uint32_t root) {
  GKG_TRY(collect_values(groups, root, GKG_OWL_DIFFERENT_FROM));
  for (size_t i = 0; i < groups->facts.count; ++i) {
    const GkgTriple fact = groups->facts.items[i];
    if (group_of(groups, fact.object) == root) {
      find_fault(groups, root, fact.subject, "is different from", fact.object);
    }
  }
  return GKG_OK;
}

static GkgStatus check_identifier(void *context, GkgTriple declaration) {
  Groups *groups = context;
  for (uint32_t root = 0; root < groups->members.count; ++root) {
    if (root_of(groups, root) != root) {
      continue;
    }
    GKG_TRY(collect_values(groups, root, declaration.subject));
    const GkgTriple *facts = groups->facts.items;
    for (size_t i = 1; i < groups->facts.count; ++i) {
      if (facts[i].object != facts[0].object) {
        find_fault(groups, root, declaration.subject,
                   "differs, so these are not one thing", GKG_ANY);
      }
    }
  }
  return GKG_OK;
}

static GkgStatus guard(Groups *groups) {
  GkgEngine *engine = groups->engine;
  for (uint32_t root = 0; root < groups->members.count; ++root) {
    if (root_of(groups, root) == root) {
      GKG_TRY(check_types(groups, root));
      GKG_TRY(check_differences(groups, root));
    }
  }
  GKG_TRY(gkg_store_scan(
      engine->store, (GkgTriple){0, GKG_RDF_TYPE, GKG_GKG_IDENTIFIER},
      GKG_VIEW_NOW, check_identifier, groups, groups->error));
  for (size_t i = 0; i < groups->links.count; ++i) {
    const GkgTriple link = groups->links.items[i];
    const uint32_t root = group_of(groups, link.object);
    bool shipped = false;
    GKG_TRY(gkg_sources_ship(engine, link, &shipped, groups->error));
    if (root != GKG_NOT_FOUND && groups->members.items[root].fault.code &&
        !shipped) {
      GkgBlock block = groups->members.items[root].fault;
      block.statement = link;
      GKG_TRY(gkg_given_block(engine, &block, groups->error));
    }
  }
  return GKG_OK;
}

/// Links, guards and aliases speak of one name, not of the thing named.
static bool is_shared(const GkgEngine *engine, GkgTerm predicate) {
  return predicate != GKG_GKG_ALIAS_OF &&
         !gkg_links_kinds(&engine->links, predicate) &&
         predicate != GKG_GKG_DOES_NOT_EQUAL && predicate != GKG_GKG_BUT_NOT &&
         predicate != GKG_GKG_EVIDENCE && predicate != GKG_OWL_DISJOINT_WITH &&
         predicate != GKG_GKG_RAISES && predicate != GKG_GKG_LOWERS &&
         predicate != GKG_GKG_WEIGHT;
}

static GkgStatus derive(Groups *groups, GkgTriple fact, GkgTriple first,
                        GkgTriple second) {
  const GkgTriple premises[] = {first, second};
  const GkgCause cause = {"both names stand for one thing", NULL, premises,
                          second.subject ? 2 : 1};
  return gkg_given_compute(groups->engine, fact, cause, groups->error);
}

static GkgTriple same(GkgTerm left, GkgTerm right) {
  return (GkgTriple){left, GKG_OWL_SAME_AS, right};
}

/// Makes owl:sameAs symmetric and transitive.
static GkgStatus close_links(Groups *groups) {
  GkgTriples *links = &groups->links;
  for (size_t i = 0; i < links->count; ++i) {
    const GkgTriple link = links->items[i];
    if (group_of(groups, link.object) == GKG_NOT_FOUND) {
      continue;
    }
    groups->facts.count = 0;
    GKG_TRY(collect(groups, same(link.object, GKG_ANY), &groups->facts));
    GKG_TRY(GKG_PUSH(groups->facts, groups->error, (GkgTriple){0}));
    for (size_t k = 0; k < groups->facts.count; ++k) {
      const GkgTriple next = groups->facts.items[k];
      const GkgTriple fact = next.subject ? same(link.subject, next.object)
                                          : same(link.object, link.subject);
      GKG_TRY(gkg_budget_tick(&groups->engine->budget, groups->error));
      if (fact.subject != fact.object &&
          group_of(groups, fact.object) != GKG_NOT_FOUND &&
          !gkg_store_has(groups->engine->store, fact, GKG_VIEW_NOW)) {
        GKG_TRY(derive(groups, fact, link, next));
        GKG_TRY(GKG_PUSH(*links, groups->error, fact));
      }
    }
  }
  return GKG_OK;
}

/// Copies the facts that have `link.subject` on one `side` to `link.object`.
static GkgStatus copy_facts(Groups *groups, GkgTriple link, int side) {
  const bool subject = side == GKG_SUBJECT;
  groups->facts.count = 0;
  GKG_TRY(collect(groups,
                  (GkgTriple){subject ? link.subject : GKG_ANY, GKG_ANY,
                              subject ? GKG_ANY : link.subject},
                  &groups->facts));
  for (size_t i = 0; i < groups->facts.count; ++i) {
    const GkgTriple fact = groups->facts.items[i];
    GkgTriple copy = fact;
    *(subject ? &copy.subject : &copy.object) = link.object;
    if (is_shared(groups->engine, fact.predicate) &&
        (subject || fact.predicate != GKG_RDF_TYPE)) {
      GKG_TRY(derive(groups, copy, fact, link));
    }
  }
  return GKG_OK;
}

/// A shipped term stands for its group if there is one; else the least IRI.
static GkgStatus name_aliases(Groups *groups, uint32_t root) {
  GkgEngine *engine = groups->engine;
  const Member *members = groups->members.items;
  GkgTerm best = GKG_ANY;
  bool best_shipped = false;
  for (uint32_t at = root; !best || at != root; at = members[at].next) {
    const GkgTerm term = term_of(groups, at);
    bool shipped = false;
    GKG_TRY(gkg_sources_ship(engine, (GkgTriple){term, 0, 0}, &shipped,
                             groups->error));
    if (!best || shipped > best_shipped ||
        (shipped == best_shipped &&
         gkg_terms_compare(engine->terms, term, best) < 0)) {
      best = term;
      best_shipped = shipped;
    }
  }
  uint32_t at = root;
  do {
    const GkgTerm term = term_of(groups, at);
    if (term != best) {
      GKG_TRY(derive(groups, (GkgTriple){term, GKG_GKG_ALIAS_OF, best},
                     same(term, best), (GkgTriple){0}));
    }
    at = members[at].next;
  } while (at != root);
  return GKG_OK;
}

static GkgStatus share(Groups *groups) {
  GKG_TRY(close_links(groups));
  for (int side = GKG_SUBJECT; side <= GKG_OBJECT; ++side) {
    for (size_t i = 0; i < groups->links.count; ++i) {
      const GkgTriple link = groups->links.items[i];
      if (group_of(groups, link.object) != GKG_NOT_FOUND) {
        GKG_TRY(copy_facts(groups, link, side));
      }
    }
  }
  for (uint32_t root = 0; root < groups->members.count; ++root) {
    if (root_of(groups, root) == root) {
      GKG_TRY(name_aliases(groups, root));
    }
  }
  return GKG_OK;
}

static GkgStatus with_groups(GkgEngine *engine, GkgStatus (*work)(Groups *),
                             GkgError *error) {
  Groups groups = {engine, error, .terms = {.width = 1}};
  GkgStatus status = form_groups(&groups);
  if (status == GKG_OK && groups.members.count) {
    status = work(&groups);
  }
  free(groups.links.items);
  free(groups.members.items);
  free(groups.facts.items);
  gkg_tuples_free(&groups.terms);
  return status;
}

GkgStatus gkg_identity_guard(GkgEngine *engine, GkgError *error) {
  return with_groups(engine, guard, error);
}

GkgStatus gkg_identity_share(GkgEngine *engine, GkgError *error) {
  return with_groups(engine, share, error);
}
