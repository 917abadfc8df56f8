// OpenCL queries and launches, against the fake driver.
#include "probes/live/machine.h"

#include <unistd.h>

#define LAUNCH "launch:" ANONYMOUS ":opencl:fake-platform:1700000000"
#define GRID "grid:" ANONYMOUS ":opencl:fake-platform:1700000000"

static void a_gpu_is_described(void **state) {
  (void)state;
  add_icd("ONE", "|memory=81920,uuid=1,domain=2,bus=0xb3,slot=0x11");
  probe();
  assert_no_notes();
  assert_fact("host type Host");
  assert_fact("host hostName node");
  assert_fact(GPU_UUID("01") " type GPUDevice");
  assert_fact(GPU_UUID("01") " uuid " GPU_UUID("01"));
  assert_fact(GPU_UUID("01") " busAddress 0002:b3:02.1");
  assert_fact(GPU_UUID("01") " model Fake GPU");
  assert_fact(GPU_UUID("01") " vendor Fake Devices Ltd");
  assert_fact(GPU_UUID("01") " driverVersion 1.2.3");
  assert_fact(GPU_UUID("01") " memoryCapacity 85899345920");
  assert_fact(GPU_UUID("01") " largestAllocation 4294967296");
  assert_fact(GPU_UUID("01") " localMemorySize 49152");
  assert_fact(GPU_UUID("01") " constantMemorySize 65536");
  assert_fact(GPU_UUID("01") " maxWorkGroupSize 1024");
  assert_fact(GPU_UUID("01") " computeUnits 40");
  assert_fact(GPU_UUID("01") " clockMHz 1500");
  assert_fact(GPU_UUID("01") " runtime runtime:opencl:fake-platform");
  assert_fact("runtime:opencl:fake-platform runtimeVersion 3.0 Fake 1");
  assert_fact("runtime:opencl:fake-platform platformName Fake Platform");
  assert_int_equal(count_facts(" openclExtension "), 4);
  assert_no_fact(GPU_UUID("01") " freeMemory");
  assert_no_fact(GPU_UUID("01") " available");
}

static void the_cpu_bit_decides_the_class(void **state) {
  (void)state;
  add_icd("ONE", "|type=15|type=5|type=8|type=16|fail=type");
  probe();
  assert_fact("opencl:fake-platform:0 type CPUDevice");
  assert_fact("opencl:fake-platform:1 type GPUDevice");
  assert_int_equal(count_facts(" type AcceleratorDevice"), 3);
}

static void a_refused_query_loses_only_its_property(void **state) {
  (void)state;
  add_icd("ONE", "|fail=memory name extensions,clock=0");
  probe();
  assert_fact(ANONYMOUS " largestAllocation 4294967296");
  assert_no_fact(ANONYMOUS " memoryCapacity");
  assert_no_fact(ANONYMOUS " model");
  assert_no_fact(ANONYMOUS " clockMHz");
  assert_no_fact(ANONYMOUS " listsExtensions");
  assert_no_fact(ANONYMOUS " lacks");
}

static void answers_to_unlisted_extensions_are_ignored(void **state) {
  (void)state;
  add_icd("ONE", "|uuid=1,bus=5,free=1,board=B,extensions=cl_khr_fp64x "
                 "xcl_khr_device_uuid cl_khr_pci_bus_info_2");
  probe();
  assert_no_fact(ANONYMOUS " uuid");
  assert_no_fact(ANONYMOUS " busAddress");
  assert_no_fact(ANONYMOUS " computeCapability");
  assert_no_fact(ANONYMOUS " freeMemory");
  assert_fact(ANONYMOUS " model Fake GPU");
  assert_fact(ANONYMOUS " lacks FP64");
  assert_fact(ANONYMOUS " lacks FP16");
  assert_no_fact(ANONYMOUS " lacks BF16");
}

