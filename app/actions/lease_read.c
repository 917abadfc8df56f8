// Leases, as a graph has them.
#include "actions/lease_holder.h"
#include "actions/lease_ledger.h"
#include "fleet/things.h"

typedef struct {
  const char *lease, *cause;
} Lapse;

typedef struct {
  Lapse *items;
  size_t count;
} Lapses;

static GkgStatus send_lapses(void *context, const GkgSink *sink,
                             GkgError *error) {
  const Lapses *lapses = context;
  GkgEmitter out = {sink, error, .call = "the clock and /proc"};
  for (size_t i = 0; i < lapses->count; ++i) {
    gkg_emit_iri(&out, lapses->items[i].lease, GPU("lapsedBy"),
                 lapses->items[i].cause);
  }
  return out.status;
}

static GkgStatus observe(GkgLookup *lookup, int64_t now) {
  const GkgTermList all = gkg_lookup_subjects(lookup, GPU("leasedTo"), GKG_ANY);
  Lapses lapses = {gkg_lookup_array(lookup, all.count, sizeof(Lapse))};
  GkgPlace here = {0};
  for (size_t i = 0; lapses.items && i < all.count; ++i) {
    const GkgTerm lease = all.items[i];
    if (gkg_lookup_first(lookup, lease, GPU("leaseEndedAt"))) {
      continue;
    }
    const GkgTenure tenure = {
        gkg_lookup_text(lookup, lease, GPU("holderIdentity")),
        gkg_lookup_text(lookup, lease, GPU("leaseExpiry")),
        gkg_lookup_text(lookup, lease, GPU("renewalDue"))};
    int64_t when = 0;
    const char *cause = gkg_tenure_lapse(tenure, &here, now, &when);
    if (cause) {
      lapses.items[lapses.count++] =
          (Lapse){gkg_lookup_name(lookup, lease), cause};
    }
  }
  GKG_TRY(lookup->status);
  const GkgSource source = {GKG_LAPSE_SOURCE, "lease check", GKG_ROLE_DATA};
  return lapses.count
             ? gkg_graph_load(lookup->graph, &source, send_lapses, &lapses,
                              lookup->error)
             : gkg_graph_drop(lookup->graph, GKG_LAPSE_SOURCE, lookup->error);
}

GkgStatus gkg_leases_observe(GkgGraph *graph, int64_t now, GkgError *error) {
  GkgArena arena = {0};
  GkgLookup lookup = {graph, &arena, error};
  lookup.status = observe(&lookup, now);
  const GkgStatus status = gkg_lookup_finish(&lookup);
  gkg_arena_free(&arena);
  return status;
}

static const char *read_word(GkgLookup *lookup, GkgTerm lease,
                             const char *property) {
  static const char *const words[][2] = {
      {GPU("Held"), "held"},
      {GPU("Interrupted"), "interrupted"},
      {GPU("Released"), "released"},
      {GPU("Lapsed"), "lapsed"},
      {GPU("Revoked"), "revoked"},
      {GPU("WorkloadCompleted"), "completed"},
      {GPU("WorkloadFailed"), "failed"}};
  const char *iri = gkg_lookup_text(lookup, lease, property);
  for (size_t i = 0; i < GKG_COUNT(words); ++i) {
    if (gkg_same_text(iri, words[i][0])) {
      return words[i][1];
    }
  }
  return NULL;
}

static GkgTexts room_for(GkgLookup *lookup, size_t count) {
  return (GkgTexts){gkg_lookup_array(lookup, count, sizeof(char *))};
}

static bool is_listed(GkgTexts texts, const char *text) {
  size_t i = 0;
  while (i < texts.count && !gkg_same_text(texts.items[i], text)) {
    ++i;
  }
  return i < texts.count;
}

static bool agree(GkgLookup *lookup, GkgTerm one, GkgTerm other,
                  const char *property) {
  return gkg_lookup_first(lookup, one, property) ==
         gkg_lookup_first(lookup, other, property);
}

/// Of the devices that suit, the most like the failed one that is not `taken`.
static const char *choose_spare(GkgLookup *lookup, GkgTerm vacancy,
                                GkgTexts taken) {
  const GkgTerm failed = gkg_lookup_first(lookup, vacancy, GPU("vacatedBy"));
  const GkgTermList spares = gkg_lookup_all(lookup, vacancy, GPU("fillableBy"));
  const char *best = NULL;
  int best_merit = -1;
  for (size_t i = 0; i < spares.count; ++i) {
    const GkgTerm spare = spares.items[i];
    const int merit = 8 * agree(lookup, spare, failed, GPU("deviceKind")) +
                      4 * !gkg_lookup_first(lookup, spare, GPU("warning")) +
                      2 * agree(lookup, spare, failed, GPU("model")) +
                      agree(lookup, spare, failed, GPU("placedOn"));
    const char *id = merit > best_merit ? gkg_lookup_name(lookup, spare) : NULL;
    if (id && !is_listed(taken, id)) {
      best = id;
      best_merit = merit;
    }
  }
  return best;
}

