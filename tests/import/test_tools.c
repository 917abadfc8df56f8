// rocm-smi, clinfo, DCGM and kernel logs.
#include "import/facts.h"

#include <stdlib.h>

#define UUID "GPU-11111111-2222-3333-4444-555555555555"
#define XID(code) "NVRM: Xid (PCI:0000:3b:00): " #code ", pid=7, Ch 8\n"
#define METRIC(name, labels, value)                                            \
  "DCGM_FI_DEV_" name "{gpu=\"0\"," labels "} " value "\n"
#define L4 "UUID=\"" UUID "\",modelName=\"NVIDIA L4\""
#define SLICE(id) L4 ",GPU_I_PROFILE=\"1g.10gb\",GPU_I_ID=\"" id "\""
#define PLATFORM(name, count)                                                  \
  "  Platform Name  " name "\nNumber of devices  " count "\n"
#define CL_GPU(more)                                                           \
  "  Device Name  gfx1100\n  Device Vendor ID  0x1002\n  Device Type  GPU\n"   \
  "  Global memory size  4096 (4KiB)\n" more "  Device Extensions  cl_a\n"

typedef struct {
  const char *name;
  const char *text; // Or the path of a sample, after a slash.
  // Each is in the facts, notes or error: once, or as often as a leading digit
  // and a star say.
  const char *expected[10];
  bool refused;
} Case;

