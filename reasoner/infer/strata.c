// Orders the dependency graph's strongly connected components, and refuses
// the cycles that have no single finite answer.
#include "infer/engine.h"

#include "infer/visit.h"

typedef struct {
  uint32_t number;  ///< In order of discovery, from 1.
  uint32_t low;     ///< Tarjan's low link.
  uint32_t edge;    ///< The next entering edge to follow.
  uint32_t parent;  ///< The node that the search came from.
  uint32_t stratum; ///< From 1; 0 while it has none.
} Node;

typedef struct {
  GkgEngine *engine;
  GkgProgram *program;
  GkgError *error;
  Node *nodes;
  GkgNumbers open;
  uint32_t discovered;
} Sorter;

typedef struct {
  const char *outcome, *action, *help;
} Fault;

static const Fault unstratified = {
    "cannot be stratified", "negates or aggregates",
    "NOT EXISTS, MINUS, OPTIONAL and subqueries must not read what the rule "
    "leads to; conclude with another predicate or class"};

static const Fault endless = {
    "may never terminate", "computes or mints a value from",
    "derive computed values with a predicate that does not lead back to the "
    "rule"};

static GkgLeaf *leaf_of(const GkgProgram *program, const GkgEdge *edge) {
  const GkgClause *reader = gkg_program_clause(program, edge->to);
  return reader ? &reader->leaves.items[edge->part] : NULL;
}

static bool orders(const GkgProgram *program, const GkgEdge *edge) {
  const GkgLeaf *leaf = leaf_of(program, edge);
  return gkg_edge_is_live(program, edge) && !(leaf && leaf->gap);
}

static GkgStatus discover(Sorter *sorter, uint32_t node, uint32_t parent) {
  const uint32_t number = ++sorter->discovered;
  sorter->nodes[node] =
      (Node){number, number, gkg_index_first(&sorter->program->entering, node),
             parent};
  return GKG_PUSH(sorter->open, sorter->error, node);
}

static GkgStatus close_stratum(Sorter *sorter, uint32_t root) {
  GkgProgram *program = sorter->program;
  GkgStratum stratum = {(uint32_t)program->order.count};
  for (uint32_t member = 0; member != root;) {
    member = sorter->open.items[--sorter->open.count];
    sorter->nodes[member].stratum = (uint32_t)program->strata.count + 1;
    GKG_TRY(GKG_PUSH(program->order, sorter->error, member));
  }
  stratum.end = (uint32_t)program->order.count;
  return GKG_PUSH(program->strata, sorter->error, stratum);
}

/// Tarjan's algorithm against the flow, so that inputs close first.
static GkgStatus search(Sorter *sorter, uint32_t start) {
  const GkgProgram *program = sorter->program;
  GKG_TRY(discover(sorter, start, GKG_KEY_NONE));
  for (uint32_t at = start; at != GKG_KEY_NONE;) {
    Node *node = &sorter->nodes[at];
    if (node->edge == GKG_NOT_FOUND) {
      if (node->low == node->number) {
        GKG_TRY(close_stratum(sorter, at));
      } else if (node->low < sorter->nodes[node->parent].low) {
        sorter->nodes[node->parent].low = node->low;
      }
      at = node->parent;
      continue;
    }
    const GkgEdge *edge = &program->edges.items[node->edge];
    const Node *input = &sorter->nodes[edge->from];
    node->edge = program->entering.older[node->edge];
    if (!orders(program, edge) || input->stratum) {
      continue;
    }
    if (!input->number) {
      GKG_TRY(discover(sorter, edge->from, at));
      at = edge->from;
    } else if (input->number < node->low) {
      node->low = input->number;
    }
  }
  return GKG_OK;
}

/// Leaves in each node's `parent` the way back to `start` within its stratum.
static GkgStatus trace_from(Sorter *sorter, uint32_t start) {
  const GkgProgram *program = sorter->program;
  for (uint32_t i = 0; i < gkg_program_node_count(program); ++i) {
    sorter->nodes[i].parent = GKG_KEY_NONE;
  }
  GKG_TRY(GKG_PUSH(sorter->open, sorter->error, start));
  for (size_t i = 0; i < sorter->open.count; ++i) {
    for (uint32_t at =
             gkg_index_first(&program->leaving, sorter->open.items[i]);
         at != GKG_NOT_FOUND; at = program->leaving.older[at]) {
      const GkgEdge *edge = &program->edges.items[at];
      Node *next = &sorter->nodes[edge->to];
      if (orders(program, edge) && !next->parent && edge->to != start &&
          next->stratum == sorter->nodes[start].stratum) {
        next->parent = edge->from;
        GKG_TRY(GKG_PUSH(sorter->open, sorter->error, edge->to));
      }
    }
  }
  return GKG_OK;
}

static void spell_node(const Sorter *sorter, uint32_t node, GkgBuffer *out) {
  const GkgClause *clause = gkg_program_clause(sorter->program, node);
  const GkgTerm term = gkg_program_key_term(sorter->program, node);
  if (clause && clause->link.subject) {
    gkg_buffer_add_text(out, "the link ");
    gkg_engine_spell_triple(sorter->engine, clause->link, out);
  } else if (clause) {
    gkg_rule_spell(sorter->engine, clause->rule, out);
  } else if (term) {
    gkg_engine_spell(sorter->engine, term, out);
  } else {
    gkg_buffer_add_text(out, "a variable predicate or class");
  }
}

