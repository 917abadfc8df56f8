// JSON and YAML as one kind of tree, whose items know their lines.
#ifndef GKG_COMMON_DOCUMENT_H
#define GKG_COMMON_DOCUMENT_H

#include "base/arena.h"
#include "base/status.h"

enum { GKG_DOCUMENT_MAX_DEPTH = 64 };

typedef enum {
  GKG_ITEM_NULL,
  GKG_ITEM_SCALAR, ///< A string, number or boolean, as `text`.
  GKG_ITEM_LIST,
  GKG_ITEM_MAP,
} GkgItemKind;

typedef struct GkgItem {
  GkgItemKind kind;
  uint32_t line;   ///< Of the key, if there is one.
  const char *key; ///< For a member of a map.
  const char *text;
  const struct GkgItem *first; ///< The first member of a list or map.
  const struct GkgItem *next;
} GkgItem;

typedef struct {
  const char *text; ///< UTF-8, ending in NUL.
  size_t length;
  const char *name;      ///< For errors.
  GkgArena *arena;       ///< Holds the tree.
  uint32_t lines_before; ///< For JSON that starts partway through a file.
} GkgDocumentInput;

/// Reads one JSON value. A key that is given twice is refused.
GKG_NODISCARD GkgStatus gkg_json_read(const GkgDocumentInput *input,
                                      const GkgItem **root, GkgError *error);

/// Reads YAML. `*root` is the first document that is not empty, or NULL, and
/// the others follow it. A key that is given twice is kept twice. What aliases
/// would expand to is bounded, so the tree is safe to walk.
GKG_NODISCARD GkgStatus gkg_yaml_read(const GkgDocumentInput *input,
                                      const GkgItem **root, GkgError *error);

/// The first member of `map` with this key, or NULL.
const GkgItem *gkg_item_find(const GkgItem *map, const char *key);

#endif