// clang-format off
static Case cases[] = {
    {"rocm-smi, new keys and a warning",
     "WARNING: a card is asleep\n{\"card0\": {\"Card Series\": \"N/A\", "
     "\"Device Name\": \"MI210\", \"GFX Version\": \"gfx9010\", \"Unique ID\": "
     "\"0xabc\", \"PCI Bus\": \"0000:C3:00.0\", \"VRAM Total Memory (B)\": "
     "\"1000\", \"VRAM Total Used Memory (B)\": \"300\", \"GPU Memory "
     "Allocated (VRAM%)\": \"30\", \"Current Socket Graphics Package Power "
     "(W)\": \"9.215\"}}\n$ ",
     {"GPU-0000000000000abc busAddress 0000:c3:00.0;", "model MI210;",
      "gfxTarget gfx90a;", "freeMemory 700;", "powerDraw 9.215;",
      "0*memoryUtilisation", "0*healthChecked"}},
    {"rocm-smi, old keys",
     "{\"card3\": {\"vram Total Memory (B)\": 64, \"Card series\": \"0x1002\","
     "\"Temperature (Sensor #1)\": \"35.0 c\", \"Current GPU use\": \"7%\"}}",
     {"index:3 memoryCapacity 64;", "temperature 35;", "utilisation 7;",
      "0*model", "0*freeMemory"}},
    {"rocm-smi, partitions",
     "{\"card0\": {\"Unique ID\": \"0x1\", \"Compute Partition\": \"CPX\", "
     "\"VRAM Total Memory (B)\": \"9\"}, \"card1\": {\"Unique ID\": \"0x1\"}}",
     {"2*type GPUDevice;", "0* uuid ", "0*memoryCapacity", "(CPX)"}},
    {"rocm-smi, a bad number",
     "{\"card0\": {\n\"VRAM Total Memory (B)\": \"17,163\"}}",
     {"not a number"},
     true},
    {"rocm-smi, cut", "{\"card0\": {\"Unique ID\": \"0x", {"JSON"}, true},
    {"rocm-smi, twice", "{\"card0\": {}}\n{\"card0\": {}}", {"several"}, true},
    {"rocm-smi, text",
     "===== ROCm System Management Interface =====\n",
     {"--json"},
     true},

    {"clinfo, one card under two platforms",
     "Number of platforms  2\n" PLATFORM("rusticl", "1")
         CL_GPU("  Device PCI bus info (KHR)  PCI-E, 0000:c8:00.0\n")
             PLATFORM("AMD APP", "1") CL_GPU(
                 "  Device Topology (AMD)  PCI-E, 0000:ffffffc8:00.0\n"
                 "  Device UUID  30313233-3435-3637-3839-616263646566\n"
                 "  Global free memory (AMD)  3 (3KiB) 1 (1024B)\n"),
     {"type GPUDevice;", "GPU-0123456789abcdef busAddress 0000:c8:00.0;",
      "2* runtime ", "freeMemory 3072;", "gfxTarget gfx1100;", "lacks FP64;",
      "0*lacks FP16;"}},
    {"clinfo, a card that cannot be told apart",
     PLATFORM("Clover", "1") CL_GPU("") PLATFORM("AMD APP", "2") CL_GPU("")
         CL_GPU("") "NULL platform behavior\n    Device Name  gfx1100\n",
     {"2*type GPUDevice;", "opencl:amd-app:1 memoryCapacity 4096;",
      "counts twice"}},
    {"clinfo, AMD's program",
     "Number of platforms:\t1\n  Platform Name:\tP\nNumber of devices:\t2\n"
     "  Device Type:\tCL_DEVICE_TYPE_GPU\n  Vendor ID:\t1002h\n"
     "  Board name:\tRadeon\n  Device Topology:\tPCI[ B#-61, D#0, F#0 ]\n"
     "  Available:\tNo\n  Name:\tgfx90a:xnack-\n  Extensions:\tcl_khr_fp64\n"
     "  Device Type:\tCL_DEVICE_TYPE_CPU\n  Vendor ID:\t1002h\n"
     "  Board name:\t\n  Name:\tXeon\n  Extensions:\tcl_khr_f",
     {"0000:c3:00.0 model Radeon;", "vendor AMD;", "type CPUDevice;",
      "model Xeon;", "available false;", "gfxTarget gfx90a;", "0*:1 lacks ",
      "cut short"}},
    {"clinfo, raw",
     "#PLATFORMS  1\n[NV/*]  #DEVICES  1\n[NV/0]  CL_DEVICE_NAME  T4\n"
     "[NV/0]  CL_DEVICE_TYPE  CL_DEVICE_TYPE_GPU\n"
     "[NV/0]  CL_DEVICE_PCI_BUS_ID_NV  59\n[NV/0]  CL_DEVICE_PCI_SLOT_ID_NV  8\n"
     "[NV/0]  CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV  7\n"
     "[NV/0]  CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV  5\n"
     "[NV/0]  CL_DEVICE_GLOBAL_MEM_SIZE  <get:7: error -30>\n"
     "[NV/0]  CL_DEVICE_EXTENSIONS  cl_a\n",
     {"0000:3b:01.0 computeCapability 7.5;", "0*memoryCapacity"}},
    {"clinfo, invalid JSON",
     "{ \"platforms\" : [ { \"CL_PLATFORM_NAME\" : \"A\" }, { "
     "\"CL_PLATFORM_NAME\" : \"B\" } ], \"devices\" : [ { \"online\" : [ ] }, "
     "{ \"online\" : [ { \"CL_DEVICE_NAME\" : \"Sim\", \"CL_DEVICE_X\" : , "
     "\"CL_DEVICE_TYPE\" : { \"raw\" : 6, \"type\" : [ \"CL_DEVICE_TYPE_CPU\", "
     "\"CL_DEVICE_TYPE_GPU\" ] } \"CL_DEVICE_GLOBAL_MEM_SIZE\" : 512, "
     "\"CL_DEVICE_GLOBAL_FREE_MEMORY_AMD\" : [0, 1 ] } ] } ] }",
     {"opencl:b:0 type CPUDevice;", "0*GPUDevice", "memoryCapacity 512;",
      "freeMemory 0;"}},
    {"clinfo, cut JSON",
     "{ \"platforms\" : [ { \"CL_PLATFORM_NAME\" : \"A\" } ], \"devices\" : [ "
     "{ \"online\" : [ { \"CL_DEVICE_GLOBAL_MEM_SIZE\" : 51",
     {"cut short"},
     true},
    {"clinfo, a device short", PLATFORM("P", "2") CL_GPU(""), {"has 2"}, true},
    {"clinfo, a platform short",
     "Number of platforms  2\n" PLATFORM("P", "1") CL_GPU(""),
     {"2 platforms"},
     true},
    {"clinfo, no driver", "Number of platforms  0\n", {"no device"}, true},
    {"clinfo -l", "Platform #0: P\n `-- Device #0: D\n", {"clinfo >"}, true},

    {"DCGM, memory, blanks and health",
     METRIC("FB_FREE", L4, "7") METRIC("FB_USED", L4 ",pod=\"a,\\\"}\"", "2")
         METRIC("FB_USED", L4 ",pod=\"b\"", "2") METRIC("FB_RESERVED", L4, "1")
             METRIC("GPU_UTIL", L4, "9.223372036854776e+18")
                 METRIC("GPU_TEMP", L4, "2147483634")
                     METRIC("POWER_USAGE", L4, "NaN")
                         METRIC("CLOCK_THROTTLE_REASONS", L4, "64")
                             METRIC("XID_ERRORS", L4, "79"),
     {"555 memoryCapacity 10485760;", "usedMemory 2097152;", "0*utilisation",
      "0*temperature", "0*powerDraw", "unknown: 3", " xid 79;",
      "throttleReason hw_thermal_slowdown;", "healthChecked true;"}},
    {"DCGM, MIG",
     METRIC("FB_FREE", SLICE("3"), "4") METRIC("FB_USED", SLICE("3"), "1")
         METRIC("GPU_TEMP", SLICE("3"), "40") METRIC("FB_FREE", SLICE("9"), "5")
             METRIC("XID_ERRORS", SLICE("9"), "0"),
     {"2*type MIGDevice;", UUID " migEnabled true;", "memoryCapacity",
      ":mig:3:0 memoryCapacity 5242880;", UUID " temperature 40;", "0* xid ",
      "2*migProfile 1g.10gb;", "FB_RESERVED"}},
    {"DCGM, hosts and times",
     METRIC("GPU_UTIL", "Hostname=\"a\"", "9 1772323260000")
         METRIC("GPU_UTIL", "Hostname=\"a\"", "1 1772323200000")
             METRIC("GPU_UTIL", "Hostname=\"dcgm-exporter-x\",node=\"b\"", "2")
                 METRIC("GPU_UTIL", "instance=\"c:9400\"", "3"),
     {"a:index:0 utilisation 9;", "b:index:0 utilisation 2;", "hostName c;",
      "3*type Report;", "2*observedAt 2026-03-01T00:01:00Z;",
      "0*healthChecked"}},
    {"DCGM, two machines without names",
     METRIC("GPU_UTIL", L4, "1") METRIC("GPU_UTIL", "UUID=\"GPU-2\"", "1"),
     {"another UUID"},
     true},
    {"DCGM, cut value", "DCGM_FI_DEV_FB_FREE{gpu=\"0\"} 22", {"cut"}, true},
    {"DCGM, cut help", METRIC("FB_FREE", L4, "1") "# HELP DC", {"cut"}, true},
    {"DCGM, cut label", "DCGM_FI_DEV_FB_FREE{gpu=\"0\",UU", {"cut"}, true},
    {"DCGM, decimal comma", METRIC("FB_FREE", L4, "1,5"), {"number"}, true},

    {"dmesg",
     "$ dmesg | grep 'NVRM: Xid'\n[  5.000001] NVRM: GPU at PCI:0000:3b:00: " UUID
     "\n[  5.000002] " XID(13) "[  6.000000] " XID(13) "[  7.000000] " XID(43),
     {"555 xid 13;", ":13 xidCount 2;", " xid 43;", "mentionedOnly true;",
      "0*observedAt", "without a full date"}},
    {"dmesg -T, whose zone is unknown",
     "[Sun Mar  1 10:00:00 2026] " XID(79),
     {"observedAt 2026-03-01T10:00:00Z;", "noLaterThan 2026-03-01T22:00:00Z;"}},
    {"the journal, backwards",
     "2026-03-02T10:00:00+0200 a kernel: " XID(48)
     "2026-03-01T11:00:00+0200 a kernel: Linux version 6.1\n"
     "2026-03-01T10:00:00+0200 b kernel: " XID(48),
     {"a:0000:3b:00.0 xid 48;", "b:0000:3b:00.0 xid 48;", "0*restartedSince",
      "observedAt 2026-03-02T08:00:00Z;", "bootedAt 2026-03-01T09:00:00Z;",
      "0*hostName n1"}},
    {"syslog over a boot",
     "Mar  1 10:00:00 a kernel: [9.000000] " XID(79)
     "Mar  1 10:05:00 a kernel: [0.000000] Linux version 6.1\n"
     "Mar  1 10:06:00 a agent[12]: saw " XID(48)
     "Mar  1 10:07:00 a kernel: message repeated 4 times: [ " XID(31),
     {":79 restartedSince true;", "restartedSince", ":31 xidCount 4;",
      "0* xid 48;", "0*observedAt", "programs quote"}},
    {"kmsg, pdsh and a MIG instance",
     "4,90,1234,-;NVRM: Xid (0000:01:00 GPU-I:05): 94, x\nb: [ 1.000000] " XID(8),
     {"\n0000:01:00.0 xid 94;", "b:0000:3b:00.0 xid 8;"}},
    {"off the bus without an Xid",
     "Mar 01 10:00:00 a kernel: NVRM: The NVIDIA GPU 0000:b3:00.0\n"
     "     NVRM: fallen off the bus and is not responding.\n"
     "Mar 01 10:00:01 a kernel: NVRM: GPU 0000:b4:00.0: GPU has fallen off the "
     "bus.\n",
     {"a:0000:b3:00.0 xid 79;", "a:0000:b4:00.0 xid 79;", "2*xidCount 1;"}},
    {"off the bus, with the card's line filtered out",
     "[ 1.000000] NVRM: GPU at PCI:0000:3b:00: " UUID "\n"
     "[ 2.000000] NVRM: fallen off the bus and is not responding.\n",
     {"say which"},
     true},
    {"Xids below another report",
     METRIC("GPU_UTIL", L4, "1") "[ 1.000000] " XID(79),
     {"Xid lines are skipped"}},
    {"a log without Xids",
     "Mar  1 10:00:00 a kernel: usb 1-1: new device\n",
     {"without Xid lines", "hostName a;", "0*Device"}},
    {"a cut Xid", "[ 1.000000] NVRM: Xid (PCI:0000:3b:00): 7", {"cut"}, true},

    {"mi100",
     "/rocm-smi/mi100_rocm602.json",
     {"4*memoryCapacity 34342961152;", "4* uuid ",
      "GPU-04edfb117a17a07d powerDraw 44.0;"}},
    {"rx6700xt",
     "/rocm-smi/rx6700xt_rocm612.json",
     {"0000:07:00.0 freeMemory 11295379456;", "gfxTarget gfx1031;"}},
    {"vega 10",
     "/rocm-smi/vega-10-XT.json",
     {"memoryCapacity 17163091968;", "0* model ", "temperature 39;"}},
    {"vega 20",
     "/rocm-smi/vega-20-WKS-GL-XE.json",
     {"model Radeon Instinct MI50 32GB;", "driverVersion 5.9.17;"}},
    {"tonga",
     "/clinfo/amd-tonga-xeon-amd-format.txt",
     {"type GPUDevice;", "type CPUDevice;",
      "0000:00:07.0 memoryCapacity 8558202880;"}},
    {"laptop",
     "/clinfo/gfx90c-rtx3050-intelcpu-windows-amd-format.txt",
     {"2*type GPUDevice;", "type CPUDevice;", "gfxTarget gfx90c;",
      "opencl:nvidia-cuda:0 memoryCapacity 4294443008;"}},
    {"940m",
     "/clinfo/nvidia-940m-oblomov-format.txt",
     {"0000:04:00.0 memoryCapacity 1073610752;", "computeCapability 5.0;"}},
    {"l4", "/dcgm/l4.prom", {"memoryCapacity 24151851008;", "healthChecked"}},
    {"t4",
     "/dcgm/t4-590-no-help-lines.prom",
     {"memoryCapacity 16104030208;", "utilisation 91;", "hostName cp-bm14r7;"}},
    {"vgpu",
     "/dcgm/vgpu-a100-40c.prom",
     {"reservedMemory 3376414720;", "0*temperature"}},
    {"peermem", "/xid/no-xid-kmsg-peermem.log", {"without Xid", "0*Device"}},
    {"119", "/xid/xid119-gsp-timeout.log", {":119 xidCount 5;", " uuid "}},
    {"13", "/xid/xid13-43-application-fault.log", {":13 xidCount 16;"}},
    {"flood", "/xid/xid13-43-flood-636-lines.log", {":13 xidCount 629;"}},
    {"48", "/xid/xid48-63-94-double-bit-ecc.log", {"3* xid ", " xid 48;"}},
};
// clang-format on

