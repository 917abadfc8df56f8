#include "actions/lease_grant.h"

#include "actions/lease_holder.h"
#include "actions/lease_ledger.h"
#include "base/ascii.h"
#include "base/caseless.h"
#include "common/system.h"

typedef struct {
  const GkgDevice *device;
  const char *uuid, *card_uuid, *vendor; ///< Any may be NULL.
  GkgAmount index;                       ///< Of its card.
  bool local, granted;
  bool named; ///< By the list in hand.
} Seat;

typedef struct {
  Seat *items;
  size_t count;
  bool probed; ///< The local GPUs are those that this process can see.
  GkgBuffer text;
} Seats;

static bool is_gpu(const Seat *seat) {
  return !gkg_device_is(seat->device, "cpu");
}

/// A scheduler often knows a machine by its name without the domain.
static bool is_this_host(const char *host, const char *name) {
  const char *node = gkg_system_setting("SLURMD_NODENAME", name);
  return host && (strcmp(host, name) == 0 || strcmp(host, node) == 0 ||
                  (gkg_text_starts(name, host) && name[strlen(host)] == '.'));
}

/// The first value that the probe gave, or NULL.
static const char *probed_value(const GkgReports *probed, const char *subject,
                                const char *predicate) {
  const char *value = NULL;
  for (size_t i = 0; probed && !value && i < probed->count; ++i) {
    value = gkg_record_value(&probed->items[i], subject, predicate);
  }
  return value;
}

/// A control group hides the other cards and renumbers the rest, so the numbers
/// that this process saw count before the graph's.
static Seat read_seat(GkgLookup *lookup, const GkgDevice *device,
                      const GkgReports *probed) {
  const char *card = device->card ? device->card : device->id;
  const GkgTerm term = gkg_lookup_term(lookup, card);
  const char *index = probed_value(probed, card, GPU("deviceIndex"));
  const GkgAmount known =
      device->index.known
          ? device->index
          : gkg_lookup_amount(lookup, term, GPU("gresIndex"), 0);
  return (Seat){device,
                gkg_lookup_text(lookup, device->term, GPU("uuid")),
                gkg_lookup_text(lookup, term, GPU("uuid")),
                gkg_lookup_text(lookup, term, GPU("vendor")),
                index ? (GkgAmount){true, strtoull(index, NULL, 10)} : known,
                .local = probed_value(probed, device->id, GPU("host")) != NULL};
}

static Seats read_seats(GkgLookup *lookup, const GkgReports *probed,
                        const char *name) {
  const GkgFleet fleet = gkg_fleet_read(lookup, GKG_WITHOUT_STATE);
  Seats seats = {gkg_lookup_array(lookup, fleet.count, sizeof(Seat))};
  for (; seats.items && seats.count < fleet.count; ++seats.count) {
    Seat *seat = &seats.items[seats.count];
    *seat = read_seat(lookup, &fleet.items[seats.count], probed);
    seats.probed |= seat->local && is_gpu(seat);
  }
  for (size_t i = 0; i < seats.count; ++i) {
    Seat *seat = &seats.items[i];
    seat->local |= !seats.probed && is_this_host(seat->device->host, name);
    seat->granted = true;
  }
  return seats;
}

/// A NULL `vendor` is any, and a GPU of no known vendor may be of each.
static bool is_filtered(const Seat *seat, const char *vendor) {
  return is_gpu(seat) && seat->granted &&
         (!vendor || !seat->vendor || strcmp(seat->vendor, vendor) == 0);
}

static bool has_number(const Seat *seat, const char *vendor) {
  return is_filtered(seat, vendor) && seat->local && seat->index.known;
}

/// The cards still granted that have a number below `limit`.
static size_t count_cards(const Seats *seats, const char *vendor,
                          uint64_t limit) {
  size_t count = 0;
  for (size_t i = 0; i < seats->count; ++i) {
    const Seat *seat = &seats->items[i];
    count += has_number(seat, vendor) && !seat->device->card &&
             seat->index.value < limit;
  }
  return count;
}

static const char *next_entry(const char *list) {
  list += strcspn(list, ",");
  return list + strspn(list, ", ");
}

static bool is_number(const char *entry) {
  return *entry >= '0' && *entry <= '9';
}

static bool names_granted_cards(const Seats *seats, const char *vendor,
                                const char *list) {
  for (; is_number(list); list = next_entry(list)) {
    const uint64_t number = strtoull(list, NULL, 10);
    if (count_cards(seats, vendor, number + 1) ==
        count_cards(seats, vendor, number)) {
      return false;
    }
  }
  return true;
}

/// Drivers take the start of a UUID for the whole.
static bool names_uuid(const char *entry, const char *uuid) {
  const size_t length = strcspn(entry, ", ");
  return uuid && length > strlen("GPU-") &&
         gkg_caseless_compare_n(entry, uuid, length) == 0;
}

