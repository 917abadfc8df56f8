// Builds the tree from libyaml's events, so that depth is bounded as it reads.
#include "common/document.h"

#include "base/vector.h"

#include <string.h>
#include <yaml.h>

enum { MAX_ANCHORS = 1000, MAX_ALIASED_ITEMS = 100000 };

/// An item, with its size and height once aliases are expanded.
typedef struct {
  GkgItem *item;
  size_t size;
  unsigned height;
} Tree;

typedef struct {
  const char *name;
  Tree tree;
} Anchor;

typedef struct {
  const GkgDocumentInput *input;
  yaml_parser_t parser;
  yaml_event_t event;
  GKG_VECTOR(Anchor) anchors;
  size_t aliased_items;
  GkgError *error;
} Reader;

static GkgStatus refuse_at(const Reader *reader, size_t line,
                           const char *problem) {
  gkg_error_set(reader->error, GKG_BAD_INPUT, "this YAML cannot be read: %s",
                problem);
  gkg_error_at(reader->error, reader->input->name, (uint32_t)line + 1);
  return GKG_BAD_INPUT;
}

static GkgStatus refuse(const Reader *reader, const char *problem) {
  return refuse_at(reader, reader->event.start_mark.line, problem);
}

static GkgStatus refuse_excess(const Reader *reader, const char *problem,
                               int most, const char *help) {
  char text[128];
  snprintf(text, sizeof text, "%s; the limit is %d", problem, most);
  const GkgStatus status = refuse(reader, text);
  gkg_error_help(reader->error, "%s", help);
  return status;
}

static GkgStatus advance(Reader *reader) {
  yaml_parser_t *parser = &reader->parser;
  yaml_event_delete(&reader->event);
  if (yaml_parser_parse(parser, &reader->event)) {
    return GKG_OK;
  }
  if (parser->error == YAML_MEMORY_ERROR) {
    return GKG_OUT_OF_MEMORY(reader->error);
  }
  // A key without its colon is noticed only on a later line.
  const bool lacks_colon = strstr(parser->problem, "expected ':'") != NULL;
  const GkgStatus status = refuse_at(
      reader, (lacks_colon ? parser->context_mark : parser->problem_mark).line,
      parser->problem);
  if (parser->error == YAML_READER_ERROR) {
    gkg_error_point(reader->error, reader->input->text, reader->input->length,
                    parser->problem_offset);
  }
  gkg_error_help(reader->error,
                 "write one `key: value` a line, and indent with spaces");
  return status;
}

static GkgStatus copy_text(Reader *reader, const yaml_char_t *text,
                           const char **copy) {
  *copy =
      gkg_arena_copy(reader->input->arena, text, strlen((const char *)text));
  return *copy ? GKG_OK : GKG_OUT_OF_MEMORY(reader->error);
}

static GkgStatus read_scalar(Reader *reader, GkgItem *item) {
  static const char *const nulls[] = {"", "~", "null", "Null", "NULL"};
  const yaml_event_t *event = &reader->event;
  GKG_TRY(copy_text(reader, event->data.scalar.value, &item->text));
  if (strlen(item->text) != event->data.scalar.length) {
    return refuse(reader, "a value holds a NUL character");
  }
  item->kind = GKG_ITEM_SCALAR;
  for (size_t i = 0; i < GKG_COUNT(nulls); ++i) {
    if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        strcmp(item->text, nulls[i]) == 0) {
      item->kind = GKG_ITEM_NULL;
    }
  }
  return GKG_OK;
}

/// An anchor counts only once its item is complete, so there are no cycles.
static GkgStatus read_alias(Reader *reader, Tree *tree) {
  const char *name = (const char *)reader->event.data.alias.anchor;
  for (size_t i = reader->anchors.count; i--;) {
    const Tree *target = &reader->anchors.items[i].tree;
    if (strcmp(reader->anchors.items[i].name, name) != 0) {
      continue;
    }
    tree->item->kind = target->item->kind;
    tree->item->text = target->item->text;
    tree->item->first = target->item->first;
    tree->size = target->size;
    tree->height = target->height;
    reader->aliased_items += target->size;
    return reader->aliased_items <= MAX_ALIASED_ITEMS
               ? GKG_OK
               : refuse_excess(reader, "its aliases expand to too many items",
                               MAX_ALIASED_ITEMS,
                               "avoid aliases of items that hold aliases");
  }
  return refuse(reader, "an alias names no earlier, complete anchor");
}

static GkgStatus read_tree(Reader *reader, unsigned depth, Tree *tree);

