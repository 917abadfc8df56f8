// Sends facts about devices and jobs to a sink.
#ifndef GKG_COMMON_EMIT_H
#define GKG_COMMON_EMIT_H

#include "base/buffer.h"
#include "store/vocabulary.h"

#include <gkg/term.h>

#define GPU(local) "https://w3id.org/gpukg/gpu#" local

/// After the first failure `status` stays set and nothing more is sent, so a
/// caller checks once at the end. Subjects and predicates are IRIs.
typedef struct {
  const GkgSink *sink;
  GkgError *error;
  GkgStatus status;
  uint32_t line;    ///< Where the next facts come from: a line,
  const char *call; ///< or a driver call.
} GkgEmitter;

void gkg_emit(GkgEmitter *out, const char *subject, const char *predicate,
              GkgNode object);
void gkg_emit_type(GkgEmitter *out, const char *subject, const char *type);
void gkg_emit_iri(GkgEmitter *out, const char *subject, const char *predicate,
                  const char *iri);

/// Bytes that are not UTF-8 become U+FFFD.
void gkg_emit_text(GkgEmitter *out, const char *subject, const char *predicate,
                   const char *text);
void gkg_emit_integer(GkgEmitter *out, const char *subject,
                      const char *predicate, uint64_t value);

/// Sends `thousandths` / 1000 as an xsd:decimal.
void gkg_emit_decimal(GkgEmitter *out, const char *subject,
                      const char *predicate, int64_t thousandths);
void gkg_emit_boolean(GkgEmitter *out, const char *subject,
                      const char *predicate, bool value);

/// Sends seconds since 1970 as an xsd:dateTime.
void gkg_emit_time(GkgEmitter *out, const char *subject, const char *predicate,
                   int64_t seconds);

/// Tells the user what was skipped or failed.
GKG_PRINTF(2) void gkg_emit_note(GkgEmitter *out, const char *format, ...);

/// Appends urn:gpukg:KIND:HOST, and :KEY unless `key` is NULL, with host and
/// key percent-encoded. Every reader names hosts and devices this way.
void gkg_name_resource(GkgBuffer *iri, const char *kind, const char *host,
                       const char *key);

#endif
