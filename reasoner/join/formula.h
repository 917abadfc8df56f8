// Expressions within a plan, and the steps of FILTER and BIND.
#ifndef GKG_JOIN_FORMULA_H
#define GKG_JOIN_FORMULA_H

#include "join/planner.h"

/// An expression with a plan for each EXISTS in it.
typedef struct {
  const GkgExpr *expr;
  struct GkgProbe *probes;
} GkgFormula;

GKG_NODISCARD GkgStatus gkg_formula_plan(const GkgCursor *cursor,
                                         const GkgExpr *expr,
                                         GkgFormula *formula);

GKG_NODISCARD GkgStatus gkg_formula_compute(const GkgFormula *formula,
                                            const GkgRun *run, GkgTerm *row,
                                            GkgTerm *value);

/// Gives the value, or GKG_ANY for a type error.
static inline GkgStatus gkg_formula_value(const GkgFormula *formula,
                                          const GkgRun *run, GkgTerm *row,
                                          GkgTerm *value) {
  if (formula->expr->op != GKG_OP_VARIABLE) {
    return gkg_formula_compute(formula, run, row, value);
  }
  *value = row[formula->expr->variable];
  return GKG_OK;
}

/// Whether `expr` is a constant or a variable; if so, fills `slot`.
static inline bool gkg_expr_is_slot(const GkgExpr *expr, GkgSlot *slot) {
  const bool constant = expr->op == GKG_OP_CONSTANT;
  *slot = (GkgSlot){constant ? expr->term : GKG_ANY,
                    constant ? GKG_NO_VARIABLE : expr->variable};
  return constant || expr->op == GKG_OP_VARIABLE;
}

/// Whether `expr` is gkg:mint of constants and variables.
bool gkg_expr_is_plain_mint(const GkgExpr *expr);

GKG_NODISCARD GkgStatus gkg_plan_filter(GkgCursor *cursor, const GkgExpr *expr);

/// When `strict`, a type error rejects the row and does not pass it on unbound.
GKG_NODISCARD GkgStatus gkg_plan_bind(GkgCursor *cursor, GkgBinding binding,
                                      bool strict);

/// Binds the arguments of a plain mint from the node in its variable. A node
/// that was never minted is rejected when `strict`, and otherwise passed on.
GKG_NODISCARD GkgStatus gkg_plan_unmint(GkgCursor *cursor, GkgBinding binding,
                                        bool strict);

#endif
