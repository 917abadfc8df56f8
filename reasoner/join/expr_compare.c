#include "join/expr_compare.h"

#include <math.h>

enum { INCOMPARABLE = GKG_UNORDERED + 1, WIDEST_ZONE_SECONDS = 14 * 3600 };

static int sign_of(int order) {
  return (order > 0) - (order < 0);
}

/// UTF-8 sorts by code point.
static int compare_text(const GkgValue *left, const GkgValue *right) {
  const size_t a = left->length;
  const size_t b = right->length;
  const int order = memcmp(left->text, right->text, a < b ? a : b);
  return order ? sign_of(order) : (a > b) - (a < b);
}

/// XSD's partial order: a date without a time zone could be in any.
static int compare_dates(const GkgDateTime *left, const GkgDateTime *right) {
  const int64_t doubt =
      !left->zone_length == !right->zone_length ? 0 : WIDEST_ZONE_SECONDS;
  const int order = sign_of(gkg_datetime_compare(left, right, -doubt));
  return order == sign_of(gkg_datetime_compare(left, right, doubt))
             ? order
             : INCOMPARABLE;
}

/// For two values of one kind.
static int compare_alike(const GkgValue *left, const GkgValue *right) {
  switch (left->kind) {
  case GKG_VALUE_NUMBER:
    return gkg_number_compare(&left->number, &right->number);
  case GKG_VALUE_STRING:
    return compare_text(left, right);
  case GKG_VALUE_BOOLEAN:
    return left->truth - right->truth;
  case GKG_VALUE_DATE_TIME:
    return sign_of(gkg_datetime_compare(&left->time, &right->time, 0));
  case GKG_VALUE_DATE:
    return compare_dates(&left->time, &right->time);
  default:
    return INCOMPARABLE;
  }
}

bool gkg_value_same_term(const GkgValue *left, const GkgValue *right) {
  if (left->term && right->term) {
    return left->term == right->term;
  }
  return left->kind == right->kind && left->datatype == right->datatype &&
         left->language == right->language && left->length == right->length &&
         memcmp(left->text, right->text, left->length) == 0;
}

/// Whether two different terms might yet be one value: the meaning of one is
/// not known, and the other is a typed literal too.
static bool might_be_equal(const GkgValue *opaque, const GkgValue *other) {
  return opaque->kind == GKG_VALUE_OPAQUE && gkg_value_is_literal(other) &&
         other->kind != GKG_VALUE_TAGGED;
}

GkgTruth gkg_value_compare(GkgOperator op, const GkgValue *left,
                           const GkgValue *right) {
  const bool alike = left->kind == right->kind;
  if (alike && left->kind >= GKG_VALUE_NUMBER &&
      left->kind <= GKG_VALUE_STRING) {
    const int order = compare_alike(left, right);
    return order == INCOMPARABLE ? GKG_TYPE_ERROR
                                 : (GkgTruth)gkg_order_satisfies(order, op);
  }
  if (left->kind == GKG_VALUE_ERROR || right->kind == GKG_VALUE_ERROR ||
      (op != GKG_OP_EQUAL && op != GKG_OP_NOT_EQUAL)) {
    return GKG_TYPE_ERROR;
  }
  if (alike && gkg_value_same_term(left, right)) {
    return op == GKG_OP_EQUAL;
  }
  return might_be_equal(left, right) || might_be_equal(right, left)
             ? GKG_TYPE_ERROR
             : (GkgTruth)(op == GKG_OP_NOT_EQUAL);
}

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
    return 0;
  }
}

int gkg_expr_order(GkgEvaluator *evaluator, GkgTerm left, GkgTerm right) {
  if (left == right) {
    return 0;
  }
  const GkgTermData *a = gkg_terms_data(evaluator->terms, left);
  const GkgTermData *b = gkg_terms_data(evaluator->terms, right);
  int order = 0;
  if (a->is_integer && b->is_integer) {
    order = (a->integer > b->integer) - (a->integer < b->integer);
  } else if (a->kind != b->kind || a->datatype != b->datatype ||
             (a->kind == GKG_LITERAL && a->datatype != GKG_XSD_STRING)) {
    order = order_values(evaluator->terms, left, right);
  }
  return order ? order : gkg_terms_compare(evaluator->terms, left, right);
}
