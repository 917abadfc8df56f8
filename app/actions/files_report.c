// Reads a report from a file, and checks the host that it takes from outside.
#include "actions/files.h"
#include "common/emit.h"

#include <gkg/import.h>

static bool same_folder(const GkgFileEntry *left, const GkgFileEntry *right) {
  const char *iri = left->base.data;
  const size_t length = (size_t)(strrchr(iri, '/') - iri) + 1;
  return strncmp(iri, right->base.data, length) == 0 &&
         !strchr(right->base.data + length, '/');
}

/// Different tools' reports may describe one host, as gpu07.xml and gpu07.csv
/// do. Two from one tool, or from two folders, are probably of two machines.
static const GkgFileEntry *find_rival(const GkgFileReading *reading) {
  const GkgFileEntry *entry = reading->entry;
  for (const GkgFileEntry *other = reading->entries; other < entry; ++other) {
    if (other->host_hash != entry->host_hash || !other->took_host ||
        !gkg_same_buffer(&other->host, &entry->host) ||
        gkg_same_buffer(&other->base, &entry->base)) {
      continue;
    }
    const bool guessed = !other->file->host || !entry->file->host;
    if (strcmp(other->format, entry->format) == 0 ||
        (guessed && !same_folder(other, entry))) {
      return other;
    }
  }
  return NULL;
}

static bool is_first_guess(const GkgFileReading *reading) {
  for (const GkgFileEntry *other = reading->entries; other < reading->entry;
       ++other) {
    if (other->took_host && !other->file->host) {
      return false;
    }
  }
  return !reading->entry->file->host;
}

static GkgStatus review_host(const GkgFileReading *reading, GkgError *error) {
  const GkgFileEntry *entry = reading->entry;
  const char *host = gkg_buffer_text(&entry->host);
  const GkgFileEntry *rival = find_rival(reading);
  if (rival && (!rival->file->host || !entry->file->host)) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "this report and %s would both describe the host \"%s\", "
                  "going by their file names",
                  gkg_entry_shown(rival), host);
    gkg_error_at(error, gkg_entry_shown(entry), 0);
    gkg_error_help(error, "%s",
                   strcmp(rival->format, entry->format) == 0
                       ? "put --host NAME before each file, or name each file "
                         "after its host"
                       : "files in different folders may be of different "
                         "machines; put those of one machine in one folder, "
                         "or --host NAME before each file");
    return GKG_BAD_INPUT;
  }
  GkgEmitter out = {reading->sink, error};
  if (rival) {
    gkg_emit_note(&out,
                  "%s and %s both count as the host \"%s\"; if they are two "
                  "machines, put a --host before each",
                  gkg_entry_shown(rival), gkg_entry_shown(entry), host);
  } else if (is_first_guess(reading)) {
    gkg_emit_note(&out,
                  "a report that names no host takes its file's name, so %s "
                  "is \"%s\"; --host NAME before it gives another",
                  gkg_entry_shown(entry), host);
  }
  return out.status;
}

static GkgStatus watch_statement(void *context, const GkgStatement *statement,
                                 GkgError *error) {
  GkgFileReading *reading = context;
  GkgFileEntry *entry = reading->entry;
  if (strcmp(statement->predicate.text, GPU("hostName")) == 0 &&
      strcmp(statement->object.text, gkg_buffer_text(&entry->host)) == 0) {
    entry->took_host = true;
  }
  return reading->sink->statement(reading->sink->context, statement, error);
}

static void pass_note(void *context, const char *text) {
  const GkgSink *sink = ((const GkgFileReading *)context)->sink;
  if (sink->note) {
    sink->note(sink->context, text);
  }
}

static GkgStatus discard(void *context, const GkgStatement *statement,
                         GkgError *error) {
  (void)context;
  (void)statement;
  (void)error;
  return GKG_OK;
}

/// A file can be named after a host that it names itself.
static bool needs_host(GkgReportInput input) {
  GkgError ignored;
  input.host = NULL;
  return gkg_import(&input, &(GkgSink){discard}, &ignored) != GKG_OK;
}

GkgStatus gkg_file_read_report(void *context, const GkgSink *sink,
                               GkgError *error) {
  GkgFileReading *reading = context;
  GkgFileEntry *entry = reading->entry;
  reading->sink = sink;
  const GkgSink watcher = {watch_statement, NULL, pass_note, reading};
  const GkgReportInput input = {reading->text.data, reading->text.length,
                                gkg_entry_shown(entry),
                                entry->host.length ? entry->host.data : NULL};
  GKG_TRY(gkg_import(&input, &watcher, error));
  entry->took_host = entry->took_host && needs_host(input);
  return entry->took_host ? review_host(reading, error) : GKG_OK;
}
