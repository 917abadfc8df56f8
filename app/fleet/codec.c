// A report as bytes: the version, the head, the number of claims, and each
// claim. Numbers take seven bits to a byte. A string is 0 for none, 2 + N for
// the Nth string so far, or 1 for a new one: how much it shares with the start
// of the last string in the same role, the length of the rest, and the rest.
#include "fleet/report.h"

#include "base/hash.h"
#include "common/emit.h"

enum { VERSION = 1, NO_STRING = 0, NEW_STRING = 1, OLD_STRING = 2 };

typedef enum { HEAD, SUBJECT, PREDICATE, IRI, LITERAL, ORIGIN, ROLES } Role;

typedef struct {
  const char *text;
  size_t length;
  size_t number;
} String;

typedef struct {
  GkgBuffer *bytes;
  String *slots;
  size_t mask, count;
  String last[ROLES];
} Encoder;

static void put_number(Encoder *encoder, uint64_t number) {
  for (; number >= 0x80; number >>= 7) {
    gkg_buffer_add_char(encoder->bytes, (char)(number | 0x80));
  }
  gkg_buffer_add_char(encoder->bytes, (char)number);
}

static void put_bytes(Encoder *encoder, Role role, const char *text,
                      size_t length) {
  size_t at = gkg_hash_bytes(text, length, 0) & encoder->mask;
  String *slots = encoder->slots;
  while (slots[at].text && (slots[at].length != length ||
                            memcmp(slots[at].text, text, length) != 0)) {
    at = (at + 1) & encoder->mask;
  }
  if (slots[at].text) {
    put_number(encoder, OLD_STRING + slots[at].number);
  } else {
    const String *last = &encoder->last[role];
    size_t shared = 0;
    while (shared < length && shared < last->length &&
           text[shared] == last->text[shared]) {
      ++shared;
    }
    slots[at] = (String){text, length, encoder->count++};
    put_number(encoder, NEW_STRING);
    put_number(encoder, shared);
    put_number(encoder, length - shared);
    gkg_buffer_add(encoder->bytes, text + shared, length - shared);
  }
  encoder->last[role] = slots[at];
}

static void put_text(Encoder *encoder, Role role, const char *text) {
  if (text) {
    put_bytes(encoder, role, text, strlen(text));
  } else {
    put_number(encoder, NO_STRING);
  }
}

static void put_claim(Encoder *encoder, const GkgClaim *claim, int64_t time) {
  const GkgNode *object = &claim->object;
  put_text(encoder, SUBJECT, claim->subject);
  put_text(encoder, PREDICATE, claim->predicate);
  put_number(encoder, object->kind);
  put_bytes(encoder, object->kind == GKG_LITERAL ? LITERAL : IRI, object->text,
            object->length);
  put_text(encoder, HEAD, object->datatype);
  put_text(encoder, HEAD, object->language);
  put_number(encoder, claim->line);
  put_text(encoder, ORIGIN, claim->call);
  put_text(encoder, HEAD, claim->file);
  put_number(encoder, (uint64_t)time - (uint64_t)claim->time);
}

GkgStatus gkg_report_encode(const GkgHostReport *report, GkgBuffer *bytes,
                            GkgError *error) {
  // A claim has at most seven strings, and the head four.
  size_t room = 8;
  while (room < 8 * (report->claims.count + 1)) {
    room *= 2;
  }
  Encoder encoder = {bytes, calloc(room, sizeof(String)), room - 1};
  if (!encoder.slots) {
    return GKG_OUT_OF_MEMORY(error);
  }
  put_number(&encoder, VERSION);
  put_text(&encoder, HEAD, report->host);
  put_text(&encoder, HEAD, report->format);
  put_text(&encoder, HEAD, report->file);
  put_text(&encoder, PREDICATE, report->evidence);
  put_number(&encoder, report->lists_all);
  put_number(&encoder, report->timed);
  put_number(&encoder, (uint64_t)report->time);
  put_number(&encoder, report->claims.count);
  for (size_t i = 0; i < report->claims.count; ++i) {
    put_claim(&encoder, &report->claims.items[i], report->time);
  }
  free(encoder.slots);
  return gkg_buffer_status(bytes, error);
}

/// After the first fault `status` stays set, so a caller checks once.
typedef struct {
  const unsigned char *at, *end;
  GkgArena arena;
  GKG_VECTOR(String) strings;
  String last[ROLES];
  GkgStatus status;
  GkgError *error;
} Decoder;

static bool require(Decoder *decoder, bool sound) {
  if (!sound && decoder->status == GKG_OK) {
    decoder->status =
        GKG_FAIL(decoder->error, GKG_BAD_INPUT, "a stored report is damaged");
  }
  return sound && decoder->status == GKG_OK;
}

