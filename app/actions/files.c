// Loads files as RDF or as reports, by their content.
#include "actions/path.h"
#include "base/vector.h"
#include "common/emit.h"
#include "io/read.h"

#include <gkg/gpukg.h>
#include <gkg/import.h>

typedef struct {
  const GkgFile *file;
  GkgBuffer base;     ///< The file's own IRI.
  GkgBuffer iri;      ///< The source's.
  GkgBuffer host;     ///< For a report that names none; empty if unknown.
  const char *format; ///< NULL for RDF.
  bool took_host;     ///< The report named no host of its own.
} Entry;

/// The file being read, and those before it.
typedef struct {
  const Entry *entries;
  Entry *entry;
  GkgBuffer text;
  const GkgSink *sink;
} Reading;

static const char *shown(const Entry *entry) {
  return gkg_path_shown(entry->file->path);
}

static bool same_text(const GkgBuffer *left, const GkgBuffer *right) {
  return strcmp(gkg_buffer_text(left), gkg_buffer_text(right)) == 0;
}

static bool same_folder(const Entry *left, const Entry *right) {
  const char *iri = left->base.data;
  const size_t length = (size_t)(strrchr(iri, '/') - iri) + 1;
  return strncmp(iri, right->base.data, length) == 0 &&
         !strchr(right->base.data + length, '/');
}

