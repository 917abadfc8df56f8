// Functions on xsd:dateTime. Those that make sense take an xsd:date as well.
#include "join/function.h"
#include "store/time.h"

static bool is_time(const GkgValue *value) {
  return value->kind == GKG_VALUE_DATE_TIME || value->kind == GKG_VALUE_DATE;
}

GkgStatus gkg_function_now(const GkgCall *call, GkgValue *result) {
  GkgEvaluator *evaluator = call->scope->evaluator;
  if (!evaluator->now_term) {
    char text[GKG_TIME_SIZE];
    gkg_time_format(evaluator->now, text);
    GKG_TRY(gkg_terms_add_literal(evaluator->terms, text, strlen(text),
                                  GKG_XSD_DATE_TIME, GKG_ANY,
                                  &evaluator->now_term, call->scope->error));
  }
  gkg_value_load(evaluator->terms, evaluator->now_term, result);
  return GKG_OK;
}

static GkgStatus set_seconds(const GkgCall *call, int seconds,
                             GkgValue *result) {
  const GkgDateTime *time = &call->arguments->time;
  GkgBuffer *text = gkg_evaluator_start_text(call->scope->evaluator);
  gkg_buffer_printf(text, "%d.", seconds);
  gkg_buffer_add(text, time->fraction, time->fraction_length);
  GKG_TRY(gkg_evaluator_finish_text(call->scope, GKG_ANY, result));
  return gkg_value_set_number(
      result,
      gkg_number_parse(result->text, result->length, GKG_NUMBER_DECIMAL));
}

GkgStatus gkg_function_time_part(const GkgCall *call, GkgValue *result) {
  const GkgValue *value = call->arguments;
  const GkgOperator op = call->expr->op;
  const bool of_day =
      op == GKG_OP_YEAR || op == GKG_OP_MONTH || op == GKG_OP_DAY;
  if (of_day ? !is_time(value) : value->kind != GKG_VALUE_DATE_TIME) {
    return gkg_value_set_error(result);
  }
  int clock = 0;
  const GkgDay day = gkg_datetime_day(value->time.local, &clock);
  switch (op) {
  case GKG_OP_YEAR:
    return gkg_value_set_number(result, gkg_number_integer(day.year));
  case GKG_OP_MONTH:
    return gkg_value_set_number(result, gkg_number_integer(day.month));
  case GKG_OP_DAY:
    return gkg_value_set_number(result, gkg_number_integer(day.day));
  case GKG_OP_HOURS:
    return gkg_value_set_number(result, gkg_number_integer(clock / 3600));
  case GKG_OP_MINUTES:
    return gkg_value_set_number(result, gkg_number_integer(clock / 60 % 60));
  default:
    return set_seconds(call, clock % 60, result);
  }
}

GkgStatus gkg_function_timezone(const GkgCall *call, GkgValue *result) {
  const GkgValue *value = call->arguments;
  if (!is_time(value) || !value->time.zone_length) {
    return gkg_value_set_error(result);
  }
  const int minutes = abs(value->time.zone_minutes);
  GkgBuffer *text = gkg_evaluator_start_text(call->scope->evaluator);
  gkg_buffer_add_text(text, value->time.zone_minutes < 0 ? "-PT" : "PT");
  if (minutes >= 60) {
    gkg_buffer_printf(text, "%dH", minutes / 60);
  }
  if (minutes % 60) {
    gkg_buffer_printf(text, "%dM", minutes % 60);
  }
  gkg_buffer_add_text(text, minutes ? "" : "0S");
  GKG_TRY(gkg_evaluator_finish_text(call->scope, GKG_ANY, result));
  return gkg_value_set(result, GKG_VALUE_OPAQUE, GKG_XSD_DAY_TIME_DURATION,
                       result->text, result->length);
}

GkgStatus gkg_function_tz(const GkgCall *call, GkgValue *result) {
  const GkgValue *value = call->arguments;
  if (!is_time(value)) {
    return gkg_value_set_error(result);
  }
  const size_t length = value->time.zone_length;
  return gkg_value_set_string(result, value->text + value->length - length,
                              length, GKG_ANY);
}