static GkgBuffer text_of(const Case *test) {
  GkgBuffer text = {0};
  if (*test->text == '/') {
    char path[256];
    snprintf(path, sizeof path, "../shared/samples%s", test->text);
    return read_source_file(path);
  }
  gkg_buffer_add_text(&text, test->text);
  return text;
}

static void check_outcome(const Case *test, const GkgBuffer *text) {
  Imported got = import_bytes(text->data, text->length);
  GkgBuffer said = {0};
  if (test->refused) {
    assert_int_equal(got.status, GKG_BAD_INPUT);
    gkg_buffer_printf(&said, "%s\n%s", got.error.message, got.error.help);
  } else {
    assert_ok(got.status, got.error);
    gkg_buffer_printf(&said, "%s%s", gkg_buffer_text(&got.facts),
                      gkg_buffer_text(&got.notes));
  }
  for (size_t i = 0; i < GKG_COUNT(test->expected) && test->expected[i]; ++i) {
    const char *part = test->expected[i];
    const bool counted = part[1] == '*';
    if (count_text(&said, counted ? part + 2 : part) !=
        (counted ? (size_t)(*part - '0') : 1)) {
      fail_msg("expected \"%s\" in:\n%s", part, said.data);
    }
  }
  gkg_buffer_free(&said);
  imported_free(&got);
}

