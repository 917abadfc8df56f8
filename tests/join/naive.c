#include "naive.h"

#include "join/accumulate.h"
#include "join/walk.h"

enum { MOST_ROWS = 300, MOST_EVALUATIONS = 3000 };

typedef GkgTerm Row[NAIVE_MOST_VARIABLES];

typedef struct {
  World *world;
  size_t width;
  GkgTerm graph;
  const GkgTerm *fixed; ///< What EXISTS has substituted.
  size_t *evaluations;  ///< Past MOST_EVALUATIONS, the result is given up.
} Context;

static Rows evaluate(const Context *context, const GkgPattern *pattern);

bool naive_merge(size_t width, const GkgTerm *a, const GkgTerm *b,
                 GkgTerm *merged) {
  bool agree = true;
  for (size_t i = 0; i < width; ++i) {
    agree &= !a[i] || !b[i] || a[i] == b[i];
    merged[i] = a[i] ? a[i] : b[i];
  }
  return agree;
}

/// Adds `row` unless it contradicts the substitution.
static void add(const Context *context, Rows *rows, const GkgTerm *row) {
  Row merged;
  if (rows->count == MOST_ROWS) {
    *context->evaluations = MOST_EVALUATIONS;
  } else if (naive_merge(context->width, row, context->fixed, merged)) {
    rows_add(rows, row);
  }
}

static bool bind_slot(GkgTerm *row, GkgSlot slot, GkgTerm value) {
  if (!slot.term && !row[slot.variable]) {
    row[slot.variable] = value;
  }
  return gkg_slot_value(slot, row) == value;
}

static GkgStatus test_exists(void *outer, const GkgExpr *expr,
                             const GkgTerm *row, bool *found) {
  Context context = *(const Context *)outer;
  context.fixed = row;
  Rows rows = evaluate(&context, expr->pattern);
  *found = rows.count != 0;
  rows_free(&rows);
  return GKG_OK;
}

static GkgExprScope scope_of(const Context *context) {
  World *world = context->world;
  return (GkgExprScope){world->evaluator, test_exists, (void *)context,
                        &world->budget, &world->error};
}

static GkgTerm value_of(const Context *context, const GkgExpr *expr,
                        const GkgTerm *row) {
  const GkgExprScope scope = scope_of(context);
  Row seen;
  GkgTerm value = GKG_ANY;
  (void)naive_merge(context->width, row, context->fixed, seen);
  assert_ok(gkg_expr_value(&scope, expr, seen, &value), *scope.error);
  return value;
}

static bool holds(const Context *context, const GkgExpr *expr,
                  const GkgTerm *row) {
  const GkgExprScope scope = scope_of(context);
  Row seen;
  bool result = false;
  (void)naive_merge(context->width, row, context->fixed, seen);
  assert_ok(gkg_expr_holds(&scope, expr, seen, &result), *scope.error);
  return result;
}

static bool passes_filters(const Context *context, const GkgPattern *group,
                           const GkgTerm *row) {
  for (size_t i = 0; group && i < group->count; ++i) {
    const GkgPattern *child = group->children[i];
    if (child->kind == GKG_PATTERN_FILTER &&
        !holds(context, child->expr, row)) {
      return false;
    }
  }
  return true;
}

static GkgTriples active_triples(const Context *context) {
  GkgStore *store = context->world->store;
  GkgError *error = &context->world->error;
  GkgTriples triples = {0};
  if (!context->graph) {
    assert_ok(
        gkg_store_collect(store, (GkgTriple){0}, GKG_VIEW_NOW, &triples, error),
        *error);
  }
  for (uint32_t i = 0; i < store->quads.count; ++i) {
    if (store->quads.rows[i].graph == context->graph) {
      assert_ok(GKG_PUSH(triples, error, store->quads.rows[i].triple), *error);
    }
  }
  return triples;
}

static Rows evaluate_triple(const Context *context, const GkgSlot *slots) {
  GkgTriples triples = active_triples(context);
  Rows rows = {context->width};
  for (size_t i = 0; i < triples.count; ++i) {
    Row row = {0};
    if (bind_slot(row, slots[0], triples.items[i].subject) &&
        bind_slot(row, slots[1], triples.items[i].predicate) &&
        bind_slot(row, slots[2], triples.items[i].object)) {
      add(context, &rows, row);
    }
  }
  free(triples.items);
  return rows;
}

static bool has_row(const Rows *rows, const GkgTerm *row) {
  for (size_t i = 0; i < rows->count; ++i) {
    if (memcmp(rows_at(rows, i), row, rows->width * sizeof *row) == 0) {
      return true;
    }
  }
  return false;
}

