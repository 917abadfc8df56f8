#include "actions/stored_edit.h"

#include "base/ascii.h"
#include "common/emit.h"
#include "fleet/changes.h"
#include "fleet/resolve.h"
#include "graph/handle.h"
#include "store/time.h"

#include <stdarg.h>

void gkg_stored_note(const GkgStored *store, const char *format, ...) {
  char text[2048];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  if (store->graph.note) {
    store->graph.note(store->graph.context, text);
  }
}

void gkg_stored_progress(const GkgStored *store, const char *step, size_t done,
                         size_t total) {
  if (store->progress) {
    store->progress(store->context, step, done, total);
  }
}

GkgStatus gkg_stored_decode(const GkgStoredSource *source, GkgReports *reports,
                            GkgError *error) {
  GKG_TRY(GKG_PUSH(*reports, error, (GkgHostReport){0}));
  return gkg_report_decode(&reports->items[reports->count - 1], source->content,
                           source->size, error);
}

static GkgStatus take_source(void *reports, const GkgStoredSource *source,
                             GkgError *error) {
  return gkg_stored_decode(source, reports, error);
}

GkgStatus gkg_stored_read_host(GkgDatabase *database, const char *host,
                               GkgReports *reports, GkgError *error) {
  return gkg_database_read(database, host, take_source, reports, error);
}

GkgStatus gkg_edit_begin(GkgEdit *edit, GkgDatabaseMode mode, GkgError *error) {
  if (!edit->store->policy) {
    GKG_TRY(gkg_policy_read_builtin(&edit->own_policy, error));
  }
  edit->policy = edit->own_policy ? edit->own_policy : edit->store->policy;
  return gkg_database_open(&edit->database, edit->store->path, mode, error);
}

static GkgStatus file_uuids(GkgEdit *edit, const GkgHostReport *report,
                            GkgError *error) {
  size_t position = 0;
  for (const char *uuid; (uuid = gkg_report_next_uuid(report, &position));) {
    char *other = NULL;
    GKG_TRY(
        gkg_database_add_key(edit->database, edit->host, uuid, &other, error));
    if (other) {
      gkg_stored_note(
          edit->store,
          "%s is listed under the hosts \"%s\" and \"%s\", so it "
          "is shown twice; `gpukg retire` removes the wrong host, or "
          "with --device the card alone",
          uuid, other, edit->host);
    }
    free(other);
  }
  return GKG_OK;
}

GkgStatus gkg_stored_write_report(GkgDatabase *database,
                                  const GkgHostReport *report,
                                  GkgError *error) {
  GkgBuffer bytes = {0};
  GkgStatus status = gkg_report_encode(report, &bytes, error);
  if (status == GKG_OK) {
    const GkgStoredSource source = {report->host, report->iri, 0, bytes.data,
                                    bytes.length};
    status = gkg_database_put(database, &source, error);
  }
  gkg_buffer_free(&bytes);
  return status;
}

static GkgStatus add_to_trial(GkgEdit *edit, GkgError *error) {
  if (!edit->trial) {
    edit->trial = gkg_graph_new(&edit->store->graph);
    if (!edit->trial) {
      return GKG_OUT_OF_MEMORY(error);
    }
    gkg_graph_set_time(edit->trial, edit->store->now);
    GKG_TRY(gkg_graph_load_builtin(edit->trial, error));
  }
  return gkg_host_load(edit->trial, edit->policy, edit->reports.items,
                       edit->reports.count, error);
}

static GkgStatus write_host(GkgEdit *edit, GkgError *error) {
  GKG_TRY(gkg_database_clear(edit->database, edit->host, error));
  for (size_t i = 0; i < edit->reports.count; ++i) {
    const GkgHostReport *report = &edit->reports.items[i];
    GKG_TRY(gkg_stored_write_report(edit->database, report, error));
    GKG_TRY(file_uuids(edit, report, error));
  }
  return edit->doubted ? add_to_trial(edit, error) : GKG_OK;
}

static void drop_host(GkgEdit *edit) {
  gkg_reports_free(&edit->reports);
  gkg_reports_free(&edit->resolved);
  edit->touched = edit->doubted = false;
}

GkgStatus gkg_edit_flush(GkgEdit *edit, GkgError *error) {
  if (edit->touched) {
    GKG_TRY(write_host(edit, error));
  }
  drop_host(edit);
  return GKG_OK;
}

GkgStatus gkg_edit_take(GkgEdit *edit, const char *host, GkgError *error) {
  GKG_TRY(gkg_edit_flush(edit, error));
  edit->host = host;
  return gkg_stored_read_host(edit->database, host, &edit->reports, error);
}

GkgHostReport *gkg_edit_find(const GkgEdit *edit, const char *format) {
  for (size_t i = 0; i < edit->reports.count; ++i) {
    if (strcmp(edit->reports.items[i].format, format) == 0) {
      return &edit->reports.items[i];
    }
  }
  return NULL;
}

