// Writes each report again, with its devices renamed and without what lost.
#include "fleet/resolve.h"

#include "fleet/measurements.h"
#include "fleet/settle.h"
#include "store/time.h"

typedef struct {
  const GkgPolicy *policy;
  GkgArena arena;
  GkgReportView *views;
  GkgCards cards;
  GkgEntry *entries; ///< In the order of the views and their claims.
  GkgEntry **sorted; ///< By subject and predicate.
  size_t count;
  GkgError *error;
} Resolver;

static int compare_views(const void *left, const void *right) {
  const GkgReportView *one = left;
  const GkgReportView *other = right;
  int order = GKG_ORDER(other->rank, one->rank);
  order = order ? order : GKG_ORDER(other->report->time, one->report->time);
  return order ? order : strcmp(one->report->format, other->report->format);
}

// Plain RDF has no rank, so it comes last, and is left out of `view_count`.
static GkgStatus read_views(Resolver *resolver, const GkgHostReport *reports,
                            size_t count) {
  GkgReportView *views = GKG_NEW(&resolver->arena, GkgReportView, count + 1);
  if (!views) {
    return GKG_OUT_OF_MEMORY(resolver->error);
  }
  resolver->views = views;
  resolver->cards = (GkgCards){resolver->policy, views, 0, &resolver->arena};
  for (size_t i = 0; i < count; ++i) {
    const char *evidence = reports[i].evidence;
    views[i] = (GkgReportView){&reports[i], -1,
                               gkg_same_text(evidence, GPU("Declared"))};
    if (evidence) {
      views[i].rank = gkg_policy_of(resolver->policy, evidence)->rank;
      ++resolver->cards.view_count;
      resolver->count += reports[i].claims.count;
      GKG_TRY(gkg_things_read(&views[i].things, &reports[i], 1,
                              &resolver->arena, resolver->error));
    }
  }
  qsort(views, count, sizeof *views, compare_views);
  return GKG_OK;
}

static const GkgCard *card_of(const Resolver *resolver, const GkgThing *thing) {
  for (size_t i = 0; thing && thing->kind && i < resolver->cards.count; ++i) {
    if (resolver->cards.items[i].thing == thing) {
      return resolver->cards.items[i].leader;
    }
  }
  return NULL;
}

// Measurements go with their device, once no other report has it.
static bool is_orphan(const Resolver *resolver, const GkgEntry *entry) {
  if (!gkg_report_holds_measurements(entry->view->report)) {
    return false;
  }
  const char *device = gkg_thing_value(entry->thing, GPU("measuredOn"));
  const GkgCard *card =
      device ? card_of(resolver, gkg_things_find(&entry->view->things, device))
             : entry->card;
  return card && card->aside;
}

static GkgEntry rename_claim(const Resolver *resolver,
                             const GkgReportView *view, const GkgClaim *claim,
                             const GkgEntry *last) {
  GkgEntry entry = {*claim, view};
  const bool again =
      last && last->view == view && !strcmp(last->thing->iri, claim->subject);
  entry.thing =
      again ? last->thing : gkg_things_find(&view->things, claim->subject);
  entry.card = again ? last->card : card_of(resolver, entry.thing);
  const GkgCard *target =
      claim->object.kind == GKG_IRI
          ? card_of(resolver,
                    gkg_things_find(&view->things, claim->object.text))
          : NULL;
  if (target) {
    entry.claim.object = gkg_node_iri(target->name);
  }
  if (is_orphan(resolver, &entry)) {
    entry.dropped = true;
  } else if (entry.card) {
    entry.claim.subject = entry.card->name;
    entry.dropped = entry.card->aside
                        ? gkg_entry_is(&entry, GKG_TYPE) ||
                              gkg_entry_is(&entry, GPU("partitionOf"))
                        : gkg_entry_is(&entry, GPU("mentionedOnly"));
  }
  return entry;
}

static GkgStatus list_entries(Resolver *resolver) {
  resolver->entries = GKG_NEW(&resolver->arena, GkgEntry, resolver->count + 1);
  resolver->sorted = GKG_NEW(&resolver->arena, GkgEntry *, resolver->count + 1);
  if (!resolver->entries || !resolver->sorted) {
    return GKG_OUT_OF_MEMORY(resolver->error);
  }
  GkgEntry *entry = resolver->entries;
  for (size_t v = 0; v < resolver->cards.view_count; ++v) {
    const GkgReportView *view = &resolver->views[v];
    for (size_t i = 0; i < view->report->claims.count; ++i, ++entry) {
      *entry = rename_claim(resolver, view, &view->report->claims.items[i],
                            i ? entry - 1 : NULL);
      resolver->sorted[entry - resolver->entries] = entry;
    }
  }
  return GKG_OK;
}

// A test kernel vouches only for the driver that it ran under.
static void withdraw_launch(Resolver *resolver, const GkgThing *launch) {
  const char *parts[] = {launch->iri, gkg_thing_value(launch, GPU("kernel")),
                         gkg_thing_value(launch, GPU("grid")),
                         gkg_thing_value(launch, GPU("launchedFor"))};
  for (size_t i = 0; i < resolver->count; ++i) {
    GkgEntry *entry = &resolver->entries[i];
    for (size_t p = 0; p < GKG_COUNT(parts); ++p) {
      entry->dropped |= gkg_same_text(entry->thing->iri, parts[p]);
    }
  }
}

static void withdraw_launches(Resolver *resolver) {
  for (size_t i = 0; i < resolver->count; ++i) {
    const GkgEntry *entry = &resolver->entries[i];
    const GkgThings *things = &entry->view->things;
    const bool outdated =
        entry->rival && gkg_entry_is(entry, GPU("driverVersion"));
    for (size_t t = 0; outdated && t < things->count; ++t) {
      if (gkg_same_text(gkg_thing_value(&things->items[t], GPU("launchedOn")),
                        entry->thing->iri)) {
        withdraw_launch(resolver, &things->items[t]);
      }
    }
  }
}

