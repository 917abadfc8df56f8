#include "launch/environment.h"

#include <unistd.h>

static void append(GkgEnvironment *environment, char *entry) {
  if (!GKG_RESERVE(environment->entries, 2)) {
    environment->failed = true;
    return;
  }
  environment->entries.items[environment->entries.count] = entry;
  environment->entries.count += entry != NULL;
  environment->entries.items[environment->entries.count] = NULL;
}

void gkg_environment_set(GkgEnvironment *environment, const char *name,
                         const char *value) {
  const size_t length = strlen(name);
  size_t kept = 0;
  for (size_t i = 0; i < environment->entries.count; ++i) {
    char *entry = environment->entries.items[i];
    if (strncmp(entry, name, length) != 0 || entry[length] != '=') {
      environment->entries.items[kept++] = entry;
    }
  }
  environment->entries.count = kept;
  const size_t size = value ? length + strlen(value) + 2 : 0;
  char *entry = value ? GKG_NEW(&environment->arena, char, size) : NULL;
  environment->failed |= value && !entry;
  if (entry) {
    snprintf(entry, size, "%s=%s", name, value);
  }
  append(environment, entry);
}

void gkg_environment_set_number(GkgEnvironment *environment, const char *name,
                                size_t number) {
  char text[24];
  snprintf(text, sizeof text, "%zu", number);
  gkg_environment_set(environment, name, text);
}

typedef enum { BY_ID, BY_UUID, BY_ADDRESS, FOR_DRIVER, IN_ORDER } Naming;

/// NULL if the device has no such name.
static const char *name_of(const GkgHeld *device, Naming naming) {
  if (naming == BY_ID || naming == BY_ADDRESS) {
    return naming == BY_ID ? device->id : device->address;
  }
  // An index can change between two starts of a driver.
  return naming == BY_UUID || device->uuid ? device->uuid : device->index;
}

/// Sets a list between commas, or removes it and returns false if a device has
/// no such name.
static bool set_list(GkgEnvironment *environment, const char *name,
                     const GkgHolding *holding, Naming naming) {
  GkgBuffer list = {0};
  bool named = true;
  for (size_t i = 0; named && i < holding->count; ++i) {
    char position[24];
    snprintf(position, sizeof position, "%zu", i);
    const char *item =
        naming == IN_ORDER ? position : name_of(&holding->items[i], naming);
    named = item != NULL;
    gkg_buffer_printf(&list, "%s%s", i ? "," : "", named ? item : "");
  }
  environment->failed |= list.failed;
  gkg_environment_set(environment, name, named ? gkg_buffer_text(&list) : NULL);
  gkg_buffer_free(&list);
  return named;
}

static bool set_cuda(GkgEnvironment *environment, const GkgHolding *holding) {
  const GkgHeld *first = holding->count ? holding->items : &(GkgHeld){0};
  if (!first->is_nvidia) {
    // HIP obeys this variable too.
    gkg_environment_set(environment, "CUDA_VISIBLE_DEVICES",
                        first->is_amd && !holding->host_has_nvidia ? NULL : "");
    return true;
  }
  gkg_environment_set(environment, "CUDA_DEVICE_ORDER", "PCI_BUS_ID");
  return set_list(environment, "CUDA_VISIBLE_DEVICES", holding, FOR_DRIVER);
}

/// The other two variables count within the devices that the first leaves.
static bool set_rocm(GkgEnvironment *environment, const GkgHolding *holding) {
  if (!holding->count || !holding->items->is_amd) {
    if (holding->host_has_amd) {
      gkg_environment_set(environment, "ROCR_VISIBLE_DEVICES", "");
    }
    return true;
  }
  set_list(environment, "HIP_VISIBLE_DEVICES", holding, IN_ORDER);
  set_list(environment, "GPU_DEVICE_ORDINAL", holding, IN_ORDER);
  return set_list(environment, "ROCR_VISIBLE_DEVICES", holding, FOR_DRIVER);
}

GkgStatus gkg_environment_make(GkgEnvironment *environment,
                               const GkgHolding *holding,
                               const GkgProbeOptions *probe, GkgError *error) {
  for (char **entry = environ; entry && *entry; ++entry) {
    append(environment, *entry);
  }
  gkg_environment_set_number(environment, "GPUKG_DEVICE_COUNT", holding->count);
  set_list(environment, "GPUKG_DEVICES", holding, BY_ID);
  set_list(environment, "GPUKG_DEVICE_UUIDS", holding, BY_UUID);
  set_list(environment, "GPUKG_DEVICE_ADDRESSES", holding, BY_ADDRESS);
  if (!set_cuda(environment, holding) || !set_rocm(environment, holding)) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "a device has no UUID or index, so the command cannot be "
                  "held to it");
    gkg_error_help(error, "check that nvidia-smi or rocm-smi works here");
    return GKG_BAD_INPUT;
  }
  if (!environment->failed) {
    GKG_TRY(gkg_environment_add_opencl(environment, holding, probe, error));
  }
  return environment->failed ? GKG_OUT_OF_MEMORY(error) : GKG_OK;
}

void gkg_environment_free(GkgEnvironment *environment) {
  free(environment->entries.items);
  gkg_arena_free(&environment->arena);
  *environment = (GkgEnvironment){0};
}
