// XML as a tree of elements, for reports that hold values in leaves.
#ifndef GKG_COMMON_XML_H
#define GKG_COMMON_XML_H

#include "base/arena.h"
#include "base/status.h"

typedef struct GkgXml GkgXml;
struct GkgXml {
  const char *name;
  const char *text; ///< Trimmed. Empty when the element has children.
  const char *id;   ///< The attribute of that name, or NULL.
  uint32_t line;
  GkgXml *parent, *first_child, *next;
};

/// A place in UTF-8 text.
typedef struct {
  const char *at, *end;
  uint32_t line;
} GkgXmlCursor;

/// Moves `cursor` forward to `to`, counting lines as XML does.
void gkg_xml_advance(GkgXmlCursor *cursor, const char *to);

/// Reads the element whose start tag is at `cursor` into `arena`, and moves
/// past it. No prologue is read, so there is no DTD to fetch, no entity to
/// expand and no encoding declaration to believe. GKG_STOP, with `error` filled
/// in as bad input, means that the text ended first.
GKG_NODISCARD GkgStatus gkg_xml_read(GkgXmlCursor *cursor, GkgArena *arena,
                                     const GkgXml **root, GkgError *error);

/// The first element at `path`, such as "memory/total", under `element`. NULL
/// when there is none, or when `element` is NULL.
const GkgXml *gkg_xml_find(const GkgXml *element, const char *path);

/// The element after `element` in document order; NULL on leaving `top`.
const GkgXml *gkg_xml_following(const GkgXml *element, const GkgXml *top);

/// Loops over the children of `element`, which may be NULL.
#define GKG_XML_EACH(child, element)                                           \
  for (const GkgXml *(child) = (element) ? (element)->first_child : NULL;      \
       (child); (child) = (child)->next)

#endif
