#include "io/xml_clean.h"

#include "base/arena.h"
#include "base/ascii.h"
#include "io/scan.h"
#include "store/iri.h"
#include "store/vocabulary.h"

#include <expat.h>

// Expat gives a name as its namespace, local part and prefix, with this
// between.
#define APART "\n"
#define XML_SPACE "http://www.w3.org/XML/1998/namespace"

enum { CHUNK = 1 << 20 };

/// Raptor keeps a tag's length in a byte, and overruns the heap with more.
enum { LONGEST_LANGUAGE = 255 };

/// What an element holds.
typedef enum {
  HOLDS_NODES,
  HOLDS_PROPERTIES,
  HOLDS_OBJECT,  ///< Text, or one node.
  HOLDS_LITERAL, ///< XML that stays as it is.
} Content;

typedef struct {
  const char *base, *language;
  Content content;
  GkgXmlPlace place; ///< Of the element, or of the node that is its object.
  bool takes_no_text, has_text;
} Scope;

typedef struct {
  GkgRdfReader *reader;
  XML_Parser parser;
  GkgStatus status;
  GkgCleanXml *clean;
  GkgBuffer *out;
  GkgBuffer namespaces; ///< The declarations of the coming element.
  GkgBuffer scratch;
  GkgArena texts;
  Scope scopes[GKG_DEEPEST_RDF + 1];
  size_t depth;
} Cleaner;

static size_t offset(const Cleaner *cleaner) {
  const XML_Index index = XML_GetCurrentByteIndex(cleaner->parser);
  return index > 0 ? (size_t)index : 0;
}

/// Stops the parse unless `status` is GKG_OK.
static void check(Cleaner *cleaner, GkgStatus status) {
  if (status != GKG_OK && cleaner->status == GKG_OK) {
    cleaner->status = status;
    XML_StopParser(cleaner->parser, XML_FALSE);
  }
}

static void refuse(Cleaner *cleaner, const char *what) {
  if (cleaner->status == GKG_OK) {
    check(cleaner, gkg_reader_fail(
                       cleaner->reader, offset(cleaner),
                       "write the text in place, or declare it as "
                       "<!ENTITY name \"text\">",
                       "%s is refused, since it could read other files", what));
  }
}

static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_subset) {
  (void)name, (void)has_subset;
  if (system_id || public_id) {
    refuse(context, "an external DTD");
  }
}

// NOLINTNEXTLINE(bugprone-easily-swappable-parameters): Expat's signature.
static void on_entity(void *context, const char *name, int is_parameter,
                      const char *value, int length, const char *base,
                      const char *system_id, const char *public_id,
                      const char *notation) {
  (void)name, (void)length, (void)base, (void)system_id, (void)public_id,
      (void)notation;
  if (is_parameter || !value) {
    refuse(context, is_parameter ? "a parameter entity" : "an external entity");
  }
}

/// Expat calls this at a parameter entity's use, and would then skip the rest
/// of the DOCTYPE in silence.
static int on_not_standalone(void *context) {
  refuse(context, "an external DTD or a parameter entity");
  return XML_STATUS_ERROR;
}

/// Line ends become references too, so that only tags move the line on.
static void add_escaped(GkgBuffer *out, const char *text, size_t length) {
  size_t start = 0;
  for (size_t at = 0; at < length; ++at) {
    const unsigned char byte = (unsigned char)text[at];
    if (byte < ' ' || byte == '<' || byte == '>' || byte == '&' ||
        byte == '"') {
      const char reference[] = {'&', '#', (char)('0' + byte / 10),
                                (char)('0' + byte % 10), ';'};
      gkg_buffer_add(out, text + start, at - start);
      gkg_buffer_add(out, reference, sizeof reference);
      start = at + 1;
    }
  }
  gkg_buffer_add(out, text + start, length - start);
}