/// Refuses the cycle from the clause `node` round to `key`, which it reads. The
/// blame goes to a user's rule on that cycle, or else to a user's link.
static GkgStatus refuse_cycle(Sorter *sorter, uint32_t node, uint32_t key,
                              const Fault *fault) {
  const GkgRule *blamed = gkg_program_clause(sorter->program, node)->rule;
  GKG_TRY(trace_from(sorter, node));
  GkgTriple link = {0};
  GkgBuffer cycle = {0};
  spell_node(sorter, node, &cycle);
  gkg_buffer_printf(&cycle, " %s ", fault->action);
  spell_node(sorter, key, &cycle);
  const char *joiner = ", which comes from ";
  for (uint32_t at = sorter->nodes[key].parent; at;
       at = sorter->nodes[at].parent) {
    const GkgClause *clause = gkg_program_clause(sorter->program, at);
    if (clause) {
      blamed =
          blamed->shipped && !clause->rule->shipped ? clause->rule : blamed;
      link = clause->link.subject && !clause->shipped ? clause->link : link;
      gkg_buffer_add_text(&cycle, joiner);
      spell_node(sorter, at, &cycle);
      joiner = ", fed by ";
    }
  }
  gkg_rule_refuse(sorter->engine, blamed, sorter->error, fault->help,
                  "is in a cycle that %s: %s", fault->outcome,
                  gkg_buffer_text(&cycle));
  gkg_buffer_free(&cycle);
  const GkgQuad *stated =
      gkg_quads_find(&sorter->engine->store->quads, link, GKG_ANY);
  if (stated && blamed->shipped) {
    gkg_error_at(sorter->error,
                 gkg_terms_text(sorter->engine->terms, stated->origin),
                 stated->line);
    gkg_error_help(
        sorter->error,
        "remove the link, which feeds a conclusion back into its own premises");
  }
  return GKG_BAD_INPUT;
}

/// Whether `expr` can give a term that is in neither the facts nor the rule.
static bool invents(const GkgExpr *expr, const bool *invented) {
  switch (expr->op) {
  case GKG_OP_VARIABLE:
    return invented[expr->variable];
  case GKG_OP_IF:
  case GKG_OP_COALESCE:
    for (size_t i = expr->op == GKG_OP_IF; i < expr->count; ++i) {
      if (invents(expr->arguments[i], invented)) {
        return true;
      }
    }
    return false;
  case GKG_OP_ADD:
  case GKG_OP_SUBTRACT:
  case GKG_OP_MULTIPLY:
  case GKG_OP_DIVIDE:
  case GKG_OP_CALL:
  case GKG_OP_CONCAT:
  case GKG_OP_REPLACE:
  case GKG_OP_ENCODE_FOR_URI:
  case GKG_OP_IRI:
  case GKG_OP_MD5:
  case GKG_OP_SHA1:
  case GKG_OP_SHA256:
  case GKG_OP_SHA384:
  case GKG_OP_SHA512:
    return true;
  default:
    // The rest reach only finitely many terms, however often they are applied.
    for (size_t i = 0; i < expr->count; ++i) {
      if (expr->op > GKG_OP_IN && invents(expr->arguments[i], invented)) {
        return true;
      }
    }
    return false;
  }
}

/// Subqueries read lower strata, so only a BIND can feed on its own output.
static GkgStatus note_invented(void *context, const GkgPattern *pattern) {
  bool *invented = context;
  if (pattern->kind == GKG_PATTERN_BIND) {
    invented[pattern->slot.variable] |= invents(pattern->expr, invented);
  }
  return GKG_OK;
}

static GkgStatus check_termination(Sorter *sorter, uint32_t node,
                                   uint32_t key) {
  const GkgClause *clause = gkg_program_clause(sorter->program, node);
  bool *invented = GKG_NEW(&sorter->program->arena, bool,
                           clause->rule->query->variable_count);
  if (!invented) {
    return GKG_OUT_OF_MEMORY(sorter->error);
  }
  GKG_TRY(gkg_visit_pattern(&(GkgVisitor){note_invented, NULL, invented},
                            clause->body));
  for (size_t i = 0; i < clause->head_count * 3; ++i) {
    const GkgHead *head = &clause->heads[i / 3];
    const GkgSlot slot = head->atom.slots[i % 3];
    if (!slot.term && invented[slot.variable] && !head->dropped &&
        sorter->nodes[head->key].stratum == sorter->nodes[node].stratum) {
      return refuse_cycle(sorter, node, key, &endless);
    }
  }
  return GKG_OK;
}

static GkgStatus sort(Sorter *sorter) {
  GkgProgram *program = sorter->program;
  for (uint32_t node = 1; node < gkg_program_node_count(program); ++node) {
    if (!sorter->nodes[node].number) {
      GKG_TRY(search(sorter, node));
    }
  }
  for (size_t i = 0; i < program->edges.count; ++i) {
    const GkgEdge *edge = &program->edges.items[i];
    GkgLeaf *leaf = leaf_of(program, edge);
    if (!leaf || leaf->gap ||
        sorter->nodes[edge->from].stratum != sorter->nodes[edge->to].stratum) {
      continue;
    }
    leaf->recursive = true;
    if (!leaf->monotone) {
      return refuse_cycle(sorter, edge->to, edge->from, &unstratified);
    }
    GKG_TRY(check_termination(sorter, edge->to, edge->from));
  }
  return GKG_OK;
}

GkgStatus gkg_program_stratify(GkgEngine *engine, GkgError *error) {
  Sorter sorter = {
      engine, &engine->program, error,
      calloc(gkg_program_node_count(&engine->program), sizeof(Node))};
  const GkgStatus status =
      sorter.nodes ? sort(&sorter) : GKG_OUT_OF_MEMORY(error);
  free(sorter.nodes);
  free(sorter.open.items);
  return status;
}
