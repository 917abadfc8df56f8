// Turns NVML's answers into facts. A refused call loses its own facts.
#include "nvml/device.h"

#include "common/identity.h"
#include "common/throttle.h"

#include <dlfcn.h>
#include <string.h>

bool gkg_nvml_find(GkgNvmlDevice *device, const char *name) {
  if (device->lost) {
    return false;
  }
  gkg_channel_call(device->channel, "%s", name);
  device->function = dlsym(device->library, name);
  device->status = NVML_FUNCTION_NOT_FOUND;
  return device->function != NULL;
}

bool gkg_nvml_accept(GkgNvmlDevice *device, int status) {
  device->status = status;
  if (device->handle && status == NVML_GPU_IS_LOST) {
    device->lost = true;
    gkg_channel_boolean(device->channel, "lost", true);
  } else if (device->handle && status == NVML_RESET_REQUIRED &&
             !device->needs_reset) {
    device->needs_reset = true;
    gkg_channel_boolean(device->channel, "resetRequired", true);
  }
  return status == NVML_SUCCESS;
}

bool gkg_nvml_ask(GkgNvmlDevice *device, const char *name, void *answer) {
  return GKG_NVML_CALL(device, name, (void *, void *), device->handle, answer);
}

typedef struct {
  char text[NVML_TEXT_SIZE + 1]; // The last byte is always NUL.
} Text;

static bool ask_text(GkgNvmlDevice *device, const char *name, Text *answer) {
  *answer = (Text){0};
  return GKG_NVML_CALL(device, name, (void *, char *, unsigned), device->handle,
                       answer->text, NVML_TEXT_SIZE);
}

static bool ask_about(GkgNvmlDevice *device, const char *name, int subject,
                      unsigned *answer) {
  return GKG_NVML_CALL(device, name, (void *, int, unsigned *), device->handle,
                       subject, answer);
}

static void read_model(GkgNvmlDevice *device) {
  Text name;
  if (ask_text(device, "nvmlDeviceGetName", &name)) {
    gkg_channel_text(device->channel, "model", "%s", name.text);
  }
}

// A slice is named like "NVIDIA A30 MIG 1g.6gb".
static void read_profile(GkgNvmlDevice *device) {
  Text name;
  const char *mark = ask_text(device, "nvmlDeviceGetName", &name)
                         ? strstr(name.text, "MIG ")
                         : NULL;
  if (mark) {
    gkg_channel_text(device->channel, "migProfile", "%s", mark + 4);
  }
}

static void read_uuid(GkgNvmlDevice *device) {
  Text answer;
  char uuid[GKG_UUID_SIZE];
  if (ask_text(device, "nvmlDeviceGetUUID", &answer) &&
      gkg_uuid_parse(answer.text, uuid)) {
    gkg_channel_text(device->channel, "uuid", "%s", uuid);
  }
}

static void read_address(GkgNvmlDevice *device) {
  NvmlPci pci = {0};
  char address[GKG_PCI_SIZE];
  if (gkg_nvml_ask(device, "nvmlDeviceGetPciInfo_v3", &pci)) {
    // Only the text has the function number.
    pci.id[sizeof pci.id - 1] = '\0';
    if (gkg_pci_parse(pci.id, address) ||
        gkg_pci_format(pci.domain, pci.bus, pci.device, 0, address)) {
      gkg_channel_text(device->channel, "busAddress", "%s", address);
    }
  }
}

static void read_capability(GkgNvmlDevice *device) {
  int major = 0;
  int minor = 0;
  if (GKG_NVML_CALL(device, "nvmlDeviceGetCudaComputeCapability",
                    (void *, int *, int *), device->handle, &major, &minor) &&
      major > 0 && minor >= 0) {
    gkg_channel_text(device->channel, "computeCapability", "%d.%d", major,
                     minor);
  }
}

static void read_named(GkgNvmlDevice *device, const char *function,
                       const char *property, const char *const *names,
                       size_t count) {
  unsigned number = 0;
  if (gkg_nvml_ask(device, function, &number) && number < count &&
      names[number]) {
    gkg_channel_text(device->channel, property, "%s", names[number]);
  }
}

