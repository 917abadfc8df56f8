// XPath's casts: SPARQL's seven, xsd:date and the types derived from integer.
#include "join/function.h"
#include "store/arithmetic.h"
#include "store/time.h"

bool gkg_cast_exists(GkgTerm datatype) {
  return datatype == GKG_XSD_STRING || datatype == GKG_XSD_BOOLEAN ||
         datatype == GKG_XSD_DATE_TIME || datatype == GKG_XSD_DATE ||
         gkg_number_type(datatype);
}

static bool is_space(char c) {
  return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

/// Reads a string, less the white space around it, as a literal of `datatype`.
static void reinterpret(GkgValue *value, GkgTerm datatype) {
  const char *text = value->text;
  size_t length = value->length;
  for (; length && is_space(*text); --length) {
    ++text;
  }
  while (length && is_space(text[length - 1])) {
    --length;
  }
  const GkgNumberType type = gkg_number_type(datatype);
  if (type) {
    gkg_value_set_number(value, gkg_number_parse(text, length, type));
  } else {
    const GkgTermData data = {
        .text = text, .length = (uint32_t)length, .datatype = datatype};
    gkg_value_set(value, GKG_VALUE_OPAQUE, datatype, text, length);
    gkg_value_interpret(value, &data);
  }
}

/// Appends the canonical form, which keeps the time zone.
static void write_time(GkgBuffer *out, const GkgValue *value, bool with_time) {
  const GkgDateTime *time = &value->time;
  char clock[GKG_TIME_SIZE];
  gkg_time_format(time->local, clock);
  gkg_buffer_add(out, clock, strcspn(clock, with_time ? "Z" : "T"));
  if (with_time && time->fraction_length) {
    gkg_buffer_add_char(out, '.');
    gkg_buffer_add(out, time->fraction, time->fraction_length);
  }
  if (time->zone_minutes) {
    gkg_buffer_add(out, value->text + value->length - time->zone_length,
                   time->zone_length);
  } else if (time->zone_length) {
    gkg_buffer_add_char(out, 'Z');
  }
}

static GkgStatus to_string(const GkgCall *call, GkgValue *result) {
  GkgValue *value = call->arguments;
  GkgBuffer *text = gkg_evaluator_start_text(call->scope->evaluator);
  switch (value->kind) {
  case GKG_VALUE_NUMBER:
    gkg_number_write_plain(text, &value->number);
    break;
  case GKG_VALUE_DATE_TIME:
  case GKG_VALUE_DATE:
    write_time(text, value, value->kind == GKG_VALUE_DATE_TIME);
    break;
  case GKG_VALUE_BOOLEAN:
    gkg_buffer_add_text(text, value->truth ? "true" : "false");
    break;
  default:
    return gkg_function_str(call, result);
  }
  return gkg_evaluator_finish_text(call->scope, GKG_ANY, result);
}

static GkgStatus to_time(const GkgCall *call, GkgValue *result) {
  const GkgValue *value = call->arguments;
  if (value->kind != GKG_VALUE_DATE_TIME && value->kind != GKG_VALUE_DATE) {
    return gkg_value_set_error(result);
  }
  write_time(gkg_evaluator_start_text(call->scope->evaluator), value,
             call->expr->term == GKG_XSD_DATE_TIME);
  GKG_TRY(gkg_evaluator_finish_text(call->scope, GKG_ANY, result));
  reinterpret(result, call->expr->term);
  return GKG_OK;
}

/// Gives an integer a derived type, if the term table finds it within range.
static GkgStatus narrow(const GkgExprScope *scope, GkgTerm datatype,
                        GkgValue *value) {
  GkgTerm term = GKG_ANY;
  value->datatype = datatype;
  GKG_TRY(gkg_value_intern(scope, value, &term));
  gkg_value_load(scope->evaluator->terms, term, value);
  return value->kind == GKG_VALUE_NUMBER ? GKG_OK : gkg_value_set_error(value);
}

static GkgStatus to_number(const GkgCall *call, GkgValue *result) {
  GkgValue *value = call->arguments;
  if (value->kind == GKG_VALUE_BOOLEAN) {
    gkg_value_set_number(value, gkg_number_integer(value->truth));
  }
  if (value->kind != GKG_VALUE_NUMBER) {
    return gkg_value_set_error(result);
  }
  const GkgTerm datatype = call->expr->term;
  GKG_TRY(gkg_number_convert(&value->number, gkg_number_type(datatype),
                             &call->scope->evaluator->scratch, &result->number,
                             call->scope->error));
  gkg_value_adopt_number(result);
  return result->datatype == datatype ? GKG_OK
                                      : narrow(call->scope, datatype, result);
}

GkgStatus gkg_function_cast(const GkgCall *call, GkgValue *result) {
  const GkgTerm datatype = call->expr->term;
  GkgValue *value = call->arguments;
  if (datatype == GKG_XSD_STRING) {
    return to_string(call, result);
  }
  if (value->kind == GKG_VALUE_STRING) {
    reinterpret(value, datatype);
  }
  if (datatype == GKG_XSD_BOOLEAN) {
    return value->kind == GKG_VALUE_BOOLEAN || value->kind == GKG_VALUE_NUMBER
               ? gkg_value_set_truth(result, gkg_value_truth(value))
               : gkg_value_set_error(result);
  }
  return gkg_number_type(datatype) ? to_number(call, result)
                                   : to_time(call, result);
}