/// Different tools' reports may describe one host, as gpu07.xml and gpu07.csv
/// do. Two from one tool, or from two folders, are probably of two machines.
static const Entry *find_rival(const Reading *reading) {
  const Entry *entry = reading->entry;
  for (const Entry *other = reading->entries; other < entry; ++other) {
    if (!other->took_host || !same_text(&other->host, &entry->host) ||
        same_text(&other->base, &entry->base)) {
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

static bool is_first_guess(const Reading *reading) {
  for (const Entry *other = reading->entries; other < reading->entry; ++other) {
    if (other->took_host && !other->file->host) {
      return false;
    }
  }
  return !reading->entry->file->host;
}

static GkgStatus review_host(const Reading *reading, GkgError *error) {
  const Entry *entry = reading->entry;
  const char *host = gkg_buffer_text(&entry->host);
  const Entry *rival = find_rival(reading);
  if (rival && (!rival->file->host || !entry->file->host)) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "this report and %s would both describe the host \"%s\", "
                  "going by their file names",
                  shown(rival), host);
    gkg_error_at(error, shown(entry), 0);
    gkg_error_help(error, "put --host NAME before each --data, or name each "
                          "file after its host");
    return GKG_BAD_INPUT;
  }
  GkgEmitter out = {reading->sink, error};
  if (rival) {
    gkg_emit_note(&out,
                  "%s and %s both count as the host \"%s\"; if they are two "
                  "machines, put a --host before each",
                  shown(rival), shown(entry), host);
  } else if (is_first_guess(reading)) {
    gkg_emit_note(&out,
                  "a report that names no host takes its file's name, so %s "
                  "is \"%s\"; --host NAME before --data gives another",
                  shown(entry), host);
  }
  return out.status;
}

static GkgStatus watch_statement(void *context, const GkgStatement *statement,
                                 GkgError *error) {
  Reading *reading = context;
  Entry *entry = reading->entry;
  if (strcmp(statement->predicate.text, GPU("hostName")) == 0 &&
      strcmp(statement->object.text, gkg_buffer_text(&entry->host)) == 0) {
    entry->took_host = true;
  }
  return reading->sink->statement(reading->sink->context, statement, error);
}

static void pass_note(void *context, const char *text) {
  const GkgSink *sink = ((const Reading *)context)->sink;
  if (sink->note) {
    sink->note(sink->context, text);
  }
}

static GkgStatus read_report(void *context, const GkgSink *sink,
                             GkgError *error) {
  Reading *reading = context;
  const Entry *entry = reading->entry;
  reading->sink = sink;
  const GkgSink watcher = {watch_statement, NULL, pass_note, reading};
  const GkgReportInput input = {reading->text.data, reading->text.length,
                                shown(entry),
                                entry->host.length ? entry->host.data : NULL};
  GKG_TRY(gkg_import(&input, &watcher, error));
  return entry->took_host ? review_host(reading, error) : GKG_OK;
}

static GkgStatus read_rdf(void *context, const GkgSink *sink, GkgError *error) {
  Reading *reading = context;
  const GkgRdfInput input = {reading->text.data, reading->text.length,
                             shown(reading->entry), reading->entry->base.data,
                             GKG_SYNTAX_GUESS};
  const GkgStatus status = gkg_rdf_read(&input, sink, error);
  // The graph may index what it was sent, and can do with the memory.
  gkg_buffer_free(&reading->text);
  return status;
}

static bool is_named_as_rdf(const char *path) {
  static const char *const extensions[] = {".ttl", ".nt",  ".nq", ".trig",
                                           ".rdf", ".owl", ".n3"};
  const char *dot = strrchr(path, '.');
  for (size_t i = 0; dot && i < GKG_COUNT(extensions); ++i) {
    if (strcasecmp(dot, extensions[i]) == 0) {
      return true;
    }
  }
  return false;
}

static GkgStatus refuse_content(const Entry *entry, const char *message,
                                GkgError *error) {
  gkg_error_set(error, GKG_BAD_INPUT, "%s", message);
  gkg_error_at(error, shown(entry), 0);
  if (entry->file->role != GKG_ROLE_DATA) {
    gkg_error_help(error, "give Turtle, N-Triples, N-Quads, TriG or RDF/XML; "
                          "a report goes with --data");
  } else {
    gkg_error_help(error, "on the GPU host, `nvidia-smi -q -x > HOST.xml` or "
                          "`gpukg probe > HOST.ttl` writes a file to give");
  }
  return GKG_BAD_INPUT;
}

/// An empty graph is valid RDF, but an empty report or policy is an accident.
static bool may_be_empty(const GkgFile *file) {
  return strcmp(file->path, "/dev/null") == 0 ||
         (file->role != GKG_ROLE_RULES && is_named_as_rdf(file->path));
}

static GkgStatus note_empty(void *context, const GkgSink *sink,
                            GkgError *error) {
  GkgEmitter out = {sink, error};
  gkg_emit_note(&out, "%s is empty", shown(((Reading *)context)->entry));
  return out.status;
}

static GkgStatus choose_reader(Reading *reading, GkgReader *reader,
                               GkgError *error) {
  Entry *entry = reading->entry;
  const char *text = gkg_buffer_text(&reading->text);
  const size_t length = reading->text.length;
  if (strspn(text, " \t\r\n") == length) {
    *reader = note_empty;
    return may_be_empty(entry->file)
               ? GKG_OK
               : refuse_content(entry, "there is nothing in it", error);
  }
  const bool is_rdf = gkg_rdf_recognise(text, length);
  entry->format = is_rdf ? NULL : gkg_import_recognise(text, length);
  *reader = entry->format ? read_report : read_rdf;
  if (entry->format && entry->file->role != GKG_ROLE_DATA) {
    return refuse_content(entry, "this is a report, where RDF is needed",
                          error);
  }
  if (!entry->format && !is_rdf && !is_named_as_rdf(entry->file->path)) {
    const GkgStatus status = refuse_content(
        entry, "this is neither RDF nor a report that gpukg knows", error);
    gkg_error_point(error, text, length, strspn(text, " \t\r\n"));
    return status;
  }
  return GKG_OK;
}

/// Whether loading `entry` under its IRI would replace a different source.
static bool is_taken(const Reading *reading, const GkgFile *files,
                     size_t count) {
  const Entry *entry = reading->entry;
  for (size_t i = 0; i < count; ++i) {
    if (files[i].iri && strcmp(files[i].iri, entry->iri.data) == 0) {
      return true;
    }
  }
  for (const Entry *other = reading->entries; other < entry; ++other) {
    if (same_text(&other->iri, &entry->iri) &&
        (other->file->role != entry->file->role ||
         (entry->format && !same_text(&other->host, &entry->host)))) {
      return true;
    }
  }
  return false;
}

static GkgStatus name_source(const Reading *reading, const GkgFile *files,
                             size_t count, GkgError *error) {
  Entry *entry = reading->entry;
  const GkgFile *file = entry->file;
  GKG_TRY(gkg_path_iri(&entry->base, file->path, error));
  if (file->host) {
    gkg_buffer_add_text(&entry->host, file->host);
  } else {
    gkg_path_stem(&entry->host, file->path);
  }
  GKG_TRY(gkg_buffer_status(&entry->host, error));
  gkg_buffer_add_text(&entry->iri, file->iri ? file->iri : entry->base.data);
  GKG_TRY(gkg_buffer_status(&entry->iri, error));
  if (!file->iri && is_taken(reading, files, count)) {
    gkg_buffer_printf(&entry->iri, "#%zu", (size_t)(file - files) + 1);
  }
  return gkg_buffer_status(&entry->iri, error);
}

static GkgStatus load_file(GkgGraph *graph, Reading *reading,
                           const GkgFile *files, size_t count,
                           GkgError *error) {
  const Entry *entry = reading->entry;
  GkgReader reader = NULL;
  GKG_TRY(gkg_path_read(&reading->text, entry->file->path, error));
  GKG_TRY(choose_reader(reading, &reader, error));
  GKG_TRY(name_source(reading, files, count, error));
  const GkgSource source = {entry->iri.data, shown(entry), entry->file->role};
  return gkg_graph_load(graph, &source, reader, reading, error);
}

GkgStatus gkg_graph_load_files(GkgGraph *graph, const GkgFile *files,
                               size_t count, GkgError *error) {
  Entry *entries = calloc(count + 1, sizeof *entries);
  if (!entries) {
    return GKG_OUT_OF_MEMORY(error);
  }
  GkgStatus status = GKG_OK;
  for (size_t i = 0; i < count && status == GKG_OK; ++i) {
    entries[i].file = &files[i];
    Reading reading = {entries, &entries[i]};
    status = load_file(graph, &reading, files, count, error);
    gkg_buffer_free(&reading.text);
  }
  for (size_t i = 0; i < count; ++i) {
    gkg_buffer_free(&entries[i].base);
    gkg_buffer_free(&entries[i].iri);
    gkg_buffer_free(&entries[i].host);
  }
  free(entries);
  return status;
}