static void add_once(Rows *rows, const GkgTerm *row) {
  if (!has_row(rows, row)) {
    rows_add(rows, row);
  }
}

static void compose(const Rows *left, const Rows *right, Rows *out,
                    void (*put)(Rows *, const GkgTerm *)) {
  for (size_t i = 0; i < left->count; ++i) {
    for (size_t j = 0; j < right->count; ++j) {
      if (rows_at(left, i)[1] == rows_at(right, j)[0]) {
        put(out, (GkgTerm[]){rows_at(left, i)[0], rows_at(right, j)[1]});
      }
    }
  }
}

static void add_edges(const GkgTriples *triples, const GkgPath *path,
                      Rows *pairs) {
  for (size_t i = 0; i < triples->count; ++i) {
    const GkgTriple triple = triples->items[i];
    bool fits =
        path->kind == GKG_PATH_NEGATED || triple.predicate == path->predicate;
    for (size_t j = 0; j < path->excluded_count; ++j) {
      fits &= triple.predicate != path->excluded[j];
    }
    if (fits) {
      add_once(pairs, (GkgTerm[]){triple.subject, triple.object});
    }
  }
}

/// The pairs that `path` joins. `nodes` holds each (node, node).
static Rows pairs_of(const GkgTriples *triples, const Rows *nodes,
                     const GkgPath *path) {
  const GkgPathKind kind = path->kind;
  Rows pairs = {2};
  Rows left = path->left ? pairs_of(triples, nodes, path->left) : pairs;
  Rows right = path->right ? pairs_of(triples, nodes, path->right) : pairs;
  if (kind == GKG_PATH_LINK || kind == GKG_PATH_NEGATED) {
    add_edges(triples, path, &pairs);
  } else if (kind == GKG_PATH_SEQUENCE) {
    compose(&left, &right, &pairs, rows_add);
  } else if (kind == GKG_PATH_ALTERNATIVE) {
    compose(nodes, &left, &pairs, rows_add);
    compose(nodes, &right, &pairs, rows_add);
  } else if (kind == GKG_PATH_INVERSE) {
    for (size_t i = 0; i < left.count; ++i) {
      rows_add(&pairs, (GkgTerm[]){rows_at(&left, i)[1], rows_at(&left, i)[0]});
    }
  } else {
    compose(nodes, &left, &pairs, add_once);
    if (kind != GKG_PATH_ZERO_OR_ONE) { // It goes on over the pairs it adds.
      compose(&pairs, &left, &pairs, add_once);
    }
    if (kind != GKG_PATH_ONE_OR_MORE) {
      compose(nodes, nodes, &pairs, add_once);
    }
  }
  rows_free(&left);
  rows_free(&right);
  return pairs;
}

static Rows evaluate_path(const Context *context, const GkgPattern *pattern) {
  const GkgSlot *slots = pattern->atom.slots;
  GkgTriples triples = active_triples(context);
  Rows nodes = {2};
  for (size_t i = 0; i < triples.count * 2; ++i) {
    const GkgTriple triple = triples.items[i / 2];
    const GkgTerm node = i % 2 ? triple.subject : triple.object;
    add_once(&nodes, (GkgTerm[]){node, node});
  }
  for (int end = 0; end < 3; end += 2) {
    const GkgTerm given = gkg_slot_value(slots[end], context->fixed);
    if (given) {
      add_once(&nodes, (GkgTerm[]){given, given});
    }
  }
  Rows pairs = pairs_of(&triples, &nodes, pattern->path);
  Rows rows = {context->width};
  for (size_t i = 0; i < pairs.count; ++i) {
    Row row = {0};
    if (bind_slot(row, slots[0], rows_at(&pairs, i)[0]) &&
        bind_slot(row, slots[2], rows_at(&pairs, i)[1])) {
      add(context, &rows, row);
    }
  }
  rows_free(&pairs);
  rows_free(&nodes);
  free(triples.items);
  return rows;
}

/// A left join on the filters of `optional`, or for NULL a join. Takes both.
static Rows join(const Context *context, Rows left, Rows right,
                 const GkgPattern *optional) {
  Rows rows = {context->width};
  for (size_t i = 0; i < left.count; ++i) {
    const size_t before = rows.count;
    for (size_t j = 0; j < right.count; ++j) {
      Row row;
      if (naive_merge(rows.width, rows_at(&left, i), rows_at(&right, j), row) &&
          passes_filters(context, optional, row)) {
        add(context, &rows, row);
      }
    }
    if (optional && rows.count == before) {
      add(context, &rows, rows_at(&left, i));
    }
  }
  rows_free(&left);
  rows_free(&right);
  return rows;
}

