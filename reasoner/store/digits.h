// Decimal digits as text, and their conversion to and from binary floating
// point, whatever the locale.
#ifndef GKG_STORE_DIGITS_H
#define GKG_STORE_DIGITS_H

#include "base/buffer.h"

/// A decimal of any length. It borrows its text. Zero has no digits.
typedef struct {
  const char *whole; ///< Without leading zeros.
  size_t whole_length;
  const char *fraction; ///< Without trailing zeros.
  size_t fraction_length;
  bool negative;
  bool has_point;
} GkgDigits;

/// Reads the xsd:decimal that starts `text`. Returns its length, 0 for none.
size_t gkg_digits_read(const char *text, size_t length, GkgDigits *digits);

int gkg_digits_compare(const GkgDigits *left, const GkgDigits *right);

/// Appends `digits` × 10^`exponent` without an exponent or needless zeros,
/// except for ".0" after a whole number if `with_point`. `digits` is an integer
/// without leading zeros.
void gkg_digits_write(GkgBuffer *out, const char *digits, int exponent,
                      bool with_point);

/// The double, or with `single` the float, nearest to `digits` × 10^`exponent`.
double gkg_digits_to_real(const GkgDigits *digits, int64_t exponent,
                          bool single);

/// The same for digits that fit a word.
double gkg_real_scale(uint64_t digits, int exponent, bool single);

/// The fewest digits that read back as `real`, which is finite and not zero.
/// Returns the power of ten by which they are multiplied.
int gkg_digits_of_real(double real, bool single, int64_t *digits);

#endif
