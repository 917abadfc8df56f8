#include "actions/path.h"
#include "actions/shell_word.h"
#include "actions/stored_backup.h"
#include "actions/stored_edit.h"
#include "fleet/resolve.h"
#include "fleet/update.h"
#include "store/time.h"

enum {
  CLOCK_SLACK = 300, ///< Seconds by which a host's clock may be ahead.
  RECENT = 3600,     ///< The age up to which a report shows the present.
};

/// What an import says of the times that it chose, once for each reason.
typedef struct {
  bool file_time, present, future;
} Told;

/// Whether `report` comes from a file whose time means something. That of plain
/// RDF does not: going back to an earlier edition of it is a change too.
static bool find_file_time(const GkgHostReport *report, int64_t *time) {
  *time = report->evidence ? report->file_time : 0;
  return *time > 0;
}

static void give_time(const GkgStored *store, GkgHostReport *report) {
  int64_t time = 0;
  if (!find_file_time(report, &time) || time > store->now) {
    time = store->now;
  }
  report->time = time;
  for (size_t i = 0; i < report->claims.count; ++i) {
    GkgClaim *claim = &report->claims.items[i];
    claim->time = claim->time ? claim->time : time;
  }
}

static void tell_time(const GkgStored *store, const GkgHostReport *report,
                      Told *told) {
  char text[GKG_TIME_SIZE];
  int64_t modified = 0;
  gkg_time_format(report->time, text);
  const bool from_file = !report->timed && find_file_time(report, &modified) &&
                         modified == report->time;
  bool *said = from_file ? &told->file_time : &told->present;
  if (!report->timed && report->evidence && !*said) {
    *said = true;
    gkg_stored_note(
        store, "a report that gives no time takes %s, so %s is from %s",
        from_file ? "its file's modification time" : "the time of import",
        report->file, text);
  } else if (report->time > store->now + CLOCK_SLACK && !told->future) {
    told->future = true;
    gkg_stored_note(store,
                    "%s is dated %s, in the future, so its readings stay fresh "
                    "for too long; save it with TZ=UTC, or correct the host's "
                    "clock; `gpukg doctor` lists all such reports",
                    report->file, text);
  }
}

/// Whether `fresh` was just made by a clock that is right, and `previous` by
/// one that is ahead, which must not hide what has happened since.
static bool corrects_clock(const GkgStored *store,
                           const GkgHostReport *previous,
                           const GkgHostReport *fresh) {
  int64_t written = 0;
  if (!find_file_time(fresh, &written) || written > store->now) {
    written = store->now;
  }
  return previous && previous->time > store->now + CLOCK_SLACK &&
         fresh->time <= written + CLOCK_SLACK &&
         fresh->time >= store->now - RECENT;
}

static GkgStatus check_content(const GkgHostReport *report, GkgError *error) {
  // More likely a failed download than a wish to empty the source.
  if (!report->claims.count) {
    gkg_error_set(error, GKG_BAD_INPUT, "there are no statements in it");
    gkg_error_at(error, report->file, 0);
    gkg_shell_help(error,
                   "to remove what it gave before, use `gpukg retire --source",
                   report->format, "`");
    return GKG_BAD_INPUT;
  }
  for (size_t i = 0; i < report->claims.count; ++i) {
    if (strcmp(report->claims.items[i].subject, GKG_BACKUP_GRAPH) == 0) {
      gkg_error_set(error, GKG_BAD_INPUT, "this is a backup of a whole store");
      gkg_error_at(error, report->file, 0);
      gkg_error_help(error, "give it to `gpukg restore`");
      return GKG_BAD_INPUT;
    }
  }
  return GKG_OK;
}

/// Refuses RDF that would replace an earlier file of the same import.
static GkgStatus check_name(const GkgReports *reports,
                            const GkgHostReport *report, GkgError *error) {
  for (const GkgHostReport *other = reports->items;
       !report->evidence && other < report; ++other) {
    if (strcmp(other->iri, report->iri) == 0 &&
        strcmp(other->file, report->file) != 0) {
      gkg_error_set(error, GKG_BAD_INPUT,
                    "it would replace %s, as both are the source %s",
                    other->file, report->format);
      gkg_error_at(error, report->file, 0);
      gkg_error_help(error, "RDF files go by their names, so rename one");
      return GKG_BAD_INPUT;
    }
  }
  return GKG_OK;
}

/// By host, then time, then arrival.
static int compare_reports(const void *left, const void *right) {
  const GkgHostReport *first = *(const GkgHostReport *const *)left;
  const GkgHostReport *second = *(const GkgHostReport *const *)right;
  const int order = strcmp(first->host, second->host);
  if (order) {
    return order;
  }
  if (first->time != second->time) {
    return first->time < second->time ? -1 : 1;
  }
  return (first > second) - (first < second);
}

