#include "join/expr_compare.h"
#include "join/function.h"
#include "store/arithmetic.h"
#include "store/mint.h"

static GkgFunction *const functions[] = {
    [GKG_OP_PLUS] = gkg_function_sign,
    [GKG_OP_NEGATE] = gkg_function_sign,
    [GKG_OP_CALL] = gkg_function_cast,
    [GKG_OP_STR] = gkg_function_str,
    [GKG_OP_LANG] = gkg_function_lang,
    [GKG_OP_LANGMATCHES] = gkg_function_lang_matches,
    [GKG_OP_DATATYPE] = gkg_function_datatype,
    [GKG_OP_IRI] = gkg_function_iri,
    [GKG_OP_BNODE] = gkg_function_bnode,
    [GKG_OP_RAND] = gkg_function_rand,
    [GKG_OP_ABS] = gkg_function_sign,
    [GKG_OP_CEIL] = gkg_function_round,
    [GKG_OP_FLOOR] = gkg_function_round,
    [GKG_OP_ROUND] = gkg_function_round,
    [GKG_OP_SUBSTR] = gkg_function_substr,
    [GKG_OP_STRLEN] = gkg_function_strlen,
    [GKG_OP_REPLACE] = gkg_function_replace,
    [GKG_OP_UCASE] = gkg_function_change_case,
    [GKG_OP_LCASE] = gkg_function_change_case,
    [GKG_OP_ENCODE_FOR_URI] = gkg_function_encode_for_uri,
    [GKG_OP_CONTAINS] = gkg_function_search,
    [GKG_OP_STRSTARTS] = gkg_function_search,
    [GKG_OP_STRENDS] = gkg_function_search,
    [GKG_OP_STRBEFORE] = gkg_function_search,
    [GKG_OP_STRAFTER] = gkg_function_search,
    [GKG_OP_YEAR] = gkg_function_time_part,
    [GKG_OP_MONTH] = gkg_function_time_part,
    [GKG_OP_DAY] = gkg_function_time_part,
    [GKG_OP_HOURS] = gkg_function_time_part,
    [GKG_OP_MINUTES] = gkg_function_time_part,
    [GKG_OP_SECONDS] = gkg_function_time_part,
    [GKG_OP_TIMEZONE] = gkg_function_timezone,
    [GKG_OP_TZ] = gkg_function_tz,
    [GKG_OP_NOW] = gkg_function_now,
    [GKG_OP_UUID] = gkg_function_uuid,
    [GKG_OP_STRUUID] = gkg_function_uuid,
    [GKG_OP_MD5] = gkg_function_hash,
    [GKG_OP_SHA1] = gkg_function_hash,
    [GKG_OP_SHA256] = gkg_function_hash,
    [GKG_OP_SHA384] = gkg_function_hash,
    [GKG_OP_SHA512] = gkg_function_hash,
    [GKG_OP_STRLANG] = gkg_function_strlang,
    [GKG_OP_STRDT] = gkg_function_strdt,
    [GKG_OP_SAMETERM] = gkg_function_same_term,
    [GKG_OP_ISIRI] = gkg_function_is_kind,
    [GKG_OP_ISBLANK] = gkg_function_is_kind,
    [GKG_OP_ISLITERAL] = gkg_function_is_kind,
    [GKG_OP_ISNUMERIC] = gkg_function_is_kind,
    [GKG_OP_REGEX] = gkg_function_regex,
};

/// One row under evaluation.
typedef struct {
  const GkgExprScope *scope;
  const GkgTerms *terms;
  const GkgTerm *row;
} Frame;

/// Evaluates an operator that decides for itself which arguments to evaluate.
typedef GkgStatus Form(const Frame *frame, const GkgExpr *expr,
                       GkgValue *value);

static Form evaluate_operator;
static GkgStatus test(const Frame *frame, const GkgExpr *expr, GkgTruth *truth);

static bool is_leaf(const GkgExpr *expr) {
  return expr->op == GKG_OP_CONSTANT || expr->op == GKG_OP_VARIABLE;
}

static GkgTerm leaf_term(const GkgExpr *expr, const GkgTerm *row) {
  return expr->op == GKG_OP_CONSTANT ? expr->term : row[expr->variable];
}

static inline GkgStatus evaluate(const Frame *frame, const GkgExpr *expr,
                                 GkgValue *value) {
  if (is_leaf(expr)) {
    gkg_value_load(frame->terms, leaf_term(expr, frame->row), value);
    return GKG_OK;
  }
  return evaluate_operator(frame, expr, value);
}

