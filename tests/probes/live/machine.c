#include "probes/live/machine.h"

#include "base/text.h"

#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

Machine machine;

const char *machine_path(const char *name) {
  static char paths[4][PATH_MAX];
  static size_t next;
  char *path = paths[next++ % GKG_COUNT(paths)];
  snprintf(path, PATH_MAX, "%s/%s", machine.folder, name);
  return path;
}

static void write_bytes(const char *name, const char *bytes, size_t length) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s", machine_path(name));
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
  }
  FILE *stream = fopen(path, "w");
  assert_non_null(stream);
  assert_int_equal(fwrite(bytes, 1, length, stream), length);
  assert_int_equal(fclose(stream), 0);
}

void machine_write(const char *name, const char *text) {
  write_bytes(name, text, strlen(text));
}

int machine_set_up(void **state) {
  (void)state;
  static const char *const settings[] = {
      "CUDA_VISIBLE_DEVICES",     "ROCR_VISIBLE_DEVICES",
      "HIP_VISIBLE_DEVICES",      "GPU_DEVICE_ORDINAL",
      "ZE_AFFINITY_MASK",         "OCL_ICD_FILENAMES",
      "OPENCL_VENDOR_PATH",       "GPUKG_PROBE_TIMEOUT",
      "GPUKG_PROBE_CHILD",        "POCL_MEMORY_LIMIT",
      "POCL_MAX_WORK_GROUP_SIZE", "OCLGRIND_GLOBAL_MEM_SIZE"};
  for (size_t i = 0; i < GKG_COUNT(settings); ++i) {
    unsetenv(settings[i]);
  }
  // The deadline is one that even a swamped machine meets.
  machine = (Machine){"/tmp/gpukg-[probe]-XXXXXX",
                      {.host = "node", .now = 1700000000, .seconds = 200}};
  assert_non_null(mkdtemp(machine.folder));
  assert_int_equal(mkdir(machine_path("vendors"), 0700), 0);
  setenv("OCL_ICD_VENDORS", machine_path("vendors"), 1);
  setenv("GPUKG_SYSFS_ROOT", machine_path("sys"), 1);
  setenv("GPUKG_LIBRARY_ROOT", machine_path("root"), 1);
  setenv("GPUKG_NVML_LIBRARY", machine_path("absent.so"), 1);
  setenv("POCL_CACHE_DIR", GKG_BINARY_DIR "/pocl-cache", 1);
  setenv("POCL_DEVICES", "basic", 1);
  return 0;
}

static int remove_entry(const char *path, const struct stat *found, int kind,
                        struct FTW *walk) {
  (void)found, (void)kind, (void)walk;
  return remove(path);
}