static GkgStatus import_report(GkgEdit *edit, const GkgHostReport *fresh,
                               GkgImportResult *result, GkgError *error) {
  const GkgHostReport *previous = gkg_edit_find(edit, fresh->format);
  GkgHostReport undated;
  if (corrects_clock(edit->store, previous, fresh)) {
    undated = *previous;
    undated.time = 0;
    previous = &undated;
  }
  GkgUpdate update = GKG_UPDATE_IDENTICAL;
  GkgHostReport next = {0};
  GkgStatus status = gkg_report_update(previous, fresh, &update, &next, error);
  *result = GKG_IMPORT_UNCHANGED;
  if (status == GKG_OK && update == GKG_UPDATE_OLDER) {
    GkgBuffer text = {0};
    gkg_update_explain_older(previous, fresh, &text);
    gkg_stored_note(edit->store, "%s", gkg_buffer_text(&text));
    gkg_buffer_free(&text);
    *result = GKG_IMPORT_OLDER;
  } else if (status == GKG_OK && update == GKG_UPDATE_NEWER) {
    *result = previous ? GKG_IMPORT_UPDATED : GKG_IMPORT_NEW;
    if (previous && !previous->evidence &&
        strcmp(previous->file, fresh->file) != 0) {
      gkg_stored_note(edit->store,
                      "%s replaces %s, as RDF files go by their names",
                      fresh->file, previous->file);
    }
    status = gkg_edit_put(edit, &next, error);
    if (status == GKG_OK) {
      status = gkg_edit_record(edit, fresh, error);
    }
  }
  gkg_host_report_free(&next);
  return status;
}

/// The hosts on which an import leaves more devices uncounted than before.
typedef struct {
  const char *first;
  size_t count;
} Unmatched;

static void count_unmatched(const GkgEdit *edit, Unmatched *hosts) {
  if (edit->touched &&
      gkg_resolved_set_aside(&edit->resolved) > edit->set_aside &&
      hosts->count++ == 0) {
    hosts->first = edit->host;
  }
}

static void tell_unmatched(const GkgStored *store, Unmatched hosts) {
  char others[48] = "";
  if (hosts.count > 1) {
    snprintf(others, sizeof others, " and of %zu more", hosts.count - 1);
  }
  if (hosts.count) {
    gkg_stored_note(store,
                    "some devices of the host \"%s\"%s are not counted; `gpukg "
                    "doctor` says why, and whether they have failed",
                    hosts.first, others);
  }
}

static GkgStatus import_all(GkgEdit *edit, const GkgReports *reports,
                            const GkgHostReport **order,
                            GkgImportResult *results, GkgError *error) {
  Told told = {0};
  Unmatched unmatched = {0};
  for (size_t i = 0; i < reports->count; ++i) {
    const GkgHostReport *report = order[i];
    GkgImportResult *result = &results[report - reports->items];
    gkg_stored_progress(edit->store, "storing reports", i, reports->count);
    if (!i || strcmp(report->host, edit->host) != 0) {
      count_unmatched(edit, &unmatched);
      GKG_TRY(gkg_edit_take(edit, report->host, error));
    }
    GKG_TRY(import_report(edit, report, result, error));
    if (*result != GKG_IMPORT_UNCHANGED) {
      tell_time(edit->store, report, &told);
    }
  }
  count_unmatched(edit, &unmatched);
  tell_unmatched(edit->store, unmatched);
  return gkg_edit_flush(edit, error);
}

static GkgStatus prepare(const GkgImport *import, GkgError *error) {
  GkgReports *reports = import->reports;
  for (size_t i = 0; i < reports->count; ++i) {
    GKG_TRY(check_content(&reports->items[i], error));
    GKG_TRY(check_name(reports, &reports->items[i], error));
    if (!reports->items[i].timed) {
      give_time(import->store, &reports->items[i]);
    }
  }
  return GKG_OK;
}

static GkgStatus import_in_order(GkgEdit *edit, GkgImport *import,
                                 GkgError *error) {
  const GkgReports *reports = import->reports;
  const GkgHostReport **order =
      calloc(reports->count + 1, sizeof(GkgHostReport *));
  if (!order) {
    return GKG_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < reports->count; ++i) {
    order[i] = &reports->items[i];
  }
  qsort(order, reports->count, sizeof(GkgHostReport *), compare_reports);
  edit->store = import->store;
  edit->changes = 0;
  const GkgStatus status =
      import_all(edit, reports, order, import->results, error);
  import->changes = edit->changes;
  free(order);
  return status;
}

GkgStatus gkg_stored_import_all(GkgImport *imports, size_t count,
                                GkgError *error) {
  for (size_t i = 0; i < count; ++i) {
    GKG_TRY(prepare(&imports[i], error));
  }
  GkgEdit edit = {imports->store};
  GkgStatus status = gkg_edit_begin(&edit, GKG_DATABASE_CREATE, error);
  for (size_t i = 0; i < count && status == GKG_OK; ++i) {
    status = import_in_order(&edit, &imports[i], error);
  }
  return gkg_edit_end(&edit, status, error);
}

GkgStatus gkg_stored_import(const GkgStored *store, GkgReports *reports,
                            GkgImportResult *results, uint64_t *changes,
                            GkgError *error) {
  GkgImport import = {store, reports};
  import.results = results;
  const GkgStatus status = gkg_stored_import_all(&import, 1, error);
  *changes = import.changes;
  return status;
}
