// The values of numeric literals: exact integers and decimals of any length,
// floats and doubles.
#ifndef GKG_STORE_NUMBER_H
#define GKG_STORE_NUMBER_H

#include "store/terms.h"

enum {
  /// The most digits, and decimal places, that a coefficient holds.
  GKG_NUMBER_SHORT_DIGITS = 37,
  /// The most digits that arithmetic takes or gives.
  GKG_NUMBER_MAX_DIGITS = 2000,
};

/// Each type is promoted to those after it.
typedef enum {
  GKG_NUMBER_NONE, ///< Ill-typed, or the result of an undefined operation.
  GKG_NUMBER_INTEGER,
  GKG_NUMBER_DECIMAL,
  GKG_NUMBER_FLOAT,
  GKG_NUMBER_DOUBLE,
} GkgNumberType;

/// An exact number is `coefficient` / 10^`scale` if that fits, and otherwise
/// the text it borrows. Either way it owns nothing.
typedef struct {
  union {
    __int128_t coefficient;
    double real; ///< Also holds a float.
  };
  const char *long_text; ///< NULL unless too long for a coefficient.
  uint32_t long_length;
  uint8_t scale;
  uint8_t type; ///< A GkgNumberType.
} GkgNumber;

static inline GkgNumber gkg_number_integer(int64_t value) {
  return (GkgNumber){.coefficient = value, .type = GKG_NUMBER_INTEGER};
}

static inline GkgNumber gkg_number_real(double value, GkgNumberType type) {
  return (GkgNumber){.real = type == GKG_NUMBER_FLOAT ? (float)value : value,
                     .type = (uint8_t)type};
}

static inline bool gkg_number_is_real(const GkgNumber *number) {
  return number->type >= GKG_NUMBER_FLOAT;
}

/// An integer that fits 64 bits.
static inline bool gkg_number_is_word(const GkgNumber *number) {
  return number->type == GKG_NUMBER_INTEGER && !number->long_text &&
         number->coefficient == (int64_t)number->coefficient;
}

/// GKG_NUMBER_NONE for a datatype that is not numeric.
GkgNumberType gkg_number_type(GkgTerm datatype);

GkgTerm gkg_number_datatype(GkgNumberType type);

/// Reads a lexical form of `type`, which must outlive the result.
GkgNumber gkg_number_parse(const char *text, size_t length, GkgNumberType type);

/// The value of a term, if it is valid for a numeric datatype.
GkgNumber gkg_number_of_term(const GkgTermData *data);

/// Appends the canonical form: 1, 1.0 or 1.0E0.
void gkg_number_write(GkgBuffer *out, const GkgNumber *number);

/// Appends the form that a cast to xsd:string gives: 1, 1.5 or 1.0E6.
void gkg_number_write_plain(GkgBuffer *out, const GkgNumber *number);

/// Appends a finite number without an exponent or a needless point.
void gkg_number_write_decimal(GkgBuffer *out, const GkgNumber *number);

/// The nearest value of `type`, which is float or double.
double gkg_number_to_real(const GkgNumber *number, GkgNumberType type);

/// Neither zero nor NaN.
bool gkg_number_is_true(const GkgNumber *number);

enum { GKG_UNORDERED = 2 };

/// -1, 0 or 1 after promotion, or GKG_UNORDERED if either is NaN.
int gkg_number_compare(const GkgNumber *left, const GkgNumber *right);

/// Multiplies by 10^`places`; false if that would not fit a coefficient.
bool gkg_coefficient_shift(__int128_t *coefficient, int places);

#endif
