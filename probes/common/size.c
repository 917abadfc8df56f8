#include "common/size.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

static const char *const binary_units[] = {"B",   "KiB", "MiB", "GiB",
                                           "TiB", "PiB", "EiB"};
static const char digits[] = "0123456789";

enum { USUAL_DECIMALS = 2, MOST_DECIMALS = 4 };

static bool is_letter(char found, char capital) {
  return found == capital || found == capital - 'A' + 'a';
}

/// The bytes in `unit`, or 0 if it is none.
static uint64_t unit_bytes(const char *unit) {
  if (is_letter(unit[0], 'B') && !unit[1]) {
    return 1;
  }
  uint64_t binary = 1;
  uint64_t decimal = 1;
  for (const char *prefix = "KMGTP"; *prefix; ++prefix) {
    binary *= 1024;
    decimal *= 1000;
    if (is_letter(unit[0], *prefix)) {
      const bool has_i = is_letter(unit[1], 'I');
      const bool has_b = is_letter(unit[1 + has_i], 'B');
      if (unit[1 + has_i + has_b]) {
        return 0;
      }
      return has_b && !has_i ? decimal : binary;
    }
  }
  return 0;
}

/// 0.`fraction` × `unit`, rounded up. Long multiplication keeps it exact.
static uint64_t scale_fraction(const char *fraction, size_t length,
                               uint64_t unit) {
  uint64_t carry = 0;
  bool inexact = false;
  while (length--) {
    carry += (uint64_t)(fraction[length] - '0') * unit;
    inexact |= carry % 10 != 0;
    carry /= 10;
  }
  return carry + inexact;
}

static bool scale_whole(const char *whole, size_t length, uint64_t unit,
                        uint64_t *bytes) {
  uint64_t number = 0;
  for (size_t i = 0; i < length; ++i) {
    if (__builtin_mul_overflow(number, 10, &number) ||
        __builtin_add_overflow(number, whole[i] - '0', &number)) {
      return false;
    }
  }
  return !__builtin_mul_overflow(number, unit, bytes);
}

static GkgStatus refuse(const char *text, bool is_number, GkgError *error) {
  if (is_number) {
    gkg_error_set(error, GKG_BAD_INPUT, "the size \"%s\" has no unit", text);
    if (strcspn(text, ".") > 7) { // Only bytes run to so many digits.
      gkg_error_help(error, "write one, as in %.24sB", text);
    } else {
      gkg_error_help(error, "write one, as in %.24sGiB, %.24sMiB or %.24sB",
                     text, text, text);
    }
  } else {
    gkg_error_set(error, GKG_BAD_INPUT, "\"%.80s\" is not a size", text);
    gkg_error_help(error,
                   "%s, such as 512MiB, 1.5GiB or 40GB; G, Gi and GiB are "
                   "binary and GB is decimal",
                   strchr(text, ',') ? "write a number without commas"
                                     : "write a number and a unit");
  }
  return GKG_BAD_INPUT;
}

GkgStatus gkg_size_parse(const char *text, uint64_t *bytes, GkgError *error) {
  const size_t whole_length = strspn(text, digits);
  const char *fraction = text + whole_length + (text[whole_length] == '.');
  const size_t fraction_length = strspn(fraction, digits);
  const char *unit_name = fraction + fraction_length;
  unit_name += strspn(unit_name, " ");
  const bool has_number = whole_length + fraction_length > 0;
  const uint64_t unit = unit_bytes(unit_name);
  if (!has_number || !unit) {
    return refuse(text, has_number && !*unit_name, error);
  }
  uint64_t total = 0;
  if (!scale_whole(text, whole_length, unit, &total) ||
      __builtin_add_overflow(
          total, scale_fraction(fraction, fraction_length, unit), &total) ||
      total > INT64_MAX) {
    return GKG_FAIL(error, GKG_BAD_INPUT,
                    "the size \"%.80s\" is too large: the limit is 8 EiB",
                    text);
  }
  *bytes = total;
  return GKG_OK;
}

/// Rounding down keeps sizes in order, and never shows more than there is.
static GkgSizeText with_decimals(uint64_t bytes, int decimals) {
  unsigned power = 0;
  while (power + 1 < GKG_COUNT(binary_units) && bytes >> (10 * (power + 1))) {
    ++power;
  }
  const unsigned shift = 10 * power;
  const uint64_t mask = ((uint64_t)1 << shift) - 1;
  GkgSizeText size;
  size_t end = (size_t)snprintf(size.text, sizeof size.text, "%" PRIu64 ".",
                                bytes >> shift);
  for (uint64_t rest = bytes & mask; decimals--; rest &= mask) {
    rest *= 10;
    size.text[end++] = digits[rest >> shift];
  }
  while (size.text[end - 1] == '0') {
    --end;
  }
  end -= size.text[end - 1] == '.';
  snprintf(size.text + end, sizeof size.text - end, " %s", binary_units[power]);
  return size;
}

GkgSizeText gkg_size_text(uint64_t bytes) {
  return with_decimals(bytes, USUAL_DECIMALS);
}

GkgSizeText gkg_size_text_beside(uint64_t bytes, uint64_t other) {
  GkgSizeText size;
  for (int decimals = USUAL_DECIMALS; decimals <= MOST_DECIMALS; ++decimals) {
    size = with_decimals(bytes, decimals);
    if (bytes == other ||
        strcmp(size.text, with_decimals(other, decimals).text) != 0) {
      return size;
    }
  }
  snprintf(size.text, sizeof size.text, "%" PRIu64 " B", bytes);
  return size;
}

GkgSizeText gkg_size_argument(uint64_t bytes) {
  unsigned power = 0;
  // Under a thousandth is lost with each unit that is not exact.
  while (bytes && power + 2 < GKG_COUNT(binary_units) &&
         (bytes % 1024 == 0 || bytes >= 1024 * (uint64_t)1024)) {
    bytes /= 1024;
    ++power;
  }
  GkgSizeText size;
  snprintf(size.text, sizeof size.text, "%" PRIu64 "%s", bytes,
           binary_units[power]);
  return size;
}