GkgStatus gkg_edit_touch(GkgEdit *edit, GkgError *error) {
  if (edit->touched) {
    return GKG_OK;
  }
  edit->touched = true;
  GKG_TRY(gkg_host_resolve(edit->policy, edit->reports.items,
                           edit->reports.count, &edit->resolved, error));
  edit->set_aside = gkg_resolved_set_aside(&edit->resolved);
  return GKG_OK;
}

/// Whether the engine gives `claim` no meaning of its own, as with all that
/// the readers of reports send.
static bool is_routine(const GkgClaim *claim) {
  int64_t time = 0;
  if (strcmp(claim->predicate, GKG_NS_GKG "observedAt") == 0) {
    return gkg_time_parse(claim->object.text, claim->object.length, &time);
  }
  return gkg_text_starts(claim->subject, "urn:gpukg:") &&
         (gkg_text_starts(claim->predicate, GPU("")) ||
          strcmp(claim->predicate, GKG_NS_RDF "type") == 0);
}

GkgStatus gkg_edit_put(GkgEdit *edit, GkgHostReport *report, GkgError *error) {
  GKG_TRY(gkg_edit_touch(edit, error));
  for (size_t i = 0; i < report->claims.count && !edit->doubted; ++i) {
    edit->doubted = !report->evidence || !is_routine(&report->claims.items[i]);
  }
  GkgHostReport *place = gkg_edit_find(edit, report->format);
  if (place) {
    gkg_host_report_free(place);
    *place = *report;
  } else {
    GKG_TRY(GKG_PUSH(edit->reports, error, *report));
  }
  *report = (GkgHostReport){0};
  return GKG_OK;
}

static GkgStatus record_change(void *context, const GkgChange *change,
                               GkgError *error) {
  GkgEdit *edit = context;
  const GkgEvent event = {change->time,
                          {[GKG_EVENT_UNIT] = edit->host,
                           [GKG_EVENT_KIND] = change->kind,
                           [GKG_EVENT_SUBJECT] = change->subject,
                           [GKG_EVENT_PROPERTY] = change->property,
                           [GKG_EVENT_BEFORE] = change->before,
                           [GKG_EVENT_AFTER] = change->after,
                           [GKG_EVENT_SOURCE] = change->source->iri,
                           [GKG_EVENT_FILE] = change->source->file}};
  ++edit->changes;
  return gkg_history_add(edit->database, &event, error);
}

GkgStatus gkg_edit_record(GkgEdit *edit, const GkgHostReport *cause,
                          GkgError *error) {
  GkgReports before = edit->resolved;
  edit->resolved = (GkgReports){0};
  GkgStatus status =
      gkg_host_resolve(edit->policy, edit->reports.items, edit->reports.count,
                       &edit->resolved, error);
  if (status == GKG_OK) {
    status = gkg_host_compare(edit->policy, &before, &edit->resolved, cause,
                              record_change, edit, error);
  }
  gkg_reports_free(&before);
  return status;
}

typedef struct {
  const GkgEngine *engine;
  GkgError *error;
} FractionCheck;

static GkgStatus check_fraction(void *context, const GkgQuad *quad) {
  const FractionCheck *check = context;
  uint32_t value = 0;
  return gkg_millionths_read(check->engine->terms, quad->triple.object, &value)
             ? GKG_OK
             : gkg_refuse_value(check->engine, quad, "a decimal from 0 to 1",
                                check->error);
}

/// Draws every conclusion, and reads the values that only a job may call for.
static GkgStatus run_trial(GkgGraph *trial, GkgError *error) {
  static const GkgTerm properties[] = {GKG_GKG_TRUST, GKG_GKG_WEIGHT};
  FractionCheck check = {&trial->engine, error};
  uint64_t count = 0;
  GKG_TRY(gkg_graph_count(trial, GKG_FACTS_ALL, &count, error));
  for (size_t i = 0; i < GKG_COUNT(properties); ++i) {
    GKG_TRY(gkg_quads_scan(&trial->engine.store->quads,
                           (GkgTriple){0, properties[i], 0}, GKG_ANY,
                           check_fraction, &check, error));
  }
  return GKG_OK;
}

static GkgStatus commit(GkgEdit *edit, GkgError *error) {
  if (edit->touched) {
    GKG_TRY(write_host(edit, error));
  }
  if (edit->trial) {
    // New statements must also agree with the RDF that is there already.
    drop_host(edit);
    GKG_TRY(gkg_edit_take(edit, "", error));
    GKG_TRY(add_to_trial(edit, error));
    GKG_TRY(run_trial(edit->trial, error));
  }
  uint64_t removed = 0;
  GKG_TRY(gkg_history_trim(edit->database, &removed, error));
  return gkg_database_commit(edit->database, error);
}

GkgStatus gkg_edit_end(GkgEdit *edit, GkgStatus status, GkgError *error) {
  if (status == GKG_OK) {
    status = commit(edit, error);
  }
  gkg_database_close(edit->database);
  drop_host(edit);
  gkg_graph_free(edit->trial);
  gkg_policy_free(edit->own_policy);
  return status;
}
