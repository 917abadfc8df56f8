#include "common/nearest.h"

#include "base/caseless.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST = sizeof((GkgNearest){0}).word - 1 };

static size_t least(size_t left, size_t right) {
  return left < right ? left : right;
}

static bool alike(char left, char right) {
  return gkg_lower((unsigned char)left) == gkg_lower((unsigned char)right);
}

/// Counts insertions, deletions, substitutions and swaps of neighbours.
static size_t edit_distance(const char *from, size_t rows, const char *to,
                            size_t columns) {
  unsigned char cost[LONGEST + 1][LONGEST + 1] = {{0}};
  for (size_t i = 0; i <= rows; ++i) {
    for (size_t j = 0; j <= columns; ++j) {
      size_t best = i + j;
      if (i && j) {
        best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                     cost[i - 1][j - 1] + !alike(from[i - 1], to[j - 1]));
      }
      if (i > 1 && j > 1 && alike(from[i - 1], to[j - 2]) &&
          alike(from[i - 2], to[j - 1])) {
        best = least(best, cost[i - 2][j - 2] + 1U);
      }
      cost[i][j] = (unsigned char)best;
    }
  }
  return cost[rows][columns];
}

void gkg_nearest_offer(GkgNearest *nearest, const char *word) {
  const size_t typed = strlen(nearest->typed);
  const size_t length = strlen(word);
  if (!typed || typed > LONGEST || length > LONGEST) {
    return;
  }
  const size_t distance = edit_distance(nearest->typed, typed, word, length);
  const bool is_part = typed >= 3 && gkg_caseless_find(word, nearest->typed);
  const bool is_near = distance <= (length + 1) / 3 || is_part;
  if (is_near && (!nearest->word[0] || distance < nearest->distance)) {
    snprintf(nearest->word, sizeof nearest->word, "%s", word);
    nearest->distance = distance;
  }
}