static void add_name(GkgBuffer *out, const char *name) {
  const char *local = strchr(name, APART[0]);
  local = local ? local + 1 : name;
  const size_t length = strcspn(local, APART);
  if (local[length]) {
    gkg_buffer_add_text(out, local + length + 1);
    gkg_buffer_add_char(out, ':');
  }
  gkg_buffer_add(out, local, length);
}

/// Whether `name` is RDF's own `local`. Old files leave the namespace out.
static bool is_rdf(const char *name, const char *local) {
  if (gkg_text_starts(name, GKG_NS_RDF APART)) {
    name += strlen(GKG_NS_RDF APART);
    return gkg_text_starts(name, local) &&
           strcspn(name, APART) == strlen(local);
  }
  return strcmp(name, local) == 0;
}

/// Whether Turtle could declare the prefix. XML allows a few more.
static bool suits_turtle(const char *prefix) {
  return !*prefix || (*prefix != '_' && prefix[strlen(prefix) - 1] != '.');
}

static void on_namespace(void *context, const char *prefix, const char *iri) {
  Cleaner *cleaner = context;
  GkgBuffer *out = &cleaner->namespaces;
  prefix = prefix ? prefix : "";
  iri = iri ? iri : "";
  const size_t length = strlen(iri);
  gkg_buffer_printf(out, " xmlns%s%s=\"", *prefix ? ":" : "", prefix);
  add_escaped(out, iri, length);
  gkg_buffer_add_char(out, '"');
  if (cleaner->status == GKG_OK && suits_turtle(prefix) &&
      cleaner->scopes[cleaner->depth].content != HOLDS_LITERAL &&
      gkg_iri_is_absolute(iri, length) &&
      gkg_scan_iri(iri, iri + length) == iri + length) {
    check(cleaner, gkg_reader_declare(cleaner->reader, prefix, iri));
  }
}

/// The result lasts until the next call.
static const char *resolve(Cleaner *cleaner, const char *base,
                           const char *reference) {
  gkg_buffer_truncate(&cleaner->scratch, 0);
  gkg_iri_resolve(&cleaner->scratch, base, reference, strlen(reference));
  return gkg_buffer_text(&cleaner->scratch);
}

static GkgStatus keep(Cleaner *cleaner, const char *text, const char **kept) {
  *kept = gkg_arena_copy(&cleaner->texts, text, strlen(text));
  return *kept ? GKG_OK : GKG_OUT_OF_MEMORY(cleaner->reader->error);
}

static GkgStatus keep_language(Cleaner *cleaner, const char *tag,
                               Scope *scope) {
  if (strlen(tag) > LONGEST_LANGUAGE) {
    return gkg_reader_fail(
        cleaner->reader, offset(cleaner), "write one such as en or pt-BR",
        "this language tag is longer than %d bytes", LONGEST_LANGUAGE);
  }
  return keep(cleaner, tag, &scope->language);
}

/// Raptor drops such text in silence.
static GkgStatus check_text(const Cleaner *cleaner, const Scope *scope) {
  if (!scope->has_text || !scope->takes_no_text) {
    return GKG_OK;
  }
  return gkg_reader_fail(cleaner->reader, offset(cleaner),
                         "put the text in a property element of its own",
                         "bad RDF/XML: this text is the value of no property");
}

static Content content_of(const Cleaner *cleaner, const char *name,
                          const char *parse_type) {
  const Content outer = cleaner->scopes[cleaner->depth - 1].content;
  if (outer == HOLDS_LITERAL) {
    return HOLDS_LITERAL;
  }
  if (outer != HOLDS_PROPERTIES) {
    return cleaner->depth == 1 && is_rdf(name, "RDF") ? HOLDS_NODES
                                                      : HOLDS_PROPERTIES;
  }
  if (!parse_type) {
    return HOLDS_OBJECT;
  }
  if (strcmp(parse_type, "Resource") == 0) {
    return HOLDS_PROPERTIES;
  }
  return strcmp(parse_type, "Collection") == 0 ? HOLDS_NODES : HOLDS_LITERAL;
}

