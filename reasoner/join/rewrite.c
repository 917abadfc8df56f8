#include "join/rewrite.h"

static bool is_equality(const GkgExpr *expr) {
  return expr->op == GKG_OP_EQUAL || expr->op == GKG_OP_SAMETERM;
}

static bool is_certain(const GkgExpr *expr, const bool *certain) {
  return expr->op == GKG_OP_VARIABLE && certain[expr->variable];
}

/// Whether only `term` itself can pass the comparison `op` with it.
static bool matches_only_itself(const GkgCursor *cursor, GkgOperator op,
                                GkgTerm term) {
  const GkgTermData *data = gkg_terms_data(cursor->planner->store->terms, term);
  return op == GKG_OP_SAMETERM || data->kind == GKG_IRI ||
         data->datatype == GKG_XSD_STRING;
}

/// Makes a table of the filter's constants, each once.
static GkgStatus tabulate(const GkgCursor *cursor, const GkgExpr *filter,
                          const GkgExpr *variable, const GkgPattern **values) {
  GkgPattern *pattern = GKG_KEPT(cursor, GkgPattern, 1);
  GkgTable *table = GKG_KEPT(cursor, GkgTable, 1);
  GkgTerm *cells = GKG_KEPT(cursor, GkgTerm, filter->count);
  GKG_NEED(cursor, pattern && table && cells);
  GkgTuples terms = {.width = 1};
  GkgStatus status = GKG_OK;
  for (size_t i = 0; i < filter->count && status == GKG_OK; ++i) {
    const GkgTerm *term = &filter->arguments[i]->term;
    if (filter->arguments[i] != variable && !gkg_tuples_has(&terms, term)) {
      cells[terms.count] = *term;
      status = gkg_tuples_add(&terms, term, NULL, cursor->planner->error);
    }
  }
  *table = (GkgTable){&variable->variable, 1, cells, terms.count};
  *pattern = (GkgPattern){.kind = GKG_PATTERN_VALUES, .table = table};
  *values = pattern;
  gkg_tuples_free(&terms);
  return status;
}

GkgStatus gkg_rewrite_as_values(const GkgCursor *cursor, const GkgExpr *filter,
                                const bool *certain,
                                const GkgPattern **values) {
  *values = NULL;
  if (!is_equality(filter) && filter->op != GKG_OP_IN) {
    return GKG_OK;
  }
  const GkgExpr *const *arguments = filter->arguments;
  const size_t at = is_equality(filter) && arguments[0]->op == GKG_OP_CONSTANT;
  bool fits = is_certain(arguments[at], certain);
  for (size_t i = 0; fits && i < filter->count; ++i) {
    fits = i == at ||
           (arguments[i]->op == GKG_OP_CONSTANT &&
            matches_only_itself(cursor, filter->op, arguments[i]->term));
  }
  return fits ? tabulate(cursor, filter, arguments[at], values) : GKG_OK;
}

/// Whether a triple of the group binds `variable` to terms that can be copied,
/// going by one of them. If they cannot, a copy would only mislead the planner.
static bool seems_copyable(const GkgCursor *cursor, const GkgElements *group,
                           GkgOperator op, GkgVariable variable) {
  for (size_t i = 0; i < group->list.count; ++i) {
    const GkgPattern *pattern = group->list.items[i].pattern;
    const GkgSlot *slots = pattern->atom.slots;
    if (pattern->kind != GKG_PATTERN_TRIPLE || !slots[1].term) {
      continue;
    }
    const GkgRelation *relation =
        gkg_store_find_relation(cursor->planner->store, slots[1].term);
    for (int side = 0; relation && relation->count && side < 2; ++side) {
      const GkgSlot slot = slots[side == GKG_SUBJECT ? 0 : 2];
      if (!slot.term && slot.variable == variable) {
        return matches_only_itself(cursor, op, relation->rows[0].side[side]);
      }
    }
  }
  return false;
}

/// An operation on up to three arguments. NULL without memory, or if one of the
/// `count` arguments is.
static const GkgExpr *apply(const GkgCursor *cursor, GkgOperator op,
                            size_t count, const GkgExpr *first,
                            const GkgExpr *second, const GkgExpr *third) {
  const GkgExpr *given[] = {first, second, third};
  GkgExpr *expr = GKG_KEPT(cursor, GkgExpr, 1);
  const GkgExpr **arguments = GKG_KEPT(cursor, const GkgExpr *, count);
  bool whole = expr && arguments;
  for (size_t i = 0; whole && i < count; ++i) {
    arguments[i] = given[i];
    whole = given[i] != NULL;
  }
  if (!whole) {
    return NULL;
  }
  *expr = (GkgExpr){.op = op, .arguments = arguments, .count = count};
  return expr;
}

/// IF(isIRI(?x) || sameTerm(DATATYPE(?x), xsd:string), ?x, COALESCE())
static const GkgExpr *copy_if_unique(const GkgCursor *cursor,
                                     const GkgExpr *source) {
  static const GkgExpr string = {.op = GKG_OP_CONSTANT, .term = GKG_XSD_STRING};
  static const GkgExpr error = {.op = GKG_OP_COALESCE};
  const GkgExpr *is_iri = apply(cursor, GKG_OP_ISIRI, 1, source, NULL, NULL);
  const GkgExpr *type = apply(cursor, GKG_OP_DATATYPE, 1, source, NULL, NULL);
  const GkgExpr *is_string =
      apply(cursor, GKG_OP_SAMETERM, 2, type, &string, NULL);
  const GkgExpr *unique = apply(cursor, GKG_OP_OR, 2, is_iri, is_string, NULL);
  return apply(cursor, GKG_OP_IF, 3, unique, source, &error);
}

GkgStatus gkg_rewrite_as_copy(const GkgCursor *cursor, const GkgExpr *filter,
                              int target, const bool *certain,
                              const GkgElements *group,
                              const GkgPattern **bind) {
  *bind = NULL;
  if (!is_equality(filter) || !is_certain(filter->arguments[0], certain) ||
      !is_certain(filter->arguments[1], certain)) {
    return GKG_OK;
  }
  const GkgExpr *source = filter->arguments[!target];
  const GkgVariable variable = filter->arguments[target]->variable;
  if (!seems_copyable(cursor, group, filter->op, variable)) {
    return GKG_OK;
  }
  GkgPattern *pattern = GKG_KEPT(cursor, GkgPattern, 1);
  const GkgExpr *copy =
      filter->op == GKG_OP_SAMETERM ? source : copy_if_unique(cursor, source);
  GKG_NEED(cursor, pattern && copy);
  *pattern = (GkgPattern){
      .kind = GKG_PATTERN_BIND, .slot = {GKG_ANY, variable}, .expr = copy};
  *bind = pattern;
  return GKG_OK;
}