// Adds a statement that stems from `origin`, and cites its place.
static GkgStatus add_beside(GkgHostReport *report, const GkgEntry *origin,
                            const char *subject, const char *predicate,
                            GkgNode object, GkgError *error) {
  GkgClaim claim = origin->claim;
  claim.subject = subject;
  claim.predicate = predicate;
  claim.object = object;
  return gkg_report_add(report, &claim, error);
}

static GkgStatus add_disagreement(GkgHostReport *report, const GkgEntry *entry,
                                  GkgError *error) {
  const GkgClaim *kept = &entry->rival->claim;
  const struct {
    const char *predicate;
    GkgNode object;
  } parts[] = {
      {GKG_TYPE, gkg_node_iri(GPU("Disagreement"))},
      {GPU("disputedSubject"), gkg_node_iri(kept->subject)},
      {GPU("disputedProperty"), gkg_node_iri(kept->predicate)},
      {GPU("keptValue"), kept->object},
      {GPU("keptFrom"), gkg_node_literal(kept->file, NULL)},
      {GPU("overruledValue"), entry->claim.object},
      {GPU("overruledFrom"), gkg_node_literal(entry->claim.file, NULL)},
  };
  GkgBuffer name = {0};
  gkg_name_resource(&name, "disagreement", report->host, report->format);
  gkg_buffer_printf(&name, ":%zu", report->claims.count);
  GkgStatus status = gkg_buffer_status(&name, error);
  for (size_t i = 0; status == GKG_OK && i < GKG_COUNT(parts); ++i) {
    status = add_beside(report, entry, name.data, parts[i].predicate,
                        parts[i].object, error);
  }
  gkg_buffer_free(&name);
  return status;
}

// What is said of a device once, beside its first claim.
static GkgStatus add_standing(GkgHostReport *report, const GkgEntry *entry,
                              GkgError *error) {
  const char *device = entry->claim.subject;
  if (entry->card->aside) {
    GKG_TRY(add_beside(report, entry, device, GKG_TYPE,
                       gkg_node_iri(GPU("UnmatchedDevice")), error));
    GKG_TRY(add_beside(report, entry, device, GPU("setAsideAs"),
                       gkg_node_iri(entry->card->aside), error));
  }
  if (!entry->claim.time || entry->claim.time == report->time ||
      gkg_thing_value(entry->thing, GKG_TIME)) {
    return GKG_OK;
  }
  char time[GKG_TIME_SIZE];
  gkg_time_format(entry->claim.time, time);
  return add_beside(report, entry, device, GKG_TIME,
                    gkg_node_literal(time, GKG_NS_XSD "dateTime"), error);
}

static GkgStatus write_report(const GkgHostReport *from,
                              const GkgEntry *entries, GkgHostReport *report,
                              GkgError *error) {
  GKG_TRY(gkg_report_start(report, from, error));
  for (size_t i = 0; i < from->claims.count; ++i) {
    const GkgClaim *claim = &from->claims.items[i];
    const GkgEntry *entry = entries ? &entries[i] : NULL;
    if (entry && entry->card && claim == entry->thing->first &&
        !gkg_report_holds_measurements(from)) {
      GKG_TRY(add_standing(report, entry, error));
    }
    if (entry && entry->rival) {
      GKG_TRY(add_disagreement(report, entry, error));
    } else if (!entry || !entry->dropped) {
      GKG_TRY(gkg_report_add(report, entry ? &entry->claim : claim, error));
    }
  }
  return GKG_OK;
}

static GkgStatus resolve(Resolver *resolver, const GkgHostReport *reports,
                         size_t count, GkgReports *resolved) {
  GkgError *error = resolver->error;
  GKG_TRY(read_views(resolver, reports, count));
  GKG_TRY(gkg_cards_identify(&resolver->cards, error));
  GKG_TRY(list_entries(resolver));
  if (resolver->cards.view_count > 1) {
    gkg_entries_settle(resolver->policy, resolver->sorted, resolver->count);
    withdraw_launches(resolver);
  }
  const GkgEntry *entries = resolver->entries;
  for (size_t i = 0; i < count; ++i) {
    const GkgHostReport *from = resolver->views[i].report;
    GKG_TRY(GKG_PUSH(*resolved, error, (GkgHostReport){0}));
    GKG_TRY(write_report(from, from->evidence ? entries : NULL,
                         &resolved->items[resolved->count - 1], error));
    entries += from->evidence ? from->claims.count : 0;
  }
  return GKG_OK;
}

GkgStatus gkg_host_resolve(const GkgPolicy *policy,
                           const GkgHostReport *reports, size_t count,
                           GkgReports *resolved, GkgError *error) {
  const size_t before = resolved->count;
  Resolver resolver = {policy, .error = error};
  const GkgStatus status = resolve(&resolver, reports, count, resolved);
  while (status != GKG_OK && resolved->count > before) {
    gkg_host_report_free(&resolved->items[--resolved->count]);
  }
  gkg_arena_free(&resolver.arena);
  return status;
}

size_t gkg_resolved_set_aside(const GkgReports *resolved) {
  size_t count = 0;
  for (size_t r = 0; r < resolved->count; ++r) {
    const GkgHostReport *report = &resolved->items[r];
    for (size_t i = 0; i < report->claims.count; ++i) {
      count += !strcmp(report->claims.items[i].predicate, GPU("setAsideAs"));
    }
  }
  return count;
}
