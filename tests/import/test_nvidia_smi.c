#include "import/facts.h"

#include <gkg/import.h>

#define MIXED "tests/fixtures/nvidia-smi/mixed.xml"
#define CARD "GPU-1a2b3c4d-0001-4000-8000-00000000000"
#define LOG(body) "<nvidia_smi_log>" body "</nvidia_smi_log>\n"
#define AT(bus, body) "<gpu id=\"0000:" bus ":00.0\">" body "</gpu>"
#define ONE(body) LOG(AT("01", body))
#define MEMORY(body) "<fb_memory_usage>" body "</fb_memory_usage>"
#define FREE(mib) MEMORY("<free>" mib " MiB</free>")
#define TIME(clock) "<timestamp>Tue Mar 10 " clock " 2026</timestamp>"
#define NO_HANDLE "Unable to determine the device handle for "

static void reads_every_kind_of_fact(void **state) {
  (void)state;
  static const char *const expected[] = {
      "urn:gpukg:host:n1 hostName n1;",
      "urn:gpukg:host:n1 attachedGPUs 4;",
      "urn:gpukg:host:n1 timeZoneAssumed true;",
      CARD "a type GPUDevice;",
      CARD "a host urn:gpukg:host:n1;",
      CARD "a observedAt 2026-03-02T09:30:00Z;",
      CARD "a uuid " CARD "a;",
      CARD "a busAddress 0000:17:00.0;",
      CARD "a architectureName Ada Lovelace;",
      CARD "a driverVersion 550.90.07;",
      CARD "a cudaVersion 12.4;",
      CARD "a memoryCapacity 48305799168;",
      CARD "a reservedMemory 608174080;",
      CARD "a usedMemory 21474836480;",
      CARD "a utilisation 97;",
      CARD "a memoryUtilisation 41;",
      CARD "a powerDraw 298.4;",
      CARD "a powerLimit 300.0;",
      CARD "a powerState P0;",
      CARD "a temperature 71;",
      CARD "a clockMHz 2490;",
      CARD "a throttleReason sw_power_cap;",
      CARD "a uncorrectedErrors 0;",
      CARD "a resetRequired false;",
      CARD "a processCount 1;",
      CARD "b migEnabled true;",
      CARD "b deviceIndex 1;",
      CARD "b:mig:1:0 type MIGDevice;",
      CARD "b:mig:1:0 partitionOf " CARD "b;",
      CARD "b:mig:1:0 model NVIDIA A30;",
      CARD "b:mig:1:0 computeUnits 28;",
      CARD "b:mig:1:0 processCount 1;",
      CARD "b:mig:5:0 processCount 0;",
      CARD "b:mig:5:0 freeMemory 6241124352;",
      CARD "c lost true;",
      "0000:b1:00.0 throttleReason hw_thermal_slowdown;",
      "0000:b1:00.0 powerDraw 36.5;",
  };
  GkgBuffer text = read_source_file(MIXED);
  Imported got = import_bytes(text.data, text.length);
  assert_ok(got.status, got.error);
  for (size_t i = 0; i < GKG_COUNT(expected); ++i) {
    assert_fact(got, expected[i]);
  }
  assert_facts(got, " lost ", 1);
  assert_facts(got, " uuid ", 3);
  assert_facts(got, " throttleReason ", 2);
  assert_facts(got, " healthChecked ", 6);
  assert_facts(got, CARD "b utilisation", 0);
  assert_facts(got, CARD "c memoryCapacity", 0);
  assert_facts(got, CARD "c processCount", 0);
  assert_contains(got.placed.data, "driverVersion 550.90.07 @5;");
  assert_contains(got.placed.data, "usedMemory 21474836480 @22;");
  assert_contains(got.placed.data, "lost true @67;");
  assert_int_equal(got.notes.length, 0);
  imported_free(&got);
  gkg_buffer_free(&text);
}

static void reads_the_same_however_it_was_saved(void **state) {
  (void)state;
  static const struct {
    const char *before, *line_end, *after, *placed;
  } ways[] = {
      {"", "\r\n", "", "550.90.07 @5;"},
      {"", "\r", "", "550.90.07 @5;"},
      {"root@n1:~# nvidia-smi -q -x\n", "\n", "root@n1:~# ", "550.90.07 @6;"},
      {"\n\nWARNING: infoROM is corrupted\n", "\n", "", "550.90.07 @8;"},
      {"<?xml version=\"1.0\" encoding=\"UTF-16\"?>\n", "\n", "", "07 @6;"},
      {"", "\nn1: ", "", "550.90.07 @5;"},
      {"", "", "", "550.90.07 @1;"},
  };
  GkgBuffer text = read_source_file(MIXED);
  Imported clean = import_bytes(text.data, text.length);
  for (size_t i = 0; i < GKG_COUNT(ways); ++i) {
    GkgBuffer saved = {0};
    gkg_buffer_add_text(&saved, ways[i].before);
    for (const char *at = text.data; *at; ++at) {
      if (*at == '\n') {
        gkg_buffer_add_text(&saved, ways[i].line_end);
      } else {
        gkg_buffer_add_char(&saved, *at);
      }
    }
    gkg_buffer_add_text(&saved, ways[i].after);
    Imported got = import_bytes(saved.data, saved.length);
    assert_ok(got.status, got.error);
    assert_string_equal(got.facts.data, clean.facts.data);
    assert_contains(got.placed.data, ways[i].placed);
    imported_free(&got);
    gkg_buffer_free(&saved);
  }
  imported_free(&clean);
  gkg_buffer_free(&text);
}

