// The graphs that CONSTRUCT and DESCRIBE give.
#include "sparql/run.h"

typedef struct {
  GkgExecution execution;
  GkgTuples found; ///< Triples.
  /// CONSTRUCT: the template's blank nodes. DESCRIBE: the nodes to describe.
  GkgTuples nodes;
  GkgNumbers fresh; ///< What this solution has for the template's.
} Builder;

static GkgStatus add_triple(Builder *builder, GkgTriple triple) {
  GkgExecution *execution = &builder->execution;
  GKG_TRY(gkg_budget_tick(&execution->budget, execution->error));
  return gkg_tuples_add(&builder->found, GKG_TUPLE(triple), NULL,
                        execution->error);
}

static GkgStatus instantiate(Builder *builder, GkgSlot slot, const GkgTerm *row,
                             GkgTerm *term) {
  GkgTerms *terms = builder->execution.dataset->terms;
  GkgError *error = builder->execution.error;
  if (gkg_terms_kind(terms, slot.term) != GKG_BLANK) {
    *term = gkg_slot_value(slot, row);
    return GKG_OK;
  }
  uint32_t at = 0;
  GKG_TRY(gkg_tuples_add(&builder->nodes, &slot.term, &at, error));
  // Every solution meets the blank nodes in the same order.
  if (at == builder->fresh.count) {
    GKG_TRY(gkg_terms_add_blank(terms, term, error));
    GKG_TRY(GKG_PUSH(builder->fresh, error, *term));
  }
  *term = builder->fresh.items[at];
  return GKG_OK;
}

static bool is_resource(const GkgTerms *terms, GkgTerm term) {
  const GkgKind kind = gkg_terms_kind(terms, term);
  return kind == GKG_IRI || kind == GKG_BLANK;
}

static GkgStatus construct(void *context, const GkgTerm *row) {
  Builder *builder = context;
  const GkgQuery *query = builder->execution.query;
  const GkgTerms *terms = builder->execution.dataset->terms;
  builder->fresh.count = 0;
  for (size_t i = 0; i < query->template_count; ++i) {
    const GkgSlot *slots = query->template_atoms[i].slots;
    GkgTriple triple = {0};
    GKG_TRY(instantiate(builder, slots[0], row, &triple.subject));
    GKG_TRY(instantiate(builder, slots[1], row, &triple.predicate));
    GKG_TRY(instantiate(builder, slots[2], row, &triple.object));
    if (is_resource(terms, triple.subject) &&
        gkg_terms_kind(terms, triple.predicate) == GKG_IRI && triple.object) {
      GKG_TRY(add_triple(builder, triple));
    }
  }
  return GKG_OK;
}

static GkgStatus want(Builder *builder, GkgTerm node) {
  return is_resource(builder->execution.dataset->terms, node)
             ? gkg_tuples_add(&builder->nodes, &node, NULL,
                              builder->execution.error)
             : GKG_OK;
}

/// Without a row, only the IRIs that DESCRIBE names.
static GkgStatus want_described(void *context, const GkgTerm *row) {
  Builder *builder = context;
  const GkgQuery *query = builder->execution.query;
  for (size_t i = 0; i < query->described_count; ++i) {
    const GkgSlot slot = query->described[i];
    GKG_TRY(want(builder, row ? gkg_slot_value(slot, row) : slot.term));
  }
  return GKG_OK;
}

static GkgStatus scan(Builder *builder, GkgTriple pattern, GkgTripleSink sink) {
  return gkg_store_scan(builder->execution.dataset, pattern, GKG_VIEW_NOW, sink,
                        builder, builder->execution.error);
}

static GkgStatus add_property(void *context, GkgTriple triple) {
  Builder *builder = context;
  GKG_TRY(add_triple(builder, triple));
  return gkg_terms_kind(builder->execution.dataset->terms, triple.object) ==
                 GKG_BLANK
             ? want(builder, triple.object)
             : GKG_OK;
}

static GkgStatus describe(Builder *builder) {
  GKG_TRY(want_described(builder, NULL));
  GKG_TRY(gkg_execution_run(&builder->execution, want_described, builder));
  // The set of nodes is also the queue, so blank-node cycles end.
  for (uint32_t i = 0; i < builder->nodes.count; ++i) {
    const GkgTriple pattern = {.subject = *gkg_tuples_at(&builder->nodes, i)};
    GKG_TRY(scan(builder, pattern, add_property));
  }
  return GKG_OK;
}

static GkgStatus build(Builder *builder, GkgTriples *triples) {
  GkgExecution *execution = &builder->execution;
  if (execution->query->form == GKG_FORM_CONSTRUCT) {
    GKG_TRY(gkg_execution_run(execution, construct, builder));
  } else if (execution->query->form == GKG_FORM_DESCRIBE) {
    GKG_TRY(describe(builder));
  } else {
    return GKG_FAIL(execution->error, GKG_BAD_INPUT,
                    "SELECT and ASK give rows, not a graph");
  }
  if (!GKG_RESERVE(*triples, builder->found.count)) {
    return GKG_OUT_OF_MEMORY(execution->error);
  }
  for (uint32_t i = 0; i < builder->found.count; ++i) {
    triples->items[triples->count++] = gkg_triple_at(&builder->found, i);
  }
  return GKG_OK;
}

GkgStatus gkg_query_triples(GkgStore *store, const GkgQuery *query,
                            const GkgQueryRun *run, GkgTriples *triples,
                            GkgError *error) {
  Builder builder = {.found.width = 3, .nodes.width = 1};
  GkgStatus status =
      gkg_execution_start(&builder.execution, store, query, run, error);
  if (status == GKG_OK) {
    status = build(&builder, triples);
  }
  gkg_execution_end(&builder.execution);
  gkg_tuples_free(&builder.found);
  gkg_tuples_free(&builder.nodes);
  free(builder.fresh.items);
  return status;
}
