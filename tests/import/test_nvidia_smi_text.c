#include "import/facts.h"

#include <gkg/import.h>

#define UUID "GPU-1a2b3c4d-0001-4000-8000-00000000000"
#define FIXTURES "tests/fixtures/nvidia-smi/"
#define SAMPLES "../shared/samples/nvidia-smi-"
#define BORDER "+-----+-----+-----+\n"
#define HEAD                                                                   \
  "| NVIDIA-SMI 390.1  Driver Version: 390.1 |\n|=====+=====+=====|\n"
#define CARD(readings, memory)                                                 \
  "| 0 Tesla K80 Off | 0000:04:00.0 Off | 0 |\n| " readings " | " memory       \
  " | 3% Default |\n"
#define TABLE HEAD CARD("N/A 30C P8 26W / 149W", "5MiB / 11441MiB") BORDER
#define QUERY "===NVSMI LOG===\nAttached GPUs : 1\nGPU 0000:04:00.0\n"
#define MATRIX "\tGPU0\tGPU1\tCPU Affinity\n"

/// Each of `wanted` is in the facts, notes or error; after a !, it is not.
typedef struct {
  const char *input;
  const char *wanted[24];
} Case;

static void check(const Case *expected, const char *text, size_t length) {
  Imported got = import_bytes(text, length);
  GkgBuffer all = imported_outcome(&got);
  for (const char *const *part = expected->wanted; *part; ++part) {
    const bool absent = **part == '!';
    if ((strstr(gkg_buffer_text(&all), *part + absent) == NULL) != absent) {
      fail_msg("%s\nwanted %s in\n%s", expected->input, *part, all.data);
    }
  }
  gkg_buffer_free(&all);
  imported_free(&got);
}

static void check_files(const Case *cases, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    GkgBuffer text = read_source_file(cases[i].input);
    check(&cases[i], text.data, text.length);
    gkg_buffer_free(&text);
  }
}

static const Case fixtures[] = {
    {FIXTURES "query.txt",
     {"reportFormat nvidia-smi-q;", "listsAllDevices true;",
      UUID "a observedAt 2026-03-02T09:30:00Z;",
      UUID "a freeMemory 1048576000;", UUID "a uncorrectedErrors 3;",
      UUID "a remapPending true;", UUID "a throttleReason hw_thermal_slowdown;",
      UUID "a temperature 88;", UUID "a utilisation 97;",
      UUID "a powerDraw 61.5;", UUID "a processCount 2;",
      UUID "b deviceIndex 1;", UUID "b:mig:1:0 memoryCapacity 12616466432;",
      UUID "b:mig:1:0 processCount 0;", "!reserveUnreported"}},
    {FIXTURES "table.txt",
     {"0000:17:00.0 modelPrefix NVIDIA A100-SXM;", "!0000:17:00.0 model ",
      "0000:17:00.0 memoryCapacity 42949672960;",
      "0000:17:00.0 usedMemory 1048576000;",
      "0000:17:00.0 reserveUnreported true;", "0000:17:00.0 processCount 1;",
      "0000:17:00.0 computeMode Exclusive_Process;",
      "0000:17:00.0 uncorrectedErrors 0;", "0000:17:00.0 powerLimit 400.0;",
      "0000:17:00.0 cudaVersion 12.0;",
      "0000:17:00.0 observedAt 2026-03-02T09:30:00Z;",
      "0000:3b:00.0 migEnabled true;",
      "0000:3b:00.0:mig:1:0 memoryCapacity 12616466432;",
      "0000:3b:00.0:mig:1:0 computeUnits 28;",
      "0000:3b:00.0:mig:1:0 processCount 1;", "!freeMemory", "!listsAllDevices",
      "!report.xml:"}},
    {FIXTURES "samples.csv",
     {"latest of 2", "listsAllDevices true;", UUID "a freeMemory 1048576000;",
      UUID "a powerDraw 61.5;", UUID "a observedAt 2026-03-02T09:30:05Z;",
      UUID "a throttleReason sw_power_cap;", UUID "a computeCapability 8.9;",
      UUID "b lost true;", "!" UUID "b freeMemory", "skipped 1 of 12 columns"}},
    {FIXTURES "list.txt",
     {UUID "a model NVIDIA L4;", UUID "b deviceIndex 1;",
      UUID "b migEnabled true;", "0c migProfile 2g.12gb;",
      "0c partitionOf " UUID "b;", "0c migIndex 0;", "0000:65:00.0 lost true;",
      "!" UUID "a healthChecked"}},
    {FIXTURES "topology.txt",
     {"GPU0:GPU1 nvlinkCount 4;", "GPU1:GPU2 linkKind SYS;",
      "!GPU1:GPU2 nvlinkCount", "index:1 link urn:gpukg:link:n1:GPU0:GPU1;",
      "index:2 numaNode 1;", "index:2 cpuAffinity 16-31,48-63;",
      "index:2 mentionedOnly true;", "NIC0 adapterName mlx5_0;",
      "GPU0:NIC0 linkKind PIX;", "!listsAllDevices"}},
};

