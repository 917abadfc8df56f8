// The order of ORDER BY, MIN and MAX.
#include "join/expr_value.h"

#include <math.h>

/// Promotion rounds, so the operators' equality is not transitive. Here an
/// exact number comes before the float or double that it rounds to.
static int order_numbers(const GkgNumber *left, const GkgNumber *right) {
  if (!gkg_number_is_real(left) && !gkg_number_is_real(right)) {
    return gkg_number_compare(left, right);
  }
  const double a = gkg_number_to_real(left, GKG_NUMBER_DOUBLE);
  const double b = gkg_number_to_real(right, GKG_NUMBER_DOUBLE);
  if (isunordered(a, b)) {
    return !isnan(a) - !isnan(b);
  }
  return a != b ? (a > b) - (a < b)
                : gkg_number_is_real(left) - gkg_number_is_real(right);
}

/// Strings and opaque literals sort together, by their spelling.
static GkgValueKind rank_of(const GkgValue *value) {
  return value->kind > GKG_VALUE_STRING ? GKG_VALUE_STRING : value->kind;
}

static int order_values(const GkgTerms *terms, GkgTerm left, GkgTerm right) {
  GkgValue a;
  GkgValue b;
  gkg_value_load(terms, left, &a);
  gkg_value_load(terms, right, &b);
  if (rank_of(&a) != rank_of(&b)) {
    return rank_of(&a) < rank_of(&b) ? -1 : 1;
  }
  switch (a.kind) {
  case GKG_VALUE_NUMBER:
    return order_numbers(&a.number, &b.number);
  case GKG_VALUE_DATE_TIME:
  case GKG_VALUE_DATE:
    return gkg_datetime_compare(&a.time, &b.time, 0);
  case GKG_VALUE_BOOLEAN:
    return a.truth - b.truth;
  default:
    return gkg_terms_compare(terms, left, right);
  }
}

/// Never out of order with the value of a number or an instant; else NaN.
static double sort_key(GkgEvaluator *evaluator, GkgTerm term) {
  double *key = &evaluator->sort_keys[term];
  if (*key == 0) {
    GkgValue value;
    gkg_value_load(evaluator->terms, term, &value);
    if (value.kind == GKG_VALUE_NUMBER) {
      *key = gkg_number_to_real(&value.number, GKG_NUMBER_DOUBLE);
    } else if (value.kind == GKG_VALUE_DATE_TIME) {
      *key = (double)gkg_datetime_instant(&value.time);
    } else {
      *key = NAN;
    }
  }
  return *key;
}

/// Keys save reading a literal again at each comparison. They are kept only
/// once that has cost more than their table will, and only if memory allows.
static bool has_sort_keys(GkgEvaluator *evaluator, GkgTerm highest) {
  enum { TERMS_PER_COMPARISON = 64 };
  const size_t terms = evaluator->terms->data.count;
  if (highest >= evaluator->sort_key_count &&
      ++evaluator->keyless_comparisons > terms / TERMS_PER_COMPARISON) {
    free(evaluator->sort_keys);
    evaluator->sort_keys = calloc(terms, sizeof *evaluator->sort_keys);
    evaluator->sort_key_count = evaluator->sort_keys ? terms : 0;
    evaluator->keyless_comparisons = 0;
  }
  return highest < evaluator->sort_key_count;
}

/// 0 where the keys do not decide.
static int order_keys(GkgEvaluator *evaluator, GkgTerm left, GkgTerm right) {
  if (!has_sort_keys(evaluator, left > right ? left : right)) {
    return 0;
  }
  const double a = sort_key(evaluator, left);
  const double b = sort_key(evaluator, right);
  return (a > b) - (a < b);
}

int gkg_expr_order_by_value(GkgEvaluator *evaluator, GkgTerm left,
                            GkgTerm right) {
  if (left == right) {
    return 0;
  }
  const GkgTermData *a = gkg_terms_data(evaluator->terms, left);
  const GkgTermData *b = gkg_terms_data(evaluator->terms, right);
  if (a->is_integer && b->is_integer) {
    return (a->integer > b->integer) - (a->integer < b->integer);
  }
  if (a->kind == b->kind && a->datatype == b->datatype &&
      (a->kind != GKG_LITERAL || a->datatype == GKG_XSD_STRING)) {
    return gkg_terms_compare(evaluator->terms, left, right);
  }
  const bool comparable_keys =
      (a->datatype == GKG_XSD_DATE_TIME) == (b->datatype == GKG_XSD_DATE_TIME);
  const int order = comparable_keys ? order_keys(evaluator, left, right) : 0;
  return order ? order : order_values(evaluator->terms, left, right);
}

int gkg_expr_order(GkgEvaluator *evaluator, GkgTerm left, GkgTerm right) {
  const int order = gkg_expr_order_by_value(evaluator, left, right);
  return order ? order : gkg_terms_compare(evaluator->terms, left, right);
}
