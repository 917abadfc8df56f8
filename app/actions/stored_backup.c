#include "actions/stored_backup.h"

#include "actions/stored_edit.h"
#include "base/text.h"
#include "store/spell.h"
#include "store/terms.h"
#include "store/time.h"

#include <nettle/base16.h>

const char *const gkg_backup_event_fields[GKG_EVENT_FIELDS] = {
    GKG_BACKUP("changeHost"), GKG_BACKUP("kind"),      GKG_BACKUP("subject"),
    GKG_BACKUP("property"),   GKG_BACKUP("before"),    GKG_BACKUP("after"),
    GKG_BACKUP("source"),     GKG_BACKUP("changeFile")};

GkgStatus gkg_backup_spell(const GkgStatement *statement, GkgBuffer *line,
                           struct sha256_ctx *hash, GkgError *error) {
  const GkgNode nodes[] = {statement->subject, statement->predicate,
                           statement->object, statement->graph};
  gkg_buffer_truncate(line, 0);
  for (size_t i = 0; i < GKG_COUNT(nodes) && nodes[i].kind; ++i) {
    gkg_spell_ntriples(line, nodes[i]);
    gkg_buffer_add_char(line, ' ');
  }
  gkg_buffer_add_text(line, ".\n");
  GKG_TRY(gkg_buffer_status(line, error));
  // A literal may quote a file's name, and that need not be UTF-8.
  size_t at = 0;
  while ((at += gkg_utf8_valid_length(line->data + at, line->length - at)) <
         line->length) {
    line->data[at] = '?';
  }
  sha256_update(hash, line->length, (const uint8_t *)line->data);
  return GKG_OK;
}

void gkg_backup_checksum(struct sha256_ctx hash,
                         char text[SHA256_DIGEST_SIZE * 2 + 1]) {
  uint8_t digest[SHA256_DIGEST_SIZE];
  sha256_digest(&hash, sizeof digest, digest);
  base16_encode_update(text, sizeof digest, digest);
  text[sizeof digest * 2] = '\0';
}

/// After the first failure `status` stays set and nothing more is written.
typedef struct {
  FILE *stream;
  GkgError *error;
  GkgStatus status;
  struct sha256_ctx hash;
  GkgBuffer line;
  char subject[64]; ///< What is being described.
  uint64_t described;
  uint64_t reports;
  const char *graph; ///< Of the report being written.
} Writer;

static void write_statement(Writer *writer, const GkgStatement *statement) {
  if (writer->status == GKG_OK) {
    writer->status = gkg_backup_spell(statement, &writer->line, &writer->hash,
                                      writer->error);
  }
  if (writer->status == GKG_OK) {
    fwrite(writer->line.data, 1, writer->line.length, writer->stream);
  }
}

static void describe(Writer *writer, const char *kind) {
  snprintf(writer->subject, sizeof writer->subject, GKG_BACKUP_GRAPH ":%s:%llu",
           kind, (unsigned long long)++writer->described);
}

/// Writes nothing for a NULL `text`.
static void write_value(Writer *writer, const char *property, const char *text,
                        const char *datatype) {
  if (text) {
    const GkgStatement statement = {
        gkg_node_iri(writer->subject), gkg_node_iri(property),
        gkg_node_literal(text, datatype), gkg_node_iri(GKG_BACKUP_GRAPH)};
    write_statement(writer, &statement);
  }
}

static void write_number(Writer *writer, const char *property, int64_t number) {
  char text[24];
  snprintf(text, sizeof text, "%lld", (long long)number);
  write_value(writer, property, text, GKG_NS_XSD "integer");
}

static void write_time(Writer *writer, const char *property, int64_t time) {
  char text[GKG_TIME_SIZE];
  gkg_time_format(time, text);
  write_value(writer, property, text, GKG_NS_XSD "dateTime");
}

/// A file's name need not be UTF-8, so names are percent-encoded.
static void write_name(Writer *writer, const char *property, const char *name) {
  GkgBuffer text = {0};
  for (const char *at = name; at && *at; ++at) {
    const unsigned char byte = (unsigned char)*at;
    gkg_buffer_printf(&text, byte >= 0x80 || byte == '%' ? "%%%02X" : "%c",
                      byte);
  }
  if (writer->status == GKG_OK) {
    writer->status = gkg_buffer_status(&text, writer->error);
  }
  write_value(writer, property, name ? gkg_buffer_text(&text) : NULL, NULL);
  gkg_buffer_free(&text);
}

static bool same_origin(const GkgClaim *left, const GkgClaim *right) {
  return left->time == right->time && strcmp(left->file, right->file) == 0 &&
         (left->call && right->call ? strcmp(left->call, right->call) == 0
                                    : left->call == right->call);
}