/// A substituted variable counts as shared when both sides have it in scope.
static Rows subtract(const Context *context, Rows left, const bool *in_left,
                     const GkgPattern *group) {
  bool in_right[NAIVE_MOST_VARIABLES] = {0};
  gkg_pattern_variables(group, in_right, NULL);
  Rows right = evaluate(context, group);
  Rows rows = {context->width};
  for (size_t i = 0; i < left.count; ++i) {
    bool removed = false;
    for (size_t j = 0; j < right.count; ++j) {
      const GkgTerm *a = rows_at(&left, i);
      const GkgTerm *b = rows_at(&right, j);
      bool shares = false;
      for (size_t v = 0; v < rows.width; ++v) {
        shares |=
            (a[v] && b[v]) || (context->fixed[v] && in_left[v] && in_right[v]);
      }
      Row merged;
      removed |= shares && naive_merge(rows.width, a, b, merged);
    }
    if (!removed) {
      add(context, &rows, rows_at(&left, i));
    }
  }
  rows_free(&left);
  rows_free(&right);
  return rows;
}

static Rows extend(const Context *context, Rows input, GkgBinding binding) {
  Rows rows = {context->width};
  for (size_t i = 0; i < input.count; ++i) {
    Row row;
    memcpy(row, rows_at(&input, i), rows.width * sizeof *row);
    row[binding.variable] = value_of(context, binding.expr, row);
    add(context, &rows, row);
  }
  rows_free(&input);
  return rows;
}

static Rows evaluate_unfiltered(const Context *context,
                                const GkgPattern *group) {
  bool in_scope[NAIVE_MOST_VARIABLES] = {0};
  Rows rows = {context->width};
  add(context, &rows, (Row){0});
  for (size_t i = 0; i < group->count; ++i) {
    const GkgPattern *child = group->children[i];
    if (child->kind == GKG_PATTERN_OPTIONAL) {
      const GkgPattern *right = child->children[0];
      rows = join(context, rows, evaluate_unfiltered(context, right), right);
    } else if (child->kind == GKG_PATTERN_MINUS) {
      rows = subtract(context, rows, in_scope, child->children[0]);
    } else if (child->kind == GKG_PATTERN_BIND) {
      rows = extend(context, rows,
                    (GkgBinding){child->expr, child->slot.variable});
    } else if (child->kind != GKG_PATTERN_FILTER) {
      rows = join(context, rows, evaluate(context, child), NULL);
    }
    gkg_pattern_variables(child, in_scope, NULL);
  }
  return rows;
}

static Rows evaluate_group(const Context *context, const GkgPattern *group) {
  Rows all = evaluate_unfiltered(context, group);
  Rows rows = {context->width};
  for (size_t i = 0; i < all.count; ++i) {
    if (passes_filters(context, group, rows_at(&all, i))) {
      add(context, &rows, rows_at(&all, i));
    }
  }
  rows_free(&all);
  return rows;
}

static Rows evaluate_union(const Context *context, const GkgPattern *pattern) {
  Rows rows = {context->width};
  for (size_t i = 0; i < pattern->count; ++i) {
    Rows branch = evaluate(context, pattern->children[i]);
    for (size_t j = 0; j < branch.count; ++j) {
      add(context, &rows, rows_at(&branch, j));
    }
    rows_free(&branch);
  }
  return rows;
}

static Rows evaluate_graph(const Context *context, const GkgPattern *pattern) {
  const GkgTuples *named = &context->world->store->named;
  Rows rows = {context->width};
  for (uint32_t i = 0; i < named->count; ++i) {
    Context inside = *context;
    inside.graph = *gkg_tuples_at(named, i);
    Rows found = evaluate(&inside, pattern->children[0]);
    for (size_t j = 0; j < found.count; ++j) {
      Row row;
      memcpy(row, rows_at(&found, j), rows.width * sizeof *row);
      if (bind_slot(row, pattern->slot, inside.graph)) {
        add(context, &rows, row);
      }
    }
    rows_free(&found);
  }
  return rows;
}

static Rows evaluate_values(const Context *context, const GkgTable *table) {
  Rows rows = {context->width};
  for (size_t i = 0; i < table->height; ++i) {
    Row row = {0};
    for (size_t j = 0; j < table->width; ++j) {
      row[table->variables[j]] = table->cells[i * table->width + j];
    }
    add(context, &rows, row);
  }
  return rows;
}

/// Keeps the `count` variables of `bindings` alone.
static void project(const Context *context, const GkgTerm *row,
                    const GkgBinding *bindings, size_t count, GkgTerm *out) {
  memset(out, 0, context->width * sizeof *out);
  for (size_t i = 0; i < count; ++i) {
    const GkgVariable variable = bindings[i].variable;
    out[variable] = row[variable] ? row[variable] : context->fixed[variable];
  }
}

