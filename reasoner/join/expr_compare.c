#include "join/expr_compare.h"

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