static void reads_each_form(void **state) {
  (void)state;
  check_files(fixtures, GKG_COUNT(fixtures));
}

static void reads_the_same_however_it_was_saved(void **state) {
  (void)state;
  static const struct {
    const char *title, *prefix, *line_end;
  } ways[] = {
      {"", "", "\r\n"},
      {"", "", "\r"},
      {"", "n1: ", "\n"},
      {"", "    ", "  \n"},
      {"GPUs, as of today\n\n$ nvidia-smi --query-gpu=index,name,uuid\n", "",
       "\n"}};
  for (size_t i = 0; i < GKG_COUNT(fixtures); ++i) {
    GkgBuffer text = read_source_file(fixtures[i].input);
    Imported clean = import_bytes(text.data, text.length);
    for (size_t way = 0; way < GKG_COUNT(ways); ++way) {
      GkgBuffer saved = {0};
      gkg_buffer_add_text(&saved, ways[way].title);
      for (const char *at = text.data; *at; at += strcspn(at, "\n") + 1) {
        gkg_buffer_printf(&saved, "%s%.*s%s", ways[way].prefix,
                          (int)strcspn(at, "\n"), at, ways[way].line_end);
      }
      Imported got = import_bytes(saved.data, saved.length);
      assert_ok(got.status, got.error);
      assert_string_equal(got.facts.data, clean.facts.data);
      imported_free(&got);
      gkg_buffer_free(&saved);
    }
    imported_free(&clean);
    gkg_buffer_free(&text);
  }
}

// Cut anywhere, a file gives no fact that the whole does not, or says so.
static void never_misreads_a_cut_file_silently(void **state) {
  (void)state;
  for (size_t i = 0; i < GKG_COUNT(fixtures); ++i) {
    GkgBuffer text = read_source_file(fixtures[i].input);
    Imported whole = import_bytes(text.data, text.length);
    // An earlier sample is whole, and has other readings.
    const char *last_sample = strstr(text.data, "2026/03/02 09:30:05");
    const size_t first = last_sample ? (size_t)(last_sample - text.data) : 0;
    for (size_t length = first + 1; length < text.length; length += 3) {
      Imported got = import_bytes(text.data, length);
      const char *notes = gkg_buffer_text(&got.notes);
      const bool told = got.status != GKG_OK || strstr(notes, "cut short") ||
                        strstr(notes, "stops before") ||
                        strstr(notes, "attached, but");
      char *rest = told ? NULL : got.facts.data;
      for (const char *fact; (fact = strsep(&rest, "\n"));) {
        if (!strstr(whole.facts.data, fact)) {
          fail_msg("%s cut at %zu gives %s", fixtures[i].input, length, fact);
        }
      }
      imported_free(&got);
    }
    imported_free(&whole);
    gkg_buffer_free(&text);
  }
}