/// Reads a member of `parent`, and its key first if that is a map.
static GkgStatus read_member(Reader *reader, const GkgItem *parent,
                             unsigned depth, Tree *member) {
  GKG_TRY(read_tree(reader, depth, member));
  if (parent->kind == GKG_ITEM_MAP) {
    const GkgItem *key = member->item;
    if (!key->text) {
      return refuse_at(reader, key->line - 1, "a key is not plain text");
    }
    GKG_TRY(advance(reader));
    GKG_TRY(read_tree(reader, depth, member));
    member->item->key = key->text;
    member->item->line = key->line;
  }
  return GKG_OK;
}

static GkgStatus read_members(Reader *reader, unsigned depth, Tree *tree) {
  const GkgItem **link = &tree->item->first;
  GKG_TRY(advance(reader));
  while (reader->event.type != YAML_SEQUENCE_END_EVENT &&
         reader->event.type != YAML_MAPPING_END_EVENT) {
    Tree member;
    GKG_TRY(read_member(reader, tree->item, depth + 1, &member));
    *link = member.item;
    link = &member.item->next;
    tree->size += member.size;
    if (member.height >= tree->height) {
      tree->height = member.height + 1;
    }
    GKG_TRY(advance(reader));
  }
  return GKG_OK;
}

static const yaml_char_t *anchor_of(const yaml_event_t *event) {
  switch (event->type) {
  case YAML_SCALAR_EVENT:
    return event->data.scalar.anchor;
  case YAML_SEQUENCE_START_EVENT:
    return event->data.sequence_start.anchor;
  case YAML_MAPPING_START_EVENT:
    return event->data.mapping_start.anchor;
  default:
    return NULL;
  }
}

static GkgStatus check_depth(const Reader *reader, unsigned depth) {
  return depth <= GKG_DOCUMENT_MAX_DEPTH
             ? GKG_OK
             : refuse_excess(
                   reader, "it is nested too deeply", GKG_DOCUMENT_MAX_DEPTH,
                   "leave out the deepest part, and check the indentation");
}

/// Reads the item that starts at the current event, and stops on its last.
static GkgStatus read_tree(Reader *reader, unsigned depth, Tree *tree) {
  const yaml_event_type_t type = reader->event.type;
  Anchor anchor = {0};
  *tree = (Tree){GKG_NEW(reader->input->arena, GkgItem, 1), 1, 0};
  if (!tree->item) {
    return GKG_OUT_OF_MEMORY(reader->error);
  }
  tree->item->line = (uint32_t)reader->event.start_mark.line + 1;
  GKG_TRY(check_depth(reader, depth));
  if (anchor_of(&reader->event)) {
    GKG_TRY(copy_text(reader, anchor_of(&reader->event), &anchor.name));
  }
  if (type == YAML_ALIAS_EVENT) {
    GKG_TRY(read_alias(reader, tree));
    return check_depth(reader, depth + tree->height);
  }
  tree->item->kind =
      type == YAML_MAPPING_START_EVENT ? GKG_ITEM_MAP : GKG_ITEM_LIST;
  GKG_TRY(type == YAML_SCALAR_EVENT ? read_scalar(reader, tree->item)
                                    : read_members(reader, depth, tree));
  if (!anchor.name) {
    return GKG_OK;
  }
  anchor.tree = *tree;
  return reader->anchors.count < MAX_ANCHORS
             ? GKG_PUSH(reader->anchors, reader->error, anchor)
             : refuse_excess(reader, "it has too many anchors", MAX_ANCHORS,
                             "remove the anchors that no alias uses");
}

static GkgStatus read_documents(Reader *reader, const GkgItem **link) {
  while (reader->event.type != YAML_STREAM_END_EVENT) {
    const bool starts = reader->event.type == YAML_DOCUMENT_START_EVENT;
    GKG_TRY(advance(reader));
    if (starts) {
      Tree tree;
      reader->anchors.count = 0;
      GKG_TRY(read_tree(reader, 0, &tree));
      if (tree.item->kind != GKG_ITEM_NULL) {
        *link = tree.item;
        link = &tree.item->next;
      }
    }
  }
  return GKG_OK;
}

GkgStatus gkg_yaml_read(const GkgDocumentInput *input, const GkgItem **root,
                        GkgError *error) {
  Reader reader = {.input = input, .error = error};
  *root = NULL;
  if (!yaml_parser_initialize(&reader.parser)) {
    return GKG_OUT_OF_MEMORY(error);
  }
  yaml_parser_set_input_string(
      &reader.parser, (const unsigned char *)input->text, input->length);
  const GkgStatus status = read_documents(&reader, root);
  yaml_event_delete(&reader.event);
  yaml_parser_delete(&reader.parser);
  free(reader.anchors.items);
  return status;
}
