// Functions that take terms apart and make new ones.
#include "join/expr_compare.h"
#include "join/function.h"
#include "store/iri.h"

#include <errno.h>
#include <nettle/base16.h>
#include <sys/random.h>

enum { LONGEST_LANGUAGE = 255 };

static GkgStatus set_term(const GkgCall *call, GkgTerm term, GkgValue *result) {
  gkg_value_load(call->scope->evaluator->terms, term, result);
  return GKG_OK;
}

GkgStatus gkg_function_str(const GkgCall *call, GkgValue *result) {
  GkgValue *value = call->arguments;
  if (value->kind == GKG_VALUE_BLANK) {
    return gkg_value_set_error(result);
  }
  GKG_TRY(gkg_value_spell(call->scope, value));
  return gkg_value_set_string(result, value->text, value->length, GKG_ANY);
}

GkgStatus gkg_function_lang(const GkgCall *call, GkgValue *result) {
  const GkgValue *value = call->arguments;
  if (!gkg_value_is_literal(value)) {
    return gkg_value_set_error(result);
  }
  return value->language ? set_term(call, value->language, result)
                         : gkg_value_set_string(result, "", 0, GKG_ANY);
}

GkgStatus gkg_function_datatype(const GkgCall *call, GkgValue *result) {
  return set_term(call, call->arguments->datatype, result);
}

static bool has_iri_characters(const GkgValue *value) {
  for (size_t i = 0; i < value->length; ++i) {
    const unsigned char byte = (unsigned char)value->text[i];
    if (byte <= ' ' || strchr("<>\"{}|^`\\", byte)) {
      return false;
    }
  }
  return true;
}

GkgStatus gkg_function_iri(const GkgCall *call, GkgValue *result) {
  const GkgValue *value = call->arguments;
  GkgEvaluator *evaluator = call->scope->evaluator;
  if (value->kind == GKG_VALUE_IRI) {
    *result = *value;
    return GKG_OK;
  }
  if (value->kind != GKG_VALUE_STRING || !has_iri_characters(value)) {
    return gkg_value_set_error(result);
  }
  const GkgTerm base = call->expr->term;
  gkg_iri_resolve(gkg_evaluator_start_text(evaluator),
                  base ? gkg_terms_text(evaluator->terms, base) : NULL,
                  value->text, value->length);
  GKG_TRY(gkg_evaluator_finish_text(call->scope, GKG_ANY, result));
  return gkg_iri_is_absolute(result->text, result->length)
             ? gkg_value_set(result, GKG_VALUE_IRI, GKG_ANY, result->text,
                             result->length)
             : gkg_value_set_error(result);
}

static GkgStatus labelled_blank(const GkgExprScope *scope, GkgValue *label,
                                GkgTerm *blank) {
  GkgEvaluator *evaluator = scope->evaluator;
  uint32_t key[] = {GKG_ANY, (uint32_t)evaluator->solution,
                    (uint32_t)(evaluator->solution >> 32)};
  GKG_TRY(gkg_value_intern(scope, label, &key[0]));
  const uint32_t known = gkg_tuples_find(&evaluator->labels, key);
  if (known != GKG_NOT_FOUND) {
    *blank = evaluator->blanks.items[known];
    return GKG_OK;
  }
  GKG_TRY(gkg_terms_add_blank(evaluator->terms, blank, scope->error));
  GKG_TRY(gkg_tuples_reserve(&evaluator->labels, scope->error));
  GKG_TRY(GKG_PUSH(evaluator->blanks, scope->error, *blank));
  return gkg_tuples_add(&evaluator->labels, key, NULL, scope->error);
}

GkgStatus gkg_function_bnode(const GkgCall *call, GkgValue *result) {
  const GkgExprScope *scope = call->scope;
  GkgTerm blank = GKG_ANY;
  if (!call->expr->count) {
    GKG_TRY(gkg_terms_add_blank(scope->evaluator->terms, &blank, scope->error));
  } else if (call->arguments->kind == GKG_VALUE_STRING) {
    GKG_TRY(labelled_blank(scope, call->arguments, &blank));
  }
  return set_term(call, blank, result);
}

