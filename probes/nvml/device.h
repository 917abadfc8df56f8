// Questions to NVML about one card or slice.
#ifndef GKG_NVML_DEVICE_H
#define GKG_NVML_DEVICE_H

#include "common/channel.h"
#include "nvml/abi.h"

typedef struct {
  GkgChannel channel;
  void *library;
  void *handle;
  void *function; ///< The one about to be called.
  int status;     ///< Of the latest call.
  bool lost, needs_reset, health_checked;
} GkgNvmlDevice;

/// Calls the function `name`, whose parameter types are `types`, in brackets.
/// Evaluates to whether it exists and succeeded.
#define GKG_NVML_CALL(device, name, types, ...)                                \
  (gkg_nvml_find(device, name) &&                                              \
   gkg_nvml_accept(device, ((int(*) types)(device)->function)(__VA_ARGS__)))

/// False if the library has no such function, or the device is lost.
bool gkg_nvml_find(GkgNvmlDevice *device, const char *name);

/// Keeps `status`, and reports what it says of the device's health.
bool gkg_nvml_accept(GkgNvmlDevice *device, int status);

/// Calls a function that takes the device and fills one value or structure.
bool gkg_nvml_ask(GkgNvmlDevice *device, const char *name, void *answer);

void gkg_nvml_describe_card(GkgNvmlDevice *device);
void gkg_nvml_describe_slice(GkgNvmlDevice *device);

#endif
