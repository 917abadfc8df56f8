#include "actions/watch.h"

#include "actions/lease_ledger.h"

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

static GkgStatus find_live_lease(const GkgStored *store, bool *found,
                                 GkgError *error) {
  GkgDatabase *database = NULL;
  GkgReports leases = {0};
  GKG_TRY(gkg_database_open(&database, store->path, GKG_DATABASE_READ, error));
  const GkgStatus status =
      gkg_stored_read_host(database, GKG_LEASE_UNIT, &leases, error);
  gkg_database_close(database);
  for (size_t i = 0; status == GKG_OK && i < leases.count; ++i) {
    *found |= gkg_record_is_live(&leases.items[i]);
  }
  gkg_reports_free(&leases);
  return status;
}

/// The store's cache makes this incremental: only the hosts that have changed
/// are loaded again, and only what rests on them is derived again.
static GkgStatus review_leases(GkgWatch *watch, GkgError *error) {
  const GkgStored *store = &watch->store;
  GkgGraph *graph = NULL;
  if (watch->open) {
    GKG_TRY(watch->open(watch->context, &graph, error));
    return gkg_leases_review(store, graph, error);
  }
  bool needed = false;
  size_t count = 0;
  GKG_TRY(find_live_lease(store, &needed, error));
  if (!needed) {
    return GKG_OK;
  }
  GKG_TRY(gkg_stored_load(store, store->now, &graph, &count, error));
  const GkgStatus status = gkg_leases_review(store, graph, error);
  gkg_graph_free(graph);
  return status;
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