static GkgStatus enter(Cleaner *cleaner, const char *element,
                       const char **attributes) {
  if (cleaner->depth == GKG_DEEPEST_RDF) {
    return gkg_reader_fail(cleaner->reader, offset(cleaner),
                           "describe the inner nodes apart, with rdf:nodeID",
                           "elements nest more than %d deep", GKG_DEEPEST_RDF);
  }
  Scope *outer = &cleaner->scopes[cleaner->depth++];
  Scope *scope = outer + 1;
  const uint32_t line = (uint32_t)XML_GetCurrentLineNumber(cleaner->parser);
  *scope =
      (Scope){outer->base, outer->language, .place = {offset(cleaner), line}};
  const char *parse_type = NULL;
  for (; *attributes; attributes += 2) {
    const char *name = attributes[0];
    const char *value = attributes[1];
    if (gkg_text_starts(name, XML_SPACE APART "base" APART)) {
      GKG_TRY(
          keep(cleaner, resolve(cleaner, scope->base, value), &scope->base));
    } else if (gkg_text_starts(name, XML_SPACE APART "lang" APART)) {
      GKG_TRY(keep_language(cleaner, value, scope));
    } else if (is_rdf(name, "parseType")) {
      parse_type = value;
    } else if (!gkg_text_starts(name, XML_SPACE) && !is_rdf(name, "ID") &&
               !is_rdf(name, "datatype")) {
      scope->takes_no_text = true;
    }
  }
  scope->content = content_of(cleaner, element, parse_type);
  if (scope->content != HOLDS_OBJECT) {
    scope->takes_no_text = scope->content != HOLDS_LITERAL;
  }
  if (outer->content == HOLDS_OBJECT) {
    outer->place = scope->place;
    outer->takes_no_text = true;
  }
  return check_text(cleaner, outer);
}

/// Records where the next line of the output comes from.
static void add_place(Cleaner *cleaner) {
  check(cleaner, GKG_PUSH(cleaner->clean->places, cleaner->reader->error,
                          cleaner->scopes[cleaner->depth].place));
}

static void end_tag(Cleaner *cleaner) {
  gkg_buffer_add_text(cleaner->out, "\n>");
  add_place(cleaner);
}

static void add_attribute(Cleaner *cleaner, const char *name,
                          const char *value) {
  const Scope *scope = &cleaner->scopes[cleaner->depth];
  GkgBuffer *out = cleaner->out;
  gkg_buffer_add_char(out, ' ');
  add_name(out, name);
  gkg_buffer_add_text(out, "=\"");
  if (scope[-1].content != HOLDS_LITERAL) {
    if (is_rdf(name, "about") || is_rdf(name, "resource") ||
        is_rdf(name, "datatype") || is_rdf(name, "type")) {
      gkg_buffer_add_text(out, GKG_XML_IRI_MARK);
      value = resolve(cleaner, scope->base, value);
    } else if (gkg_text_starts(name, XML_SPACE APART "base" APART)) {
      value = scope->base;
    } else if (*scope->language && !gkg_text_starts(name, XML_SPACE) &&
               !is_rdf(name, "ID") && !is_rdf(name, "nodeID") &&
               !is_rdf(name, "bagID") && !is_rdf(name, "parseType")) {
      gkg_buffer_add_text(out, GKG_XML_LANGUAGE_MARK);
      add_escaped(out, scope->language, strlen(scope->language));
      gkg_buffer_add_char(out, ' ');
    }
  }
  add_escaped(out, value, strlen(value));
  gkg_buffer_add_char(out, '"');
}

static void on_start(void *context, const char *name, const char **attributes) {
  Cleaner *cleaner = context;
  GkgBuffer *out = cleaner->out;
  if (cleaner->status == GKG_OK) {
    check(cleaner, enter(cleaner, name, attributes));
  }
  if (cleaner->status != GKG_OK) {
    return;
  }
  gkg_buffer_add_char(out, '<');
  add_name(out, name);
  gkg_buffer_add(out, cleaner->namespaces.data, cleaner->namespaces.length);
  gkg_buffer_truncate(&cleaner->namespaces, 0);
  for (; *attributes; attributes += 2) {
    add_attribute(cleaner, attributes[0], attributes[1]);
  }
  end_tag(cleaner);
}

