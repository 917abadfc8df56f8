// Loads NVML and walks over its cards and their slices.
#include "nvml/nvml.h"

#include "common/system.h"
#include "nvml/device.h"

#include <dlfcn.h>
#include <string.h>

// Larger answers than these come from a broken driver.
enum { MOST_CARDS = 1024, MOST_SLICES = 256 };

static const char *status_text(const GkgNvmlDevice *system) {
  const char *(*spell)(int) = dlsym(system->library, "nvmlErrorString");
  const char *text = spell ? spell(system->status) : NULL;
  // The toolkit's stub answers with a banner of many lines.
  if (text && strstr(text, "stub library")) {
    return "the library found is the CUDA toolkit's stub";
  }
  return text && !strchr(text, '\n') ? text : "error";
}

static void send_versions(GkgNvmlDevice *system) {
  char driver[NVML_TEXT_SIZE + 1] = {0};
  if (GKG_NVML_CALL(system, "nvmlSystemGetDriverVersion", (char *, unsigned),
                    driver, NVML_TEXT_SIZE)) {
    gkg_channel_text(system->channel, "driverVersion", "%s", driver);
  }
  int cuda = 0;
  if ((GKG_NVML_CALL(system, "nvmlSystemGetCudaDriverVersion_v2", (int *),
                     &cuda) ||
       GKG_NVML_CALL(system, "nvmlSystemGetCudaDriverVersion", (int *),
                     &cuda)) &&
      cuda >= 1000) {
    gkg_channel_text(system->channel, "cudaVersion", "%d.%d", cuda / 1000,
                     cuda % 1000 / 10);
  }
}

static void describe_slice(GkgNvmlDevice *slice, unsigned index) {
  const GkgChannel channel = slice->channel;
  gkg_channel_mark(channel, GKG_RECORD_DEVICE);
  gkg_channel_hint(channel, GKG_HINT_CLASS, "MIGDevice");
  gkg_channel_hint(channel, GKG_HINT_SLICE, "true");
  unsigned gpu_instance = 0;
  unsigned compute_instance = 0;
  if (gkg_nvml_ask(slice, "nvmlDeviceGetGpuInstanceId", &gpu_instance) &&
      gkg_nvml_ask(slice, "nvmlDeviceGetComputeInstanceId",
                   &compute_instance)) {
    gkg_channel_hint(channel, GKG_HINT_KEY, "mig:%u:%u", gpu_instance,
                     compute_instance);
  } else {
    gkg_channel_hint(channel, GKG_HINT_KEY, "mig:%u", index);
  }
  gkg_nvml_describe_slice(slice);
  gkg_channel_mark(channel, GKG_RECORD_END);
}

static void describe_slices(const GkgNvmlDevice *card, unsigned card_index) {
  // With no handle of its own, this reports nothing about a device.
  GkgNvmlDevice system = {card->channel, card->library};
  unsigned slots = 0;
  bool complete = GKG_NVML_CALL(&system, "nvmlDeviceGetMaxMigDeviceCount",
                                (void *, unsigned *), card->handle, &slots);
  for (unsigned i = 0; i < slots && i < MOST_SLICES; ++i) {
    GkgNvmlDevice slice = {card->channel, card->library};
    if (GKG_NVML_CALL(&system, "nvmlDeviceGetMigDeviceHandleByIndex",
                      (void *, unsigned, void **), card->handle, i,
                      &slice.handle)) {
      describe_slice(&slice, i);
    } else if (system.status != NVML_NOT_FOUND) {
      complete = false;
    }
  }
  if (!complete) {
    gkg_channel_note(card->channel,
                     "NVML did not list every MIG slice of GPU %u; run as a "
                     "user who may open them, and compare with nvidia-smi -L",
                     card_index);
  }
}

static bool send_mig_mode(GkgNvmlDevice *card) {
  unsigned current = 0;
  unsigned pending = 0;
  const bool enabled = GKG_NVML_CALL(card, "nvmlDeviceGetMigMode",
                                     (void *, unsigned *, unsigned *),
                                     card->handle, &current, &pending) &&
                       current == 1;
  if (enabled) {
    gkg_channel_boolean(card->channel, "migEnabled", true);
  }
  return enabled;
}

