#include "join/expr_value.h"

static bool is_spelled(const GkgValue *value, const char *text) {
  return value->length == strlen(text) &&
         memcmp(value->text, text, value->length) == 0;
}

static GkgValueKind interpret(GkgValue *value, const GkgTermData *data) {
  switch (data->datatype) {
  case GKG_RDF_LANG_STRING:
    return data->language ? GKG_VALUE_TAGGED : GKG_VALUE_OPAQUE;
  case GKG_XSD_BOOLEAN:
    value->truth = is_spelled(value, "true") || is_spelled(value, "1");
    return value->truth || is_spelled(value, "false") || is_spelled(value, "0")
               ? GKG_VALUE_BOOLEAN
               : GKG_VALUE_OPAQUE;
  case GKG_XSD_DATE_TIME:
    return gkg_datetime_parse(data->text, data->length, true, &value->time)
               ? GKG_VALUE_DATE_TIME
               : GKG_VALUE_OPAQUE;
  case GKG_XSD_DATE:
    return gkg_datetime_parse(data->text, data->length, false, &value->time)
               ? GKG_VALUE_DATE
               : GKG_VALUE_OPAQUE;
  default:
    value->number = gkg_number_of_term(data);
    return value->number.type ? GKG_VALUE_NUMBER : GKG_VALUE_OPAQUE;
  }
}

void gkg_value_interpret(GkgValue *value, const GkgTermData *data) {
  value->kind = interpret(value, data);
}

GkgTruth gkg_value_truth(const GkgValue *value) {
  switch (value->kind) {
  case GKG_VALUE_BOOLEAN:
    return value->truth;
  case GKG_VALUE_NUMBER:
    return gkg_number_is_true(&value->number);
  case GKG_VALUE_STRING:
  case GKG_VALUE_TAGGED:
    return value->length > 0;
  case GKG_VALUE_OPAQUE:
    return value->datatype == GKG_XSD_BOOLEAN ||
                   gkg_number_type(value->datatype)
               ? GKG_NO
               : GKG_TYPE_ERROR;
  default:
    return GKG_TYPE_ERROR;
  }
}

GkgStatus gkg_value_spell(const GkgExprScope *scope, GkgValue *value) {
  if (!value->text) {
    GkgValue spelled;
    gkg_number_write(gkg_evaluator_start_text(scope->evaluator),
                     &value->number);
    GKG_TRY(gkg_evaluator_finish_text(scope, GKG_ANY, &spelled));
    value->text = spelled.text;
    value->length = spelled.length;
  }
  return GKG_OK;
}

static bool is_computed_integer(const GkgValue *value) {
  return !value->text && value->datatype == GKG_XSD_INTEGER &&
         gkg_number_is_word(&value->number);
}

GkgStatus gkg_value_intern(const GkgExprScope *scope, GkgValue *value,
                           GkgTerm *term) {
  GkgTerms *terms = scope->evaluator->terms;
  if (value->term || value->kind == GKG_VALUE_ERROR) {
    *term = value->term;
    return GKG_OK;
  }
  if (is_computed_integer(value)) {
    return gkg_terms_add_integer(terms, (int64_t)value->number.coefficient,
                                 term, scope->error);
  }
  if (value->kind == GKG_VALUE_IRI) {
    const GkgNode iri = {GKG_IRI, value->text, value->length, NULL, NULL};
    return gkg_terms_add(terms, iri, term, scope->error);
  }
  GKG_TRY(gkg_value_spell(scope, value));
  return gkg_terms_add_literal(terms, value->text, value->length,
                               value->datatype, value->language, term,
                               scope->error);
}
