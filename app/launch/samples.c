#include "launch/samples.h"

#include "fleet/policy.h"

#include <math.h>

/// Gives the device's reading times `scale`.
static GkgAmount reading(const GkgReports *probed, const GkgHeld *device,
                         const char *property, double scale) {
  for (size_t r = 0; r < probed->count; ++r) {
    for (size_t i = 0; i < probed->items[r].claims.count; ++i) {
      const GkgClaim *claim = &probed->items[r].claims.items[i];
      double value = 0;
      if (strcmp(claim->predicate, property) == 0 &&
          strcmp(claim->subject, device->id) == 0 &&
          gkg_number_read(claim->object.text, &value) && value >= 0 &&
          value * scale < 9e18) {
        return (GkgAmount){true, (uint64_t)llround(value * scale)};
      }
    }
  }
  return (GkgAmount){0};
}

/// Only its changes mean anything. What a CPU device has free is the host's,
/// which every program changes.
static GkgAmount bytes_in_use(const GkgReports *probed, const GkgHeld *device) {
  const GkgAmount used = reading(probed, device, GPU("usedMemory"), 1);
  const GkgAmount unused = reading(probed, device, GPU("freeMemory"), 1);
  const GkgAmount all = reading(probed, device, GPU("memoryCapacity"), 1);
  if (device->is_cpu) {
    return (GkgAmount){0};
  }
  return !used.known && unused.known && all.value >= unused.value
             ? (GkgAmount){all.known, all.value - unused.value}
             : used;
}

GkgStatus gkg_samples_start(GkgSamples *samples, const GkgHolding *holding,
                            const GkgReports *probed, GkgArena *arena,
                            GkgError *error) {
  *samples = (GkgSamples){.start_bytes =
                              GKG_NEW(arena, GkgAmount, holding->count + 1)};
  if (!samples->start_bytes) {
    return GKG_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < holding->count; ++i) {
    samples->start_bytes[i] = bytes_in_use(probed, &holding->items[i]);
  }
  return GKG_OK;
}

static void raise_peak(GkgAmount *peak, GkgAmount value) {
  if (value.known && value.value >= peak->value) {
    *peak = value;
  }
}

void gkg_samples_add(GkgSamples *samples, const GkgHolding *holding,
                     const GkgReports *probed, double seconds) {
  ++samples->count;
  for (size_t i = 0; i < holding->count; ++i) {
    const GkgHeld *device = &holding->items[i];
    const GkgAmount start = samples->start_bytes[i];
    const GkgAmount now = bytes_in_use(probed, device);
    const GkgAmount grown = {start.known && now.known,
                             now.value > start.value ? now.value - start.value
                                                     : 0};
    GkgAmount *least = &samples->present_bytes;
    if (!i || !grown.known || (least->known && grown.value < least->value)) {
      *least = grown;
    }
    raise_peak(&samples->peak_bytes, grown);
    raise_peak(&samples->peak_milliwatts,
               reading(probed, device, GPU("powerDraw"), 1000));
    raise_peak(&samples->peak_millidegrees,
               reading(probed, device, GPU("temperature"), 1000));
    const GkgAmount percent = reading(probed, device, GPU("utilisation"), 1);
    samples->busy_seconds += seconds * (double)percent.value / 100;
    samples->watched_seconds += percent.known ? seconds : 0;
  }
}

GkgAmount gkg_samples_utilisation(const GkgSamples *samples) {
  return samples->watched_seconds > 0
             ? (GkgAmount){true,
                           (uint64_t)llround(100000 * samples->busy_seconds /
                                             samples->watched_seconds)}
             : (GkgAmount){0};
}
