// RDF/XML, parsed by Raptor once Expat has made it safe.
#include "io/scan.h"
#include "io/world.h"
#include "io/xml_clean.h"
#include "store/iri.h"
#include "store/vocabulary.h"

typedef struct {
  GkgRdfReader *reader;
  GkgRaptor raptor;
  GkgCleanXml clean;
  GkgBuffer scratch; ///< Part of the current literal.
  GkgStatus status;
} Xml;

static GkgXmlPlace current_place(const Xml *xml) {
  const raptor_locator *locator =
      xml->raptor.parser ? raptor_parser_get_locator(xml->raptor.parser) : NULL;
  const size_t at =
      locator && locator->line > 0 ? (size_t)locator->line - 1 : 0;
  return xml->clean.places.items[at < xml->clean.places.count ? at : 0];
}

static GkgStatus refuse(const Xml *xml, const char *cause) {
  return gkg_reader_fail(xml->reader, current_place(xml).offset,
                         "repair this element, or convert the file to Turtle",
                         "bad RDF/XML: %s", cause);
}

static void on_log(void *context, raptor_log_message *message) {
  Xml *xml = context;
  const GkgSink *sink = xml->reader->sink;
  if (xml->status != GKG_OK || message->level < RAPTOR_LOG_LEVEL_WARN) {
    return;
  }
  if (message->level > RAPTOR_LOG_LEVEL_WARN) {
    xml->status = refuse(xml, message->text);
  } else if (sink->note) {
    const char *name = xml->reader->input.name;
    char note[sizeof xml->reader->error->message];
    snprintf(note, sizeof note, "%s:%u: %s", name ? name : "RDF/XML",
             current_place(xml).line, message->text);
    sink->note(sink->context, note);
  }
}

static unsigned char *on_blank(void *context, unsigned char *given) {
  Xml *xml = context;
  if (given && given[0] != GKG_UNNAMED_MARK[0]) {
    return given;
  }
  char digits[24];
  snprintf(digits, sizeof digits, "%zu", given ? 0 : ++xml->reader->unnamed);
  unsigned char *label =
      gkg_raptor_label(GKG_UNNAMED_MARK, given ? (const char *)given : digits);
  raptor_free_memory(given);
  return label;
}

static GkgStatus unmark_iri(const Xml *xml, const char **marked) {
  const size_t mark = strlen(GKG_XML_IRI_MARK);
  *marked += strncmp(*marked, GKG_XML_IRI_MARK, mark) == 0 ? mark : 0;
  const char *iri = *marked;
  const char *end = iri + strlen(iri);
  // Raptor joins a namespace and a name without resolving them.
  if (!gkg_iri_is_absolute(iri, (size_t)(end - iri))) {
    return gkg_reader_fail(xml->reader, current_place(xml).offset,
                           "start each xmlns with a scheme, such as https:",
                           "the IRI <%s> is not absolute", iri);
  }
  if (gkg_scan_iri(iri, end) == end) {
    return GKG_OK;
  }
  return gkg_reader_fail(xml->reader, current_place(xml).offset,
                         "percent-encode them, as in %20 for a space",
                         "the IRI <%s> holds characters that no IRI can", iri);
}

/// Moves the language that marks a property attribute's value into `node`.
static GkgStatus unmark_language(Xml *xml, GkgNode *node) {
  const size_t mark = strlen(GKG_XML_LANGUAGE_MARK);
  const char *space = strncmp(node->text, GKG_XML_LANGUAGE_MARK, mark) == 0
                          ? strchr(node->text, ' ')
                          : NULL;
  if (!space || node->datatype || node->language) {
    return GKG_OK;
  }
  gkg_buffer_truncate(&xml->scratch, 0);
  gkg_buffer_add(&xml->scratch, node->text + mark,
                 (size_t)(space - node->text) - mark);
  node->language = xml->scratch.data;
  node->length -= (size_t)(space + 1 - node->text);
  node->text = space + 1;
  return gkg_buffer_status(&xml->scratch, xml->reader->error);
}

/// Takes out the spaces that Raptor adds inside the comments of an XML literal.
static GkgStatus unpad_comments(Xml *xml, GkgNode *node) {
  GkgBuffer *out = &xml->scratch;
  gkg_buffer_truncate(out, 0);
  const char *at = node->text;
  for (const char *open; (open = strstr(at, "<!-- "));) {
    const char *text = open + strlen("<!-- ");
    const char *close = strstr(text, " -->");
    if (!close) {
      break;
    }
    gkg_buffer_add(out, at, (size_t)(text - 1 - at));
    gkg_buffer_add(out, text, (size_t)(close - text));
    at = close + 1;
  }
  gkg_buffer_add_text(out, at);
  node->text = gkg_buffer_text(out);
  node->length = out->length;
  return gkg_buffer_status(out, xml->reader->error);
}

static GkgStatus convert(Xml *xml, const raptor_term *term, GkgNode *node) {
  *node = gkg_raptor_node(term);
  if (node->kind == GKG_IRI) {
    GKG_TRY(unmark_iri(xml, &node->text));
    node->length = strlen(node->text);
  }
  if (node->kind != GKG_LITERAL) {
    return GKG_OK;
  }
  if (node->datatype && strcmp(node->datatype, GKG_NS_RDF "XMLLiteral") == 0) {
    return unpad_comments(xml, node);
  }
  GKG_TRY(unmark_language(xml, node));
  if (node->language && !gkg_is_language(node->language)) {
    return gkg_reader_fail(xml->reader, current_place(xml).offset,
                           "write one such as en or pt-BR",
                           "'%s' is not a language tag", node->language);
  }
  return node->datatype ? unmark_iri(xml, &node->datatype) : GKG_OK;
}

static GkgStatus send(Xml *xml, const raptor_statement *triple) {
  GkgStatement found = {.line = current_place(xml).line};
  GKG_TRY(convert(xml, triple->subject, &found.subject));
  GKG_TRY(convert(xml, triple->predicate, &found.predicate));
  GKG_TRY(convert(xml, triple->object, &found.object));
  return gkg_reader_send(xml->reader, &found);
}

static void on_statement(void *context, raptor_statement *triple) {
  Xml *xml = context;
  if (xml->status == GKG_OK) {
    xml->status = send(xml, triple);
  }
}

GkgStatus gkg_reader_read_xml(GkgRdfReader *reader) {
  Xml xml = {.reader = reader};
  xml.raptor.handlers =
      (GkgRaptorHandlers){on_log, on_blank, on_statement, &xml};
  GkgStatus status = gkg_xml_clean(reader, &xml.clean);
  if (status == GKG_OK) {
    const char *base = reader->input.base;
    status = gkg_raptor_parse(&xml.raptor, "rdfxml", base ? base : "file:///",
                              xml.clean.text.data, xml.clean.text.length,
                              reader->error);
    if (xml.status != GKG_OK) {
      status = xml.status;
    } else if (status == GKG_BAD_INPUT) {
      status = refuse(&xml, "it cannot be parsed");
    }
  }
  gkg_raptor_close(&xml.raptor);
  gkg_buffer_free(&xml.scratch);
  gkg_buffer_free(&xml.clean.text);
  free(xml.clean.places.items);
  return status;
}