static GkgTerm aggregate_group(const Context *context, const GkgSelect *select,
                               const GkgAggregate *aggregate, const Rows *input,
                               const GkgTerm *group) {
  const GkgExprScope scope = scope_of(context);
  GkgAccumulator accumulator = {0};
  Rows seen = {1};
  GkgTerm value = GKG_ANY;
  for (size_t i = 0; i < input->count; ++i) {
    Row key;
    project(context, rows_at(input, i), select->keys, select->key_count, key);
    value = aggregate->argument
                ? value_of(context, aggregate->argument, rows_at(input, i))
                : GKG_TRUE;
    if (memcmp(key, group, input->width * sizeof *key) == 0 &&
        !(aggregate->distinct && has_row(&seen, &value))) {
      rows_add(&seen, &value);
      assert_ok(gkg_accumulator_add(&scope, aggregate, &accumulator, value),
                *scope.error);
    }
  }
  assert_ok(gkg_accumulator_value(&scope, aggregate, &accumulator, &value),
            *scope.error);
  gkg_accumulator_free(&accumulator);
  rows_free(&seen);
  return value;
}

static Rows group_rows(const Context *context, const GkgSelect *select,
                       Rows input) {
  Rows groups = {context->width};
  Rows rows = {context->width};
  Row row = {0};
  if (!select->key_count) {
    rows_add(&groups, row);
  }
  for (size_t i = 0; i < input.count; ++i) {
    project(context, rows_at(&input, i), select->keys, select->key_count, row);
    add_once(&groups, row);
  }
  for (size_t i = 0; i < groups.count; ++i) {
    memcpy(row, rows_at(&groups, i), rows.width * sizeof *row);
    for (size_t j = 0; j < select->aggregate_count; ++j) {
      row[select->aggregates[j].result] = aggregate_group(
          context, select, &select->aggregates[j], &input, rows_at(&groups, i));
    }
    if (!select->having || holds(context, select->having, row)) {
      add(context, &rows, row);
    }
  }
  rows_free(&groups);
  rows_free(&input);
  return rows;
}

static Rows evaluate_select(const Context *context, const GkgSelect *select) {
  Row fixed = {0};
  Context inside = *context;
  inside.fixed = fixed;
  for (size_t i = 0; i < select->projection_count; ++i) {
    const GkgBinding column = select->projection[i];
    fixed[column.variable] = column.expr ? 0 : context->fixed[column.variable];
  }
  Rows all = evaluate(&inside, select->where);
  all = select->grouped ? group_rows(&inside, select, all) : all;
  if (select->values) {
    all = join(&inside, all, evaluate(&inside, select->values), NULL);
  }
  for (size_t i = 0; i < select->projection_count; ++i) {
    if (select->projection[i].expr) {
      all = extend(&inside, all, select->projection[i]);
    }
  }
  Rows rows = {context->width};
  for (size_t i = 0; i < all.count; ++i) {
    Row row;
    project(&inside, rows_at(&all, i), select->projection,
            select->projection_count, row);
    if (!select->distinct || !has_row(&rows, row)) {
      add(context, &rows, row);
    }
  }
  rows_free(&all);
  return rows;
}

static Rows evaluate(const Context *context, const GkgPattern *pattern) {
  if (++*context->evaluations >= MOST_EVALUATIONS) {
    return (Rows){context->width};
  }
  switch (pattern->kind) {
  case GKG_PATTERN_TRIPLE:
    return evaluate_triple(context, pattern->atom.slots);
  case GKG_PATTERN_PATH:
    return evaluate_path(context, pattern);
  case GKG_PATTERN_UNION:
    return evaluate_union(context, pattern);
  case GKG_PATTERN_GRAPH:
    return evaluate_graph(context, pattern);
  case GKG_PATTERN_VALUES:
    return evaluate_values(context, pattern->table);
  case GKG_PATTERN_SELECT:
    return evaluate_select(context, pattern->select);
  default:
    return evaluate_group(context, pattern);
  }
}

bool naive_evaluate(World *world, const GkgPattern *pattern, size_t width,
                    Rows *rows) {
  static const Row nothing = {0};
  size_t evaluations = 0;
  *rows = (Rows){width};
  if (width <= NAIVE_MOST_VARIABLES) {
    *rows = evaluate(&(Context){world, width, GKG_ANY, nothing, &evaluations},
                     pattern);
  }
  if (!evaluations || evaluations >= MOST_EVALUATIONS) {
    rows_free(rows);
    return false;
  }
  return true;
}
