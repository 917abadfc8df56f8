// An NVML that shows whatever cards its script lists. Its structures are laid
// out apart from the probe's, so that a mistake in either shows.
#include "probes/fakes/script.h"

#include <stdio.h>
#include <string.h>

enum { NOT_SUPPORTED = 3, NOT_FOUND = 6, TOO_SMALL = 7, WRONG_VERSION = 25 };
enum { SLOTS = 7, WHOLE = -1 };

typedef struct {
  int card, slice;
} Device;

static Device handles[MOST_DEVICES][SLOTS + 1];

#define ENTER(card)                                                            \
  do {                                                                         \
    const int fault = script_enter(card, __func__, NOT_SUPPORTED);             \
    if (fault) {                                                               \
      return fault;                                                            \
    }                                                                          \
  } while (0)

// A function that answers with one setting.
#define GETTER(name, Type, key, fallback)                                      \
  EXPORT int name(const Device *device, void *value) {                         \
    ENTER(device->card);                                                       \
    *(Type *)value = (Type)script_number(device->card, key, fallback);         \
    return 0;                                                                  \
  }

GETTER(nvmlDeviceGetArchitecture, unsigned, "architecture", 7)
GETTER(nvmlDeviceGetPowerUsage, unsigned, "power", 61250)
GETTER(nvmlDeviceGetEnforcedPowerLimit, unsigned, "power_limit", 400000)
GETTER(nvmlDeviceGetPerformanceState, int, "state", 0)
GETTER(nvmlDeviceGetComputeMode, int, "mode", 0)
GETTER(nvmlDeviceGetRetiredPagesPendingStatus, int, "retiring", 0)
GETTER(nvmlDeviceGetCurrentClocksEventReasons, uint64_t, "throttle", 0)
GETTER(nvmlDeviceGetCurrentClocksThrottleReasons, uint64_t, "throttle", 0)
GETTER(nvmlDeviceGetMaxMigDeviceCount, unsigned, "slots", SLOTS)
GETTER(nvmlDeviceGetGpuInstanceId, unsigned, "instance", 7 + device->slice)
GETTER(nvmlDeviceGetComputeInstanceId, unsigned, "compute_instance", 0)

EXPORT const char *nvmlErrorString(int status) {
  return status == 15 ? "GPU is lost"
                      : script_text(DRIVER, "error", "Fake failure");
}

EXPORT int nvmlInit_v2(void) {
  return script_enter(DRIVER, __func__, 9);
}

EXPORT int nvmlShutdown(void) {
  return script_enter(DRIVER, __func__, 1);
}

// Like a careless driver, this leaves out the NUL when the text does not fit.
static int give_text(char *text, unsigned size, const char *value) {
  const size_t length = strlen(value) + 1;
  memcpy(text, value, length < size ? length : size);
  return 0;
}

EXPORT int nvmlSystemGetDriverVersion(char *text, unsigned size) {
  ENTER(DRIVER);
  return give_text(text, size, script_text(DRIVER, "driver", "550.90.07"));
}

EXPORT int nvmlSystemGetCudaDriverVersion(int *version) {
  ENTER(DRIVER);
  *version = (int)script_number(DRIVER, "cuda", 12040);
  return 0;
}

EXPORT int nvmlDeviceGetCount_v2(unsigned *count) {
  ENTER(DRIVER);
  *count = (unsigned)script_devices();
  return 0;
}

static int give_handle(int card, int slice, Device **device) {
  *device = &handles[card][slice + 1];
  **device = (Device){card, slice};
  return 0;
}

// `fail=*` spares this, as a card can go while its handle stays.
EXPORT int nvmlDeviceGetHandleByIndex_v2(unsigned index, Device **device) {
  const int status = (int)script_number((int)index, "open", 0);
  return status ? status : give_handle((int)index, WHOLE, device);
}

// Every other slot is empty.
EXPORT int nvmlDeviceGetMigDeviceHandleByIndex(const Device *device,
                                               unsigned slot, Device **slice) {
  ENTER(device->card);
  return slot % 2 == 0 && slot / 2 < script_number(device->card, "slices", 0)
             ? give_handle(device->card, (int)slot / 2, slice)
             : NOT_FOUND;
}

EXPORT int nvmlDeviceGetMigMode(const Device *device, unsigned *current,
                                unsigned *pending) {
  ENTER(device->card);
  *current = script_has(device->card, "slices");
  *pending = !*current;
  return 0;
}

EXPORT int nvmlDeviceGetName(const Device *device, char *text, unsigned size) {
  ENTER(device->card);
  char name[256];
  snprintf(name, sizeof name, "%.200s%s",
           script_text(device->card, "name", "NVIDIA A100-SXM4-80GB"),
           device->slice == WHOLE ? "" : " MIG 1g.10gb");
  return give_text(text, size, name);
}

