#include "store/sum.h"

#include "store/arithmetic.h"

#include <float.h>
#include <gmp.h>
#include <math.h>

/// Every finite double is a 53-bit integer times a power of two this large.
enum { LEAST_EXPONENT = DBL_MIN_EXP - 2 * DBL_MANT_DIG };

typedef struct GkgRealSum {
  mpz_t finite; ///< In units of 2^LEAST_EXPONENT.
  mpz_t addend;
  double others; ///< The sum of the infinities and NaNs.
  GkgNumberType type;
} RealSum;

static GkgStatus add_real(GkgSum *sum, const GkgNumber *number,
                          GkgError *error) {
  if (!sum->reals) {
    sum->reals = calloc(1, sizeof *sum->reals);
    if (!sum->reals) {
      return GKG_OUT_OF_MEMORY(error);
    }
    mpz_inits(sum->reals->finite, sum->reals->addend, NULL);
  }
  RealSum *reals = sum->reals;
  reals->type = number->type > reals->type ? number->type : reals->type;
  if (!isfinite(number->real)) {
    reals->others += number->real;
    return GKG_OK;
  }
  int exponent = 0;
  mpz_set_si(reals->addend, (long)(frexp(number->real, &exponent) * 0x1p53));
  mpz_mul_2exp(reals->addend, reals->addend,
               (mp_bitcnt_t)(exponent - DBL_MANT_DIG - LEAST_EXPONENT));
  mpz_add(reals->finite, reals->finite, reals->addend);
  return GKG_OK;
}

GkgStatus gkg_sum_add(GkgSum *sum, const GkgNumber *number, GkgArena *scratch,
                      GkgError *error) {
  if (gkg_number_is_real(number)) {
    return add_real(sum, number, error);
  }
  GKG_TRY(gkg_number_calculate(GKG_ARITHMETIC_ADD, &sum->exact, number, scratch,
                               &sum->exact, error));
  if (sum->exact.long_text) {
    gkg_buffer_truncate(&sum->long_text, 0);
    gkg_buffer_add(&sum->long_text, sum->exact.long_text,
                   sum->exact.long_length);
    sum->exact.long_text = sum->long_text.data;
  }
  return gkg_buffer_status(&sum->long_text, error);
}

static GkgNumber round_reals(const RealSum *reals) {
  // GMP truncates. Converting the top bits, with the lowest set if any were
  // dropped, rounds to the nearest.
  enum { KEPT_BITS = 62 };
  const size_t bits = mpz_sizeinbase(reals->finite, 2);
  const size_t dropped = bits > KEPT_BITS ? bits - KEPT_BITS : 0;
  mpz_t top;
  mpz_init(top);
  mpz_tdiv_q_2exp(top, reals->finite, dropped);
  const uint64_t kept =
      mpz_get_ui(top) | !mpz_divisible_2exp_p(reals->finite, dropped);
  mpz_clear(top);
  const double size =
      ldexp(reals->type == GKG_NUMBER_FLOAT ? (float)kept : (double)kept,
            (int)dropped + LEAST_EXPONENT);
  return gkg_number_real(isfinite(reals->others)
                             ? copysign(size, mpz_sgn(reals->finite))
                             : reals->others,
                         reals->type);
}

GkgStatus gkg_sum_total(const GkgSum *sum, int64_t extra, GkgArena *arena,
                        GkgNumber *total, GkgError *error) {
  const GkgNumber more = gkg_number_integer(extra);
  GKG_TRY(gkg_number_calculate(GKG_ARITHMETIC_ADD, &sum->exact, &more, arena,
                               total, error));
  if (!sum->reals) {
    return GKG_OK;
  }
  const GkgNumber reals = round_reals(sum->reals);
  return gkg_number_calculate(GKG_ARITHMETIC_ADD, total, &reals, arena, total,
                              error);
}

void gkg_sum_free(GkgSum *sum) {
  if (sum->reals) {
    mpz_clears(sum->reals->finite, sum->reals->addend, NULL);
    free(sum->reals);
  }
  gkg_buffer_free(&sum->long_text);
  *sum = (GkgSum){0};
}
