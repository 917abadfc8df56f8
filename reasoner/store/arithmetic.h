// XPath's operations on numbers.
//
// A long result keeps its text in `arena`. An undefined one has the type
// GKG_NUMBER_NONE. Passing GKG_NUMBER_MAX_DIGITS is GKG_OVER_LIMIT. `result`
// may be an operand.
#ifndef GKG_STORE_ARITHMETIC_H
#define GKG_STORE_ARITHMETIC_H

#include "store/number.h"

/// A decimal quotient is rounded, halves away from zero, to this many places
/// after any zeros that follow "0.".
enum { GKG_QUOTIENT_PLACES = 18 };

typedef enum {
  GKG_ARITHMETIC_ADD,
  GKG_ARITHMETIC_SUBTRACT,
  GKG_ARITHMETIC_MULTIPLY,
  GKG_ARITHMETIC_DIVIDE,
} GkgArithmetic;

typedef enum {
  GKG_ROUND_DOWN,
  GKG_ROUND_UP,
  GKG_ROUND_NEAREST, ///< Halves go up.
  GKG_ROUND_TO_ZERO,
} GkgRounding;

GKG_NODISCARD GkgStatus gkg_number_calculate(GkgArithmetic operation,
                                             const GkgNumber *left,
                                             const GkgNumber *right,
                                             GkgArena *arena, GkgNumber *result,
                                             GkgError *error);

/// Rounds to a whole number of the same type.
GKG_NODISCARD GkgStatus gkg_number_round(const GkgNumber *number,
                                         GkgRounding rounding, GkgArena *arena,
                                         GkgNumber *result, GkgError *error);

/// Casts to `type`. A float or double becomes its shortest decimal.
GKG_NODISCARD GkgStatus gkg_number_convert(const GkgNumber *number,
                                           GkgNumberType type, GkgArena *arena,
                                           GkgNumber *result, GkgError *error);

#endif