EXPORT int nvmlDeviceGetUUID(const Device *device, char *text, unsigned size) {
  ENTER(device->card);
  const unsigned number =
      (unsigned)script_number(device->card, "uuid", device->card + 1);
  snprintf(text, size, "%s-%s000000-0000-0000-0000-%012x",
           device->slice == WHOLE ? "GPU" : "MIG", number ? "fa" : "00",
           number ? number + 0x10 * (device->slice + 1) : 0);
  return 0;
}

EXPORT int nvmlDeviceGetPciInfo_v3(const Device *device, char pci[68]) {
  ENTER(device->card);
  const unsigned numbers[] = {
      (unsigned)script_number(device->card, "domain", 0),
      (unsigned)script_number(device->card, "bus", 0x1a + device->card)};
  memset(pci, 0, 68);
  memcpy(pci + 16, numbers, sizeof numbers);
  snprintf(pci + 36, 32, "%08X:%02X:00.0", numbers[0], numbers[1]);
  return 0;
}

EXPORT int nvmlDeviceGetCudaComputeCapability(const Device *device, int *major,
                                              int *minor) {
  ENTER(device->card);
  *major = (int)script_number(device->card, "major", 8);
  *minor = (int)script_number(device->card, "minor", 0);
  return 0;
}

// Total, reserved, free and used.
static void count_memory(const Device *device, uint64_t bytes[4]) {
  const bool whole = device->slice == WHOLE;
  bytes[0] =
      (whole ? script_number(device->card, "memory", 81920) : 9728) * MIB;
  bytes[1] = whole ? script_number(device->card, "reserved", 512) * MIB : 0;
  bytes[3] = script_number(device->card, "used", 0) * MIB;
  bytes[2] = bytes[0] - bytes[1] - bytes[3];
}

EXPORT int nvmlDeviceGetMemoryInfo_v2(const Device *device, void *memory) {
  ENTER(device->card);
  if (*(unsigned *)memory != 0x02000028) {
    return WRONG_VERSION;
  }
  count_memory(device, (uint64_t *)memory + 1);
  return 0;
}

EXPORT int nvmlDeviceGetMemoryInfo(const Device *device, uint64_t memory[3]) {
  ENTER(device->card);
  uint64_t bytes[4];
  count_memory(device, bytes);
  memory[0] = bytes[0];
  memory[1] = bytes[2];
  memory[2] = bytes[1] + bytes[3];
  return 0;
}

EXPORT int nvmlDeviceGetUtilizationRates(const Device *device,
                                         unsigned percent[2]) {
  ENTER(device->card);
  percent[0] = (unsigned)script_number(device->card, "utilisation", 0);
  percent[1] = percent[0] / 2;
  return script_has(device->card, "slices") ? NOT_SUPPORTED : 0;
}

EXPORT int nvmlDeviceGetMaxClockInfo(const Device *device, int clock,
                                     unsigned *megahertz) {
  ENTER(device->card);
  *megahertz = clock == 1 ? 1410 : 1;
  return 0;
}

EXPORT int nvmlDeviceGetTemperature(const Device *device, int sensor,
                                    unsigned *degrees) {
  ENTER(device->card);
  *degrees = (unsigned)script_number(device->card, "temperature", 34);
  return sensor == 0 ? 0 : NOT_SUPPORTED;
}

EXPORT int nvmlDeviceGetTemperatureV(const Device *device, int reading[3]) {
  ENTER(device->card);
  reading[2] = (int)script_number(device->card, "temperature", 34);
  return reading[0] == 0x0100000C && reading[1] == 0 ? 0 : WRONG_VERSION;
}

// Corrected errors, and those of earlier boots, are many and say nothing of
// now.
EXPORT int nvmlDeviceGetTotalEccErrors(const Device *device, int type,
                                       int counter, uint64_t *count) {
  ENTER(device->card);
  *count =
      type == 1 && counter == 0 ? script_number(device->card, "ecc", 0) : 999;
  return 0;
}

EXPORT int nvmlDeviceGetRemappedRows(const Device *device, unsigned *corrected,
                                     unsigned *uncorrected, unsigned *pending,
                                     unsigned *failed) {
  ENTER(device->card);
  *corrected = *uncorrected = 3;
  *pending = script_has(device->card, "remap_pending");
  *failed = script_has(device->card, "remap_failed");
  return 0;
}

// The probe must manage without the newest version of this.
EXPORT int nvmlDeviceGetComputeRunningProcesses_v2(const Device *device,
                                                   unsigned *count,
                                                   void *processes) {
  ENTER(device->card);
  *count = (unsigned)script_number(device->card, "processes", 0);
  return *count ? TOO_SMALL : 0;
}

EXPORT int nvmlDeviceGetAttributes_v2(const Device *device,
                                      unsigned attributes[10]) {
  ENTER(device->card);
  memset(attributes, 0, 10 * sizeof *attributes);
  attributes[0] = 14;
  return device->slice == WHOLE ? NOT_SUPPORTED : 0;
}
