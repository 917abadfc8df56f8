// Turns OpenCL device queries into facts. A refused query loses its own fact.
#include "opencl/driver.h"

#include "common/opencl.h"
#include "common/system.h"

// NVIDIA answers these, though its extension text does not list them.
#ifndef CL_DEVICE_PCI_BUS_ID_NV
#define CL_DEVICE_PCI_BUS_ID_NV 0x4008
#define CL_DEVICE_PCI_SLOT_ID_NV 0x4009
#endif
#ifndef CL_DEVICE_PCI_DOMAIN_ID_NV
#define CL_DEVICE_PCI_DOMAIN_ID_NV 0x400A
#endif

typedef struct {
  const GkgClDevice *device;
  GkgChannel channel;
  GkgBuffer text; // Scratch.
  GkgBuffer extensions;
  bool cpu;
  bool layered;   // Its platform is not the vendor's own.
  cl_uint vendor; // The PCI vendor of a card, else 0.
} Description;

typedef struct DeviceProperty DeviceProperty;

// Returns whether it sent the row's property.
typedef bool (*PropertyReader)(Description *about, const DeviceProperty *row);

struct DeviceProperty {
  GkgClQuery query;
  const char *property;
  PropertyReader read;
  const char *extension; // What the device must list first, or NULL.
};

static bool has_extension(const Description *about, const char *name) {
  return gkg_cl_has_extension(gkg_buffer_text(&about->extensions), name);
}

static bool ask_uint(Description *about, GkgClQuery query, cl_uint *value) {
  return gkg_cl_value(about->device, query, value, sizeof *value);
}

static bool read_text(Description *about, const DeviceProperty *row) {
  size_t length = 0;
  if (!gkg_cl_text(about->device, row->query, &about->text) ||
      !gkg_cl_next_word(about->text.data, &length)) {
    return false;
  }
  gkg_channel_text(about->channel, row->property, "%.256s", about->text.data);
  return true;
}

// No working device has none of these, so zero is a driver's way to not know:
// Oclgrind's memory size wraps to it.
static bool send_amount(Description *about, const DeviceProperty *row,
                        uint64_t amount) {
  if (amount) {
    gkg_channel_integer(about->channel, row->property, amount);
  }
  return amount != 0;
}

static bool read_uint(Description *about, const DeviceProperty *row) {
  cl_uint value = 0;
  return ask_uint(about, row->query, &value) && send_amount(about, row, value);
}

static bool read_size(Description *about, const DeviceProperty *row) {
  size_t value = 0;
  return gkg_cl_value(about->device, row->query, &value, sizeof value) &&
         send_amount(about, row, value);
}

static bool read_bytes(Description *about, const DeviceProperty *row) {
  cl_ulong value = 0;
  return gkg_cl_value(about->device, row->query, &value, sizeof value) &&
         value <= INT64_MAX && send_amount(about, row, value);
}

static bool read_unavailable(Description *about, const DeviceProperty *row) {
  cl_bool available = CL_TRUE;
  if (!ask_uint(about, row->query, &available) || available) {
    return false;
  }
  gkg_channel_boolean(about->channel, row->property, false);
  return true;
}

static bool read_vendor(Description *about, const DeviceProperty *row) {
  const char *name = gkg_cl_vendor_name(about->vendor);
  if (name) {
    gkg_channel_call(about->channel, "clGetDeviceInfo(%s)", row->query.name);
    gkg_channel_text(about->channel, row->property, "%s", name);
  }
  return name != NULL;
}

static bool read_uuid(Description *about, const DeviceProperty *row) {
  uint8_t bytes[GKG_UUID_BYTES];
  char uuid[GKG_UUID_SIZE];
  if (!gkg_cl_value(about->device, row->query, bytes, sizeof bytes) ||
      !gkg_cl_uuid(bytes, about->vendor, uuid)) {
    return false;
  }
  gkg_channel_text(about->channel, row->property, "%s", uuid);
  return true;
}

static bool send_address(Description *about, const DeviceProperty *row,
                         cl_device_pci_bus_info_khr pci, bool knows_domain) {
  char address[GKG_PCI_SIZE];
  if (!gkg_pci_format(pci.pci_domain, pci.pci_bus, pci.pci_device,
                      pci.pci_function, address)) {
    return false;
  }
  gkg_channel_text(about->channel, row->property, "%s", address);
  if (!knows_domain) {
    gkg_channel_hint(about->channel, GKG_HINT_NO_DOMAIN, "true");
  }
  return true;
}

static bool read_address(Description *about, const DeviceProperty *row) {
  cl_device_pci_bus_info_khr pci;
  return gkg_cl_value(about->device, row->query, &pci, sizeof pci) &&
         send_address(about, row, pci, true);
}