static void reads_or_explains_what_people_give(void **state) {
  (void)state;
  static const Case cases[] = {
      {TABLE,
       {"model Tesla K80;", "usedMemory 5242880;", "stops before",
        "!processCount"}},
      {TABLE "+-----+\n| Processes: |\n| 0 77 C python 5MiB |\n+-----+\n",
       {"processCount 1;"}},
      {TABLE "+-----+\n| Processes: |\n| 0 Not Supported |\n+-----+\n",
       {"model Tesla", "!processCount"}},
      {HEAD CARD("N/A 30C P8 N/A / N/A", "Not Supported") BORDER,
       {"temperature 30;", "!memoryCapacity", "!lost"}},
      {HEAD CARD("ERR! 30C P8 9W / 70W", "1MiB / 2MiB") BORDER,
       {"ERR! stands", "!healthChecked", "!lost"}},
      {HEAD CARD("ERR! ERR! ERR! ERR! / ERR!", "1MiB / 2MiB") BORDER,
       {"lost true;"}},
      {HEAD CARD("30% 30C P8 N/A / N/A", "0% 11MB / 4799MB") BORDER,
       {"usedMemory 11534336;"}},
      {HEAD "| 0 Tesla K80 Off | 0000:04:00.0\n Off | 0 |\n" BORDER,
       {"refused @5", "wrapped"}},
      {"a: | NVIDIA-SMI 1 |\nb: | NVIDIA-SMI 1 |\n",
       {"refused @2", "several hosts"}},
      {TABLE "GPU 0: Tesla K80 (UUID: " UUID "a)\n",
       {"skipped the output of -L"}},
      {QUERY "  FB Memory Usage\n    Total : 2 MiB\n    Free : 1 MiB\n  BAR1 "
             "Memory Usage\n    Total : 9 MiB\n",
       {"memoryCapacity 2097152;", "reportFormat nvidia-smi-q-",
        "!healthChecked"}},
      {QUERY "  Product Name : T4\n  FB Memory Usage\n    Total : GPU is "
             "lost\n  Processes : GPU is lost\n",
       {"lost true;"}},
      {QUERY "  Product Name : T4\n", {"refused @4", "cut short"}},
      {QUERY "Product Name : T4\n", {"refused @4", "indentation"}},
      {"memory.total [MiB], index\n15360, 3\n",
       {"index:3 memoryCapacity 16106127360;", "reserveUnreported"}},
      {"Index;Memory.Total;power.draw [W];compute_cap\n0;15.360;61,5;9\n;;;\n",
       {"memoryCapacity 16106127360;", "powerDraw 61.5;",
        "computeCapability 9.0;", "!index:1"}},
      {"\"index\",\"memory.total [MiB]\",\"power.draw [W]\"\n\"0\",\"15,360 "
       "MiB\",\"1,000.25 W\"\n",
       {"memoryCapacity 16106127360;", "powerDraw 1000.25;"}},
      {"index\tname\tmemory.total [MiB]\n0\tNVIDIA GB10\t[N/A]\n",
       {"model NVIDIA GB10;", "!memoryCapacity"}},
      {"memory.free [MiB]\n1 MiB\n2 MiB\n$ \n",
       {"index:1 freeMemory 2097152;", "each row is taken as one GPU",
        "!index:2"}},
      {"timestamp, memory.free\n2026/03/02 09:30:00.1, 1\n2026/03/02 "
       "09:30:05.1, 2\n",
       {"refused @3", "repeated samples"}},
      {"index, memory.free\n0, 1\n1, 1\n0, 2\n",
       {"index:0 freeMemory 1048576;", "cut short; skipped"}},
      {"index, memory.free\n0, 1\n0, 2\n0, 3",
       {"freeMemory 3145728;", "may be cut short"}},
      {"index, name, memory.free\n0, A, 1\n1, A", {"refused @3", "cut short"}},
      {"index, power.draw [W]\n0, 61,5\n", {"refused @2", "3 cells"}},
      {"index, memory.total [GiB]\n0, 80\n", {"refused @1", "GiB"}},
      {"host, index, name\na, 0, T4\nb, 0, T4\n",
       {"refused @3", "several hosts"}},
      {"index, uuid\n0, " UUID "a\n0, " UUID "b\n", {"different GPUs"}},
      {"index, name\n", {"no rows"}},
      {"0, Tesla T4, 15360 MiB\n", {"no header", "--query-gpu="}},
      {"0, 15360, 12\n", {"no header"}},
      {"pid, used_gpu_memory [MiB]\n",
       {"--query-compute-apps", "--query-gpu="}},
      {"# Made in 2026, NVIDIA style\n", {"not a report"}},
      {"index, memory.free\n0, 1\n", {"taken as undivided"}},
      {"index, memory.free, mig.mode.current\n0, 1, [N/A]\n",
       {"freeMemory", "!undivided"}},
      {TABLE "[1.5] NVRM: Xid (PCI:0000:04:00): 79, pid=1, gone\n",
       {"model Tesla K80;", "skipped the lines of a kernel log"}},
      {"name,age\nAda,36\n", {"not a report"}},
      {MATRIX "GPU0\t X \tSOC\t0-3\nGPU1\tSOC\t X \t4-7\n",
       {"linkKind SYS;", "!numaNode"}},
      {MATRIX "GPU0\t X \tPIX\t0-3\n", {"refused @2", "GPU1 has no row"}},
      {MATRIX "GPU0\t X \tPIX\t0-3\nGPU1\tSYS\t X \t4-7\n",
       {"refused @3", "disagree"}},
      {"\tGPU0\tGPU1\nGPU0\tX\tOK\n", {"refused @2", "topo -m"}},
  };
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    check(&cases[i], cases[i].input, strlen(cases[i].input));
  }
}

