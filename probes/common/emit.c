#include "common/emit.h"

#include "base/ascii.h"
#include "base/text.h"
#include "store/time.h"

#include <inttypes.h>
#include <stdarg.h>

void gkg_emit(GkgEmitter *out, const char *subject, const char *predicate,
              GkgNode object) {
  if (out->status == GKG_OK) {
    const GkgStatement statement = {.subject = gkg_node_iri(subject),
                                    .predicate = gkg_node_iri(predicate),
                                    .object = object,
                                    .line = out->line,
                                    .call = out->call};
    out->status =
        out->sink->statement(out->sink->context, &statement, out->error);
  }
}

void gkg_emit_type(GkgEmitter *out, const char *subject, const char *type) {
  gkg_emit_iri(out, subject, GKG_NS_RDF "type", type);
}

void gkg_emit_iri(GkgEmitter *out, const char *subject, const char *predicate,
                  const char *iri) {
  gkg_emit(out, subject, predicate, gkg_node_iri(iri));
}

void gkg_emit_text(GkgEmitter *out, const char *subject, const char *predicate,
                   const char *text) {
  GkgBuffer clean = {0};
  gkg_utf8_repair(&clean, text);
  if (out->status == GKG_OK) {
    out->status = gkg_buffer_status(&clean, out->error);
  }
  gkg_emit(out, subject, predicate,
           gkg_node_literal(gkg_buffer_text(&clean), NULL));
  gkg_buffer_free(&clean);
}

void gkg_emit_integer(GkgEmitter *out, const char *subject,
                      const char *predicate, uint64_t value) {
  char text[24];
  snprintf(text, sizeof text, "%" PRIu64, value);
  gkg_emit(out, subject, predicate,
           gkg_node_literal(text, GKG_NS_XSD "integer"));
}

void gkg_emit_decimal(GkgEmitter *out, const char *subject,
                      const char *predicate, int64_t thousandths) {
  const uint64_t size =
      thousandths < 0 ? 0 - (uint64_t)thousandths : (uint64_t)thousandths;
  char text[32];
  int end = snprintf(text, sizeof text, "%s%" PRIu64 ".%03" PRIu64,
                     thousandths < 0 ? "-" : "", size / 1000, size % 1000);
  while (text[end - 1] == '0' && text[end - 2] != '.') {
    text[--end] = '\0';
  }
  gkg_emit(out, subject, predicate,
           gkg_node_literal(text, GKG_NS_XSD "decimal"));
}

void gkg_emit_boolean(GkgEmitter *out, const char *subject,
                      const char *predicate, bool value) {
  gkg_emit(out, subject, predicate,
           gkg_node_literal(value ? "true" : "false", GKG_NS_XSD "boolean"));
}

void gkg_emit_time(GkgEmitter *out, const char *subject, const char *predicate,
                   int64_t seconds) {
  char text[GKG_TIME_SIZE];
  gkg_time_format(seconds, text);
  gkg_emit(out, subject, predicate,
           gkg_node_literal(text, GKG_NS_XSD "dateTime"));
}

void gkg_emit_note(GkgEmitter *out, const char *format, ...) {
  if (out->sink->note) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    out->sink->note(out->sink->context, text);
  }
}

static void add_encoded(GkgBuffer *iri, const char *text, const char *spared) {
  for (; *text; ++text) {
    const char c = *text;
    if (gkg_is_letter(c) || gkg_is_digit(c) || strchr(spared, c)) {
      gkg_buffer_add_char(iri, c);
    } else {
      gkg_buffer_printf(iri, "%%%02X", (unsigned char)c);
    }
  }
}

void gkg_name_resource(GkgBuffer *iri, const char *kind, const char *host,
                       const char *key) {
  gkg_buffer_printf(iri, "urn:gpukg:%s:", kind);
  add_encoded(iri, host, "-._");
  if (key) {
    gkg_buffer_add_char(iri, ':');
    add_encoded(iri, key, "-._:");
  }
}