static bool read_nvidia_address(Description *about, const DeviceProperty *row) {
  cl_uint domain = 0;
  cl_uint slot = 0;
  cl_uint bus = 0;
  const bool knows_domain =
      ask_uint(about, GKG_CL(CL_DEVICE_PCI_DOMAIN_ID_NV), &domain);
  return ask_uint(about, GKG_CL(CL_DEVICE_PCI_SLOT_ID_NV), &slot) &&
         ask_uint(about, row->query, &bus) &&
         send_address(about, row,
                      (cl_device_pci_bus_info_khr){knows_domain ? domain : 0,
                                                   bus, slot >> 3, slot & 7},
                      knows_domain);
}

static bool read_amd_address(Description *about, const DeviceProperty *row) {
  struct {
    cl_uint type;
    uint8_t unused[17], bus, device, function;
  } topology;
  return gkg_cl_value(about->device, row->query, &topology, sizeof topology) &&
         topology.type == CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD &&
         send_address(about, row,
                      (cl_device_pci_bus_info_khr){
                          0, topology.bus, topology.device, topology.function},
                      false);
}

static bool read_capability(Description *about, const DeviceProperty *row) {
  cl_uint major = 0;
  cl_uint minor = 0;
  if (!ask_uint(about, GKG_CL(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV), &minor) ||
      !ask_uint(about, row->query, &major) || major == 0) {
    return false;
  }
  gkg_channel_text(about->channel, row->property, "%u.%u", major, minor);
  return true;
}

static bool read_gfx_target(Description *about, const DeviceProperty *row) {
  const size_t length = gkg_cl_text(about->device, row->query, &about->text)
                            ? gkg_cl_target_length(about->text.data)
                            : 0;
  if (length) {
    gkg_channel_text(about->channel, row->property, "%.*s", (int)length,
                     about->text.data);
  }
  return length != 0;
}

// The answer is in KiB: all that is free, then perhaps the largest block.
static bool read_amd_free(Description *about, const DeviceProperty *row) {
  size_t kibibytes[2];
  if (!(gkg_cl_value(about->device, row->query, kibibytes, sizeof kibibytes) ||
        gkg_cl_value(about->device, row->query, kibibytes, sizeof(size_t))) ||
      kibibytes[0] > INT64_MAX / 1024) {
    return false;
  }
  gkg_channel_integer(about->channel, row->property,
                      (uint64_t)kibibytes[0] * 1024);
  return true;
}

// For a CPU or an integrated GPU, what is free is what the host has left.
static bool read_host_free(Description *about, const DeviceProperty *row) {
  cl_bool shared = CL_FALSE;
  uint64_t bytes = 0;
  char source[PATH_MAX];
  if (!(about->cpu || (ask_uint(about, row->query, &shared) && shared)) ||
      !gkg_system_available_memory("/proc", gkg_system_sysfs(), &bytes,
                                   source)) {
    return false;
  }
  gkg_channel_call(about->channel, "%s", source);
  gkg_channel_integer(about->channel, row->property, bytes);
  return true;
}