static void nvidia_is_not_judged_by_its_silence_on_fp16(void **state) {
  (void)state;
  add_icd("ONE", NVIDIA_ICD "|bus=0x3b,slot=8,domain=1,major=12,minor=0,"
                            "extensions=cl_nv_device_attribute_query");
  probe();
  assert_fact("0001:3b:01.0 computeCapability 12.0");
  assert_fact("0001:3b:01.0 vendor NVIDIA");
  assert_no_fact("0001:3b:01.0 lacks FP16");
}

static void a_layered_platform_proves_no_absence(void **state) {
  (void)state;
  add_icd("ONE", "platform=rusticl|extensions=cl_khr_fp16");
  probe();
  assert_fact("opencl:rusticl:0 supports FP16");
  assert_int_equal(count_facts(" lacks "), 0);
}

static void amd_gives_its_target_board_and_free_kibibytes(void **state) {
  (void)state;
  add_icd("ONE", "vendor_id=0x1002,extensions=cl_amd_device_attribute_query "
                 "cl_khr_device_uuid"
                 "|name=gfx90a:sramecc+:xnack-,board=AMD Instinct MI210,"
                 "bus=0xc1,free=9000,serial=XX"
                 "|name=gfx1100,serial=00c0ffee00c0ffee|name=gfxcard,bus=2");
  probe();
  assert_fact("0000:c1:00.0 model AMD Instinct MI210");
  assert_fact("0000:c1:00.0 gfxTarget gfx90a");
  assert_fact("0000:c1:00.0 freeMemory 9437184000");
  assert_fact("GPU-00c0ffee00c0ffee model gfx1100");
  assert_fact("GPU-00c0ffee00c0ffee gfxTarget gfx1100");
  assert_int_equal(count_facts(" gfxTarget "), 2);
}

