// Renames each report's devices, and chooses among the values that reports
// give.
#include "fleet/resolve.h"

#include "fleet/cards.h"
#include "fleet/measurements.h"
#include "store/time.h"

/// A claim under its new names, and its fate.
typedef struct Entry {
  GkgClaim claim;
  const GkgReportView *view;
  const GkgThing *thing;
  const GkgCard *card; ///< The leader, if the subject is a device.
  bool dropped;
  const struct Entry *rival; ///< What beat it, if they disagree.
} Entry;

typedef struct {
  const GkgPolicy *policy;
  GkgArena arena;
  GkgReportView *views;
  GkgCards cards;
  Entry *entries; ///< In the order of the views and their claims.
  Entry **sorted; ///< By subject and predicate.
  size_t count;
  GkgError *error;
} Resolver;

static bool is(const Entry *entry, const char *predicate) {
  return strcmp(entry->claim.predicate, predicate) == 0;
}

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
static bool is_orphan(const Resolver *resolver, const Entry *entry) {
  if (!gkg_report_holds_measurements(entry->view->report)) {
    return false;
  }
  const char *device = gkg_thing_value(entry->thing, GPU("measuredOn"));
  const GkgCard *card =
      device ? card_of(resolver, gkg_things_find(&entry->view->things, device))
             : entry->card;
  return card && card->aside;
}

static Entry rename_claim(const Resolver *resolver, const GkgReportView *view,
                          const GkgClaim *claim, const Entry *last) {
  Entry entry = {*claim, view};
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
                        ? is(&entry, GKG_TYPE) || is(&entry, GPU("partitionOf"))
                        : is(&entry, GPU("mentionedOnly"));
  }
  return entry;
}

static int compare_topics(const Entry *one, const Entry *other) {
  const int order = gkg_order_text(one->claim.subject, other->claim.subject);
  return order ? order
               : gkg_order_text(one->claim.predicate, other->claim.predicate);
}

static int compare_entries(const void *left, const void *right) {
  const Entry *one = *(Entry *const *)left;
  const Entry *other = *(Entry *const *)right;
  const int order = compare_topics(one, other);
  return order ? order : GKG_ORDER(one, other);
}

