// The built-in functions that take their arguments' values.
#ifndef GKG_JOIN_FUNCTION_H
#define GKG_JOIN_FUNCTION_H

#include "join/expr_value.h"

enum { GKG_MOST_ARGUMENTS = 4 };

/// One application. No argument is an error, and a function may change them.
typedef struct {
  const GkgExprScope *scope;
  const GkgExpr *expr;
  GkgValue *arguments;
} GkgCall;

/// Sets `result`, to an error if the arguments do not suit the function. One
/// that serves several operators tells them apart by `call->expr->op`.
typedef GkgStatus GkgFunction(const GkgCall *call, GkgValue *result);

// function_term.c
GkgFunction gkg_function_str, gkg_function_lang, gkg_function_datatype,
    gkg_function_iri, gkg_function_bnode, gkg_function_strlang,
    gkg_function_strdt, gkg_function_same_term, gkg_function_is_kind,
    gkg_function_rand, gkg_function_uuid;

// function_string.c
GkgFunction gkg_function_strlen, gkg_function_substr, gkg_function_change_case,
    gkg_function_search, gkg_function_encode_for_uri, gkg_function_lang_matches,
    gkg_function_hash;

// function_number.c
GkgFunction gkg_function_sign, gkg_function_round;

// function_time.c
GkgFunction gkg_function_now, gkg_function_time_part, gkg_function_timezone,
    gkg_function_tz;

// function_regex.c
GkgFunction gkg_function_regex, gkg_function_replace;

// cast.c
GkgFunction gkg_function_cast;

bool gkg_cast_exists(GkgTerm datatype);

#endif
