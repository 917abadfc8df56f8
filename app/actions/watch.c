#include "actions/watch.h"

#include "actions/leases.h"

#include <time.h>

GkgStatus gkg_watch_probe(GkgWatch *watch, GkgReports *reports,
                          GkgError *error) {
  GkgIntake intake = {.note = watch->store.graph.note,
                      .context = watch->store.graph.context};
  watch->probe.now = time(NULL);
  const GkgStatus status = gkg_intake_probe(&intake, &watch->probe, error);
  *reports = intake.reports;
  return status;
}

static GkgStatus store_reports(GkgWatch *watch, GkgReports *reports,
                               GkgError *error) {
  GkgImportResult *results = calloc(reports->count + 1, sizeof *results);
  uint64_t changes = 0;
  const GkgStatus status = results ? gkg_stored_import(&watch->store, reports,
                                                       results, &changes, error)
                                   : GKG_OUT_OF_MEMORY(error);
  free(results);
  return status;
}

static GkgStatus review_leases(GkgWatch *watch, GkgError *error) {
  GkgGraph *graph = NULL;
  if (watch->open) {
    GKG_TRY(watch->open(watch->context, &graph, error));
  }
  return gkg_leases_review(&watch->store, graph, error);
}

GkgStatus gkg_watch_deliver(GkgWatch *watch, GkgReports *reports,
                            GkgChanges *changes, GkgError *error) {
  watch->store.now = time(NULL);
  if (!watch->started) {
    GKG_TRY(gkg_stored_follow(&watch->store, &watch->seen, NULL, error));
    watch->started = true;
  }
  GKG_TRY(store_reports(watch, reports, error));
  GKG_TRY(review_leases(watch, error));
  return changes
             ? gkg_stored_follow(&watch->store, &watch->seen, changes, error)
             : GKG_OK;
}
