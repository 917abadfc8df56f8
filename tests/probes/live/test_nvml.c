// NVML, against the fake library.
#include "probes/live/machine.h"

#define FIRST GPU_UUID("01")
#define SECOND GPU_UUID("02")

static void a_card_is_described(void **state) {
  (void)state;
  add_nvml("|used=1024,utilisation=97,processes=2,state=2,mode=3,domain=0xAB|");
  probe();
  assert_no_notes();
  assert_devices(2);
  assert_fact(FIRST " type GPUDevice");
  assert_fact(FIRST " model NVIDIA A100-SXM4-80GB");
  assert_fact(FIRST " vendor NVIDIA");
  assert_fact(FIRST " busAddress 00ab:1a:00.0");
  assert_fact(FIRST " computeCapability 8.0");
  assert_fact(FIRST " architectureName Ampere");
  assert_fact(FIRST " driverVersion 550.90.07");
  assert_fact(FIRST " cudaVersion 12.4");
  assert_fact(FIRST " clockMHz 1410");
  assert_fact(FIRST " memoryCapacity 85899345920");
  assert_fact(FIRST " reservedMemory 536870912");
  assert_fact(FIRST " usedMemory 1073741824");
  assert_contains(facts(),
                  "freeMemory 84288733184 @nvmlDeviceGetMemoryInfo_v2");
  assert_fact(FIRST " utilisation 97");
  assert_fact(FIRST " memoryUtilisation 48");
  assert_fact(FIRST " powerDraw 61.25");
  assert_fact(FIRST " powerLimit 400.0");
  assert_fact(FIRST " powerState P2");
  assert_fact(FIRST " temperature 34");
  assert_fact(FIRST " computeMode Exclusive_Process");
  assert_fact(FIRST " processCount 2");
  assert_fact(FIRST " healthChecked true");
  assert_fact(FIRST " uncorrectedErrors 0");
  assert_fact(FIRST " remapFailed false");
  assert_fact(SECOND " deviceIndex 1");
  assert_fact(SECOND " processCount 0");
  assert_fact(SECOND " utilisation 0");
  assert_no_fact(FIRST " throttleReason");
  assert_no_fact(FIRST " migEnabled");
  assert_no_fact(FIRST " lost");
}

static void faults_are_reported_and_not_judged(void **state) {
  (void)state;
  add_nvml("|ecc=4,remap_failed,throttle=0x8049"
           "|remap_pending,retiring=1,fail=nvmlDeviceGetPowerUsage:16");
  probe();
  assert_fact(FIRST " uncorrectedErrors 4");
  assert_fact(FIRST " remapFailed true");
  assert_fact(FIRST " remapPending false");
  assert_fact(FIRST " throttleReason gpu_idle");
  assert_fact(FIRST " throttleReason hw_slowdown");
  assert_fact(FIRST " throttleReason hw_thermal_slowdown");
  assert_int_equal(count_facts(" throttleReason "), 3);
  assert_fact(SECOND " remapPending true");
  assert_fact(SECOND " retirementPending true");
  assert_fact(SECOND " resetRequired true");
  assert_int_equal(count_facts(" health "), 0);
}

static void an_old_driver_falls_back_to_old_calls(void **state) {
  (void)state;
  add_nvml("|throttle=4,fail=nvmlDeviceGetMemoryInfo_v2:13 "
           "nvmlDeviceGetTemperatureV nvmlDeviceGetCurrentClocksEventReasons");
  probe();
  assert_fact(FIRST " freeMemory 85362475008");
  assert_no_fact(FIRST " usedMemory");
  assert_no_fact(FIRST " reservedMemory");
  assert_fact(FIRST " temperature 34");
  assert_fact(FIRST " throttleReason sw_power_cap");
}

static void what_is_unsupported_is_unknown(void **state) {
  (void)state;
  add_nvml("|fail=*|fail=nvmlDeviceGetPowerUsage:999,memory=0,state=32,"
           "architecture=0xffffffff,utilisation=0xffffffff,mode=9");
  probe();
  assert_fact("nvml:0 driverVersion 550.90.07");
  // Its class, host, time, vendor, index and two versions.
  assert_int_equal(count_facts("\nnvml:0 "), 7);
  assert_no_fact(SECOND " lost");
  assert_no_fact(SECOND " powerDraw");
  assert_no_fact(SECOND " memoryCapacity");
  assert_no_fact(SECOND " freeMemory");
  assert_no_fact(SECOND " powerState");
  assert_no_fact(SECOND " architectureName");
  assert_no_fact(SECOND " utilisation");
  assert_no_fact(SECOND " computeMode");
}

static void lost_cards_are_listed_as_lost(void **state) {
  (void)state;
  add_nvml("|open=15|fail=nvmlDeviceGetMemoryInfo_v2:15|open=999|");
  probe();
  assert_devices(4);
  assert_fact("nvml:0 lost true");
  assert_fact(SECOND " lost true");
  assert_fact(SECOND " model NVIDIA A100-SXM4-80GB");
  assert_no_fact(SECOND " memoryCapacity");
  assert_fact("nvml:2 lost true");
  assert_no_fact(GPU_UUID("04") " lost");
  assert_note("NVIDIA GPU 0 cannot be queried: GPU is lost (15)");
  assert_note("NVIDIA GPU 1 cannot be queried: GPU is lost (15)");
}

static void cards_of_other_jobs_are_not_lost(void **state) {
  (void)state;
  add_nvml("|open=4||open=17");
  probe();
  assert_devices(1);
  assert_note("2 of 3 NVIDIA GPUs are closed to this process");
}

