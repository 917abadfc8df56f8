// Functions of one number.
#include "join/function.h"
#include "store/arithmetic.h"

#include <math.h>

static bool is_negative(const GkgNumber *number) {
  if (gkg_number_is_real(number)) {
    return signbit(number->real);
  }
  return number->long_text ? *number->long_text == '-'
                           : number->coefficient < 0;
}

GkgStatus gkg_function_sign(const GkgCall *call, GkgValue *result) {
  if (call->arguments->kind != GKG_VALUE_NUMBER) {
    return gkg_value_set_error(result);
  }
  const GkgOperator op = call->expr->op;
  GkgNumber number = call->arguments->number;
  if (op == GKG_OP_NEGATE || (op == GKG_OP_ABS && is_negative(&number))) {
    const GkgNumber minus_one = gkg_number_integer(-1);
    GKG_TRY(gkg_number_calculate(GKG_ARITHMETIC_MULTIPLY, &number, &minus_one,
                                 &call->scope->evaluator->scratch, &number,
                                 call->scope->error));
  }
  return gkg_value_set_number(result, number);
}

GkgStatus gkg_function_round(const GkgCall *call, GkgValue *result) {
  if (call->arguments->kind != GKG_VALUE_NUMBER) {
    return gkg_value_set_error(result);
  }
  const GkgOperator op = call->expr->op;
  const GkgRounding rounding = op == GKG_OP_CEIL    ? GKG_ROUND_UP
                               : op == GKG_OP_FLOOR ? GKG_ROUND_DOWN
                                                    : GKG_ROUND_NEAREST;
  GKG_TRY(gkg_number_round(&call->arguments->number, rounding,
                           &call->scope->evaluator->scratch, &result->number,
                           call->scope->error));
  return gkg_value_adopt_number(result);
}
