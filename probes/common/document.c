#include "common/document.h"

#include <string.h>

const GkgItem *gkg_item_find(const GkgItem *map, const char *key) {
  const GkgItem *member = map->kind == GKG_ITEM_MAP ? map->first : NULL;
  while (member && strcmp(member->key, key) != 0) {
    member = member->next;
  }
  return member;
}
