#include "cli/holds.h"

#include "actions/lease_grant.h"
#include "actions/reports.h"
#include "base/ascii.h"
#include "cli/store.h"
#include "common/system.h"
#include "report/devices.h"

typedef struct {
  GkgCallStore store;
  GkgReports probed;
  GkgLookup lookup;
  json_t *fleet; ///< As `devices --json` has it.
} Search;

/// A scheduler's devices get the probe's ids once the two are merged.
static GkgStatus merge_probe(Search *search, GkgError *error) {
  const GkgStored *store = &search->store.stored;
  GkgGraph **graph = &search->lookup.graph;
  size_t count = 0;
  if (search->store.remote) {
    *graph = gkg_graph_new(&store->graph);
    GKG_TRY(*graph ? gkg_graph_load_builtin(*graph, error)
                   : GKG_OUT_OF_MEMORY(error));
  } else {
    GKG_TRY(gkg_stored_load(store, store->now, graph, &count, error));
  }
  GkgIntake intake = {*graph};
  GkgStatus status =
      gkg_reports_copy(&search->probed, 0, &intake.reports, error);
  if (status == GKG_OK && count) {
    status = gkg_stored_recall(store, &intake.reports, error);
  }
  if (status == GKG_OK) {
    status = gkg_intake_load(&intake, error);
  }
  gkg_reports_free(&intake.reports);
  return status == GKG_OK ? gkg_graph_reason(*graph, error) : status;
}

static GkgStatus list_fleet(Search *search, GkgError *error) {
  if (search->store.remote) {
    return gkg_remote_fleet(search->store.remote, &search->store.stored,
                            &search->probed, &search->fleet, error);
  }
  search->fleet =
      gkg_fleet_json(gkg_fleet_read(&search->lookup, GKG_WITH_STATE));
  return search->fleet ? GKG_OK : GKG_OUT_OF_MEMORY(error);
}

static const char *text_of(const json_t *device, const char *key) {
  const char *text = json_string_value(json_object_get(device, key));
  return text ? text : "";
}

static bool is_granted(const GkgGrant *grant, const char *id) {
  bool granted = false;
  for (size_t i = 0; grant->by_scheduler && i < grant->devices.count; ++i) {
    granted |= strcmp(grant->devices.items[i], id) == 0;
  }
  return granted;
}

/// This process's own lease and job do not count.
static void say_holder(const json_t *device, const GkgGrant *grant,
                       GkgBuffer *text) {
  const char *own = gkg_system_setting("GPUKG_ALLOCATION", "");
  const json_t *holders = json_object_get(device, "allocations");
  for (size_t i = 0; i < json_array_size(holders); ++i) {
    const char *holder = json_string_value(json_array_get(holders, i));
    if (holder && strcmp(holder, own) != 0) {
      gkg_buffer_printf(text, "the allocation %s holds it", holder);
      return;
    }
  }
  if (gkg_text_same(text_of(device, "scheduler_state"), "allocated") &&
      !is_granted(grant, text_of(device, "id"))) {
    gkg_buffer_add_text(text, "the scheduler has allocated it");
  }
}

static GkgStatus collect(Search *search, GkgMeasurePlan *plan,
                         GkgError *error) {
  GkgLookup *lookup = &search->lookup;
  const GkgGrant grant =
      gkg_grant_read(lookup, &(GkgLeaseRequest){.probed = &search->probed});
  const json_t *devices = json_object_get(search->fleet, "devices");
  for (size_t i = 0; i < json_array_size(devices); ++i) {
    const json_t *device = json_array_get(devices, i);
    GkgBuffer id = {0};
    GkgBuffer why = {0};
    say_holder(device, &grant, &why);
    if (why.length || why.failed) {
      gkg_buffer_add_text(&id, text_of(device, "id"));
      const GkgHold hold = {gkg_lookup_keep(lookup, &id),
                            gkg_lookup_keep(lookup, &why)};
      GKG_TRY(GKG_PUSH(plan->holds, error, hold));
    }
  }
  return GKG_OK;
}

static GkgStatus find(Search *search, GkgProbeOptions probe,
                      GkgMeasurePlan *plan, GkgError *error) {
  // The probe that measures gives the same notes.
  GkgIntake intake = {0};
  probe.launch = false;
  const GkgStatus status = gkg_intake_probe(&intake, &probe, error);
  search->probed = intake.reports;
  if (status != GKG_OK || !search->probed.count) {
    return status;
  }
  GKG_TRY(merge_probe(search, error));
  GKG_TRY(list_fleet(search, error));
  return collect(search, plan, error);
}

GkgStatus gkg_call_find_holds(const GkgCall *call, const GkgProbeOptions *probe,
                              GkgMeasurePlan *plan, GkgArena *arena,
                              GkgError *error) {
  Search search = {.lookup = {NULL, arena, error}};
  GkgError no_store;
  if (gkg_call_store(call, &search.store, &no_store) != GKG_OK ||
      !(search.store.remote || gkg_call_store_exists(&search.store))) {
    return GKG_OK;
  }
  search.store.stored.progress = NULL;
  const GkgStatus status = find(&search, *probe, plan, error);
  const GkgStatus looked = gkg_lookup_finish(&search.lookup);
  json_decref(search.fleet);
  gkg_graph_free(search.lookup.graph);
  gkg_reports_free(&search.probed);
  return status == GKG_OK ? looked : status;
}