static void read_architecture(GkgNvmlDevice *device) {
  static const char *const names[] = {[2] = "Kepler", "Maxwell", "Pascal",
                                      "Volta",        "Turing",  "Ampere",
                                      "Ada Lovelace", "Hopper",  "Blackwell"};
  read_named(device, "nvmlDeviceGetArchitecture", "architectureName", names,
             GKG_COUNT(names));
}

static void read_compute_mode(GkgNvmlDevice *device) {
  static const char *const names[] = {"Default", "Exclusive_Thread",
                                      "Prohibited", "Exclusive_Process"};
  read_named(device, "nvmlDeviceGetComputeMode", "computeMode", names,
             GKG_COUNT(names));
}

static void read_clock(GkgNvmlDevice *device) {
  unsigned megahertz = 0;
  if (ask_about(device, "nvmlDeviceGetMaxClockInfo", NVML_CLOCK_SM,
                &megahertz) &&
      megahertz) {
    gkg_channel_integer(device->channel, "clockMHz", megahertz);
  }
}

static void send_part(GkgNvmlDevice *device, const char *property,
                      unsigned long long bytes, unsigned long long total) {
  if (bytes <= total) {
    gkg_channel_integer(device->channel, property, bytes);
  }
}

static bool send_capacity(GkgNvmlDevice *device, unsigned long long total) {
  const bool known = total > 0 && total <= INT64_MAX;
  if (known) {
    gkg_channel_integer(device->channel, "memoryCapacity", total);
  }
  return known;
}

static void read_memory(GkgNvmlDevice *device) {
  NvmlMemory2 memory = {.version = NVML_VERSION(NvmlMemory2, 2U)};
  NvmlMemory old = {0};
  if (gkg_nvml_ask(device, "nvmlDeviceGetMemoryInfo_v2", &memory) &&
      send_capacity(device, memory.total)) {
    send_part(device, "reservedMemory", memory.reserved, memory.total);
    send_part(device, "usedMemory", memory.used, memory.total);
    send_part(device, "freeMemory", memory.free, memory.total);
  } else if (gkg_nvml_ask(device, "nvmlDeviceGetMemoryInfo", &old) &&
             send_capacity(device, old.total)) {
    // Its `used` includes the driver's reserve, so an idle card would look
    // occupied.
    send_part(device, "freeMemory", old.free, old.total);
  }
}

static void read_utilisation(GkgNvmlDevice *device) {
  NvmlUtilisation percent = {0};
  if (gkg_nvml_ask(device, "nvmlDeviceGetUtilizationRates", &percent)) {
    send_part(device, "utilisation", percent.gpu, 100);
    send_part(device, "memoryUtilisation", percent.memory, 100);
  }
}

static void read_power(GkgNvmlDevice *device) {
  unsigned milliwatts = 0;
  if (gkg_nvml_ask(device, "nvmlDeviceGetPowerUsage", &milliwatts)) {
    gkg_channel_thousandths(device->channel, "powerDraw", milliwatts);
  }
  if (gkg_nvml_ask(device, "nvmlDeviceGetEnforcedPowerLimit", &milliwatts) &&
      milliwatts) {
    gkg_channel_thousandths(device->channel, "powerLimit", milliwatts);
  }
  unsigned state = 0;
  if (gkg_nvml_ask(device, "nvmlDeviceGetPerformanceState", &state) &&
      state <= 15) {
    gkg_channel_text(device->channel, "powerState", "P%u", state);
  }
}

static void read_temperature(GkgNvmlDevice *device) {
  NvmlTemperature reading = {NVML_VERSION(NvmlTemperature, 1U),
                             NVML_TEMPERATURE_GPU};
  unsigned degrees = 0;
  if (gkg_nvml_ask(device, "nvmlDeviceGetTemperatureV", &reading)) {
    degrees = (unsigned)reading.temperature;
  } else if (!ask_about(device, "nvmlDeviceGetTemperature",
                        NVML_TEMPERATURE_GPU, &degrees)) {
    return;
  }
  send_part(device, "temperature", degrees, 255);
}

