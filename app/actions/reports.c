// Merges reports into a graph, one host at a time.
#include "actions/reports.h"

#include "common/emit.h"
#include "fleet/resolve.h"
#include "fleet/update.h"
#include "graph/handle.h"

// Sets `*unmatched` if some device is not counted.
static GkgStatus load_host(GkgGraph *graph, const GkgPolicy *policy,
                           const GkgHostReport *reports, size_t count,
                           bool *unmatched, GkgError *error) {
  GkgReports resolved = {0};
  GkgStatus status = gkg_host_resolve(policy, reports, count, &resolved, error);
  *unmatched = *unmatched || gkg_resolved_set_aside(&resolved);
  for (size_t i = 0; status == GKG_OK && i < resolved.count; ++i) {
    const GkgSource source = gkg_report_source(&resolved.items[i]);
    status = gkg_graph_load(graph, &source, gkg_report_send, &resolved.items[i],
                            error);
  }
  gkg_reports_free(&resolved);
  return status;
}

GkgStatus gkg_host_load(GkgGraph *graph, const GkgPolicy *policy,
                        const GkgHostReport *reports, size_t count,
                        GkgError *error) {
  bool unmatched = false;
  return load_host(graph, policy, reports, count, &unmatched, error);
}

/// A report, and one of its UUIDs where they are being compared.
typedef struct {
  GkgHostReport *report;
  const char *uuid;
} Item;

typedef GKG_VECTOR(Item) Items;

static int compare_items(const void *left, const void *right) {
  const GkgHostReport *one = ((const Item *)left)->report;
  const GkgHostReport *other = ((const Item *)right)->report;
  int order = strcmp(((const Item *)left)->uuid, ((const Item *)right)->uuid);
  order = order ? order : strcmp(one->host, other->host);
  order = order ? order : strcmp(one->format, other->format);
  order = order ? order : (one->time > other->time) - (one->time < other->time);
  return order ? order : (one > other) - (one < other);
}

static void sort_items(Items *items) {
  if (items->count) {
    qsort(items->items, items->count, sizeof(Item), compare_items);
  }
}

static GkgStatus warn_of_shared_uuids(GkgIntake *intake, Items *items,
                                      GkgError *error) {
  for (size_t i = 0; i < intake->reports.count; ++i) {
    Item item = {&intake->reports.items[i]};
    for (size_t at = 0; (item.uuid = gkg_report_next_uuid(item.report, &at));) {
      GKG_TRY(GKG_PUSH(*items, error, item));
    }
  }
  sort_items(items);
  const GkgSink sink = {.note = intake->note, .context = intake->context};
  GkgEmitter out = {&sink, error};
  for (size_t i = 1; i < items->count; ++i) {
    const Item *pair = &items->items[i - 1];
    if (strcmp(pair[0].uuid, pair[1].uuid) == 0 &&
        strcmp(pair[0].report->host, pair[1].report->host) != 0) {
      gkg_emit_note(&out, GKG_SHARED_UUID_WARNING, pair[0].uuid,
                    pair[0].report->host, pair[1].report->host);
    }
  }
  return GKG_OK;
}

// Takes `report` into the state of its host, whose sources arrive in order.
static GkgStatus absorb(GkgReports *state, GkgHostReport *report,
                        GkgError *error) {
  GkgHostReport *last = state->items ? &state->items[state->count - 1] : NULL;
  if (!last || strcmp(last->format, report->format) != 0) {
    if (!GKG_RESERVE(*state, 1) || !state->items) {
      return GKG_OUT_OF_MEMORY(error);
    }
    state->items[state->count++] = *report;
    *report = (GkgHostReport){0};
    return GKG_OK;
  }
  GkgHostReport next = {0};
  GkgUpdate update = GKG_UPDATE_IDENTICAL;
  GKG_TRY(gkg_report_update(last, report, &update, &next, error));
  if (update == GKG_UPDATE_NEWER) {
    gkg_host_report_free(last);
    *last = next;
  }
  return GKG_OK;
}

static GkgStatus load_hosts(GkgIntake *intake, const GkgPolicy *policy,
                            Items *items, GkgError *error) {
  items->count = 0;
  for (size_t i = 0; i < intake->reports.count; ++i) {
    GKG_TRY(GKG_PUSH(*items, error, (Item){&intake->reports.items[i], ""}));
  }
  sort_items(items);
  GkgReports state = {0};
  bool unmatched = false;
  GkgStatus status = GKG_OK;
  for (size_t i = 0; status == GKG_OK && i < items->count; ++i) {
    GkgHostReport *report = items->items[i].report;
    const bool is_last =
        i + 1 == items->count ||
        strcmp(report->host, items->items[i + 1].report->host) != 0;
    status = absorb(&state, report, error);
    if (status == GKG_OK && is_last) {
      status = load_host(intake->graph, policy, state.items, state.count,
                         &unmatched, error);
      gkg_reports_free(&state);
    }
  }
  gkg_reports_free(&state);
  if (status == GKG_OK && unmatched && intake->note) {
    intake->note(intake->context,
                 "some devices in the reports are not counted; `gpukg doctor` "
                 "says why, and whether they have failed");
  }
  return status;
}

GkgStatus gkg_intake_load_under(GkgIntake *intake, const GkgPolicy *policy,
                                GkgError *error) {
  Items items = {0};
  GkgStatus status = warn_of_shared_uuids(intake, &items, error);
  if (status == GKG_OK) {
    status = load_hosts(intake, policy, &items, error);
  }
  free(items.items);
  gkg_reports_free(&intake->reports);
  return status;
}

GkgStatus gkg_intake_load(GkgIntake *intake, GkgError *error) {
  if (!intake->reports.count) {
    return GKG_OK;
  }
  GkgPolicy *policy = NULL;
  GKG_TRY(gkg_policy_read_builtin(&policy, error));
  const GkgStatus status = gkg_intake_load_under(intake, policy, error);
  gkg_policy_free(policy);
  return status;
}

GkgStatus gkg_reports_copy(const GkgReports *from, size_t start, GkgReports *to,
                           GkgError *error) {
  for (size_t r = start; r < from->count; ++r) {
    GKG_TRY(GKG_PUSH(*to, error, (GkgHostReport){0}));
    GKG_TRY(gkg_report_copy(&to->items[to->count - 1], &from->items[r], error));
  }
  return GKG_OK;
}

GkgIntake gkg_intake_for(GkgGraph *graph) {
  const GkgEngine *engine = &graph->engine;
  return (GkgIntake){graph, engine->bare, 0, engine->note,
                     engine->note_context};
}
