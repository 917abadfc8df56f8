// What a rule may not say: anything whose result would depend on more than the
// facts, or that could never hold as written.
#include "infer/engine.h"

#include "infer/visit.h"
#include "join/walk.h"

typedef struct {
  const GkgEngine *engine;
  GkgRule *rule;
  GkgError *error;
  bool *bound; ///< By something, somewhere in the rule.
} Check;

static GkgStatus refuse_unstable(const Check *check, const char *what) {
  return gkg_rule_refuse(check->engine, check->rule, check->error,
                         "use values from the facts, MIN or MAX to choose, and "
                         "gkg:mint(class, key, ...) to make a node",
                         "uses %s, so the same facts could give different "
                         "conclusions",
                         what);
}

static GkgStatus refuse_dataset(const Check *check, const char *what) {
  return gkg_rule_refuse(check->engine, check->rule, check->error,
                         "match the facts directly",
                         "uses %s, but rules read "
                         "only the default graph",
                         what);
}

static GkgStatus refuse_unbound(const Check *check, GkgVariable variable) {
  return gkg_rule_refuse(
      check->engine, check->rule, check->error,
      "check its spelling, or add a pattern that gives it a value",
      "is unsafe: nothing binds ?%s where it is used",
      check->rule->query->variable_names[variable]);
}

static GkgStatus check_expr(void *context, const GkgExpr *expr) {
  const Check *check = context;
  switch (expr->op) {
  case GKG_OP_NOW:
    return refuse_unstable(check, "NOW");
  case GKG_OP_RAND:
    return refuse_unstable(check, "RAND");
  case GKG_OP_UUID:
    return refuse_unstable(check, "UUID");
  case GKG_OP_STRUUID:
    return refuse_unstable(check, "STRUUID");
  case GKG_OP_BNODE:
    return refuse_unstable(check, "BNODE");
  case GKG_OP_VARIABLE:
    return check->bound[expr->variable] ? GKG_OK
                                        : refuse_unbound(check, expr->variable);
  default:
    return GKG_OK;
  }
}

static GkgStatus check_pattern(void *context, const GkgPattern *pattern) {
  const Check *check = context;
  if (pattern->kind == GKG_PATTERN_GRAPH) {
    return refuse_dataset(check, "GRAPH");
  }
  const GkgSelect *select = pattern->select;
  if (pattern->kind != GKG_PATTERN_SELECT) {
    return GKG_OK;
  }
  if (select->offset || select->limit != UINT64_MAX) {
    return refuse_unstable(check, "LIMIT or OFFSET");
  }
  for (size_t i = 0; i < select->aggregate_count; ++i) {
    if (select->aggregates[i].kind == GKG_AGGREGATE_SAMPLE) {
      return refuse_unstable(check, "SAMPLE");
    }
    if (select->aggregates[i].kind == GKG_AGGREGATE_GROUP_CONCAT) {
      return refuse_unstable(check, "GROUP_CONCAT");
    }
  }
  return GKG_OK;
}

static void note_computed(bool *bound, const GkgBinding *bindings,
                          size_t count) {
  for (size_t i = 0; i < count; ++i) {
    bound[bindings[i].variable] |= bindings[i].expr != NULL;
  }
}

static GkgStatus note_binder(void *context, const GkgPattern *pattern) {
  bool *bound = context;
  if (pattern->kind == GKG_PATTERN_SELECT) {
    const GkgSelect *select = pattern->select;
    note_computed(bound, select->keys, select->key_count);
    note_computed(bound, select->projection, select->projection_count);
    for (size_t i = 0; i < select->aggregate_count; ++i) {
      bound[select->aggregates[i].result] = true;
    }
    pattern = select->values;
  }
  if (pattern && !pattern->count) {
    gkg_pattern_variables(pattern, bound, NULL);
  }
  return GKG_OK;
}

/// The root select does nothing that a set of triples shows, unless it groups.
static GkgStatus find_body(Check *check) {
  GkgQuery *query = check->rule->query;
  const GkgSelect *select = query->root->select;
  const bool plain = !select->grouped && !select->having;
  if (plain && !select->values) {
    check->rule->body = select->where;
    return GKG_OK;
  }
  GkgPattern *group = GKG_NEW(&query->arena, GkgPattern, 1);
  const GkgPattern **children = GKG_NEW(&query->arena, const GkgPattern *, 2);
  if (!group || !children) {
    return GKG_OUT_OF_MEMORY(check->error);
  }
  children[0] = plain ? select->where : query->root;
  children[1] = select->values;
  *group = (GkgPattern){GKG_PATTERN_GROUP, .children = children,
                        .count = plain ? 2 : 1};
  check->rule->body = group;
  return GKG_OK;
}