static void an_integrated_gpu_draws_on_the_host(void **state) {
  (void)state;
  add_icd("ONE", "|unified=1,memory=1|type=2,memory=1000000000");
  probe();
  assert_fact(ANONYMOUS " freeMemory 1048576");
  assert_in_range(number_of("opencl:fake-platform:1", "freeMemory"), 1,
                  (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

static void garbage_strings_stay_text(void **state) {
  (void)state;
  add_icd("ONE",
          "platform=\xff> <\"|unterminated,name= \t\033[2Ja\xc3\nb\xc2\x9b  "
          ",driver=  ");
  probe();
  assert_fact("opencl:unnamed:0 model \uFFFD[2Ja\uFFFD b\uFFFD");
  assert_no_fact("opencl:unnamed:0 driverVersion");
}

static void a_long_name_is_cut(void **state) {
  (void)state;
  char script[5000] = "|name=";
  memset(script + 6, 'x', sizeof script - 7);
  add_icd("ONE", script);
  probe();
  assert_int_equal(strlen(value_of(ANONYMOUS, "model")), 256);
}

static void the_registry_is_read_as_the_loader_reads_it(void **state) {
  (void)state;
  add_icd("ONE", "|");
  add_icd("TWO", "||");
  setenv("OCL_ICD_VENDORS", machine_path("vendors/TWO.icd"), 1);
  probe();
  assert_devices(2);
  setenv("OCL_ICD_VENDORS", machine_path("ONE.so"), 1);
  probe();
  assert_devices(1);
  setenv("OCL_ICD_FILENAMES", machine_path("TWO.so"), 1);
  probe();
  assert_devices(3);
  unsetenv("OCL_ICD_FILENAMES");
  setenv("OPENCL_VENDOR_PATH", machine_path("vendors"), 1);
  setenv("OCL_ICD_VENDORS", "ONE.icd", 1);
  probe();
  assert_devices(1);
  unsetenv("OCL_ICD_VENDORS");
  probe();
  assert_devices(3);
}

static void one_library_under_two_names_counts_once(void **state) {
  (void)state;
  add_icd("ONE", "||");
  machine_write("vendors/again.icd", machine_path("ONE.so"));
  machine_write("vendors/detour.icd", machine_path("vendors/../ONE.so"));
  probe();
  assert_devices(2);
}

static void broken_entries_are_named(void **state) {
  (void)state;
  add_icd("ONE", "|");
  add_icd("BLIND", "fail=clGetDeviceIDs|");
  add_icd("IDLE", "");
  add_icd("NONE", "fail=clGetPlatformIDs");
  machine_write("vendors/gone.icd", "libgone.so.1\n");
  machine_write("vendors/empty.icd", "");
  machine_write("vendors/notes.txt", "libnotes.so");
  assert_int_equal(symlink("nowhere", machine_path("vendors/link.icd")), 0);
  probe();
  assert_devices(1);
  assert_note("gone.icd names cannot be loaded (libgone.so.1: ");
  assert_note("reinstall the driver");
  assert_note("empty.icd names no OpenCL driver");
  assert_note("link.icd (No such file or directory)");
  assert_note("BLIND.so cannot list its devices: clGetDeviceIDs gave "
              "CL_OUT_OF_HOST_MEMORY (-6)");
  assert_note("NONE.so offers no platform");
  assert_null(strstr(notes(), "IDLE"));
  assert_null(strstr(notes(), "libnotes"));
}

static void an_entry_that_the_loader_would_misread_gets_advice(void **state) {
  (void)state;
  static const char *const entries[] = {FAKE_ICD "\r\n", FAKE_ICD " \n",
                                        "\uFEFF" FAKE_ICD "\n"};
  for (size_t i = 0; i < GKG_COUNT(entries); ++i) {
    machine_write("vendors/edited.icd", entries[i]);
    probe();
    assert_note("edited.icd names cannot be loaded");
    assert_note("Unix line ends");
  }
}

static void launch_on(const char *script) {
  add_icd("ONE", script);
  machine.options.launch = true;
  probe();
}

static void a_launch_is_recorded_without_its_warm_up(void **state) {
  (void)state;
  launch_on("|group=100");
  assert_no_notes();
  assert_fact(LAUNCH " type KernelLaunch");
  assert_fact(LAUNCH " launchedOn " ANONYMOUS);
  assert_fact(LAUNCH " launchedWith runtime:opencl:fake-platform");
  assert_fact(LAUNCH " verified true");
  assert_fact(LAUNCH " kernelTime 5000");
  assert_fact(LAUNCH " transferTime 700");
  assert_fact(LAUNCH " driverVersion 1.2.3");
  assert_fact(LAUNCH " resultTime 2023-11-14T22:13:20Z");
  assert_fact(LAUNCH " grid " GRID);
  assert_fact(GRID " type GPUGrid");
  assert_fact(GRID " blockSize 64");
  assert_fact(GRID " blockCount 256");
  assert_string_equal(value_of("kernel:*", "kernelName"), "scramble");
  assert_string_equal(value_of("workload:*", "type"), "ProbeWorkload");
}

static void a_group_fits_the_first_dimension(void **state) {
  (void)state;
  launch_on("|row=32");
  assert_fact(LAUNCH " verified true");
  assert_fact(GRID " blockSize 32");
}

static void a_launch_counts_without_profiling(void **state) {
  (void)state;
  launch_on("|fail=clGetEventProfilingInfo");
  assert_fact(LAUNCH " verified true");
  assert_no_fact(LAUNCH " kernelTime");
  assert_no_fact(LAUNCH " transferTime");
}

static void a_failed_launch_is_unverified_and_costs_nothing_else(void **state) {
  (void)state;
  static const char *const faults[][2] = {
      {"|wrong=1|", "1 of its 16384 results were wrong"},
      {"|stale|", "of its 16384 results were wrong"},
      {"|fail=clCreateContext|", "clCreateContext gave CL_OUT_OF_RESOURCES"},
      {"|fail=clBuildProgram:-11|", "gave CL_BUILD_PROGRAM_FAILURE (-11)"},
      {"|fail=clEnqueueWriteBuffer:-4|", "CL_MEM_OBJECT_ALLOCATION_FAILURE"},
      {"|fail=clWaitForEvents:-9999|", "gave an OpenCL error (-9999)"},
      {"|crash=clBuildProgram|", "crashed in clBuildProgram"},
      {"|exit=clEnqueueNDRangeKernel|", "crashed in clEnqueueNDRangeKernel"},
  };
  for (size_t i = 0; i < GKG_COUNT(faults); ++i) {
    launch_on(faults[i][0]);
    assert_note("the test kernel failed on Fake GPU (" ANONYMOUS ")");
    assert_note(faults[i][1]);
    assert_fact(LAUNCH " verified false");
    assert_no_fact(LAUNCH " kernelTime");
    assert_fact(ANONYMOUS " memoryCapacity 17179869184");
    assert_int_equal(count_facts(" verified true"), 1);
  }
}

static void a_hung_launch_keeps_the_device(void **state) {
  (void)state;
  machine.options.seconds = 4;
  launch_on("|hang=clEnqueueReadBuffer|");
  assert_note("hung in clEnqueueReadBuffer and was stopped after 4 s");
  assert_fact(LAUNCH " verified false");
  assert_devices(2);
  assert_int_equal(count_facts(" verified true"), 1);
}

static void a_launch_stays_out_of_a_jobs_way(void **state) {
  (void)state;
  add_nvml("|mode=3|used=81000|fail=nvmlDeviceGetPowerUsage:15||used=70000|");
  launch_on(NVIDIA_ICD "|uuid=1|uuid=2|uuid=3|uuid=4,available=0|uuid=5");
  assert_note(GPU_UUID("01") "): its compute mode leaves no room");
  assert_note(GPU_UUID("02") "): its memory is nearly full");
  assert_note(GPU_UUID("03") "): it is out of service");
  assert_note(GPU_UUID("04") "): it is out of service");
  assert_note("on 1 device that no OpenCL driver offers; containers often");
  assert_fact(GPU_UUID("04") " available false");
  assert_int_equal(count_facts(" type KernelLaunch"), 1);
  assert_string_equal(value_of("launch:*", "launchedOn"), GPU_UUID("05"));
  assert_string_equal(value_of("launch:*", "driverVersion"), "550.90.07");
}

static void nearly_full_is_under_a_gibibyte_and_under_half(void **state) {
  (void)state;
  add_nvml("|memory=8192,reserved=0,used=7168|memory=8192,reserved=0,used=7169"
           "|memory=1024,reserved=0,used=512|memory=1024,reserved=0,used=513");
  launch_on(NVIDIA_ICD "|uuid=1|uuid=2|uuid=3|uuid=4");
  assert_note(GPU_UUID("02") "): its memory is nearly full");
  assert_note(GPU_UUID("04") "): its memory is nearly full");
  assert_int_equal(count_facts(" type KernelLaunch"), 2);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      machine_test(a_gpu_is_described),
      machine_test(the_cpu_bit_decides_the_class),
      machine_test(a_refused_query_loses_only_its_property),
      machine_test(answers_to_unlisted_extensions_are_ignored),
      machine_test(nvidia_is_not_judged_by_its_silence_on_fp16),
      machine_test(a_layered_platform_proves_no_absence),
      machine_test(amd_gives_its_target_board_and_free_kibibytes),
      machine_test(an_integrated_gpu_draws_on_the_host),
      machine_test(garbage_strings_stay_text),
      machine_test(a_long_name_is_cut),
      machine_test(the_registry_is_read_as_the_loader_reads_it),
      machine_test(one_library_under_two_names_counts_once),
      machine_test(broken_entries_are_named),
      machine_test(an_entry_that_the_loader_would_misread_gets_advice),
      machine_test(a_launch_is_recorded_without_its_warm_up),
      machine_test(a_launch_counts_without_profiling),
      machine_test(a_group_fits_the_first_dimension),
      machine_test(a_failed_launch_is_unverified_and_costs_nothing_else),
      machine_test(a_hung_launch_keeps_the_device),
      machine_test(a_launch_stays_out_of_a_jobs_way),
      machine_test(nearly_full_is_under_a_gibibyte_and_under_half),
  };
  MACHINE_MAIN(argc, argv, tests);
}
