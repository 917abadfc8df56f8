#include "actions/devices.h"

#include "actions/leases.h"

int gkg_compare_names(const char *left, const char *right) {
  return left && right && left != right ? strverscmp(left, right)
                                        : !left - !right;
}

int gkg_compare_name_entries(const void *left, const void *right) {
  return gkg_compare_names(*(const char *const *)left,
                           *(const char *const *)right);
}

static const char *read_health(GkgLookup *lookup, GkgTerm device) {
  static const char *const words[][2] = {{GPU("Ok"), "ok"},
                                         {GPU("Degraded"), "degraded"},
                                         {GPU("Failed"), "failed"}};
  const char *health = "unknown";
  const GkgTermList stated = gkg_lookup_all(lookup, device, GPU("worstHealth"));
  for (size_t w = 0; w < GKG_COUNT(words); ++w) {
    for (size_t i = 0; i < stated.count; ++i) {
      if (strcmp(gkg_graph_node(lookup->graph, stated.items[i]).text,
                 words[w][0]) == 0) {
        health = words[w][1];
      }
    }
  }
  return health;
}

static const char *read_host(GkgLookup *lookup, GkgTerm device) {
  const GkgTerm host = gkg_lookup_first(lookup, device, GPU("placedOn"));
  if (host == gkg_lookup_term(lookup, GPU("UnknownHost"))) {
    return NULL;
  }
  const char *name = gkg_lookup_text(lookup, host, GPU("hostName"));
  return name ? name : gkg_lookup_name(lookup, host);
}

static const char *read_name(GkgLookup *lookup, GkgTerm device) {
  static const char *const properties[] = {
      GPU("model"), GPU("cutName"), GPU("productLabel"), GPU("gresType")};
  const char *name = NULL;
  for (size_t i = 0; !name && i < GKG_COUNT(properties); ++i) {
    name = gkg_lookup_text(lookup, device, properties[i]);
  }
  return name;
}

static GkgDevice read_device(GkgLookup *lookup, GkgTerm term) {
  const GkgTerm card = gkg_lookup_first(lookup, term, GPU("partitionOf"));
  const char *kind = gkg_lookup_text(lookup, term, GPU("deviceKind"));
  return (GkgDevice){
      .term = term,
      .id = gkg_lookup_name(lookup, term),
      .host = read_host(lookup, term),
      .name = read_name(lookup, term),
      .kind = kind && strcmp(kind, "unknown") != 0 ? kind : NULL,
      .profile = gkg_lookup_sole_text(lookup, term, GPU("migProfile")),
      .card = gkg_lookup_name(lookup, card),
      .scheduling = gkg_lookup_text(lookup, term, GPU("schedulerState")),
      .partitioned =
          gkg_lookup_holds(lookup, term, GPU("outOfService"),
                           gkg_lookup_term(lookup, GPU("Partitioned"))),
      .index =
          gkg_lookup_amount(lookup, card ? card : term, GPU("deviceIndex"), 0),
      .total_bytes = gkg_lookup_amount(lookup, term, GPU("leastCapacity"), 0),
      .usable_bytes = gkg_lookup_amount(lookup, term, GPU("usableMemory"), 0),
      .available_bytes =
          gkg_lookup_amount(lookup, term, GPU("availableMemory"), 0),
      .low_bytes = gkg_lookup_amount(lookup, term, GPU("memoryAtLeast"), 0),
      .high_bytes = gkg_lookup_amount(lookup, term, GPU("memoryAtMost"), 0),
  };
}

static int compare_texts(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static GkgTexts read_holders(GkgLookup *lookup, GkgTerm device) {
  const GkgTermList all =
      gkg_lookup_subjects(lookup, GPU("allocatedDevice"), device);
  GkgTexts holders = {
      all.count ? gkg_lookup_array(lookup, all.count, sizeof(char *)) : NULL};
  if (holders.items) {
    for (size_t i = 0; i < all.count; ++i) {
      holders.items[holders.count++] =
          gkg_lease_id(gkg_lookup_name(lookup, all.items[i]));
    }
    qsort(holders.items, holders.count, sizeof(char *), compare_texts);
  }
  return holders;
}

static void read_state(GkgLookup *lookup, GkgDevice *device) {
  const GkgTerm term = device->term;
  device->target = gkg_lookup_sole_text(lookup, term, GPU("compileTarget"));
  device->driver = gkg_lookup_sole_text(lookup, term, GPU("driverVersion"));
  device->health = read_health(lookup, term);
  device->free_bytes = gkg_lookup_amount(lookup, term, GPU("leastFree"), 0);
  device->utilisation_percent =
      gkg_lookup_amount(lookup, term, GPU("utilisation"), 0);
  device->bandwidth =
      gkg_lookup_amount(lookup, term, GPU("measuredBandwidth"), 0);
  device->fp32 = gkg_lookup_amount(lookup, term, GPU("measuredFP32"), 0);
  device->faults = gkg_lookup_wordings(lookup, term, GPU("fault"));
  device->holders = read_holders(lookup, term);
}

static uint64_t position(const GkgDevice *device) {
  return device->index.known ? device->index.value : UINT64_MAX;
}

static int compare_devices(const void *first, const void *second) {
  const GkgDevice *left = first;
  const GkgDevice *right = second;
  int order = gkg_compare_names(left->host, right->host);
  order =
      order ? order : gkg_device_is(left, "cpu") - gkg_device_is(right, "cpu");
  order = order ? order : gkg_compare_numbers(position(left), position(right));
  order = order ? order
                : gkg_compare_names(left->card ? left->card : left->id,
                                    right->card ? right->card : right->id);
  order = order ? order : !right->card - !left->card;
  return order ? order : gkg_compare_names(left->id, right->id);
}

static int compare_terms(const void *left, const void *right) {
  return gkg_compare_numbers(*(const GkgTerm *)left, *(const GkgTerm *)right);
}

GkgFleet gkg_fleet_read(GkgLookup *lookup, GkgFleetDetail detail) {
  return gkg_fleet_read_some(lookup, gkg_fleet_terms(lookup), detail);
}

GkgFleet gkg_fleet_read_some(GkgLookup *lookup, GkgTermList terms,
                             GkgFleetDetail detail) {
  GkgFleet fleet = {gkg_lookup_array(lookup, terms.count, sizeof(GkgDevice))};
  if (!fleet.items || !terms.count) {
    return fleet;
  }
  qsort(terms.items, terms.count, sizeof(GkgTerm), compare_terms);
  for (size_t i = 0; i < terms.count; ++i) {
    if (i == 0 || terms.items[i] != terms.items[i - 1]) {
      fleet.items[fleet.count++] = read_device(lookup, terms.items[i]);
    }
  }
  for (size_t i = 0; detail == GKG_WITH_STATE && i < fleet.count; ++i) {
    read_state(lookup, &fleet.items[i]);
  }
  // A store loads its hosts in order, so there is often nothing to do.
  size_t ordered = 1;
  while (ordered < fleet.count && compare_devices(&fleet.items[ordered - 1],
                                                  &fleet.items[ordered]) < 0) {
    ++ordered;
  }
  if (ordered < fleet.count) {
    qsort(fleet.items, fleet.count, sizeof(GkgDevice), compare_devices);
  }
  return fleet;
}

const char *gkg_fleet_hint(GkgLookup *lookup) {
  return gkg_lookup_text(lookup, gkg_lookup_term(lookup, GPU("NoDeviceFacts")),
                         GPU("advice"));
}