/// Copies a tag in lower case; false unless it is a LANGTAG of the grammar.
static bool read_language(const GkgValue *tag, char lower[LONGEST_LANGUAGE]) {
  bool in_first_part = true;
  bool part_is_empty = true;
  for (size_t i = 0; i < tag->length && tag->length <= LONGEST_LANGUAGE; ++i) {
    const char c = tag->text[i];
    lower[i] = (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
    if (!(lower[i] >= 'a' && lower[i] <= 'z') &&
        !(c >= '0' && c <= '9' && !in_first_part) &&
        !(c == '-' && !part_is_empty)) {
      return false;
    }
    part_is_empty = c == '-';
    in_first_part &= c != '-';
  }
  return !part_is_empty;
}

GkgStatus gkg_function_strlang(const GkgCall *call, GkgValue *result) {
  const GkgValue *value = &call->arguments[0];
  const GkgValue *tag = &call->arguments[1];
  char lower[LONGEST_LANGUAGE];
  if (value->kind != GKG_VALUE_STRING || tag->kind != GKG_VALUE_STRING ||
      !read_language(tag, lower)) {
    return gkg_value_set_error(result);
  }
  GkgTerm language = GKG_ANY;
  GKG_TRY(gkg_terms_add_literal(call->scope->evaluator->terms, lower,
                                tag->length, GKG_XSD_STRING, GKG_ANY, &language,
                                call->scope->error));
  return gkg_value_set_string(result, value->text, value->length, language);
}

GkgStatus gkg_function_strdt(const GkgCall *call, GkgValue *result) {
  GkgValue *value = &call->arguments[0];
  GkgValue *type = &call->arguments[1];
  if (value->kind != GKG_VALUE_STRING || type->kind != GKG_VALUE_IRI) {
    return gkg_value_set_error(result);
  }
  GkgTerm datatype = GKG_ANY;
  GkgTerm literal = GKG_ANY;
  GKG_TRY(gkg_value_intern(call->scope, type, &datatype));
  if (datatype != GKG_RDF_LANG_STRING) {
    GKG_TRY(gkg_terms_add_literal(call->scope->evaluator->terms, value->text,
                                  value->length, datatype, GKG_ANY, &literal,
                                  call->scope->error));
  }
  return set_term(call, literal, result);
}

GkgStatus gkg_function_same_term(const GkgCall *call, GkgValue *result) {
  GkgValue *values = call->arguments;
  GKG_TRY(gkg_value_spell(call->scope, &values[0]));
  GKG_TRY(gkg_value_spell(call->scope, &values[1]));
  return gkg_value_set_truth(result,
                             gkg_value_same_term(&values[0], &values[1]));
}

GkgStatus gkg_function_is_kind(const GkgCall *call, GkgValue *result) {
  const GkgValue *value = call->arguments;
  switch (call->expr->op) {
  case GKG_OP_ISIRI:
    return gkg_value_set_truth(result, value->kind == GKG_VALUE_IRI);
  case GKG_OP_ISBLANK:
    return gkg_value_set_truth(result, value->kind == GKG_VALUE_BLANK);
  case GKG_OP_ISNUMERIC:
    return gkg_value_set_truth(result, value->kind == GKG_VALUE_NUMBER);
  default:
    return gkg_value_set_truth(result, gkg_value_is_literal(value));
  }
}

static GkgStatus draw(const GkgExprScope *scope, void *bytes, size_t count) {
  GkgEvaluator *evaluator = scope->evaluator;
  if (evaluator->random_left < count) {
    if (getentropy(evaluator->random, sizeof evaluator->random) != 0) {
      return GKG_FAIL(scope->error, GKG_IO_FAILED,
                      "the system gives no random numbers: %s",
                      strerror(errno));
    }
    evaluator->random_left = sizeof evaluator->random;
  }
  evaluator->random_left -= count;
  memcpy(bytes, evaluator->random + evaluator->random_left, count);
  return GKG_OK;
}

GkgStatus gkg_function_rand(const GkgCall *call, GkgValue *result) {
  uint64_t bits = 0;
  GKG_TRY(draw(call->scope, &bits, sizeof bits));
  return gkg_value_set_number(
      result,
      gkg_number_real((double)(bits >> 11) * 0x1p-53, GKG_NUMBER_DOUBLE));
}

GkgStatus gkg_function_uuid(const GkgCall *call, GkgValue *result) {
  uint8_t bytes[16];
  GKG_TRY(draw(call->scope, bytes, sizeof bytes));
  bytes[6] = (bytes[6] & 0x0f) | 0x40; // Version 4.
  bytes[8] = (bytes[8] & 0x3f) | 0x80; // The variant of RFC 4122.
  const bool as_iri = call->expr->op == GKG_OP_UUID;
  GkgBuffer *text = gkg_evaluator_start_text(call->scope->evaluator);
  gkg_buffer_add_text(text, as_iri ? "urn:uuid:" : "");
  for (size_t i = 0; i < sizeof bytes; ++i) {
    char pair[2];
    base16_encode_single(pair, bytes[i]);
    gkg_buffer_add(text, "-", i == 4 || i == 6 || i == 8 || i == 10);
    gkg_buffer_add(text, pair, sizeof pair);
  }
  GKG_TRY(gkg_evaluator_finish_text(call->scope, GKG_ANY, result));
  return as_iri ? gkg_value_set(result, GKG_VALUE_IRI, GKG_ANY, result->text,
                                result->length)
                : GKG_OK;
}