/// || and &&: one `decisive` argument outweighs any errors.
static GkgStatus test_connective(const Frame *frame, const GkgExpr *expr,
                                 GkgTruth decisive, GkgTruth *truth) {
  bool failed = false;
  for (size_t i = 0; i < expr->count; ++i) {
    GKG_TRY(test(frame, expr->arguments[i], truth));
    if (*truth == decisive) {
      return GKG_OK;
    }
    failed |= *truth == GKG_TYPE_ERROR;
  }
  *truth = failed ? GKG_TYPE_ERROR : (GkgTruth)!decisive;
  return GKG_OK;
}

static GkgStatus test_values(const Frame *frame, const GkgExpr *expr,
                             GkgTruth *truth) {
  GkgValue left;
  GkgValue right;
  GKG_TRY(evaluate(frame, expr->arguments[0], &left));
  GKG_TRY(evaluate(frame, expr->arguments[1], &right));
  *truth = gkg_value_compare(expr->op, &left, &right);
  return gkg_evaluator_spend(frame->scope, left.length + right.length);
}

static GkgStatus test_comparison(const Frame *frame, const GkgExpr *expr,
                                 GkgTruth *truth) {
  if (is_leaf(expr->arguments[0]) && is_leaf(expr->arguments[1])) {
    const GkgTermData *a =
        gkg_terms_data(frame->terms, leaf_term(expr->arguments[0], frame->row));
    const GkgTermData *b =
        gkg_terms_data(frame->terms, leaf_term(expr->arguments[1], frame->row));
    if (a->is_integer && b->is_integer) {
      *truth = gkg_order_satisfies(
          (a->integer > b->integer) - (a->integer < b->integer), expr->op);
      return GKG_OK;
    }
    if (a->kind == GKG_IRI && b->kind == GKG_IRI &&
        (expr->op == GKG_OP_EQUAL || expr->op == GKG_OP_NOT_EQUAL)) {
      *truth = gkg_order_satisfies(a != b, expr->op);
      return GKG_OK;
    }
  }
  return test_values(frame, expr, truth);
}

static GkgStatus test_in(const Frame *frame, const GkgExpr *expr,
                         GkgTruth *truth) {
  GkgValue sought;
  GKG_TRY(evaluate(frame, expr->arguments[0], &sought));
  *truth = GKG_NO;
  for (size_t i = 1; i < expr->count && *truth != GKG_YES; ++i) {
    GkgValue member;
    GKG_TRY(evaluate(frame, expr->arguments[i], &member));
    GKG_TRY(gkg_evaluator_spend(frame->scope, member.length + 1));
    const GkgTruth equal = gkg_value_compare(GKG_OP_EQUAL, &sought, &member);
    *truth = equal == GKG_NO ? *truth : equal;
  }
  return GKG_OK;
}

static GkgStatus test_exists(const Frame *frame, const GkgExpr *expr,
                             GkgTruth *truth) {
  const GkgExprScope *scope = frame->scope;
  GkgEvaluator *evaluator = scope->evaluator;
  // The pattern's own expressions start afresh, and must not drop our values.
  const GkgArena ours = evaluator->scratch;
  const uint64_t solution = evaluator->solution;
  if (ours.used) {
    evaluator->scratch = (GkgArena){0};
  }
  bool found = false;
  const GkgStatus status =
      scope->exists(scope->context, expr, frame->row, &found);
  if (ours.used) {
    gkg_arena_free(&evaluator->scratch);
    evaluator->scratch = ours;
  }
  evaluator->solution = solution;
  *truth = found;
  return status;
}

static GkgStatus test_value(const Frame *frame, const GkgExpr *expr,
                            GkgTruth *truth) {
  GkgValue value;
  GKG_TRY(evaluate(frame, expr, &value));
  *truth = gkg_value_truth(&value);
  return GKG_OK;
}

static GkgStatus test(const Frame *frame, const GkgExpr *expr,
                      GkgTruth *truth) {
  switch (expr->op) {
  case GKG_OP_OR:
    return test_connective(frame, expr, GKG_YES, truth);
  case GKG_OP_AND:
    return test_connective(frame, expr, GKG_NO, truth);
  case GKG_OP_NOT:
    GKG_TRY(test(frame, expr->arguments[0], truth));
    *truth = *truth == GKG_TYPE_ERROR ? GKG_TYPE_ERROR : (GkgTruth) !*truth;
    return GKG_OK;
  case GKG_OP_EQUAL:
  case GKG_OP_NOT_EQUAL:
  case GKG_OP_LESS:
  case GKG_OP_LESS_EQUAL:
  case GKG_OP_GREATER:
  case GKG_OP_GREATER_EQUAL:
    return test_comparison(frame, expr, truth);
  case GKG_OP_IN:
    return test_in(frame, expr, truth);
  case GKG_OP_EXISTS:
    return test_exists(frame, expr, truth);
  case GKG_OP_BOUND:
    *truth = leaf_term(expr->arguments[0], frame->row) != GKG_ANY;
    return GKG_OK;
  default:
    return test_value(frame, expr, truth);
  }
}