static GkgStatus check_template(const Check *check) {
  const GkgQuery *query = check->rule->query;
  for (size_t i = 0; i < query->template_count * 3; ++i) {
    const GkgSlot slot = query->template_atoms[i / 3].slots[i % 3];
    if (gkg_terms_kind(check->engine->terms, slot.term) == GKG_BLANK) {
      return gkg_rule_refuse(
          check->engine, check->rule, check->error,
          "use a variable, and BIND (gkg:mint(class, key, ...) AS ?node)",
          "has a blank node in its head, which would be new on every run");
    }
    if (!slot.term && !check->bound[slot.variable]) {
      return refuse_unbound(check, slot.variable);
    }
  }
  return GKG_OK;
}

/// The top-level `FILTER NOT EXISTS { triple }` that `child` is, or NULL.
static const GkgPattern *negated_triple(const GkgPattern *child) {
  if (child->kind != GKG_PATTERN_FILTER || child->expr->op != GKG_OP_NOT ||
      child->expr->arguments[0]->op != GKG_OP_EXISTS) {
    return NULL;
  }
  const GkgPattern *inner = child->expr->arguments[0]->pattern;
  return inner->count == 1 && inner->children[0]->kind == GKG_PATTERN_TRIPLE
             ? inner->children[0]
             : NULL;
}

static GkgStatus mark_gaps(const Check *check) {
  const GkgRule *rule = check->rule;
  bool any = false;
  for (size_t i = 0; i < rule->body->count; ++i) {
    // The tree is this rule's own, and no plan has seen it yet.
    GkgPattern *triple = (GkgPattern *)negated_triple(rule->body->children[i]);
    for (size_t k = 0; triple && k < rule->query->template_count; ++k) {
      const GkgTerm derived = rule->query->template_atoms[k].slots[1].term;
      if (derived && derived == triple->atom.slots[1].term) {
        any = triple->given_only = true;
      }
    }
  }
  return any ? GKG_OK
             : gkg_rule_refuse(check->engine, rule, check->error,
                               "add FILTER NOT EXISTS { ?s PREDICATE ?any } "
                               "for a predicate that it derives",
                               "has gkg:fillsGap but tests for no gap");
}

static GkgStatus check_query(Check *check) {
  const GkgEngine *engine = check->engine;
  GkgRule *rule = check->rule;
  const GkgQuery *query = rule->query;
  if (query->form != GKG_FORM_CONSTRUCT) {
    return gkg_rule_refuse(engine, rule, check->error,
                           "write CONSTRUCT { conclusions } WHERE { premises }",
                           "is not a CONSTRUCT query");
  }
  if (query->uses_service || query->from_count || query->from_named_count) {
    return refuse_dataset(check, query->uses_service ? "SERVICE" : "FROM");
  }
  if (query->unknown_function) {
    return gkg_rule_refuse(
        engine, rule, check->error,
        "use SPARQL's own functions and casts, or gkg:mint",
        "calls the unknown function <%s>",
        gkg_terms_text(engine->terms, query->unknown_function));
  }
  GKG_TRY(gkg_visit_pattern(&(GkgVisitor){note_binder, NULL, check->bound},
                            query->root));
  GKG_TRY(gkg_visit_pattern(&(GkgVisitor){check_pattern, check_expr, check},
                            query->root));
  GKG_TRY(find_body(check));
  memset(check->bound, 0, query->variable_count);
  gkg_pattern_variables(query->root->select->where, check->bound, NULL);
  gkg_pattern_variables(rule->body, check->bound, NULL);
  GKG_TRY(check_template(check));
  return rule->fills_gap ? mark_gaps(check) : GKG_OK;
}

GkgStatus gkg_rule_check(const GkgEngine *engine, GkgRule *rule,
                         GkgError *error) {
  Check check = {engine, rule, error,
                 calloc(rule->query->variable_count + 1, sizeof(bool))};
  const GkgStatus status =
      check.bound ? check_query(&check) : GKG_OUT_OF_MEMORY(error);
  free(check.bound);
  return status;
}