static GkgStatus list_entries(Resolver *resolver) {
  resolver->entries = GKG_NEW(&resolver->arena, Entry, resolver->count + 1);
  resolver->sorted = GKG_NEW(&resolver->arena, Entry *, resolver->count + 1);
  if (!resolver->entries || !resolver->sorted) {
    return GKG_OUT_OF_MEMORY(resolver->error);
  }
  Entry *entry = resolver->entries;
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

static bool shows_failure(const GkgTermPolicy *property, const Entry *entry) {
  return gkg_same_text(property->signals, GPU("Failure")) &&
         gkg_other_text(property->usual, entry->claim.object.text);
}

static double rank_of(const Resolver *resolver, const GkgTermPolicy *property,
                      const Entry *entry) {
  const double ceiling =
      property->rank_ceiling
          ? gkg_policy_of(resolver->policy, property->rank_ceiling)->rank
          : entry->view->rank;
  return entry->view->rank < ceiling ? entry->view->rank : ceiling;
}

// A tie goes to `held`, whose report is the more trusted.
static bool beats(const Resolver *resolver, const GkgTermPolicy *property,
                  const Entry *entry, const Entry *held) {
  const int64_t times[] = {entry->claim.time, held->claim.time};
  const int newer = GKG_ORDER(times[0], times[1]);
  int order = 0;
  if (!property->reading) {
    order = GKG_ORDER(held->thing->mentioned, entry->thing->mentioned);
    order = order ? order
                  : GKG_ORDER(rank_of(resolver, property, entry),
                              rank_of(resolver, property, held));
  } else if (!times[0] || !times[1] || !newer) {
    // Without knowing which came first, all is not taken to be well.
    order = GKG_ORDER(shows_failure(property, entry),
                      shows_failure(property, held));
  }
  return (order ? order : newer) > 0;
}

static bool same_value(const Entry *left, const Entry *right) {
  return strcmp(left->claim.object.text, right->claim.object.text) == 0 &&
         !gkg_order_text(left->claim.object.datatype,
                         right->claim.object.datatype);
}

static void choose_value(const Resolver *resolver,
                         const GkgTermPolicy *property, Entry **entries,
                         size_t count) {
  const Entry *winner = NULL;
  for (size_t i = 0; i < count; ++i) {
    if (!entries[i]->dropped &&
        (!winner || beats(resolver, property, entries[i], winner))) {
      winner = entries[i];
    }
  }
  for (size_t i = 0; winner && i < count; ++i) {
    Entry *entry = entries[i];
    if (entry->dropped || entry->view == winner->view ||
        same_value(entry, winner)) {
      continue;
    }
    entry->dropped = true;
    if (property->single && !property->reading && !entry->thing->mentioned &&
        !gkg_values_agree(property, &entry->claim.object,
                          &winner->claim.object)) {
      entry->rival = winner;
    }
  }
}

static int64_t time_in(const Entry *entry) {
  int64_t time = 0;
  return gkg_time_parse(entry->claim.object.text, entry->claim.object.length,
                        &time)
             ? time
             : 0;
}

// A device shows when it was last seen. Older readings still age by the time of
// their own report, which is their source's.
static void choose_time(Entry **entries, size_t count) {
  int64_t latest = 0;
  for (size_t i = 0; i < count; ++i) {
    latest = time_in(entries[i]) > latest ? time_in(entries[i]) : latest;
  }
  for (size_t i = 0; i < count; ++i) {
    const int64_t time = time_in(entries[i]);
    entries[i]->dropped =
        time < latest && time == entries[i]->view->report->time;
  }
}

// `about` is all that is said of the subject.
static void clear_failure(const GkgTermPolicy *property, Entry *entry,
                          Entry **about, size_t count) {
  for (size_t i = 0; i < count && entry->claim.time; ++i) {
    const Entry *sign = about[i];
    entry->dropped |=
        sign->view != entry->view && sign->view->report->timed &&
        sign->claim.time > entry->claim.time &&
        gkg_words_hold(property->disproved_by, sign->claim.predicate);
  }
}

static void settle_subject(const Resolver *resolver, Entry **about,
                           size_t count) {
  for (size_t start = 0, end = 0; start < count; start = end) {
    while (end < count && compare_topics(about[start], about[end]) == 0) {
      ++end;
    }
    const GkgTermPolicy *property =
        gkg_policy_of(resolver->policy, about[start]->claim.predicate);
    for (size_t i = start; property->disproved_by && i < end; ++i) {
      clear_failure(property, about[i], about, count);
    }
    if (is(about[start], GKG_TIME)) {
      choose_time(about + start, end - start);
    } else if (property->single || property->reading ||
               property->from_one_source) {
      choose_value(resolver, property, about + start, end - start);
    }
  }
}

static void settle_values(Resolver *resolver) {
  Entry **sorted = resolver->sorted;
  qsort(sorted, resolver->count, sizeof(Entry *), compare_entries);
  for (size_t start = 0, end = 0; start < resolver->count; start = end) {
    while (end < resolver->count &&
           !gkg_order_text(sorted[start]->claim.subject,
                           sorted[end]->claim.subject)) {
      ++end;
    }
    settle_subject(resolver, sorted + start, end - start);
  }
}

// A test kernel vouches only for the driver that it ran under.
static void withdraw_launch(Resolver *resolver, const GkgThing *launch) {
  const char *parts[] = {launch->iri, gkg_thing_value(launch, GPU("kernel")),
                         gkg_thing_value(launch, GPU("grid")),
                         gkg_thing_value(launch, GPU("launchedFor"))};
  for (size_t i = 0; i < resolver->count; ++i) {
    Entry *entry = &resolver->entries[i];
    for (size_t p = 0; p < GKG_COUNT(parts); ++p) {
      entry->dropped |= gkg_same_text(entry->thing->iri, parts[p]);
    }
  }
}

static void withdraw_launches(Resolver *resolver) {
  for (size_t i = 0; i < resolver->count; ++i) {
    const Entry *entry = &resolver->entries[i];
    const GkgThings *things = &entry->view->things;
    const bool outdated = entry->rival && is(entry, GPU("driverVersion"));
    for (size_t t = 0; outdated && t < things->count; ++t) {
      if (gkg_same_text(gkg_thing_value(&things->items[t], GPU("launchedOn")),
                        entry->thing->iri)) {
        withdraw_launch(resolver, &things->items[t]);
      }
    }
  }
}

// Adds a statement that stems from `origin`, and cites its place.
static GkgStatus add_beside(GkgHostReport *report, const Entry *origin,
                            const char *subject, const char *predicate,
                            GkgNode object, GkgError *error) {
  GkgClaim claim = origin->claim;
  claim.subject = subject;
  claim.predicate = predicate;
  claim.object = object;
  return gkg_report_add(report, &claim, error);
}

static GkgStatus add_disagreement(GkgHostReport *report, const Entry *entry,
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
static GkgStatus add_standing(GkgHostReport *report, const Entry *entry,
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

static GkgStatus write_report(const GkgHostReport *from, const Entry *entries,
                              GkgHostReport *report, GkgError *error) {
  GKG_TRY(gkg_report_start(report, from, error));
  for (size_t i = 0; i < from->claims.count; ++i) {
    const GkgClaim *claim = &from->claims.items[i];
    const Entry *entry = entries ? &entries[i] : NULL;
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
    settle_values(resolver);
    withdraw_launches(resolver);
  }
  const Entry *entries = resolver->entries;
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