static GkgStatus evaluate_test(const Frame *frame, const GkgExpr *expr,
                               GkgValue *value) {
  GkgTruth truth = GKG_NO;
  GKG_TRY(test(frame, expr, &truth));
  return gkg_value_set_truth(value, truth);
}

/// Replaces `left` by the result, if all three are 64-bit integers.
static bool calculate_words(GkgOperator op, GkgNumber *left,
                            const GkgNumber *right) {
  if (op == GKG_OP_DIVIDE || !gkg_number_is_word(left) ||
      !gkg_number_is_word(right)) {
    return false;
  }
  const int64_t a = (int64_t)left->coefficient;
  const int64_t b = (int64_t)right->coefficient;
  int64_t result = 0;
  if (op == GKG_OP_ADD        ? __builtin_add_overflow(a, b, &result)
      : op == GKG_OP_SUBTRACT ? __builtin_sub_overflow(a, b, &result)
                              : __builtin_mul_overflow(a, b, &result)) {
    return false;
  }
  left->coefficient = result;
  return true;
}

static GkgStatus evaluate_arithmetic(const Frame *frame, const GkgExpr *expr,
                                     GkgValue *value) {
  static const GkgArithmetic operations[] = {
      [GKG_OP_ADD] = GKG_ARITHMETIC_ADD,
      [GKG_OP_SUBTRACT] = GKG_ARITHMETIC_SUBTRACT,
      [GKG_OP_MULTIPLY] = GKG_ARITHMETIC_MULTIPLY,
      [GKG_OP_DIVIDE] = GKG_ARITHMETIC_DIVIDE};
  const GkgExprScope *scope = frame->scope;
  GkgValue right;
  GKG_TRY(evaluate(frame, expr->arguments[0], value));
  GKG_TRY(evaluate(frame, expr->arguments[1], &right));
  if (value->kind != GKG_VALUE_NUMBER || right.kind != GKG_VALUE_NUMBER) {
    return gkg_value_set_error(value);
  }
  if (calculate_words(expr->op, &value->number, &right.number)) {
    return gkg_value_set(value, GKG_VALUE_NUMBER, GKG_XSD_INTEGER, NULL, 0);
  }
  GKG_TRY(gkg_number_calculate(operations[expr->op], &value->number,
                               &right.number, &scope->evaluator->scratch,
                               &value->number, scope->error));
  gkg_value_adopt_number(value);
  return gkg_evaluator_spend(scope, value->number.long_length);
}

static GkgStatus evaluate_if(const Frame *frame, const GkgExpr *expr,
                             GkgValue *value) {
  GkgTruth truth = GKG_NO;
  GKG_TRY(test(frame, expr->arguments[0], &truth));
  return truth == GKG_TYPE_ERROR
             ? gkg_value_set_error(value)
             : evaluate(frame, expr->arguments[truth ? 1 : 2], value);
}

static GkgStatus evaluate_coalesce(const Frame *frame, const GkgExpr *expr,
                                   GkgValue *value) {
  gkg_value_set_error(value);
  for (size_t i = 0; i < expr->count && value->kind == GKG_VALUE_ERROR; ++i) {
    GKG_TRY(evaluate(frame, expr->arguments[i], value));
  }
  return GKG_OK;
}

static GkgStatus evaluate_concat(const Frame *frame, const GkgExpr *expr,
                                 GkgValue *value) {
  typedef struct {
    const char *text;
    size_t length;
  } Piece;
  const GkgExprScope *scope = frame->scope;
  Piece *pieces = GKG_NEW(&scope->evaluator->scratch, Piece, expr->count);
  if (!pieces) {
    return GKG_OUT_OF_MEMORY(scope->error);
  }
  GkgTerm language = GKG_ANY;
  size_t length = 0;
  for (size_t i = 0; i < expr->count; ++i) {
    GKG_TRY(evaluate(frame, expr->arguments[i], value));
    if (!gkg_value_is_text(value)) {
      return gkg_value_set_error(value);
    }
    language =
        i == 0 || value->language == language ? value->language : GKG_ANY;
    pieces[i] = (Piece){value->text, value->length};
    length += value->length;
    GKG_TRY(gkg_string_check_length(length, scope->error));
  }
  GkgBuffer *text = gkg_evaluator_start_text(scope->evaluator);
  for (size_t i = 0; i < expr->count; ++i) {
    gkg_buffer_add(text, pieces[i].text, pieces[i].length);
  }
  return gkg_evaluator_finish_text(scope, language, value);
}

