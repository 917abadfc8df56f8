#include "common/xml.h"

#include "base/buffer.h"

#include <expat.h>
#include <string.h>

enum { DEEPEST = 64 };

typedef struct {
  XML_Parser parser;
  GkgArena *arena;
  uint32_t first_line;
  GkgXml *root, *open;
  GkgXml *closed; ///< The latest child of `open`, if it has one.
  GkgBuffer text;
  size_t taken; ///< The root's length, once it is closed.
  unsigned depth;
  bool exhausted;
} Builder;

static uint32_t current_line(const Builder *builder) {
  return builder->first_line - 1 +
         (uint32_t)XML_GetCurrentLineNumber(builder->parser);
}

static void run_out(Builder *builder) {
  builder->exhausted = true;
  XML_StopParser(builder->parser, XML_FALSE);
}

static const char *keep(Builder *builder, const char *text, size_t length) {
  const char *copy = gkg_arena_copy(builder->arena, text, length);
  if (!copy) {
    run_out(builder);
  }
  return copy;
}

static void open_element(void *context, const char *name,
                         const char **attributes) {
  Builder *builder = context;
  if (++builder->depth > DEEPEST) {
    XML_StopParser(builder->parser, XML_FALSE);
    return;
  }
  GkgXml *element = GKG_NEW(builder->arena, GkgXml, 1);
  if (!element) {
    run_out(builder);
    return;
  }
  *element = (GkgXml){.name = keep(builder, name, strlen(name)),
                      .text = "",
                      .line = current_line(builder),
                      .parent = builder->open};
  for (; *attributes; attributes += 2) {
    if (strcmp(attributes[0], "id") == 0) {
      element->id = keep(builder, attributes[1], strlen(attributes[1]));
    }
  }
  if (builder->closed) {
    builder->closed->next = element;
  } else if (builder->open) {
    builder->open->first_child = element;
  } else {
    builder->root = element;
  }
  builder->open = element;
  builder->closed = NULL;
  gkg_buffer_truncate(&builder->text, 0);
}

static const char *keep_trimmed(Builder *builder) {
  static const char space[] = " \t\r\n";
  if (builder->text.failed) {
    run_out(builder);
  }
  const char *text = gkg_buffer_text(&builder->text);
  text += strspn(text, space);
  size_t length = strlen(text);
  while (length > 0 && strchr(space, text[length - 1])) {
    --length;
  }
  return keep(builder, text, length);
}

static void close_element(void *context, const char *name) {
  (void)name;
  Builder *builder = context;
  if (builder->exhausted || builder->depth > DEEPEST) {
    return;
  }
  --builder->depth;
  GkgXml *element = builder->open;
  if (!element->first_child) {
    element->text = keep_trimmed(builder);
  }
  builder->closed = element;
  builder->open = element->parent;
  if (!builder->open) {
    builder->taken = (size_t)XML_GetCurrentByteIndex(builder->parser) +
                     (size_t)XML_GetCurrentByteCount(builder->parser);
    XML_StopParser(builder->parser, XML_FALSE);
  }
}

static void add_text(void *context, const char *text, int length) {
  Builder *builder = context;
  if (!builder->closed) {
    gkg_buffer_add(&builder->text, text, (size_t)length);
  }
}

// Expat copies what it is given, so a long log goes in a piece at a time.
// False when the parser stopped before the text ended.
static bool feed(XML_Parser parser, const GkgXmlCursor *cursor) {
  enum { PIECE = 1 << 16 };
  for (const char *at = cursor->at; at < cursor->end;) {
    const int size = cursor->end - at < PIECE ? (int)(cursor->end - at) : PIECE;
    if (XML_Parse(parser, at, size, at + size == cursor->end) !=
        XML_STATUS_OK) {
      return false;
    }
    at += size;
  }
  return true;
}

static GkgStatus describe_failure(const Builder *builder, bool fed,
                                  GkgError *error) {
  const enum XML_Error code = XML_GetErrorCode(builder->parser);
  if (builder->exhausted || code == XML_ERROR_NO_MEMORY) {
    return GKG_OUT_OF_MEMORY(error);
  }
  const bool cut = fed || code == XML_ERROR_NO_ELEMENTS ||
                   code == XML_ERROR_UNCLOSED_TOKEN ||
                   code == XML_ERROR_PARTIAL_CHAR;
  const char *inside = builder->open ? builder->open->name : "the first tag";
  if (builder->depth > DEEPEST) {
    gkg_error_set(error, GKG_BAD_INPUT, "the XML is nested more than %d deep",
                  DEEPEST);
  } else if (cut) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "the file is cut short: it ends inside %s", inside);
  } else {
    gkg_error_set(error, GKG_BAD_INPUT, "bad XML inside %s: %s", inside,
                  XML_ErrorString(code));
  }
  gkg_error_at(error, NULL, current_line(builder));
  return cut ? GKG_STOP : GKG_BAD_INPUT;
}

GkgStatus gkg_xml_read(GkgXmlCursor *cursor, GkgArena *arena,
                       const GkgXml **root, GkgError *error) {
  Builder builder = {.parser = XML_ParserCreate("UTF-8"),
                     .arena = arena,
                     .first_line = cursor->line};
  if (!builder.parser) {
    return GKG_OUT_OF_MEMORY(error);
  }
  XML_SetUserData(builder.parser, &builder);
  XML_SetElementHandler(builder.parser, open_element, close_element);
  XML_SetCharacterDataHandler(builder.parser, add_text);
  const bool fed = feed(builder.parser, cursor);
  GkgStatus status = GKG_OK;
  if (builder.taken && !builder.exhausted) {
    *root = builder.root;
    gkg_xml_advance(cursor, cursor->at + builder.taken);
  } else {
    status = describe_failure(&builder, fed, error);
  }
  gkg_buffer_free(&builder.text);
  XML_ParserFree(builder.parser);
  return status;
}

void gkg_xml_advance(GkgXmlCursor *cursor, const char *to) {
  for (const char *at = cursor->at; at < to; ++at) {
    cursor->line += *at == '\n' ||
                    (*at == '\r' && (at + 1 == cursor->end || at[1] != '\n'));
  }
  cursor->at = to;
}

const GkgXml *gkg_xml_find(const GkgXml *element, const char *path) {
  while (element && *path) {
    const size_t length = strcspn(path, "/");
    element = element->first_child;
    while (element && (strncmp(element->name, path, length) != 0 ||
                       element->name[length] != '\0')) {
      element = element->next;
    }
    path += length + (path[length] == '/');
  }
  return element;
}

const GkgXml *gkg_xml_following(const GkgXml *element, const GkgXml *top) {
  if (element->first_child) {
    return element->first_child;
  }
  while (element != top && !element->next) {
    element = element->parent;
  }
  return element == top ? NULL : element->next;
}