static void reads_right(void **state) {
  const Case *test = *state;
  GkgBuffer text = text_of(test);
  check_outcome(test, &text);

  GkgBuffer pasted = {0};
  gkg_buffer_add_text(&pasted, "GPU report\r\n\r\n[me@n1 ~]$ cat report\r\n");
  for (size_t i = 0; i < text.length; ++i) {
    gkg_buffer_add(&pasted, "\r", text.data[i] == '\n');
    gkg_buffer_add_char(&pasted, text.data[i]);
  }
  check_outcome(test, &pasted);

  // Wherever it is cut, it is read or refused, and never overrun.
  for (size_t length = 1; *test->text != '/' && length < text.length;
       ++length) {
    char *start = strndup(text.data, length);
    assert_non_null(start);
    Imported got = import_text(start);
    assert_true(got.status == GKG_OK || got.status == GKG_BAD_INPUT);
    imported_free(&got);
    free(start);
  }
  gkg_buffer_free(&pasted);
  gkg_buffer_free(&text);
}

int main(void) {
  struct CMUnitTest tests[GKG_COUNT(cases)];
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    tests[i] = (struct CMUnitTest){.name = cases[i].name,
                                   .test_func = reads_right,
                                   .initial_state = &cases[i]};
  }
  return cmocka_run_group_tests(tests, NULL, NULL);
}