// Rows for one property are adjacent and best first; the first answer stands.
// Some drivers answer queries of extensions that they lack, with nonsense.
#define ROW(query, property, read, extension)                                  \
  { {query, #query}, property, read, extension }
static const DeviceProperty device_properties[] = {
    ROW(CL_DEVICE_BOARD_NAME_AMD, "model", read_text, GKG_CL_AMD_ATTRIBUTES),
    ROW(CL_DEVICE_NAME, "model", read_text, NULL),
    ROW(CL_DEVICE_VENDOR_ID, "vendor", read_vendor, NULL),
    ROW(CL_DEVICE_VENDOR, "vendor", read_text, NULL),
    ROW(CL_DEVICE_UUID_KHR, "uuid", read_uuid, GKG_CL_KHR_UUID),
    ROW(CL_DEVICE_PCI_BUS_INFO_KHR, "busAddress", read_address, GKG_CL_KHR_PCI),
    ROW(CL_DEVICE_PCI_BUS_ID_NV, "busAddress", read_nvidia_address,
        GKG_CL_NV_ATTRIBUTES),
    ROW(CL_DEVICE_TOPOLOGY_AMD, "busAddress", read_amd_address,
        GKG_CL_AMD_ATTRIBUTES),
    ROW(CL_DRIVER_VERSION, "driverVersion", read_text, NULL),
    ROW(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, "computeCapability",
        read_capability, GKG_CL_NV_ATTRIBUTES),
    ROW(CL_DEVICE_NAME, "gfxTarget", read_gfx_target, NULL),
    ROW(CL_DEVICE_MAX_COMPUTE_UNITS, "computeUnits", read_uint, NULL),
    ROW(CL_DEVICE_MAX_CLOCK_FREQUENCY, "clockMHz", read_uint, NULL),
    ROW(CL_DEVICE_GLOBAL_MEM_SIZE, "memoryCapacity", read_bytes, NULL),
    ROW(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, "freeMemory", read_amd_free,
        GKG_CL_AMD_ATTRIBUTES),
    ROW(CL_DEVICE_INTEGRATED_MEMORY_NV, "freeMemory", read_host_free,
        GKG_CL_NV_ATTRIBUTES),
    ROW(CL_DEVICE_HOST_UNIFIED_MEMORY, "freeMemory", read_host_free, NULL),
    // Drivers cap a single allocation, often at a quarter of the memory.
    ROW(CL_DEVICE_MAX_MEM_ALLOC_SIZE, "largestAllocation", read_bytes, NULL),
    ROW(CL_DEVICE_LOCAL_MEM_SIZE, "localMemorySize", read_bytes, NULL),
    ROW(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, "constantMemorySize", read_bytes,
        NULL),
    ROW(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, "cacheSize", read_bytes, NULL),
    ROW(CL_DEVICE_MAX_WORK_GROUP_SIZE, "maxWorkGroupSize", read_size, NULL),
    ROW(CL_DEVICE_AVAILABLE, "available", read_unavailable, NULL),
};

static void describe_properties(Description *about) {
  const char *answered = "";
  for (size_t i = 0; i < GKG_COUNT(device_properties); ++i) {
    const DeviceProperty *row = &device_properties[i];
    if (strcmp(row->property, answered) != 0 &&
        (!row->extension || has_extension(about, row->extension)) &&
        row->read(about, row)) {
      answered = row->property;
    }
  }
}

static void describe_extensions(Description *about) {
  if (!gkg_cl_text(about->device, GKG_CL(CL_DEVICE_EXTENSIONS),
                   &about->extensions)) {
    return;
  }
  gkg_channel_boolean(about->channel, "listsExtensions", true);
  size_t length = 0;
  for (const char *word = about->extensions.data;
       (word = gkg_cl_next_word(word, &length)); word += length) {
    gkg_channel_text(about->channel, "openclExtension", "%.*s", (int)length,
                     word);
  }
  const GkgClTraits traits = {about->extensions.data, about->vendor, about->cpu,
                              about->layered};
  const char *name = NULL;
  const char *relation = NULL;
  for (size_t i = 0; (name = gkg_cl_capability(&traits, i, &relation)); ++i) {
    if (relation) {
      gkg_channel_send(about->channel, GKG_RECORD_TERM, relation, name);
    }
  }
}

// A simulator claims every type, so the CPU bit decides first. A device that
// gives no type is not called a GPU either.
static void describe_class(Description *about) {
  cl_device_type type = 0;
  if (!gkg_cl_value(about->device, GKG_CL(CL_DEVICE_TYPE), &type,
                    sizeof type)) {
    type = 0;
  }
  about->cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  gkg_channel_hint(about->channel, GKG_HINT_CLASS, "%s",
                   about->cpu                  ? "CPUDevice"
                   : type & CL_DEVICE_TYPE_GPU ? "GPUDevice"
                                               : "AcceleratorDevice");
  // PoCL gives Intel's vendor id for an AMD processor.
  if (about->cpu ||
      !ask_uint(about, GKG_CL(CL_DEVICE_VENDOR_ID), &about->vendor)) {
    about->vendor = 0;
  }
}

static void describe_platform(Description *about) {
  const GkgChannel channel = about->channel;
  gkg_channel_hint(channel, GKG_HINT_PLATFORM, "%u",
                   about->device->platform_index);
  gkg_cl_platform_text(about->device, GKG_CL(CL_PLATFORM_NAME), &about->text);
  const char *text = gkg_buffer_text(&about->text);
  gkg_channel_hint(channel, GKG_HINT_PLATFORM_NAME, "%.256s", text);
  if (!about->cpu && gkg_cl_is_layer(text)) {
    about->layered = true;
    gkg_channel_hint(channel, GKG_HINT_LAYERED, "true");
  }
  gkg_cl_platform_text(about->device, GKG_CL(CL_PLATFORM_VERSION),
                       &about->text);
  text = gkg_buffer_text(&about->text);
  const size_t length = gkg_cl_trim_version(&text);
  gkg_channel_hint(channel, GKG_HINT_PLATFORM_VERSION, "%.*s", (int)length,
                   text);
}

static void describe_device(const GkgClDevice *device, void *context) {
  (void)context;
  Description about = {.device = device, .channel = device->channel};
  gkg_channel_mark(about.channel, GKG_RECORD_DEVICE);
  gkg_channel_hint(about.channel, GKG_HINT_KEY, "%u", device->index);
  describe_class(&about);
  describe_platform(&about);
  describe_extensions(&about);
  describe_properties(&about);
  gkg_channel_mark(about.channel, GKG_RECORD_END);
  gkg_buffer_free(&about.text);
  gkg_buffer_free(&about.extensions);
}

void gkg_opencl_describe(GkgChannel channel, GkgIcd icd) {
  gkg_cl_visit(channel, icd, describe_device, NULL);
}