/// Keeps the GPUs of `vendor` that `list` names before its first bad entry.
static void narrow(Seats *seats, const char *vendor, const char *list,
                   bool by_position) {
  for (list += strspn(list, " ");
       is_number(list) || gkg_text_starts(list, "GPU-") ||
       gkg_text_starts(list, "MIG-");
       list = next_entry(list)) {
    for (size_t i = 0; i < seats->count; ++i) {
      Seat *seat = &seats->items[i];
      if (!is_number(list)) {
        const bool same =
            names_uuid(list, seat->uuid) || names_uuid(list, seat->card_uuid);
        seat->named |= same;
        // A pod does not go by its node's name, but a UUID shows where it is.
        seat->local |= same && !seats->probed;
      } else if (has_number(seat, vendor)) {
        seat->named |=
            strtoull(list, NULL, 10) ==
            (by_position ? count_cards(seats, vendor, seat->index.value)
                         : seat->index.value);
      }
    }
  }
  for (size_t i = 0; i < seats->count; ++i) {
    Seat *seat = &seats->items[i];
    seat->granted &= seat->named || !is_filtered(seat, vendor);
    seat->named = false;
  }
}

static const char *mention(Seats *seats, const char *variable) {
  const char *list = getenv(variable);
  if (list) {
    gkg_buffer_printf(&seats->text, ", %s=%s", variable, list);
  }
  return list;
}

/// Applies a list whose numbers are those of the whole node.
static void narrow_by_node(Seats *seats, const char *vendor,
                           const char *variable) {
  const char *list = mention(seats, variable);
  size_t entries = 0;
  for (const char *entry = list; entry && is_number(entry);
       entry = next_entry(entry)) {
    ++entries;
  }
  const bool enforced = seats->probed && entries &&
                        count_cards(seats, vendor, UINT64_MAX) <= entries;
  if (list && !enforced) {
    narrow(seats, vendor, list, false);
  }
}

/// Applies a list whose numbers may count only the cards that were granted.
static void narrow_within(Seats *seats, const char *vendor,
                          const char *variable, bool always_by_position) {
  const char *list = mention(seats, variable);
  if (list) {
    narrow(seats, vendor, list,
           always_by_position || !names_granted_cards(seats, vendor, list));
  }
}

/// The container toolkit also takes "all", "void" and a path, which leave the
/// choice to others.
static bool container_has_list(void) {
  const char *list = gkg_system_setting("NVIDIA_VISIBLE_DEVICES", "");
  return is_number(list) || gkg_text_starts(list, "GPU-") ||
         gkg_text_starts(list, "MIG-") || strcmp(list, "none") == 0;
}

static bool has_visible_list(void) {
  return getenv("CUDA_VISIBLE_DEVICES") || getenv("ROCR_VISIBLE_DEVICES") ||
         getenv("HIP_VISIBLE_DEVICES");
}

/// HIP obeys CUDA_VISIBLE_DEVICES too. Slurm repeats a grant in all three
/// variables, so it counts for AMD's cards only where it stands alone.
static const char *vendor_under_cuda_list(const Seats *seats) {
  return getenv("ROCR_VISIBLE_DEVICES") || getenv("HIP_VISIBLE_DEVICES") ||
                 count_cards(seats, "NVIDIA", UINT64_MAX) ||
                 !count_cards(seats, "AMD", UINT64_MAX)
             ? "NVIDIA"
             : "AMD";
}

static void narrow_to_job(Seats *seats) {
  const char *variable =
      getenv("SLURM_STEP_GPUS") ? "SLURM_STEP_GPUS" : "SLURM_JOB_GPUS";
  if (!getenv(variable) && !has_visible_list()) {
    gkg_buffer_add_text(&seats->text, ", no GPUs");
    narrow(seats, NULL, "", false);
  } else if (!gkg_text_starts(gkg_system_setting("CUDA_VISIBLE_DEVICES", ""),
                              "MIG-")) {
    // Slurm numbers slices as if they were cards.
    narrow_by_node(seats, NULL, variable);
  }
}

GkgGrant gkg_grant_read(GkgLookup *lookup, const GkgLeaseRequest *request) {
  const char *job = gkg_system_setting("SLURM_JOB_ID", NULL);
  const bool listed = container_has_list();
  // A pod that names no devices and probes none may be managing a fleet.
  const bool pod = gkg_system_setting("KUBERNETES_SERVICE_HOST", NULL) &&
                   (listed || request->probed);
  if (!job && !pod && !listed && !has_visible_list() && !request->local) {
    return (GkgGrant){0};
  }
  char name[HOST_NAME_MAX + 1];
  gkg_holder_host(name);
  Seats seats = read_seats(lookup, request->probed, name);
  gkg_buffer_printf(&seats.text, "%s%s%s%s", job ? "Slurm job " : "",
                    job ? job : "", job ? " on " : "this machine, ", name);
  if (job) {
    narrow_to_job(&seats);
  }
  if (listed) {
    narrow_by_node(&seats, "NVIDIA", "NVIDIA_VISIBLE_DEVICES");
  }
  narrow_within(&seats, vendor_under_cuda_list(&seats), "CUDA_VISIBLE_DEVICES",
                false);
  narrow_within(&seats, "AMD", "ROCR_VISIBLE_DEVICES", false);
  narrow_within(&seats, "AMD", "HIP_VISIBLE_DEVICES", true);
  GkgGrant grant = {gkg_lookup_keep(lookup, &seats.text),
                    job || (pod && (listed || seats.probed)),
                    {gkg_lookup_array(lookup, seats.count, sizeof(char *))}};
  for (size_t i = 0; grant.devices.items && i < seats.count; ++i) {
    if (seats.items[i].local && seats.items[i].granted) {
      grant.devices.items[grant.devices.count++] = seats.items[i].device->id;
    }
  }
  return grant;
}
