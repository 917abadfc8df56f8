// The kernel's files about an AMD card and about memory.
#include "fuzz/fuzz.h"

#include "base/ascii.h"
#include "base/text.h"
#include "common/system.h"
#include "sysfs/sysfs.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define CARD "class/drm/card0/device/"
#define MONITOR CARD "hwmon/hwmon0/"

/// The tree stands for both /sys and /proc.
static const char *const files[] = {
    CARD "vendor",
    CARD "uevent",
    CARD "unique_id",
    CARD "product_name",
    CARD "current_compute_partition",
    CARD "mem_info_vram_total",
    CARD "mem_info_vram_used",
    CARD "mem_info_gtt_total",
    CARD "mem_info_gtt_used",
    CARD "gpu_busy_percent",
    CARD "ras/umc_err_count",
    MONITOR "in1_label",
    MONITOR "power1_average",
    MONITOR "power1_cap",
    MONITOR "temp1_input",
    "module/amdgpu/version",
    "class/kfd/kfd/topology/nodes/1/properties",
    "meminfo",
    "self/cgroup",
    "fs/cgroup/job/memory.max",
    "fs/cgroup/job/memory.current",
    "fs/cgroup/job/memory.stat",
    "fs/cgroup/memory/memory.limit_in_bytes",
};

static void make_parents(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
  }
}

/// A line "@NAME" starts the file whose last part is NAME, and the next such
/// line ends it. A file that is not named is absent.
static void write_tree(const Input *input, const char *root) {
  static bool made;
  for (size_t i = 0; i < GKG_COUNT(files); ++i) {
    char path[PATH_MAX];
    char head[64];
    snprintf(path, sizeof path, "%s/%s", root, files[i]);
    snprintf(head, sizeof head, "@%s\n", strrchr(path, '/') + 1);
    if (!made) {
      make_parents(path);
    }
    const char *end = input->data + input->size;
    const char *start = memmem(input->data, input->size, head, strlen(head));
    if (!start) {
      remove(path);
      continue;
    }
    start += strlen(head);
    const char *next = memmem(start, (size_t)(end - start), "\n@", 2);
    write_file(path, start, (size_t)((next ? next + 1 : end) - start));
  }
  made = true;
}

static void describe(GkgBuffer *records) {
  const GkgChannel channel = {memfd_create("records", MFD_CLOEXEC)};
  REQUIRE(channel.descriptor >= 0);
  gkg_sysfs_describe(channel);
  gkg_channel_mark(channel, GKG_RECORD_DONE);
  char path[64];
  snprintf(path, sizeof path, "/proc/self/fd/%d", channel.descriptor);
  GkgError error;
  REQUIRE_OK(gkg_file_read(path, records, &error), error);
  close(channel.descriptor);
}

/// The parent takes every record, and no part of the memory exceeds the whole.
static void require_sound(const GkgBuffer *records) {
  uint64_t capacity = 0;
  size_t offset = 0;
  for (GkgRecord record;
       gkg_record_next(records->data, records->length, &offset, &record);) {
    const uint64_t number = strtoull(record.value, NULL, 10);
    if (strcmp(record.name, "memoryCapacity") == 0) {
      capacity = number;
    } else if (strcmp(record.name, "usedMemory") == 0 ||
               strcmp(record.name, "freeMemory") == 0) {
      REQUIRE(capacity && number <= capacity);
    }
  }
  REQUIRE(offset == records->length);
}

bool fuzz_sysfs(const Input *input) {
  GkgBuffer root = {0};
  write_tree(input, scratch_path("sys", &root));
  REQUIRE(setenv("GPUKG_SYSFS_ROOT", root.data, 1) == 0);
  GkgBuffer records = {0};
  describe(&records);
  require_sound(&records);
  const bool taken = fuzz_channel(&(Input){records.data, records.length});
  uint64_t available = 0;
  char source[PATH_MAX];
  if (gkg_system_available_memory(root.data, root.data, &available, source)) {
    REQUIRE(gkg_text_starts(source, root.data));
  }
  gkg_buffer_free(&records);
  gkg_buffer_free(&root);
  return taken;
}
