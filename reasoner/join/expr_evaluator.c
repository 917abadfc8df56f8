#include "join/expr_value.h"
#include "join/regex.h"

GkgEvaluator *gkg_evaluator_new(GkgTerms *terms, int64_t now) {
  GkgEvaluator *evaluator = calloc(1, sizeof *evaluator);
  if (evaluator) {
    evaluator->terms = terms;
    evaluator->now = now;
    evaluator->labels.width = 3;
  }
  return evaluator;
}

void gkg_evaluator_free(GkgEvaluator *evaluator) {
  if (evaluator) {
    gkg_arena_free(&evaluator->scratch);
    gkg_buffer_free(&evaluator->text);
    gkg_regexes_free(evaluator->regexes);
    gkg_tuples_free(&evaluator->labels);
    free(evaluator->blanks.items);
    free(evaluator->sort_keys);
    free(evaluator);
  }
}

void gkg_evaluator_next_solution(GkgEvaluator *evaluator) {
  evaluator->solution = ++evaluator->solutions;
}

GkgStatus gkg_string_check_length(size_t length, GkgError *error) {
  if (length <= GKG_LONGEST_STRING) {
    return GKG_OK;
  }
  gkg_error_set(error, GKG_OVER_LIMIT,
                "a computed string is longer than %d MiB",
                GKG_LONGEST_STRING >> 20);
  gkg_error_help(error, "join fewer values, or shorten them with SUBSTR");
  return GKG_OVER_LIMIT;
}

GkgBuffer *gkg_evaluator_start_text(GkgEvaluator *evaluator) {
  evaluator->text.failed = false;
  gkg_buffer_truncate(&evaluator->text, 0);
  return &evaluator->text;
}

GkgStatus gkg_evaluator_finish_text(const GkgExprScope *scope, GkgTerm language,
                                    GkgValue *value) {
  const GkgBuffer *text = &scope->evaluator->text;
  GKG_TRY(gkg_buffer_status(text, scope->error));
  GKG_TRY(gkg_string_check_length(text->length, scope->error));
  const char *kept =
      gkg_arena_copy(&scope->evaluator->scratch, text->data, text->length);
  if (!kept) {
    return GKG_OUT_OF_MEMORY(scope->error);
  }
  gkg_value_set_string(value, kept, text->length, language);
  return gkg_evaluator_spend(scope, text->length);
}