static void reads_what_other_drivers_write(void **state) {
  (void)state;
  static const struct {
    const char *text, *present, *absent;
  } cases[] = {
      {LOG("<driver_version>Deprecated</driver_version><kmd_version>610.5"
           "</kmd_version><cuda_umd_version>13.3 [note]</cuda_umd_version>" AT(
               "01", "")),
       "driverVersion 610.5;\n0000:01:00.0 cudaVersion 13.3;", "Deprecated"},
      {ONE("<memory_usage><total>2 MB</total></memory_usage>"),
       "memoryCapacity 2097152;", "healthChecked"},
      {ONE(MEMORY("<total>[N/A]</total><free>N/A</free>")), "GPUDevice",
       "emory"},
      {ONE(MEMORY("<total>0 MiB</total><free>0 MiB</free>")), "GPUDevice",
       "emory"},
      {ONE(MEMORY("<total>Insufficient Permissions</total>")), "GPUDevice",
       "lost"},
      {ONE(MEMORY("<total>Some New Error</total>")), "GPUDevice", "emory"},
      {ONE(MEMORY("<total>Unknown Error</total>")), "lost true;", "emory"},
      {ONE("<product_name>Unknown Error</product_name>"), "GPUDevice", "model"},
      {ONE("<temperature><gpu_temp>-3 C</gpu_temp></temperature>"),
       "temperature -3.0;", "lost"},
      {ONE("<fan_speed>[GPU requires reset]</fan_speed>"),
       "resetRequired true;", "lost"},
      {ONE("<gpu_recovery_action>Drain and Reset</gpu_recovery_action>"),
       "resetRequired true;", "false"},
      {ONE("<gpu_reset_status><reset_required>No</reset_required>"
           "<drain_and_reset_recommended>Yes</drain_and_reset_recommended>"
           "</gpu_reset_status>"),
       "resetRequired true;", "false"},
      {ONE("<ecc_errors><volatile><single_bit><total>9</total></single_bit>"
           "<double_bit><l2_cache>2</l2_cache><total>2</total></double_bit>"
           "</volatile></ecc_errors>"),
       "uncorrectedErrors 2;", "lost"},
      {ONE("<ecc_errors><volatile><sram_uncorrectable_parity>1"
           "</sram_uncorrectable_parity><dram_uncorrectable>2"
           "</dram_uncorrectable></volatile></ecc_errors>"),
       "uncorrectedErrors 3;", "lost"},
      {ONE("<retired_pages><pending_blacklist>Yes</pending_blacklist>"
           "</retired_pages>"),
       "retirementPending true;", "lost"},
      {ONE("<processes><process_info><process_name>a && b <\x01</process_name>"
           "</process_info></processes>"),
       "processCount 1;", "lost"},
      {LOG(AT("01", "<uuid>" CARD "a</uuid>")
               AT("02", "<uuid>" CARD "a</uuid>")),
       "0000:02:00.0 type GPUDevice;", "uuid"},
      {ONE("<product_name>NVIDIA\u00a0L4</product_name>"), "model NVIDIA L4;",
       "lost"},
      {LOG("<gpu/><gpu/>"), "nvidia-smi:1 type GPUDevice;", "busAddress"},
      {NO_HANDLE "GPU2: 0000:4E:00.0: Unknown Error\n" ONE(""),
       "0000:4e:00.0 lost true;", "01:00.0 lost"},
      {LOG("\n" NO_HANDLE "GPU0000:01:00.0: GPU is lost.\n" AT("01", "")),
       "0000:01:00.0 lost true;", "nvidia-smi:"},
      {NO_HANDLE "GPU 0000:4E:00.0: Insufficient Permissions\n" ONE(""),
       "GPUDevice", "lost"},
  };
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    Imported got = import_text(cases[i].text);
    assert_ok(got.status, got.error);
    assert_fact(got, cases[i].present);
    assert_facts(got, cases[i].absent, 0);
    imported_free(&got);
  }
}