static GkgStatus evaluate_mint(const Frame *frame, const GkgExpr *expr,
                               GkgValue *value) {
  if (!expr->count || expr->count > GKG_MINT_MAX_KEYS) {
    return gkg_value_set_error(value);
  }
  const GkgExprScope *scope = frame->scope;
  GkgTerm keys[GKG_MINT_MAX_KEYS];
  for (size_t i = 0; i < expr->count; ++i) {
    GKG_TRY(evaluate(frame, expr->arguments[i], value));
    if (value->kind == GKG_VALUE_ERROR) {
      return GKG_OK;
    }
    GKG_TRY(gkg_value_intern(scope, value, &keys[i]));
  }
  GkgTerm minted = GKG_ANY;
  GKG_TRY(gkg_mint(scope->evaluator->terms, keys, expr->count, &minted,
                   scope->error));
  gkg_value_load(frame->terms, minted, value);
  return GKG_OK;
}

static GkgStatus evaluate_function(const Frame *frame, const GkgExpr *expr,
                                   GkgValue *value) {
  GkgValue arguments[GKG_MOST_ARGUMENTS];
  size_t bytes = 0;
  for (size_t i = 0; i < expr->count; ++i) {
    GKG_TRY(evaluate(frame, expr->arguments[i], &arguments[i]));
    if (arguments[i].kind == GKG_VALUE_ERROR) {
      return gkg_value_set_error(value);
    }
    bytes += arguments[i].length;
  }
  GKG_TRY(gkg_evaluator_spend(frame->scope, bytes));
  const GkgCall call = {frame->scope, expr, arguments};
  return functions[expr->op](&call, value);
}

static GkgStatus evaluate_call(const Frame *frame, const GkgExpr *expr,
                               GkgValue *value) {
  if (expr->term == GKG_GKG_MINT) {
    return evaluate_mint(frame, expr, value);
  }
  return expr->count == 1 && gkg_cast_exists(expr->term)
             ? evaluate_function(frame, expr, value)
             : gkg_value_set_error(value);
}

static GkgStatus evaluate_operator(const Frame *frame, const GkgExpr *expr,
                                   GkgValue *value) {
  static Form *const forms[GKG_COUNT(functions)] = {
      [GKG_OP_OR] = evaluate_test,
      [GKG_OP_AND] = evaluate_test,
      [GKG_OP_NOT] = evaluate_test,
      [GKG_OP_EQUAL] = evaluate_test,
      [GKG_OP_NOT_EQUAL] = evaluate_test,
      [GKG_OP_LESS] = evaluate_test,
      [GKG_OP_LESS_EQUAL] = evaluate_test,
      [GKG_OP_GREATER] = evaluate_test,
      [GKG_OP_GREATER_EQUAL] = evaluate_test,
      [GKG_OP_IN] = evaluate_test,
      [GKG_OP_EXISTS] = evaluate_test,
      [GKG_OP_BOUND] = evaluate_test,
      [GKG_OP_ADD] = evaluate_arithmetic,
      [GKG_OP_SUBTRACT] = evaluate_arithmetic,
      [GKG_OP_MULTIPLY] = evaluate_arithmetic,
      [GKG_OP_DIVIDE] = evaluate_arithmetic,
      [GKG_OP_IF] = evaluate_if,
      [GKG_OP_COALESCE] = evaluate_coalesce,
      [GKG_OP_CONCAT] = evaluate_concat,
      [GKG_OP_CALL] = evaluate_call,
  };
  Form *form = forms[expr->op] ? forms[expr->op] : evaluate_function;
  return form(frame, expr, value);
}

GkgStatus gkg_expr_value(const GkgExprScope *scope, const GkgExpr *expr,
                         const GkgTerm *row, GkgTerm *value) {
  if (is_leaf(expr)) {
    *value = leaf_term(expr, row);
    return GKG_OK;
  }
  const Frame frame = {scope, scope->evaluator->terms, row};
  GkgValue result;
  gkg_evaluator_begin(scope->evaluator);
  GKG_TRY(evaluate_operator(&frame, expr, &result));
  return gkg_value_intern(scope, &result, value);
}

GkgStatus gkg_expr_holds(const GkgExprScope *scope, const GkgExpr *expr,
                         const GkgTerm *row, bool *holds) {
  const Frame frame = {scope, scope->evaluator->terms, row};
  GkgTruth truth = GKG_NO;
  gkg_evaluator_begin(scope->evaluator);
  GKG_TRY(test(&frame, expr, &truth));
  *holds = truth == GKG_YES;
  return GKG_OK;
}

bool gkg_expr_knows(GkgTerm function) {
  return function == GKG_GKG_MINT || gkg_cast_exists(function);
}