static void mark_health_checked(GkgNvmlDevice *device) {
  if (!device->health_checked) {
    device->health_checked = true;
    gkg_channel_boolean(device->channel, "healthChecked", true);
  }
}

static void read_throttling(GkgNvmlDevice *device) {
  unsigned long long mask = 0;
  if (gkg_nvml_ask(device, "nvmlDeviceGetCurrentClocksEventReasons", &mask) ||
      gkg_nvml_ask(device, "nvmlDeviceGetCurrentClocksThrottleReasons",
                   &mask)) {
    mark_health_checked(device);
    for (unsigned i = 0; gkg_throttle_name(i); ++i) {
      if (mask >> i & 1) {
        gkg_channel_text(device->channel, "throttleReason", "%s",
                         gkg_throttle_name(i));
      }
    }
  }
}

static void read_memory_faults(GkgNvmlDevice *device) {
  unsigned long long errors = 0;
  if (GKG_NVML_CALL(device, "nvmlDeviceGetTotalEccErrors",
                    (void *, int, int, unsigned long long *), device->handle,
                    NVML_ERRORS_UNCORRECTED, NVML_ERRORS_SINCE_DRIVER_LOAD,
                    &errors)) {
    mark_health_checked(device);
    send_part(device, "uncorrectedErrors", errors, INT64_MAX);
  }
  unsigned rows[2] = {0};
  unsigned pending = 0;
  unsigned failed = 0;
  if (GKG_NVML_CALL(device, "nvmlDeviceGetRemappedRows",
                    (void *, unsigned *, unsigned *, unsigned *, unsigned *),
                    device->handle, &rows[0], &rows[1], &pending, &failed)) {
    mark_health_checked(device);
    gkg_channel_boolean(device->channel, "remapPending", pending);
    gkg_channel_boolean(device->channel, "remapFailed", failed);
  }
  if (gkg_nvml_ask(device, "nvmlDeviceGetRetiredPagesPendingStatus",
                   &pending)) {
    mark_health_checked(device);
    gkg_channel_boolean(device->channel, "retirementPending", pending);
  }
}

// Given no room for the list, every version answers with its length alone.
static void read_processes(GkgNvmlDevice *device) {
  static const char *const functions[] = {
      "nvmlDeviceGetComputeRunningProcesses_v3",
      "nvmlDeviceGetComputeRunningProcesses_v2",
      "nvmlDeviceGetComputeRunningProcesses"};
  for (size_t i = 0; i < GKG_COUNT(functions); ++i) {
    unsigned count = 0;
    if (GKG_NVML_CALL(device, functions[i], (void *, unsigned *, void *),
                      device->handle, &count, NULL) ||
        device->status == NVML_INSUFFICIENT_SIZE) {
      gkg_channel_integer(device->channel, "processCount", count);
      return;
    }
  }
}

static void read_slice_units(GkgNvmlDevice *device) {
  NvmlAttributes attributes = {0};
  if (gkg_nvml_ask(device, "nvmlDeviceGetAttributes_v2", &attributes) &&
      attributes.multiprocessors) {
    gkg_channel_integer(device->channel, "computeUnits",
                        attributes.multiprocessors);
  }
}

typedef void (*Reader)(GkgNvmlDevice *device);

// Identity comes first: a failing card often still gives that much.
static const Reader card_readers[] = {
    read_address,      read_uuid,         read_model,
    read_capability,   read_architecture, read_clock,
    read_memory,       read_utilisation,  read_power,
    read_temperature,  read_throttling,   read_memory_faults,
    read_compute_mode, read_processes,    NULL};

static const Reader slice_readers[] = {read_uuid,      read_profile,
                                       read_memory,    read_slice_units,
                                       read_processes, NULL};

static void read_all(GkgNvmlDevice *device, const Reader *readers) {
  for (; *readers; ++readers) {
    (*readers)(device);
  }
}

void gkg_nvml_describe_card(GkgNvmlDevice *device) {
  read_all(device, card_readers);
}

void gkg_nvml_describe_slice(GkgNvmlDevice *device) {
  read_all(device, slice_readers);
}