static void says_what_it_left_out(void **state) {
  (void)state;
#define EARLY TIME("09:00:00") AT("01", FREE("1")) AT("02", "")
#define LATE TIME("09:00:05") AT("01", FREE("2"))
  static const char *const cases[][2] = {
      {LOG(EARLY) LOG(LATE), "report.xml:2: using the latest of 2"},
      {LOG(LATE) LOG(EARLY), "report.xml:1: using the latest of 2"},
      {LOG(EARLY LATE), "using the latest of 2"},
      {LOG(LATE) "<nvidia_smi_log><gpu>",
       "report.xml:2: the last report is cut"},
      {LOG("<attached_gpus>3</attached_gpus>" LATE),
       "3 GPUs are attached, but the report describes 1"},
      {LOG(TIME("29:00:00") AT("01", FREE("2"))), "unreadable time"},
  };
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    Imported got = import_text(cases[i][0]);
    assert_ok(got.status, got.error);
    assert_fact(got, "freeMemory 2097152;");
    assert_facts(got, "freeMemory", 1);
    assert_facts(got, "GPUDevice", 1);
    assert_facts(got, "deviceIndex", 0);
    assert_contains(gkg_buffer_text(&got.notes), cases[i][1]);
    imported_free(&got);
  }
}

static void refuses_with_place_and_cause(void **state) {
  (void)state;
  static const struct {
    const char *text, *message;
    uint32_t line;
  } cases[] = {
      {"$ smi\n<nvidia_smi_log>\n<gpu>", "cut short: it ends inside gpu", 3},
      {"<!DOCTYPE nvidia_smi_log SYS", "cut short", 0},
      {LOG("\n<gpu></pci>"), "bad XML inside gpu", 2},
      {"\n" ONE(FREE("81,559")), "free holds \"81,559 MiB\"", 2},
      {ONE(FREE("-1")), "not a number of MiB", 1},
      {ONE(FREE("99999999999999999999")), "not a number of MiB", 1},
      {ONE(MEMORY("<free>12</free>")), "not a number of MiB", 1},
      {LOG(AT("01", "") "\n" AT("01", "")), "already described on line 1", 2},
      {ONE("<uuid>" CARD "a</uuid>") ONE("<uuid>" CARD "b</uuid>"),
       "lines 1 and 2 describe different GPUs", 2},
      {ONE("") LOG(AT("02", "")), "different GPUs", 2},
      {"<!DOCTYPE nvidia_smi_log [<!ENTITY e \"L4\">]>\n" ONE(
           "<product_name>&e;</product_name>"),
       "undefined entity", 2},
      {"\nNVIDIA-SMI has failed today\n", "NVIDIA-SMI has failed today", 2},
      {"=====NVSMI LOG=====\n", "cut short", 1},
      {"", "not a report", 0},
  };
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    Imported got = import_text(cases[i].text);
    assert_int_equal(got.status, GKG_BAD_INPUT);
    assert_contains(got.error.message, cases[i].message);
    assert_string_equal(got.error.file, "report.xml");
    assert_int_equal(got.error.line, cases[i].line);
    assert_true(*got.error.help);
    imported_free(&got);
  }
}

static void refuses_a_report_cut_anywhere(void **state) {
  (void)state;
  GkgBuffer text = read_source_file(MIXED);
  for (size_t length = 60; length < text.length - 1; length += 7) {
    Imported got = import_bytes(text.data, length);
    assert_int_equal(got.status, GKG_BAD_INPUT);
    assert_contains(got.error.message, "cut short");
    assert_int_equal(got.facts.length, 0);
  }
  gkg_buffer_free(&text);
}

static void survives_damage(void **state) {
  (void)state;
  uint64_t seed = 1;
  GkgBuffer text = read_source_file(MIXED);
  for (int round = 0; round < 400; ++round) {
    char *byte = text.data + random_below(&seed, (uint32_t)text.length);
    const char was = *byte;
    *byte = (char)random_below(&seed, 128);
    Imported got = import_bytes(text.data, text.length);
    assert_true(got.status == GKG_OK || got.status == GKG_BAD_INPUT);
    imported_free(&got);
    *byte = was;
  }
  gkg_buffer_free(&text);
}

static void needs_a_host(void **state) {
  (void)state;
  const GkgReportInput input = {ONE(""), strlen(ONE("")), "-", NULL};
  const GkgSink sink = {0};
  GkgError error;
  assert_int_equal(gkg_import(&input, &sink, &error), GKG_BAD_INPUT);
  assert_contains(error.help, "--host");
}

static void leaves_rdf_that_mentions_a_report(void **state) {
  (void)state;
  static const char turtle[] = "# from <nvidia_smi_log>\n"
                               "<a> <b> \"NVIDIA-SMI has failed\" .\n";
  assert_null(gkg_import_recognise(turtle, strlen(turtle)));
  assert_string_equal(gkg_import_recognise(ONE(""), strlen(ONE(""))),
                      "nvidia-smi XML");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_every_kind_of_fact),
      cmocka_unit_test(reads_the_same_however_it_was_saved),
      cmocka_unit_test(reads_what_other_drivers_write),
      cmocka_unit_test(says_what_it_left_out),
      cmocka_unit_test(refuses_with_place_and_cause),
      cmocka_unit_test(refuses_a_report_cut_anywhere),
      cmocka_unit_test(survives_damage),
      cmocka_unit_test(needs_a_host),
      cmocka_unit_test(leaves_rdf_that_mentions_a_report),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
