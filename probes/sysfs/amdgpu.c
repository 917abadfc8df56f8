#include "sysfs/sysfs.h"

#include "common/identity.h"
#include "common/system.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  GkgChannel channel;
  const char *directory; // class/drm/cardN/device
  GkgSystemFile file;    // The latest one read.
  char address[GKG_PCI_SIZE];
} Card;

// Reading can hang on a sick card, so the parent hears of each file first.
static bool read_text(Card *card, const char *directory, const char *name) {
  gkg_channel_call(card->channel, "%s/%s", directory, name);
  return gkg_system_read(&card->file, directory, name);
}

static bool read_number(Card *card, const char *directory, const char *name,
                        uint64_t *value) {
  gkg_channel_call(card->channel, "%s/%s", directory, name);
  return gkg_system_read_number(&card->file, directory, name, value) &&
         *value <= INT64_MAX;
}

static void send_text(Card *card, const char *directory, const char *name,
                      const char *property) {
  if (read_text(card, directory, name)) {
    gkg_channel_text(card->channel, property, "%.256s", card->file.text);
  }
}

// The directory is a link to the PCI device, and its uevent file names that
// too.
static void send_address(Card *card) {
  static const char key[] = "PCI_SLOT_NAME=";
  char *name = read_text(card, card->directory, "uevent")
                   ? strstr(card->file.text, key)
                   : NULL;
  char target[PATH_MAX];
  if (name) {
    name += sizeof key - 1;
    name[strcspn(name, "\n")] = '\0';
  } else if (realpath(card->directory, target)) {
    gkg_channel_call(card->channel, "%s", card->directory);
    name = strrchr(target, '/') + 1;
  }
  if (name && gkg_pci_parse(name, card->address)) {
    gkg_channel_text(card->channel, "busAddress", "%s", card->address);
  }
}

// ROCm's tools write the card's serial this way.
static void send_uuid(Card *card) {
  if (read_text(card, card->directory, "unique_id")) {
    char *end = NULL;
    const uint64_t serial = strtoull(card->file.text, &end, 16);
    if (*end == '\0' && serial != 0 && serial != UINT64_MAX) {
      gkg_channel_text(card->channel, "uuid", "GPU-%016" PRIx64, serial);
    }
  }
}

static bool is_node_of_card(const Card *card) {
  uint64_t domain = 0;
  uint64_t location = 0;
  char address[GKG_PCI_SIZE];
  // Old kernels give no domain.
  gkg_system_field(card->file.text, "domain", &domain);
  return gkg_system_field(card->file.text, "location_id", &location) &&
         gkg_pci_format((uint32_t)domain, location >> 8 & 0xff,
                        location >> 3 & 0x1f, location & 7, address) &&
         strcmp(address, card->address) == 0;
}

// The compute driver gives gfx90a as 90010: two decimal digits for each hex
// one.
static void send_target(Card *card) {
  uint64_t version = 0;
  if (gkg_system_field(card->file.text, "gfx_target_version", &version) &&
      version >= 10000 && version < 1000000 && version / 100 % 100 < 16 &&
      version % 100 < 16) {
    const unsigned target = (unsigned)version;
    gkg_channel_text(card->channel, "gfxTarget", "gfx%u%x%x", target / 10000,
                     target / 100 % 100, target % 100);
  }
}

// ROCm numbers the compute driver's nodes that are GPUs, in order. Those that a
// control group fences off cannot be read, and get no number.
static void send_compute_node(Card *card) {
  glob_t nodes;
  gkg_system_list(gkg_system_sysfs(), "class/kfd/kfd/topology/nodes/*", &nodes);
  uint64_t index = 0;
  for (size_t i = 0; i < nodes.gl_pathc; ++i) {
    uint64_t units = 0;
    if (!read_text(card, nodes.gl_pathv[i], "properties")) {
      continue;
    }
    gkg_system_field(card->file.text, "simd_count", &units);
    if (is_node_of_card(card)) {
      send_target(card);
      if (units) {
        gkg_channel_integer(card->channel, "deviceIndex", index);
      }
      break;
    }
    index += units > 0;
  }
  globfree(&nodes);
}

// The memory files describe a whole card, and a job gets only one partition.
static bool is_partitioned(Card *card) {
  if (!read_text(card, card->directory, "current_compute_partition") ||
      strlen(card->file.text) != 3 || !strchr("DTQC", card->file.text[0])) {
    return false;
  }
  gkg_channel_note(card->channel,
                   "the AMD card at %s is partitioned (%s), which sysfs does "
                   "not break down; its partitions and their memory are known "
                   "only through ROCm's OpenCL driver",
                   card->address, card->file.text);
  return true;
}

// An APU, which alone has a northbridge sensor, owns only a carve-out of the
// host's memory. Jobs get the pool that it borrows, if that is larger.
static bool borrows_memory(Card *card, const char *monitor) {
  uint64_t own = 0;
  uint64_t borrowed = 0;
  return monitor && read_text(card, monitor, "in1_label") &&
         strcmp(card->file.text, "vddnb") == 0 &&
         read_number(card, card->directory, "mem_info_vram_total", &own) &&
         read_number(card, card->directory, "mem_info_gtt_total", &borrowed) &&
         borrowed > own;
}