// Returns false if this process may not open the card, which is no fault of the
// card's: schedulers and containers fence off those of other jobs.
static bool describe_card(GkgNvmlDevice *system, unsigned index) {
  const GkgChannel channel = system->channel;
  GkgNvmlDevice card = {channel, system->library};
  const bool opened = GKG_NVML_CALL(system, "nvmlDeviceGetHandleByIndex_v2",
                                    (unsigned, void **), index, &card.handle);
  if (system->status == NVML_NO_PERMISSION ||
      system->status == NVML_OPERATING_SYSTEM) {
    return false;
  }
  gkg_channel_mark(channel, GKG_RECORD_DEVICE);
  gkg_channel_hint(channel, GKG_HINT_CLASS, "GPUDevice");
  gkg_channel_hint(channel, GKG_HINT_KEY, "nvml:%u", index);
  gkg_channel_text(channel, "vendor", "NVIDIA");
  gkg_channel_integer(channel, "deviceIndex", index);
  if (!opened) {
    card.lost = true;
    gkg_channel_boolean(channel, "lost", true);
  }
  gkg_nvml_describe_card(&card);
  const bool sliced = send_mig_mode(&card);
  if (card.lost) {
    system->status = opened ? card.status : system->status;
    gkg_channel_note(channel,
                     "NVIDIA GPU %u cannot be queried: %s (%d); look for Xid "
                     "errors in the kernel log, then reset it or reboot",
                     index, status_text(system), system->status);
  }
  send_versions(system);
  gkg_channel_mark(channel, GKG_RECORD_END);
  if (sliced) {
    describe_slices(&card, index);
  }
  return true;
}

static void note_failure(const GkgNvmlDevice *system, const char *task) {
  const char *remedy =
      system->status == NVML_VERSION_MISMATCH
          ? "the library and the kernel module differ in version, as after an "
            "upgrade: reboot or reload the module"
      : system->status == NVML_DRIVER_NOT_LOADED
          ? "if this machine has an NVIDIA card, install and load its driver"
          : "run nvidia-smi to check the driver";
  gkg_channel_note(system->channel, "NVML cannot %s: %s (%d); %s", task,
                   status_text(system), system->status, remedy);
}

static void describe_cards(GkgNvmlDevice *system) {
  unsigned count = 0;
  // Without the second function, every card would seem to be lost.
  if (!GKG_NVML_CALL(system, "nvmlDeviceGetCount_v2", (unsigned *), &count) ||
      !gkg_nvml_find(system, "nvmlDeviceGetHandleByIndex_v2")) {
    note_failure(system, "list its GPUs");
    return;
  }
  unsigned closed = 0;
  for (unsigned i = 0; i < count && i < MOST_CARDS; ++i) {
    closed += !describe_card(system, i);
  }
  if (closed) {
    gkg_channel_note(system->channel,
                     "%u of %u NVIDIA GPUs are closed to this process and left "
                     "out; probe from outside the job or container to see them",
                     closed, count);
  }
}

void gkg_nvml_describe(GkgChannel channel) {
  const char *chosen = gkg_system_setting("GPUKG_NVML_LIBRARY", NULL);
  gkg_channel_call(channel, "dlopen");
  // The library is never closed: its threads may outlive nvmlShutdown.
  GkgNvmlDevice system = {channel, dlopen(chosen ? chosen : "libnvidia-ml.so.1",
                                          RTLD_LAZY | RTLD_LOCAL)};
  if (!system.library) {
    const char *reason = dlerror();
    if (gkg_system_has_card(gkg_system_sysfs(), GKG_VENDOR_NVIDIA)) {
      gkg_channel_note(channel,
                       "this machine has an NVIDIA card, but NVML cannot be "
                       "loaded (%s); install NVIDIA's driver, or name the "
                       "library in GPUKG_NVML_LIBRARY",
                       reason);
    }
    return;
  }
  if (!GKG_NVML_CALL(&system, "nvmlInit_v2", (void), )) {
    note_failure(&system, "start");
    return;
  }
  describe_cards(&system);
  (void)GKG_NVML_CALL(&system, "nvmlShutdown", (void), );
}