static uint64_t take_number(Decoder *decoder) {
  uint64_t number = 0;
  for (unsigned shift = 0;
       require(decoder, decoder->at < decoder->end && shift < 64); shift += 7) {
    const uint64_t byte = *decoder->at++;
    number |= (byte & 0x7f) << shift;
    if (byte < 0x80) {
      return number;
    }
  }
  return 0;
}

static String take_new_string(Decoder *decoder, const String *last) {
  const uint64_t shared = take_number(decoder);
  const uint64_t rest = take_number(decoder);
  if (!require(decoder, shared <= last->length &&
                            rest <= (size_t)(decoder->end - decoder->at))) {
    return (String){0};
  }
  char *text = GKG_NEW(&decoder->arena, char, shared + rest + 1);
  const String string = {text, shared + rest};
  decoder->status = text ? GKG_PUSH(decoder->strings, decoder->error, string)
                         : GKG_OUT_OF_MEMORY(decoder->error);
  if (!text) {
    return (String){0};
  }
  memcpy(text, last->text ? last->text : "", shared);
  memcpy(text + shared, decoder->at, rest);
  decoder->at += rest;
  return string;
}

static String take_string(Decoder *decoder, Role role) {
  const uint64_t code = take_number(decoder);
  String *last = &decoder->last[role];
  if (code == NO_STRING) {
    return (String){0};
  }
  if (code == NEW_STRING) {
    *last = take_new_string(decoder, last);
  } else if (require(decoder, code - OLD_STRING < decoder->strings.count)) {
    *last = decoder->strings.items[code - OLD_STRING];
  }
  return *last;
}

static GkgClaim take_claim(Decoder *decoder, int64_t time) {
  GkgClaim claim = {0};
  claim.subject = take_string(decoder, SUBJECT).text;
  claim.predicate = take_string(decoder, PREDICATE).text;
  const uint64_t kind = take_number(decoder);
  const String text = take_string(decoder, kind == GKG_LITERAL ? LITERAL : IRI);
  claim.object = (GkgNode){(GkgKind)kind, text.text, text.length};
  claim.object.datatype = take_string(decoder, HEAD).text;
  claim.object.language = take_string(decoder, HEAD).text;
  claim.line = (uint32_t)take_number(decoder);
  claim.call = take_string(decoder, ORIGIN).text;
  claim.file = take_string(decoder, HEAD).text;
  claim.time = (int64_t)((uint64_t)time - take_number(decoder));
  require(decoder, claim.subject && claim.predicate && text.text &&
                       claim.file && kind >= GKG_IRI && kind <= GKG_LITERAL);
  return claim;
}

static GkgStatus take_report(Decoder *decoder, GkgHostReport *report) {
  const uint64_t version = take_number(decoder);
  if (version > VERSION) {
    gkg_error_set(decoder->error, GKG_BAD_INPUT,
                  "a stored report was written by a later gpukg");
    gkg_error_help(decoder->error, "upgrade gpukg");
    return GKG_BAD_INPUT;
  }
  GkgHostReport head = {0};
  head.host = take_string(decoder, HEAD).text;
  head.format = take_string(decoder, HEAD).text;
  head.file = take_string(decoder, HEAD).text;
  head.evidence = take_string(decoder, PREDICATE).text;
  head.lists_all = take_number(decoder);
  head.timed = take_number(decoder);
  head.time = (int64_t)take_number(decoder);
  const uint64_t count = take_number(decoder);
  if (!require(decoder, version == VERSION && head.host && head.format &&
                            head.file &&
                            count <= (size_t)(decoder->end - decoder->at))) {
    return decoder->status;
  }
  // The strings stay where they were decoded, and the report takes the arena.
  GkgBuffer iri = {0};
  gkg_name_resource(&iri, "report", head.host, head.format);
  *report = head;
  report->iri =
      iri.failed ? NULL : gkg_arena_copy(&decoder->arena, iri.data, iri.length);
  gkg_buffer_free(&iri);
  if (!report->iri || !GKG_RESERVE(report->claims, count)) {
    return GKG_OUT_OF_MEMORY(decoder->error);
  }
  while (report->claims.count < count && decoder->status == GKG_OK) {
    report->claims.items[report->claims.count++] =
        take_claim(decoder, head.time);
  }
  require(decoder, decoder->at == decoder->end);
  return decoder->status;
}

GkgStatus gkg_report_decode(GkgHostReport *report, const void *bytes,
                            size_t size, GkgError *error) {
  const unsigned char *start = size ? bytes : "";
  Decoder decoder = {start, start + size, .error = error};
  *report = (GkgHostReport){0};
  const GkgStatus status = take_report(&decoder, report);
  report->arena = decoder.arena;
  free(decoder.strings.items);
  if (status != GKG_OK) {
    gkg_host_report_free(report);
  }
  return status;
}
