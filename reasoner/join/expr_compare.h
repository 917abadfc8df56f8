// SPARQL's comparison operators.
#ifndef GKG_JOIN_EXPR_COMPARE_H
#define GKG_JOIN_EXPR_COMPARE_H

#include "join/expr_value.h"

/// Whether `op` holds for operands in the `order` -1, 0, 1 or GKG_UNORDERED.
static inline bool gkg_order_satisfies(int order, GkgOperator op) {
  switch (op) {
  case GKG_OP_EQUAL:
    return order == 0;
  case GKG_OP_NOT_EQUAL:
    return order != 0;
  case GKG_OP_LESS:
    return order < 0;
  case GKG_OP_LESS_EQUAL:
    return order <= 0;
  case GKG_OP_GREATER:
    return order == 1;
  default:
    return order == 0 || order == 1;
  }
}

/// Applies one of GKG_OP_EQUAL to GKG_OP_GREATER_EQUAL.
GkgTruth gkg_value_compare(GkgOperator op, const GkgValue *left,
                           const GkgValue *right);

/// Both values have their text, and neither is an error.
bool gkg_value_same_term(const GkgValue *left, const GkgValue *right);

#endif
