// Loads files as RDF or as reports, by their content.
#include "actions/path.h"
#include "actions/reports.h"
#include "base/caseless.h"
#include "base/hash.h"
#include "base/text.h"
#include "common/emit.h"
#include "common/paste.h"
#include "fleet/update.h"
#include "io/read.h"

#include <gkg/gpukg.h>
#include <gkg/import.h>

#include <sys/stat.h>

typedef struct {
  const GkgFile *file;
  GkgBuffer base; ///< The file's own IRI.
  GkgBuffer iri;  ///< The source's.
  GkgBuffer host; ///< For a report that names none; empty if unknown.
  uint64_t host_hash;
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
    if (other->host_hash != entry->host_hash || !other->took_host ||
        !same_text(&other->host, &entry->host) ||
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
    gkg_error_help(error, "put --host NAME before each file, or name each "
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
                  "is \"%s\"; --host NAME before it gives another",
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

static GkgStatus read_report(void *context, const GkgSink *sink,
                             GkgError *error) {
  Reading *reading = context;
  Entry *entry = reading->entry;
  reading->sink = sink;
  const GkgSink watcher = {watch_statement, NULL, pass_note, reading};
  const GkgReportInput input = {reading->text.data, reading->text.length,
                                shown(entry),
                                entry->host.length ? entry->host.data : NULL};
  GKG_TRY(gkg_import(&input, &watcher, error));
  entry->took_host = entry->took_host && needs_host(input);
  return entry->took_host ? review_host(reading, error) : GKG_OK;
}

static GkgStatus read_rdf(void *context, const GkgSink *sink, GkgError *error) {
  Reading *reading = context;
  const GkgRdfInput input = {reading->text.data, reading->text.length,
                             shown(reading->entry), reading->entry->base.data,
                             GKG_SYNTAX_GUESS};
  return gkg_rdf_read(&input, sink, error);
}

static GkgStatus read_rdf_once(void *context, const GkgSink *sink,
                               GkgError *error) {
  Reading *reading = context;
  const GkgStatus status = read_rdf(reading, sink, error);
  // The graph may index what it was sent, and can do with the memory.
  gkg_buffer_free(&reading->text);
  return status;
}

static bool is_named_as_rdf(const char *path) {
  static const char *const extensions[] = {".ttl", ".nt",  ".nq", ".trig",
                                           ".rdf", ".owl", ".n3"};
  const char *dot = strrchr(path, '.');
  for (size_t i = 0; dot && i < GKG_COUNT(extensions); ++i) {
    if (gkg_caseless_compare(dot, extensions[i]) == 0) {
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
  size_t length = reading->text.length;
  if (strspn(text, " \t\r\n") == length) {
    *reader = note_empty;
    return may_be_empty(entry->file)
               ? GKG_OK
               : refuse_content(entry, "there is nothing in it", error);
  }
  const bool is_rdf = gkg_rdf_recognise(text, length);
  if (!is_rdf && !is_named_as_rdf(entry->file->path)) {
    gkg_paste_tidy(&reading->text);
    length = reading->text.length;
  }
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
        other->file->role != entry->file->role) {
      return true;
    }
  }
  return false;
}

static GkgStatus name_entry(Entry *entry, GkgError *error) {
  const GkgFile *file = entry->file;
  GKG_TRY(gkg_path_iri(&entry->base, file->path, error));
  if (file->host) {
    gkg_buffer_add_text(&entry->host, file->host);
  } else {
    gkg_path_stem(&entry->host, file->path);
  }
  entry->host_hash =
      gkg_hash_bytes(gkg_buffer_text(&entry->host), entry->host.length, 0);
  return gkg_buffer_status(&entry->host, error);
}

static GkgStatus load_source(const GkgIntake *intake, Reading *reading,
                             GkgReader reader, const GkgFile *files,
                             size_t count, GkgError *error) {
  Entry *entry = reading->entry;
  const GkgFile *file = entry->file;
  gkg_buffer_add_text(&entry->iri, file->iri ? file->iri : entry->base.data);
  GKG_TRY(gkg_buffer_status(&entry->iri, error));
  if (!file->iri && is_taken(reading, files, count)) {
    gkg_buffer_printf(&entry->iri, "#%zu", (size_t)(file - files) + 1);
  }
  GKG_TRY(gkg_buffer_status(&entry->iri, error));
  const GkgSource source = {entry->iri.data, shown(entry), file->role,
                            intake->present ? GKG_ALWAYS_CURRENT : 0};
  return gkg_graph_load(intake->graph, &source,
                        reader == read_rdf ? read_rdf_once : reader, reading,
                        error);
}

static GkgStatus split_file(GkgIntake *intake, Reading *reading,
                            GkgReader reader, GkgError *error) {
  GkgBuffer format = {0};
  gkg_buffer_add_text(&format, "rdf:");
  gkg_path_stem(&format, reading->entry->file->path);
  GkgStatus status = gkg_buffer_status(&format, error);
  if (status == GKG_OK) {
    const GkgSplit split = {shown(reading->entry), intake->time, format.data,
                            intake->note, intake->context};
    status = gkg_reports_read(&intake->reports, &split, reader, reading, error);
  }
  gkg_buffer_free(&format);
  return status;
}

/// RDF is merged only if it holds reports and nothing else, as `gpukg probe`
/// writes it. Anything more, such as an export, is loaded as it stands.
static GkgStatus take_saved_probe(GkgIntake *intake, Reading *reading,
                                  bool *taken, GkgError *error) {
  static const char sign[] = "reportFormat";
  GkgReports *reports = &intake->reports;
  const size_t before = reports->count;
  *taken = !intake->bare && memmem(gkg_buffer_text(&reading->text),
                                   reading->text.length, sign, sizeof sign - 1);
  if (*taken) {
    GKG_TRY(split_file(intake, reading, read_rdf, error));
    *taken = reports->items[reports->count - 1].evidence != NULL;
  }
  while (!*taken && reports->count > before) {
    gkg_host_report_free(&reports->items[--reports->count]);
  }
  return GKG_OK;
}

static GkgStatus take_file(GkgIntake *intake, Reading *reading,
                           const GkgFile *files, size_t count,
                           GkgError *error) {
  Entry *entry = reading->entry;
  GkgReader reader = NULL;
  GKG_TRY(intake->contents
              ? gkg_text_decode(&reading->text, shown(entry), error)
              : gkg_path_read(&reading->text, entry->file->path, error));
  GKG_TRY(choose_reader(reading, &reader, error));
  GKG_TRY(name_entry(entry, error));
  const bool merges = entry->file->role == GKG_ROLE_DATA && !entry->file->iri;
  if (!intake->graph || (merges && entry->format)) {
    return split_file(intake, reading, reader, error);
  }
  bool taken = false;
  if (merges) {
    GKG_TRY(take_saved_probe(intake, reading, &taken, error));
  }
  return taken ? GKG_OK
               : load_source(intake, reading, reader, files, count, error);
}

/// Gives the reports from `first` on the time of the file's last change.
static void date_reports(GkgReports *reports, size_t first, const char *path) {
  struct stat about;
  if (strcmp(path, "-") != 0 && stat(path, &about) == 0 &&
      S_ISREG(about.st_mode)) {
    for (size_t i = first; i < reports->count; ++i) {
      reports->items[i].file_time = about.st_mtime;
    }
  }
}

GkgStatus gkg_intake_files(GkgIntake *intake, const GkgFile *files,
                           size_t count, GkgError *error) {
  Entry *entries = calloc(count + 1, sizeof *entries);
  if (!entries) {
    return GKG_OUT_OF_MEMORY(error);
  }
  GkgStatus status = GKG_OK;
  for (size_t i = 0; i < count && status == GKG_OK; ++i) {
    if (intake->progress) {
      intake->progress(intake->context, "reading files", i, count);
    }
    entries[i].file = &files[i];
    Reading reading = {entries, &entries[i]};
    const size_t before = intake->reports.count;
    if (intake->contents) {
      reading.text = intake->contents[i];
      intake->contents[i] = (GkgBuffer){0};
    }
    status = take_file(intake, &reading, files, count, error);
    if (!intake->contents) {
      date_reports(&intake->reports, before, files[i].path);
    }
    gkg_buffer_free(&reading.text);
  }
  for (size_t i = 0; i < count; ++i) {
    gkg_buffer_free(&entries[i].base);
    gkg_buffer_free(&entries[i].iri);
    gkg_buffer_free(&entries[i].host);
  }
  free(entries);
  if (intake->present) {
    gkg_reports_make_current(&intake->reports, intake->present);
  }
  return status;
}

GkgStatus gkg_graph_load_files(GkgGraph *graph, const GkgFile *files,
                               size_t count, GkgError *error) {
  GkgIntake intake = gkg_intake_for(graph);
  GkgStatus status = gkg_intake_files(&intake, files, count, error);
  if (status == GKG_OK) {
    status = gkg_intake_load(&intake, error);
  }
  gkg_reports_free(&intake.reports);
  return status;
}