/// Labels of blank nodes hold only within a report, so each gets its number.
/// They are encoded like names, with "_", to read back exactly.
static GkgNode scoped(const Writer *writer, GkgNode node, GkgBuffer *label) {
  if (node.kind != GKG_BLANK) {
    return node;
  }
  gkg_buffer_printf(label, "r%llu_", (unsigned long long)writer->reports);
  for (size_t i = 0; i < node.length; ++i) {
    const unsigned char byte = (unsigned char)node.text[i];
    const bool plain =
        (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9');
    gkg_buffer_printf(label, plain ? "%c" : "_%02X", byte);
  }
  return (GkgNode){GKG_BLANK, gkg_buffer_text(label), label->length};
}

static GkgStatus write_claim(void *context, const GkgStatement *claim,
                             GkgError *error) {
  Writer *writer = context;
  GkgBuffer subject = {0};
  GkgBuffer object = {0};
  const GkgStatement statement = {
      scoped(writer, claim->subject, &subject), claim->predicate,
      scoped(writer, claim->object, &object), gkg_node_iri(writer->graph)};
  if (subject.failed || object.failed) {
    writer->status = GKG_OUT_OF_MEMORY(error);
  }
  write_statement(writer, &statement);
  gkg_buffer_free(&subject);
  gkg_buffer_free(&object);
  return writer->status;
}

/// Writes the claims from `start` on that share an origin, and returns the end.
static size_t write_run(Writer *writer, const GkgHostReport *report,
                        size_t start) {
  const GkgClaim *first = &report->claims.items[start];
  GkgHostReport run = *report;
  GkgBuffer lines = {0};
  run.claims.items += start;
  run.claims.count = 0;
  while (start + run.claims.count < report->claims.count &&
         same_origin(first, first + run.claims.count)) {
    gkg_buffer_printf(&lines, run.claims.count ? " %u" : "%u",
                      first[run.claims.count].line);
    ++run.claims.count;
  }
  describe(writer, "origin");
  write_name(writer, GKG_BACKUP("originFile"), first->file);
  write_name(writer, GKG_BACKUP("call"), first->call);
  write_time(writer, GKG_BACKUP("originTime"), first->time);
  write_value(writer, GKG_BACKUP("lines"), lines.data, NULL);
  const GkgSink sink = {write_claim, .context = writer};
  if (writer->status == GKG_OK) {
    writer->status = lines.failed ? GKG_OUT_OF_MEMORY(writer->error)
                                  : gkg_report_send(&run, &sink, writer->error);
  }
  gkg_buffer_free(&lines);
  return start + run.claims.count;
}

static void write_report(Writer *writer, const GkgHostReport *report) {
  ++writer->reports;
  writer->graph = report->iri;
  describe(writer, "report");
  write_name(writer, GKG_BACKUP("host"), report->host);
  write_name(writer, GKG_BACKUP("format"), report->format);
  write_name(writer, GKG_BACKUP("file"), report->file);
  write_name(writer, GKG_BACKUP("evidence"), report->evidence);
  write_number(writer, GKG_BACKUP("listsAll"), report->lists_all);
  write_number(writer, GKG_BACKUP("timed"), report->timed);
  write_time(writer, GKG_BACKUP("reportTime"), report->time);
  for (size_t i = 0; i < report->claims.count;) {
    i = write_run(writer, report, i);
  }
}

static GkgStatus write_source(void *context, const GkgStoredSource *source,
                              GkgError *error) {
  Writer *writer = context;
  GkgReports decoded = {0};
  writer->status = gkg_stored_decode(source, &decoded, error);
  if (writer->status == GKG_OK) {
    write_report(writer, decoded.items);
  }
  gkg_reports_free(&decoded);
  return writer->status;
}

static GkgStatus write_event(void *context, const GkgEvent *event,
                             GkgError *error) {
  (void)error;
  Writer *writer = context;
  describe(writer, "change");
  for (size_t i = 0; i < GKG_EVENT_FIELDS; ++i) {
    write_name(writer, gkg_backup_event_fields[i], event->fields[i]);
  }
  write_time(writer, GKG_BACKUP("changeTime"), event->time);
  return writer->status;
}

static GkgStatus write_all(Writer *writer, GkgDatabase *database,
                           GkgError *error) {
  int64_t limit = 0;
  char checksum[SHA256_DIGEST_SIZE * 2 + 1];
  GKG_TRY(gkg_database_verify(database, error));
  GKG_TRY(gkg_history_limit(database, &limit, error));
  write_number(writer, GKG_BACKUP("version"), GKG_BACKUP_VERSION);
  write_number(writer, GKG_BACKUP("historyLimit"), limit);
  GKG_TRY(writer->status);
  GKG_TRY(gkg_database_read(database, NULL, write_source, writer, error));
  GKG_TRY(gkg_history_read(database, INT64_MIN, write_event, writer, error));
  gkg_backup_checksum(writer->hash, checksum);
  snprintf(writer->subject, sizeof writer->subject, GKG_BACKUP_GRAPH);
  write_value(writer, GKG_BACKUP("checksum"), checksum, NULL);
  return writer->status;
}

GkgStatus gkg_stored_back_up(const GkgStored *store, FILE *stream,
                             GkgError *error) {
  Writer writer = {stream, error, .subject = GKG_BACKUP_GRAPH};
  GkgDatabase *database = NULL;
  sha256_init(&writer.hash);
  GKG_TRY(gkg_database_open(&database, store->path, GKG_DATABASE_READ, error));
  const GkgStatus status = write_all(&writer, database, error);
  gkg_database_close(database);
  gkg_buffer_free(&writer.line);
  return status;
}
