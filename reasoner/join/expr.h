// Evaluates expressions over a row of terms.
#ifndef GKG_JOIN_EXPR_H
#define GKG_JOIN_EXPR_H

#include "base/budget.h"
#include "join/algebra.h"
#include "store/terms.h"

/// Scratch memory and compiled regular expressions, reused between rows.
typedef struct GkgEvaluator GkgEvaluator;

/// Answers the EXISTS in `expr` for `row`. It may evaluate other expressions.
typedef GkgStatus (*GkgExistsTest)(void *context, const GkgExpr *expr,
                                   const GkgTerm *row, bool *found);

/// What expressions can see besides their row.
typedef struct {
  GkgEvaluator *evaluator;
  GkgExistsTest exists;
  void *context; ///< For `exists`.
  GkgBudget *budget;
  GkgError *error;
} GkgExprScope;

/// Returns NULL without memory. NOW() gives `now`, in seconds since 1970.
GkgEvaluator *gkg_evaluator_new(GkgTerms *terms, int64_t now);
void gkg_evaluator_free(GkgEvaluator *evaluator);

/// Starts a new solution, in which BNODE("label") makes new nodes.
void gkg_evaluator_next_solution(GkgEvaluator *evaluator);

/// Gives the value, or GKG_ANY for a type error. Only a lack of memory or a
/// limit makes this and the next function fail.
GKG_NODISCARD GkgStatus gkg_expr_value(const GkgExprScope *scope,
                                       const GkgExpr *expr, const GkgTerm *row,
                                       GkgTerm *value);

/// Gives the effective boolean value; a type error counts as false.
GKG_NODISCARD GkgStatus gkg_expr_holds(const GkgExprScope *scope,
                                       const GkgExpr *expr, const GkgTerm *row,
                                       bool *holds);

/// Whether GKG_OP_CALL knows the function.
bool gkg_expr_knows(GkgTerm function);

/// ORDER BY's order, in which 1 and 1.0 tie. GKG_ANY is least.
int gkg_expr_order_by_value(GkgEvaluator *evaluator, GkgTerm left,
                            GkgTerm right);

/// The same order made total: 0 only for the same term.
int gkg_expr_order(GkgEvaluator *evaluator, GkgTerm left, GkgTerm right);

#endif
