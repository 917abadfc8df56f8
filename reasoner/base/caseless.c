#include "base/caseless.h"

#include <stdint.h>
#include <string.h>

int gkg_caseless_compare_n(const char *left, const char *right, size_t most) {
  for (size_t i = 0; i < most; ++i) {
    const int order =
        gkg_lower((uint8_t)left[i]) - gkg_lower((uint8_t)right[i]);
    if (order || !left[i]) {
      return order;
    }
  }
  return 0;
}

int gkg_caseless_compare(const char *left, const char *right) {
  return gkg_caseless_compare_n(left, right, SIZE_MAX);
}

char *gkg_caseless_find(const char *text, const char *part) {
  const size_t length = strlen(part);
  for (; gkg_caseless_compare_n(text, part, length) != 0; ++text) {
    if (!*text) {
      return NULL;
    }
  }
  return (char *)text;
}