static void slices_have_their_own_memory(void **state) {
  (void)state;
  add_nvml("|slices=2|");
  probe();
  assert_no_notes();
  assert_devices(4);
  assert_fact(FIRST " migEnabled true");
  assert_no_fact(FIRST " utilisation");
  assert_fact(MIG_UUID("11") " type MIGDevice");
  assert_fact(MIG_UUID("11") " partitionOf " FIRST);
  assert_fact(MIG_UUID("21") " partitionOf " FIRST);
  assert_fact(MIG_UUID("21") " model NVIDIA A100-SXM4-80GB");
  assert_fact(MIG_UUID("21") " migProfile 1g.10gb");
  assert_fact(MIG_UUID("21") " memoryCapacity 10200547328");
  assert_fact(MIG_UUID("21") " computeUnits 14");
  assert_fact(MIG_UUID("21") " computeCapability 8.0");
  assert_fact(MIG_UUID("21") " driverVersion 550.90.07");
  assert_no_fact(SECOND " partitionOf");
}

static void slices_without_a_uuid_are_named_after_their_card(void **state) {
  (void)state;
  add_nvml(
      "|slices=2,uuid=0|slices=1,fail=nvmlDeviceGetMigDeviceHandleByIndex:4");
  probe();
  assert_devices(4);
  assert_fact("0000:1a:00.0:mig:7:0 partitionOf 0000:1a:00.0");
  assert_fact("0000:1a:00.0:mig:8:0 partitionOf 0000:1a:00.0");
  assert_note("did not list every MIG slice of GPU 1");
}

static void an_open_string_is_closed(void **state) {
  (void)state;
  char script[160] = "|name=\xfe";
  memset(script + 7, 'n', sizeof script - 8);
  add_nvml(script);
  probe();
  assert_int_equal(strlen(value_of(FIRST, "model")), 95 + strlen("\uFFFD"));
}

static void a_failed_start_says_what_to_do(void **state) {
  (void)state;
  add_nvml("fail=nvmlInit_v2:18|");
  probe();
  assert_devices(0);
  assert_note("NVML cannot start: Fake failure (18)");
  assert_note("reboot or reload the module");
  add_nvml("fail=nvmlDeviceGetCount_v2|");
  probe();
  assert_note("NVML cannot list its GPUs");
  add_nvml("fail=nvmlInit_v2,error=\n!!!\nThis is a stub library.\n!!!\n");
  probe();
  assert_note("start: the library found is the CUDA toolkit's stub (9); if");
}

static void a_missing_library_matters_only_beside_a_card(void **state) {
  (void)state;
  add_icd("ONE", "|");
  add_card(0, "0000:01:00.1", "vendor=0x10de", "class=0x040300", NULL);
  probe();
  assert_no_notes();
  add_card(1, "0000:01:00.0", "vendor=0x10de", "class=0x030200", NULL);
  probe();
  assert_note("has an NVIDIA card, but NVML cannot be loaded");
}

static void hidden_cards_are_listed_with_a_note(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"1", "hides 2 of this machine's 3 NVIDIA devices"},
      {"", "hides 3 of"},
      {"0,-1,1", "hides 2 of"},
      {"0,1,7", "hides 1 of"},
      {"0,0,0", "hides 2 of"},
      {FIRST ",2", "hides 1 of"},
      {"2,0,1", ""},
  };
  add_nvml("|||");
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    setenv("CUDA_VISIBLE_DEVICES", cases[i][0], 1);
    probe();
    assert_devices(3);
    assert_note(cases[i][1]);
  }
  assert_no_notes();
}

static void a_filter_matters_only_for_its_vendor(void **state) {
  (void)state;
  setenv("CUDA_VISIBLE_DEVICES", "0", 1);
  setenv("ROCR_VISIBLE_DEVICES", "0", 1);
  add_icd("ONE", NVIDIA_ICD "|");
  probe();
  assert_note("CUDA_VISIBLE_DEVICES is set, so NVIDIA devices");
  assert_null(strstr(notes(), "ROCR"));
}

static void a_confined_or_failed_probe_is_partial(void **state) {
  (void)state;
  static const char *const variables[] = {
      "KUBERNETES_SERVICE_HOST", "NVIDIA_VISIBLE_DEVICES", "container",
      "CUDA_VISIBLE_DEVICES",    "APPTAINER_CONTAINER",    "SLURM_JOB_ID"};
  add_nvml("|");
  for (size_t i = 0; i < GKG_COUNT(variables); ++i) {
    unsetenv(variables[i]);
  }
  for (size_t i = 0; i < GKG_COUNT(variables); ++i) {
    setenv(variables[i], "0", 1);
    probe();
    assert_no_fact("report:probe listsAllDevices");
    unsetenv(variables[i]);
  }
  probe();
  assert_fact("report:probe listsAllDevices true");
  add_icd("ONE", "crash=clGetDeviceIDs|");
  probe();
  assert_no_fact("report:probe listsAllDevices");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      machine_test(a_card_is_described),
      machine_test(a_confined_or_failed_probe_is_partial),
      machine_test(faults_are_reported_and_not_judged),
      machine_test(an_old_driver_falls_back_to_old_calls),
      machine_test(what_is_unsupported_is_unknown),
      machine_test(lost_cards_are_listed_as_lost),
      machine_test(cards_of_other_jobs_are_not_lost),
      machine_test(slices_have_their_own_memory),
      machine_test(slices_without_a_uuid_are_named_after_their_card),
      machine_test(an_open_string_is_closed),
      machine_test(a_failed_start_says_what_to_do),
      machine_test(a_missing_library_matters_only_beside_a_card),
      machine_test(hidden_cards_are_listed_with_a_note),
      machine_test(a_filter_matters_only_for_its_vendor),
  };
  MACHINE_MAIN(argc, argv, tests);
}