static void read_vacancies(GkgLookup *lookup, GkgTerm term, GkgLease *lease) {
  const GkgTermList all = gkg_lookup_all(lookup, term, GPU("vacancy"));
  lease->failed = room_for(lookup, all.count);
  lease->replacements = room_for(lookup, all.count);
  GkgTexts *spares = &lease->replacements;
  for (size_t i = 0; lookup->status == GKG_OK && i < all.count; ++i) {
    const char *spare = choose_spare(lookup, all.items[i], *spares);
    const char **failed = lease->failed.items;
    size_t place = lease->failed.count++;
    if (spare) {
      // Those with a replacement come first.
      failed[place] = failed[spares->count];
      place = spares->count++;
      spares->items[place] = spare;
    }
    failed[place] = gkg_lookup_text(lookup, all.items[i], GPU("vacatedBy"));
  }
}

static GkgLease read_lease(GkgLookup *lookup, GkgTerm term) {
  const char *iri = gkg_lookup_name(lookup, term);
  GkgLease lease = {
      .id = gkg_lease_id(iri),
      .iri = iri,
      .workload = gkg_lookup_text(lookup, term, GPU("leasedTo")),
      .state = read_word(lookup, term, GPU("allocationState")),
      .cause = gkg_term_wording(
          lookup, gkg_lookup_first(lookup, term, GPU("lapsedBy"))),
      .outcome = read_word(lookup, term, GPU("leaseOutcome")),
      .bytes = gkg_lookup_amount(lookup, term, GPU("allocatedMemory"), 0),
      .user = gkg_lookup_text(lookup, term, GPU("leasedBy")),
      .purpose = gkg_lookup_text(lookup, term, GPU("leasePurpose")),
      .host = gkg_lookup_text(lookup, term, GPU("leasedFrom")),
      .pid = gkg_lookup_amount(lookup, term, GPU("holderPid"), 0),
      .granted = gkg_lookup_text(lookup, term, GPU("leasedAt")),
      .expires = gkg_lookup_text(lookup, term, GPU("leaseExpiry")),
      .ended = gkg_lookup_text(lookup, term, GPU("leaseEndedAt"))};
  lease.live = lease.state && !gkg_lookup_first(lookup, term, GPU("endedAs"));
  const GkgTermList devices = gkg_lookup_all(
      lookup, term, lease.live ? GPU("allocatedDevice") : GPU("leasedDevice"));
  lease.devices = room_for(lookup, devices.count);
  for (size_t i = 0; lease.devices.items && i < devices.count; ++i) {
    lease.devices.items[lease.devices.count++] =
        gkg_lookup_name(lookup, devices.items[i]);
  }
  const GkgTermList records = gkg_lookup_all(lookup, term, GPU("interruption"));
  for (size_t i = 0; i < records.count; ++i) {
    lease.moves += !!gkg_lookup_first(lookup, records.items[i], GPU("movedTo"));
  }
  read_vacancies(lookup, term, &lease);
  return lease;
}

GkgLease gkg_lease_read(GkgLookup *lookup, const char *id) {
  GkgBuffer iri = {0};
  gkg_buffer_printf(&iri, GKG_LEASE_IRI "%s", id);
  return read_lease(lookup,
                    gkg_lookup_term(lookup, gkg_lookup_keep(lookup, &iri)));
}

static int compare_leases(const void *first, const void *second) {
  const GkgLease *left = first;
  const GkgLease *right = second;
  const int order = gkg_order_text(left->granted, right->granted);
  return order ? order : gkg_order_text(left->id, right->id);
}

GkgLeases gkg_leases_read(GkgLookup *lookup) {
  const GkgTermList all = gkg_lookup_subjects(lookup, GPU("leasedTo"), GKG_ANY);
  GkgLeases leases = {gkg_lookup_array(lookup, all.count, sizeof(GkgLease))};
  for (size_t i = 0; leases.items && i < all.count; ++i) {
    leases.items[leases.count] = read_lease(lookup, all.items[i]);
    leases.count += leases.items[leases.count].state != NULL;
  }
  if (leases.count) {
    qsort(leases.items, leases.count, sizeof(GkgLease), compare_leases);
  }
  return leases;
}
