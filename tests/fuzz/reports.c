// Reports: as tools write them, as the store keeps them, and in backups.
#include "fuzz/fuzz.h"

#include "actions/stored.h"
#include "actions/stored_backup.h"
#include "base/ascii.h"
#include "io/read.h"

#include <gkg/import.h>

#include <unistd.h>

static void require_storable(const GkgHostReport *report) {
  GkgError error;
  GkgBuffer first = {0};
  GkgBuffer second = {0};
  GkgHostReport copy = {0};
  REQUIRE_OK(gkg_report_encode(report, &first, &error), error);
  REQUIRE_OK(gkg_report_decode(&copy, first.data, first.length, &error), error);
  REQUIRE_OK(gkg_report_encode(&copy, &second, &error), error);
  require_same(&first, &second);
  gkg_host_report_free(&copy);
}

static void merge(const GkgHostReport *report) {
  GkgError error = {0};
  GkgGraph *graph = gkg_graph_new(NULL);
  accepted(gkg_host_load(graph, shared_policy(), report, 1, &error), &error);
  gkg_graph_free(graph);
}

static GkgStatus pass_on(void *context, const GkgStatement *statement,
                         GkgError *error) {
  const GkgSink *sink = context;
  GKG_TRY(require_statement(NULL, statement, error));
  return sink->statement(sink->context, statement, error);
}

static GkgStatus import(void *context, const GkgSink *sink, GkgError *error) {
  const Input *input = context;
  const GkgReportInput report = {input->data, input->size, "in", "host"};
  return gkg_import(&report, &(GkgSink){pass_on, .context = (void *)sink},
                    error);
}

/// The variant is the one format to read. Without it, any is read and merged.
bool fuzz_report(const Input *input) {
  if (input->variant) {
    const char *format = gkg_import_recognise(input->data, input->size);
    if (!format || !gkg_text_same(format, input->variant)) {
      return false;
    }
  }
  GkgError error = {0};
  GkgReports reports = {0};
  const GkgSplit split = {"in", 1, "plain"};
  const bool taken = accepted(
      gkg_reports_read(&reports, &split, import, (void *)input, &error),
      &error);
  // A host list can name thousands, which are all alike.
  for (size_t i = 0; taken && i < reports.count && i < 4; ++i) {
    require_storable(&reports.items[i]);
    if (!input->variant) {
      merge(&reports.items[i]);
    }
  }
  gkg_reports_free(&reports);
  return taken;
}

bool fuzz_codec(const Input *input) {
  GkgError error = {0};
  GkgHostReport report = {0};
  const bool taken = accepted(
      gkg_report_decode(&report, input->data, input->size, &error), &error);
  if (taken) {
    require_storable(&report);
    merge(&report);
  }
  gkg_host_report_free(&report);
  return taken;
}

static GkgStatus add_to_hash(void *hash, const GkgStatement *statement,
                             GkgError *error) {
  GkgBuffer line = {0};
  const GkgStatus status = gkg_backup_spell(statement, &line, hash, error);
  gkg_buffer_free(&line);
  return status;
}

/// Appends the input and its checksum, which no mutation would get right.
static void seal(const Input *input, GkgBuffer *backup) {
  struct sha256_ctx hash;
  sha256_init(&hash);
  GkgError error;
  GkgStatus status = GKG_OK;
  for (const char *at = input->text; *at && status == GKG_OK;) {
    const GkgRdfInput line = {at, strcspn(at, "\n") + !!strchr(at, '\n'), "in",
                              GKG_BACKUP_GRAPH, GKG_SYNTAX_NQUADS};
    status =
        gkg_rdf_read(&line, &(GkgSink){add_to_hash, .context = &hash}, &error);
    at += line.length;
  }
  char checksum[SHA256_DIGEST_SIZE * 2 + 1];
  gkg_backup_checksum(hash, checksum);
  gkg_buffer_add(backup, input->data, input->size);
  gkg_buffer_printf(backup, "\n<%s> <%s> \"%s\" <%s> .\n", GKG_BACKUP_GRAPH,
                    GKG_BACKUP("checksum"), checksum, GKG_BACKUP_GRAPH);
}

/// Restores `backup` into a new store, and backs that up into `again`.
static bool restore(const GkgBuffer *backup, GkgBuffer *again) {
  GkgBuffer file = {0};
  GkgBuffer database = {0};
  const GkgStored store = {scratch_path("store", &database), 1,
                           .policy = shared_policy()};
  write_file(scratch_path("backup", &file), backup->data, backup->length);
  GkgError error = {0};
  GkgBackupSize size;
  const bool taken =
      accepted(gkg_stored_restore(&store, file.data, &size, &error), &error);
  if (taken) {
    FILE *stream = stream_to(again);
    REQUIRE_OK(gkg_stored_back_up(&store, stream, &error), error);
    fclose(stream);
  }
  unlink(store.path);
  gkg_buffer_free(&file);
  gkg_buffer_free(&database);
  return taken;
}

/// Whatever can be restored has a backup that can be restored too.
bool fuzz_backup(const Input *input) {
  GkgBuffer backups[3] = {0};
  seal(input, &backups[0]);
  const bool taken = restore(&backups[0], &backups[1]);
  REQUIRE(!taken || restore(&backups[1], &backups[2]));
  gkg_buffer_free(&backups[0]);
  require_same(&backups[1], &backups[2]);
  return taken;
}
