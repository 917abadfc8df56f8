#include "common/visible.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t gkg_visible_count(const char *list, size_t devices) {
  uint64_t taken = 0;
  size_t shown = 0;
  while (*(list += strspn(list, " "))) {
    if (*list >= '0' && *list <= '9') {
      const size_t index = strtoul(list, NULL, 10);
      const uint64_t bit = index < 64 ? 1ULL << index : 0;
      if (index >= devices || (taken & bit)) {
        break;
      }
      taken |= bit;
    } else if (strncmp(list, "GPU-", 4) != 0 && strncmp(list, "MIG-", 4) != 0) {
      break;
    }
    ++shown;
    list += strcspn(list, ",");
    list += *list == ',';
  }
  return shown;
}