#define MIB_81559 "memoryCapacity 85520809984;"
#define LARGEST_SLICE ":mig:2:0 memoryCapacity 42412802048;"

static void reads_real_output(void **state) {
  (void)state;
  static const Case cases[] = {
      {SAMPLES "q-text/8x-rtx4090-535-unknown-error.txt",
       {"deviceIndex 7;", "freeMemory 2241855488;", "healthChecked", "!lost"}},
      {SAMPLES "q-text/h100-535-upstream-calls-invalid.txt",
       {"refused @91: the report is cut short"}},
      {SAMPLES "q-text/h100-mig-590.txt",
       {MIB_81559, LARGEST_SLICE, ":mig:2:0 processCount 3;",
        ":mig:10:0 migIndex 3;"}},
      {SAMPLES "csv/h100-mig-590-compute-apps.csv", {"lists processes"}},
      {SAMPLES "csv/h100-mig-590.csv",
       {MIB_81559, "migEnabled true;", "uncorrectedErrors 0;", "! uuid "}},
      {SAMPLES "csv/l40s-595-load.csv",
       {"reservedMemory 638582784;", "remapFailed false;"}},
      {SAMPLES "csv/rtx-2080-super-610.csv",
       {"driverVersion 610.57.04;", "throttleReason gpu_idle;"}},
      {SAMPLES "csv/two-gpus-few-columns.csv",
       {"model Some Other GPU;", "usedMemory 602931200;", "!memoryCapacity"}},
      {SAMPLES "table/a100-mig-450-inside-job-log.txt",
       {":mig:0:0 computeUnits 98;", "model A100-SXM4-40GB;"}},
      {SAMPLES "table/geforce-525-ERR-truncated-name.txt",
       {"modelPrefix NVIDIA GeForce ;", "!lost", "!healthChecked"}},
      {SAMPLES "table/h100-mig-590-list-L.txt",
       {"migProfile 3g.40gb;", "migIndex 3;"}},
      {SAMPLES "table/h100-mig-590-load.txt",
       {MIB_81559, LARGEST_SLICE, ":mig:2:0 processCount 3;"}},
      {SAMPLES "table/multi-gpu-550.txt",
       {"0000:db:00.0 " MIB_81559, "0000:db:00.0 processCount 0;"}},
      {SAMPLES "table/rtx-2080-super-591-windows.txt",
       {"modelPrefix NVIDIA GeForce RTX 2080 ;", "usedMemory 1358954496;"}},
      {SAMPLES "table/rtx-2080-super-610.txt",
       {"driverVersion 610.57.04;", "cudaVersion 13.3;", "processCount 0;"}},
      {SAMPLES "topo/1x-h100-mig-590.txt",
       {"cpuAffinity 0-19;", "numaNode 0;", "!DeviceLink"}},
      {SAMPLES "topo/1x-l40s-595.txt", {"cpuAffinity 0-7;"}},
      {SAMPLES "topo/1x-rtx-2080-super-610.txt", {"cpuAffinity 0-23;"}},
      {SAMPLES "topo/8gpu-nv18-8nic-spaces.txt",
       {"GPU6:GPU7 nvlinkCount 18;", "index:4 numaNode 1;",
        "NIC7 adapterName mlx5_7;"}},
      {SAMPLES "topo/windows-591.txt", {"refused @1", "needs Linux"}},
  };
  check_files(cases, GKG_COUNT(cases));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_each_form),
      cmocka_unit_test(reads_the_same_however_it_was_saved),
      cmocka_unit_test(never_misreads_a_cut_file_silently),
      cmocka_unit_test(reads_or_explains_what_people_give),
      cmocka_unit_test(reads_real_output),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