int machine_tear_down(void **state) {
  (void)state;
  gkg_buffer_free(&machine.facts);
  gkg_buffer_free(&machine.notes);
  return nftw(machine.folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void add_nvml(const char *script) {
  setenv("GPUKG_NVML_LIBRARY", FAKE_NVML, 1);
  setenv("FAKE_NVML", script, 1);
}

void add_icd(const char *name, const char *script) {
  char library[64];
  char entry[64];
  snprintf(library, sizeof library, "%s.so", name);
  snprintf(entry, sizeof entry, "vendors/%s.icd", name);
  GkgBuffer bytes = {0};
  assert_ok(gkg_file_read(FAKE_ICD, &bytes, &machine.error), machine.error);
  write_bytes(library, bytes.data, bytes.length);
  gkg_buffer_truncate(&bytes, 0);
  gkg_buffer_printf(&bytes, "%s\n", machine_path(library));
  machine_write(entry, gkg_buffer_text(&bytes));
  gkg_buffer_free(&bytes);
  setenv(name, script, 1);
}

static void require(const char *path) {
  if (access(path, R_OK) != 0) {
    print_message("%s is absent\n", path);
    skip();
  }
}

void add_pocl(void) {
  static const char entry[] = "/etc/OpenCL/vendors/pocl.icd";
  require(entry);
  assert_int_equal(symlink(entry, machine_path("vendors/pocl.icd")), 0);
}

void add_oclgrind(void) {
  require(OCLGRIND_ICD);
  machine_write("vendors/oclgrind.icd", OCLGRIND_ICD "\n");
}

void add_card(int number, const char *address, ...) {
  char name[256];
  char text[256];
  va_list files;
  va_start(files, address);
  for (const char *file = "vendor=0x1002"; file;
       file = va_arg(files, const char *)) {
    const int length = (int)strcspn(file, "=");
    snprintf(name, sizeof name, "sys/bus/pci/devices/%s/%.*s", address, length,
             file);
    snprintf(text, sizeof text, "%s\n", file + length + 1);
    machine_write(name, text);
  }
  va_end(files);
  snprintf(name, sizeof name, "sys/class/drm/card%d/dev", number);
  machine_write(name, "226:0\n");
  snprintf(name, sizeof name, "sys/class/drm/card%d/device", number);
  snprintf(text, sizeof text, "../../../bus/pci/devices/%s", address);
  assert_int_equal(symlink(text, machine_path(name)), 0);
}

static void add_term(GkgNode node) {
  static const char own[] = "urn:gpukg:";
  const char *text = node.text;
  if (node.kind == GKG_IRI && strncmp(text, own, sizeof own - 1) == 0) {
    const char *kind = text + sizeof own - 1;
    const int length = (int)strcspn(kind, ":");
    text = kind + length + 1;
    text += strcspn(text, ":");
    if (strncmp(kind, "device:", 7) == 0) {
      ++text;
    } else {
      gkg_buffer_printf(&machine.facts, "%.*s", length, kind);
    }
  } else if (node.kind == GKG_IRI) {
    text = strrchr(text, strchr(text, '#') ? '#' : '/') + 1;
  }
  gkg_buffer_printf(&machine.facts, "%s ", text);
}

static GkgStatus keep_statement(void *context, const GkgStatement *statement,
                                GkgError *error) {
  (void)context;
  add_term(statement->subject);
  add_term(statement->predicate);
  add_term(statement->object);
  gkg_buffer_printf(&machine.facts, "@%s\n",
                    statement->call ? statement->call : "");
  return gkg_buffer_status(&machine.facts, error);
}

static void keep_note(void *context, const char *text) {
  (void)context;
  gkg_buffer_printf(&machine.notes, "%s\n", text);
}

GkgStatus try_probe(void) {
  gkg_buffer_truncate(&machine.facts, 0);
  gkg_buffer_truncate(&machine.notes, 0);
  gkg_buffer_add_char(&machine.facts, '\n');
  const GkgSink sink = {keep_statement, NULL, keep_note};
  return gkg_probe(&machine.options, &sink, &machine.error);
}

size_t count_facts(const char *text) {
  size_t count = 0;
  for (const char *at = facts(); (at = strstr(at, text)); ++at) {
    ++count;
  }
  return count;
}

// Each fact but the host's has a source, and no property has two values unless
// it is meant to.
static void check_line(const char *line) {
  const char *property = line + strcspn(line, " ");
  const char *value = property + 1 + strcspn(property + 1, " ");
  char text[512];
  snprintf(text, sizeof text, "%.*s ", (int)(value - property), property);
  const bool many =
      strstr(" supports lacks openclExtension throttleReason runtime ", text);
  snprintf(text, sizeof text, "%.*s",
           (int)((many ? strchr(value, '@') : value + 1) - line), line);
  if (count_facts(text) != 1 ||
      (strncmp(line, "\nhost ", 6) != 0 && strchrnul(value, '\n')[-1] == '@')) {
    fail_msg("repeated or without a source:%s\nin%s", text, facts());
  }
}

void probe(void) {
  assert_ok(try_probe(), machine.error);
  for (const char *line = facts(); line[1]; line = strchrnul(line + 1, '\n')) {
    check_line(line);
  }
  assert_int_equal(gkg_utf8_valid_length(notes(), machine.notes.length),
                   machine.notes.length);
  assert_null(strchr(facts(), '\033'));
  assert_null(strchr(notes(), '\033'));
}

const char *value_of(const char *subject, const char *property) {
  static char value[1024];
  const size_t prefix = strcspn(subject, "*");
  const size_t length = strlen(property);
  for (const char *line = facts() + 1; *line;
       line = strchrnul(line, '\n') + 1) {
    const char *rest = strchrnul(line, ' ') + 1;
    if (strncmp(line, subject, prefix) == 0 &&
        (subject[prefix] || line[prefix] == ' ') &&
        strncmp(rest, property, length) == 0 && rest[length] == ' ') {
      rest += length + 1;
      snprintf(value, sizeof value, "%.*s", (int)strcspn(rest, "@") - 1, rest);
      return value;
    }
  }
  return NULL;
}

uint64_t number_of(const char *subject, const char *property) {
  const char *value = value_of(subject, property);
  if (!value) {
    fail_msg("%s has no %s in%s", subject, property, facts());
  }
  return value ? strtoull(value, NULL, 10) : 0;
}
