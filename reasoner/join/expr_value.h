// The values that expressions pass to each other. They become terms only at
// the end, so intermediate results leave nothing in the term table.
#ifndef GKG_JOIN_EXPR_VALUE_H
#define GKG_JOIN_EXPR_VALUE_H

#include "base/tuples.h"
#include "join/expr.h"
#include "store/datetime.h"
#include "store/number.h"

/// The longest string that an expression or aggregate may build, in bytes.
enum { GKG_LONGEST_STRING = 64 << 20 };

struct GkgEvaluator {
  GkgTerms *terms;
  int64_t now;
  GkgTerm now_term; ///< GKG_ANY until NOW() is first called.
  GkgArena scratch; ///< Holds the values of one evaluation.
  GkgBuffer text;   ///< Where one function at a time builds its result.
  size_t work;      ///< Bytes handled since the budget was last checked.
  struct GkgRegexes *regexes;
  uint64_t solution, solutions;
  GkgTuples labels; ///< (solution, label) for BNODE, beside `blanks`.
  GkgNumbers blanks;
  uint8_t random[256];
  size_t random_left;
  double *sort_keys; ///< By term; 0 until worked out.
  size_t sort_key_count;
  size_t keyless_comparisons;
};

typedef enum {
  GKG_VALUE_ERROR,
  GKG_VALUE_BLANK,
  GKG_VALUE_IRI,
  GKG_VALUE_NUMBER, ///< This and all that follow are literals.
  GKG_VALUE_DATE_TIME,
  GKG_VALUE_DATE,
  GKG_VALUE_BOOLEAN,
  GKG_VALUE_STRING,
  GKG_VALUE_TAGGED,
  GKG_VALUE_OPAQUE, ///< Of an unknown datatype, or ill-typed.
} GkgValueKind;

typedef struct {
  GkgValueKind kind;
  GkgTerm term; ///< GKG_ANY for a value that was computed.
  GkgTerm datatype, language;
  const char *text; ///< Not NUL-terminated. NULL for a computed number.
  size_t length;
  union {
    GkgNumber number;
    GkgDateTime time;
    bool truth;
  };
} GkgValue;

typedef enum { GKG_NO, GKG_YES, GKG_TYPE_ERROR } GkgTruth;

/// Works out the kind and value of a literal from its datatype and text.
void gkg_value_interpret(GkgValue *value, const GkgTermData *data);

static inline void gkg_value_load(const GkgTerms *terms, GkgTerm term,
                                  GkgValue *value) {
  const GkgTermData *data = gkg_terms_data(terms, term);
  value->term = term;
  value->datatype = data->datatype;
  value->language = data->language;
  value->text = data->text;
  value->length = data->length;
  if (data->is_integer) {
    value->kind = GKG_VALUE_NUMBER;
    // Field by field: copying a struct that was just built stalls the CPU.
    value->number.coefficient = data->integer;
    value->number.long_text = NULL;
    value->number.long_length = 0;
    value->number.scale = 0;
    value->number.type = GKG_NUMBER_INTEGER;
  } else if (data->datatype == GKG_XSD_STRING) {
    value->kind = GKG_VALUE_STRING;
  } else if (data->kind == GKG_LITERAL) {
    gkg_value_interpret(value, data);
  } else {
    value->kind = data->kind == GKG_IRI ? GKG_VALUE_IRI
                  : term                ? GKG_VALUE_BLANK
                                        : GKG_VALUE_ERROR;
  }
}

// The setters return GKG_OK, so that a function can end with one.

static inline GkgStatus gkg_value_set(GkgValue *value, GkgValueKind kind,
                                      GkgTerm datatype, const char *text,
                                      size_t length) {
  value->kind = kind;
  value->term = GKG_ANY;
  value->datatype = datatype;
  value->language = GKG_ANY;
  value->text = text;
  value->length = length;
  return GKG_OK;
}

static inline GkgStatus gkg_value_set_error(GkgValue *value) {
  return gkg_value_set(value, GKG_VALUE_ERROR, GKG_ANY, "", 0);
}

/// `language` is GKG_ANY for a plain string.
static inline GkgStatus gkg_value_set_string(GkgValue *value, const char *text,
                                             size_t length, GkgTerm language) {
  gkg_value_set(value, language ? GKG_VALUE_TAGGED : GKG_VALUE_STRING,
                language ? GKG_RDF_LANG_STRING : GKG_XSD_STRING, text, length);
  value->language = language;
  return GKG_OK;
}

static inline GkgStatus gkg_value_set_truth(GkgValue *value, GkgTruth truth) {
  if (truth == GKG_TYPE_ERROR) {
    return gkg_value_set_error(value);
  }
  gkg_value_set(value, GKG_VALUE_BOOLEAN, GKG_XSD_BOOLEAN,
                truth ? "true" : "false", truth ? 4 : 5);
  value->term = truth ? GKG_TRUE : GKG_FALSE;
  value->truth = truth;
  return GKG_OK;
}

/// Completes a value whose `number` has been filled in.
static inline GkgStatus gkg_value_adopt_number(GkgValue *value) {
  return value->number.type
             ? gkg_value_set(value, GKG_VALUE_NUMBER,
                             gkg_number_datatype(value->number.type), NULL, 0)
             : gkg_value_set_error(value);
}

static inline GkgStatus gkg_value_set_number(GkgValue *value,
                                             GkgNumber number) {
  value->number = number;
  return gkg_value_adopt_number(value);
}

static inline bool gkg_value_is_literal(const GkgValue *value) {
  return value->kind >= GKG_VALUE_NUMBER;
}

/// A string with or without a language.
static inline bool gkg_value_is_text(const GkgValue *value) {
  return value->kind == GKG_VALUE_STRING || value->kind == GKG_VALUE_TAGGED;
}

/// The effective boolean value.
GkgTruth gkg_value_truth(const GkgValue *value);

/// Gives a computed number its text. Other values have theirs.
GKG_NODISCARD GkgStatus gkg_value_spell(const GkgExprScope *scope,
                                        GkgValue *value);

/// Gives GKG_ANY for an error.
GKG_NODISCARD GkgStatus gkg_value_intern(const GkgExprScope *scope,
                                         GkgValue *value, GkgTerm *term);

/// Drops the values of the previous evaluation.
static inline void gkg_evaluator_begin(GkgEvaluator *evaluator) {
  if (evaluator->scratch.used) {
    gkg_arena_reset(&evaluator->scratch);
  }
}

/// Counts `bytes` of work, and checks the budget after every so many.
static inline GkgStatus gkg_evaluator_spend(const GkgExprScope *scope,
                                            size_t bytes) {
  enum { BYTES_PER_CHECK = 1 << 16 };
  scope->evaluator->work += bytes;
  if (scope->evaluator->work < BYTES_PER_CHECK) {
    return GKG_OK;
  }
  scope->evaluator->work = 0;
  return gkg_budget_check(scope->budget, scope->error);
}

/// GKG_OVER_LIMIT for more than GKG_LONGEST_STRING.
GKG_NODISCARD GkgStatus gkg_string_check_length(size_t length, GkgError *error);

/// The evaluator's buffer, emptied. Nothing may be evaluated while it is used.
GkgBuffer *gkg_evaluator_start_text(GkgEvaluator *evaluator);

/// Makes what was written to that buffer a string value.
GKG_NODISCARD GkgStatus gkg_evaluator_finish_text(const GkgExprScope *scope,
                                                  GkgTerm language,
                                                  GkgValue *value);

#endif