static void send_memory(Card *card, const char *monitor) {
  const bool borrows = borrows_memory(card, monitor);
  uint64_t total = 0;
  uint64_t used = 0;
  if (is_partitioned(card) ||
      !read_number(card, card->directory,
                   borrows ? "mem_info_gtt_total" : "mem_info_vram_total",
                   &total) ||
      total == 0) {
    return;
  }
  gkg_channel_integer(card->channel, "memoryCapacity", total);
  if (!read_number(card, card->directory,
                   borrows ? "mem_info_gtt_used" : "mem_info_vram_used",
                   &used) ||
      used > total) {
    return;
  }
  gkg_channel_integer(card->channel, "usedMemory", used);
  uint64_t available = 0;
  char source[PATH_MAX];
  if (borrows &&
      gkg_system_available_memory("/proc", gkg_system_sysfs(), &available,
                                  source) &&
      available < total - used) {
    gkg_channel_call(card->channel, "%s", source);
  } else {
    available = total - used;
  }
  gkg_channel_integer(card->channel, "freeMemory", available);
}

static void send_percent(Card *card, const char *name, const char *property) {
  uint64_t percent = 0;
  if (read_number(card, card->directory, name, &percent) && percent <= 100) {
    gkg_channel_integer(card->channel, property, percent);
  }
}

static void send_sensors(Card *card, const char *monitor) {
  uint64_t microwatts = 0;
  if (read_number(card, monitor, "power1_average", &microwatts) ||
      read_number(card, monitor, "power1_input", &microwatts)) {
    gkg_channel_thousandths(card->channel, "powerDraw",
                            (int64_t)(microwatts / 1000));
  }
  if (read_number(card, monitor, "power1_cap", &microwatts) && microwatts) {
    gkg_channel_thousandths(card->channel, "powerLimit",
                            (int64_t)(microwatts / 1000));
  }
  // The edge sensor, or the junction on cards that have none.
  uint64_t millidegrees = 0;
  if (read_number(card, monitor, "temp1_input", &millidegrees) ||
      read_number(card, monitor, "temp2_input", &millidegrees)) {
    gkg_channel_integer(card->channel, "temperature",
                        (millidegrees + 500) / 1000);
  }
}

static void send_errors(Card *card) {
  glob_t blocks;
  gkg_system_list(card->directory, "ras/*_err_count", &blocks);
  uint64_t total = 0;
  bool answered = false;
  for (size_t i = 0; i < blocks.gl_pathc; ++i) {
    const char *name = blocks.gl_pathv[i] + strlen(card->directory) + 1;
    uint64_t count = 0;
    if (read_text(card, card->directory, name) &&
        gkg_system_field(card->file.text, "ue:", &count) &&
        count <= UINT32_MAX) {
      total += count;
      answered = true;
    }
  }
  globfree(&blocks);
  if (answered) {
    gkg_channel_call(card->channel, "%s/ras/*_err_count", card->directory);
    gkg_channel_integer(card->channel, "uncorrectedErrors", total);
    gkg_channel_boolean(card->channel, "healthChecked", true);
  }
}

static void describe_card(Card *card, const char *name) {
  gkg_channel_mark(card->channel, GKG_RECORD_DEVICE);
  gkg_channel_hint(card->channel, GKG_HINT_CLASS, "GPUDevice");
  gkg_channel_hint(card->channel, GKG_HINT_KEY, "drm:%s", name);
  gkg_channel_text(card->channel, "vendor", "AMD");
  send_address(card);
  send_uuid(card);
  send_text(card, card->directory, "product_name", "model");
  send_text(card, gkg_system_sysfs(), "module/amdgpu/version", "driverVersion");
  send_compute_node(card);
  glob_t monitors;
  gkg_system_list(card->directory, "hwmon/hwmon*", &monitors);
  const char *monitor = monitors.gl_pathc ? monitors.gl_pathv[0] : NULL;
  send_memory(card, monitor);
  send_percent(card, "gpu_busy_percent", "utilisation");
  send_percent(card, "mem_busy_percent", "memoryUtilisation");
  if (monitor) {
    send_sensors(card, monitor);
  }
  globfree(&monitors);
  send_errors(card);
  gkg_channel_mark(card->channel, GKG_RECORD_END);
}

// The older radeon driver serves display chips that take no compute jobs.
static bool has_other_driver(const char *directory) {
  char link[PATH_MAX + 8];
  char driver[PATH_MAX];
  snprintf(link, sizeof link, "%s/driver", directory);
  return realpath(link, driver) && strcmp(strrchr(driver, '/'), "/amdgpu") != 0;
}

void gkg_sysfs_describe(GkgChannel channel) {
  glob_t entries;
  gkg_system_list(gkg_system_sysfs(), "class/drm/card[0-9]*", &entries);
  for (size_t i = 0; i < entries.gl_pathc; ++i) {
    const char *name = strrchr(entries.gl_pathv[i], '/') + 1;
    char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%s/device", entries.gl_pathv[i]);
    Card card = {channel, directory};
    uint64_t vendor = 0;
    // A name like card0-DP-1 is a connector.
    if (!strchr(name, '-') &&
        read_number(&card, directory, "vendor", &vendor) &&
        vendor == GKG_VENDOR_AMD && !has_other_driver(directory)) {
      describe_card(&card, name);
    }
  }
  globfree(&entries);
}
