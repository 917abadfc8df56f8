#include "join/accumulate.h"

#include "join/expr_value.h"
#include "store/arithmetic.h"
#include "store/sum.h"

typedef struct GkgAccumulatorRest {
  GkgSum sum;
  GkgBuffer text;
} Rest;

static GkgStatus need_rest(GkgAccumulator *accumulator, GkgError *error) {
  if (!accumulator->rest) {
    accumulator->rest = calloc(1, sizeof *accumulator->rest);
  }
  return accumulator->rest ? GKG_OK : GKG_OUT_OF_MEMORY(error);
}

static GkgStatus add_to_sum(const GkgExprScope *scope,
                            GkgAccumulator *accumulator, GkgTerm value) {
  GkgEvaluator *evaluator = scope->evaluator;
  const GkgTermData *data = gkg_terms_data(evaluator->terms, value);
  int64_t sum = 0;
  if (data->is_integer &&
      !__builtin_add_overflow(accumulator->sum, data->integer, &sum)) {
    accumulator->sum = sum;
    return GKG_OK;
  }
  const GkgNumber number = gkg_number_of_term(data);
  if (!number.type) {
    accumulator->failed = true;
    return GKG_OK;
  }
  GKG_TRY(need_rest(accumulator, scope->error));
  GKG_TRY(gkg_evaluator_spend(scope, data->length));
  gkg_evaluator_begin(evaluator);
  return gkg_sum_add(&accumulator->rest->sum, &number, &evaluator->scratch,
                     scope->error);
}

static GkgStatus add_to_text(const GkgExprScope *scope, GkgTerm separator,
                             GkgAccumulator *accumulator, GkgTerm value) {
  const GkgTerms *terms = scope->evaluator->terms;
  const GkgTermData *data = gkg_terms_data(terms, value);
  if (data->kind != GKG_LITERAL && data->kind != GKG_IRI) {
    accumulator->failed = true;
    return GKG_OK;
  }
  GKG_TRY(need_rest(accumulator, scope->error));
  GkgBuffer *text = &accumulator->rest->text;
  const GkgTermData *gap =
      gkg_terms_data(terms, accumulator->count > 1 ? separator : GKG_ANY);
  const size_t added = (size_t)gap->length + data->length;
  GKG_TRY(gkg_string_check_length(text->length + added, scope->error));
  gkg_buffer_add(text, gap->text, gap->length);
  gkg_buffer_add(text, data->text, data->length);
  GKG_TRY(gkg_buffer_status(text, scope->error));
  return gkg_evaluator_spend(scope, added);
}

GkgStatus gkg_accumulator_add(const GkgExprScope *scope,
                              const GkgAggregate *aggregate,
                              GkgAccumulator *accumulator, GkgTerm value) {
  if (aggregate->kind == GKG_AGGREGATE_COUNT) {
    accumulator->count += value != GKG_ANY;
    return GKG_OK;
  }
  if (accumulator->failed) {
    return GKG_OK;
  }
  const bool first = accumulator->count++ == 0;
  switch (aggregate->kind) {
  case GKG_AGGREGATE_SUM:
  case GKG_AGGREGATE_AVG:
    return add_to_sum(scope, accumulator, value);
  case GKG_AGGREGATE_GROUP_CONCAT:
    return add_to_text(scope, aggregate->separator, accumulator, value);
  case GKG_AGGREGATE_SAMPLE:
    accumulator->term = accumulator->term ? accumulator->term : value;
    return GKG_OK;
  default: {
    // As in ORDER BY, an error is least: it wins MIN and loses MAX.
    const int order =
        gkg_expr_order(scope->evaluator, value, accumulator->term);
    if (first || (order < 0) == (aggregate->kind == GKG_AGGREGATE_MIN)) {
      accumulator->term = value;
    }
    return GKG_OK;
  }
  }
}

static GkgStatus finish_sum(const GkgExprScope *scope, bool average,
                            const GkgAccumulator *accumulator, GkgTerm *value) {
  GkgArena *scratch = &scope->evaluator->scratch;
  gkg_evaluator_begin(scope->evaluator);
  GkgValue total = {.number = gkg_number_integer(accumulator->sum)};
  if (accumulator->rest) {
    GKG_TRY(gkg_sum_total(&accumulator->rest->sum, accumulator->sum, scratch,
                          &total.number, scope->error));
  }
  if (average && accumulator->count) {
    const GkgNumber count = gkg_number_integer((int64_t)accumulator->count);
    GKG_TRY(gkg_number_calculate(GKG_ARITHMETIC_DIVIDE, &total.number, &count,
                                 scratch, &total.number, scope->error));
  }
  gkg_value_adopt_number(&total);
  return gkg_value_intern(scope, &total, value);
}

GkgStatus gkg_accumulator_value(const GkgExprScope *scope,
                                const GkgAggregate *aggregate,
                                const GkgAccumulator *accumulator,
                                GkgTerm *value) {
  GkgTerms *terms = scope->evaluator->terms;
  if (accumulator->failed) {
    *value = GKG_ANY;
    return GKG_OK;
  }
  switch (aggregate->kind) {
  case GKG_AGGREGATE_COUNT:
    return gkg_terms_add_integer(terms, (int64_t)accumulator->count, value,
                                 scope->error);
  case GKG_AGGREGATE_SUM:
  case GKG_AGGREGATE_AVG:
    return finish_sum(scope, aggregate->kind == GKG_AGGREGATE_AVG, accumulator,
                      value);
  case GKG_AGGREGATE_GROUP_CONCAT: {
    const GkgBuffer text =
        accumulator->rest ? accumulator->rest->text : (GkgBuffer){0};
    return gkg_terms_add_literal(terms, text.data, text.length, GKG_XSD_STRING,
                                 GKG_ANY, value, scope->error);
  }
  default:
    *value = accumulator->term;
    return GKG_OK;
  }
}

void gkg_accumulator_free(GkgAccumulator *accumulator) {
  if (accumulator->rest) {
    gkg_sum_free(&accumulator->rest->sum);
    gkg_buffer_free(&accumulator->rest->text);
    free(accumulator->rest);
  }
  *accumulator = (GkgAccumulator){0};
}
