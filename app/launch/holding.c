#include "launch/holding.h"

#include "base/ascii.h"
#include "common/opencl.h"
#include "fleet/things.h"

static bool is_of(GkgLookup *lookup, GkgTerm device, const char *family) {
  return gkg_lookup_holds(lookup, device, GPU("ownPool"),
                          gkg_lookup_term(lookup, family));
}

/// The vendor's own OpenCL platform, or else any.
static GkgTerm choose_platform(GkgLookup *lookup, GkgTerm device) {
  const GkgTermList all = gkg_lookup_all(lookup, device, GPU("runtime"));
  for (size_t i = 0; i < all.count; ++i) {
    const char *name =
        gkg_lookup_text(lookup, all.items[i], GPU("platformName"));
    if (name && !gkg_cl_is_layer(name)) {
      return all.items[i];
    }
  }
  return all.count ? all.items[0] : GKG_ANY;
}

/// As rule:vendor-configuration has it.
static const char *rocm_version(GkgLookup *lookup, GkgTerm device) {
  const GkgTermList libraries =
      gkg_lookup_all(lookup, gkg_lookup_first(lookup, device, GPU("host")),
                     GPU("libraryVersion"));
  for (size_t i = 0; i < libraries.count; ++i) {
    const char *library = gkg_lookup_name(lookup, libraries.items[i]);
    if (gkg_text_starts(library, "rocm=")) {
      return library + strlen("rocm=");
    }
  }
  return "none installed";
}

static GkgHeld read_device(GkgLookup *lookup, const char *id,
                           const char *runtime) {
  const GkgTerm term = gkg_lookup_term(lookup, id);
  const GkgTerm platform = choose_platform(lookup, term);
  const GkgTerm pool = gkg_lookup_first(lookup, term, GPU("ownPool"));
  const char *usual = gkg_lookup_text(lookup, pool, GPU("usualRuntime"));
  GkgHeld device = {
      .id = gkg_lookup_name(lookup, term),
      .uuid = gkg_lookup_text(lookup, term, GPU("uuid")),
      .address = gkg_lookup_text(lookup, term, GPU("busAddress")),
      .index = gkg_lookup_text(lookup, term, GPU("deviceIndex")),
      .model = gkg_lookup_sole_text(lookup, term, GPU("model")),
      .target = gkg_lookup_text(lookup, term, GPU("compileTarget")),
      .profile = gkg_lookup_text(lookup, term, GPU("migProfile")),
      .driver = gkg_lookup_sole_text(lookup, term, GPU("driverVersion")),
      .runtime = runtime ? runtime
                 : usual ? usual
                         : "OpenCL",
      .platform = gkg_lookup_text(lookup, platform, GPU("platformName")),
      .is_cpu = is_of(lookup, term, GPU("CPUPool")),
      .is_nvidia = is_of(lookup, term, GPU("NvidiaFamily")),
      .is_amd = is_of(lookup, term, GPU("AmdFamily"))};
  if (strcmp(device.runtime, "CUDA") == 0) {
    device.version = gkg_lookup_sole_text(lookup, term, GPU("cudaVersion"));
  } else if (strcmp(device.runtime, "ROCm") == 0) {
    device.version = rocm_version(lookup, term);
  } else {
    device.version =
        gkg_lookup_sole_text(lookup, platform, GPU("runtimeVersion"));
  }
  return device;
}

GkgHolding gkg_holding_read(GkgLookup *lookup, GkgTexts ids,
                            const char *runtime) {
  GkgHolding holding = {gkg_lookup_array(lookup, ids.count, sizeof(GkgHeld))};
  for (; holding.items && holding.count < ids.count; ++holding.count) {
    holding.items[holding.count] =
        read_device(lookup, ids.items[holding.count], runtime);
  }
  if (!holding.count) {
    return holding;
  }
  const GkgTerm host = gkg_lookup_first(
      lookup, gkg_lookup_term(lookup, ids.items[0]), GPU("host"));
  const GkgTermList others = gkg_lookup_subjects(lookup, GPU("host"), host);
  for (size_t i = 0; i < others.count; ++i) {
    holding.host_has_nvidia |=
        is_of(lookup, others.items[i], GPU("NvidiaFamily"));
    holding.host_has_amd |= is_of(lookup, others.items[i], GPU("AmdFamily"));
  }
  return holding;
}

bool gkg_holding_is_configured(const GkgHolding *holding) {
  for (size_t i = 0; i < holding->count; ++i) {
    const GkgHeld *first = holding->items;
    const GkgHeld *device = &holding->items[i];
    if (!gkg_same_text(first->model, device->model) ||
        !gkg_same_text(first->driver, device->driver) ||
        !gkg_same_text(first->version, device->version) ||
        gkg_order_text(first->target, device->target) != 0 ||
        gkg_order_text(first->profile, device->profile) != 0) {
      return false;
    }
  }
  return holding->count > 0;
}