static void on_end(void *context, const char *name) {
  Cleaner *cleaner = context;
  if (cleaner->status == GKG_OK) {
    gkg_buffer_add_text(cleaner->out, "</");
    add_name(cleaner->out, name);
    end_tag(cleaner);
    --cleaner->depth;
  }
}

static void on_text(void *context, const char *text, int length) {
  Cleaner *cleaner = context;
  Scope *scope = &cleaner->scopes[cleaner->depth];
  for (int i = 0; i < length && !scope->has_text; ++i) {
    scope->has_text = (unsigned char)text[i] > ' ';
  }
  if (cleaner->status == GKG_OK) {
    check(cleaner, check_text(cleaner, scope));
  }
  if (!scope->takes_no_text) {
    add_escaped(cleaner->out, text, (size_t)length);
  }
}

static void on_comment(void *context, const char *text) {
  Cleaner *cleaner = context;
  if (cleaner->scopes[cleaner->depth].content == HOLDS_LITERAL) {
    gkg_buffer_printf(cleaner->out, "<!--%s-->", text);
    for (; *text; ++text) {
      if (*text == '\n') {
        add_place(cleaner);
      }
    }
  }
}

static GkgStatus parse(Cleaner *cleaner) {
  const GkgRdfInput *input = &cleaner->reader->input;
  XML_Parser parser = cleaner->parser;
  GKG_TRY(GKG_PUSH(cleaner->clean->places, cleaner->reader->error,
                   cleaner->scopes[0].place));
  XML_SetUserData(parser, cleaner);
  XML_SetReturnNSTriplet(parser, 1);
  XML_SetStartDoctypeDeclHandler(parser, on_doctype);
  XML_SetEntityDeclHandler(parser, on_entity);
  XML_SetNotStandaloneHandler(parser, on_not_standalone);
  XML_SetStartNamespaceDeclHandler(parser, on_namespace);
  XML_SetElementHandler(parser, on_start, on_end);
  XML_SetCharacterDataHandler(parser, on_text);
  XML_SetCommentHandler(parser, on_comment);
  for (size_t at = 0; at < input->length; at += CHUNK) {
    const size_t left = input->length - at;
    if (XML_Parse(parser, input->text + at, left < CHUNK ? (int)left : CHUNK,
                  left <= CHUNK) != XML_STATUS_OK) {
      GKG_TRY(cleaner->status);
      const enum XML_Error code = XML_GetErrorCode(parser);
      return code == XML_ERROR_NO_MEMORY
                 ? GKG_OUT_OF_MEMORY(cleaner->reader->error)
                 : gkg_reader_fail(cleaner->reader, offset(cleaner),
                                   "repair the XML here; if the file was cut "
                                   "short, copy it again",
                                   "bad XML: %s", XML_ErrorString(code));
    }
  }
  cleaner->out->failed |= cleaner->namespaces.failed | cleaner->scratch.failed;
  return gkg_buffer_status(cleaner->out, cleaner->reader->error);
}

GkgStatus gkg_xml_clean(GkgRdfReader *reader, GkgCleanXml *clean) {
  // The text is UTF-8 by now, whatever its declaration says.
  Cleaner cleaner = {.reader = reader,
                     .parser = XML_ParserCreateNS("UTF-8", APART[0]),
                     .clean = clean,
                     .out = &clean->text,
                     .scopes = {{reader->input.base, "", .place.line = 1}}};
  if (!cleaner.parser) {
    return GKG_OUT_OF_MEMORY(reader->error);
  }
  const GkgStatus status = parse(&cleaner);
  XML_ParserFree(cleaner.parser);
  gkg_buffer_free(&cleaner.namespaces);
  gkg_buffer_free(&cleaner.scratch);
  gkg_arena_free(&cleaner.texts);
  return status;
}
