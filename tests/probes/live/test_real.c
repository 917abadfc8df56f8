// Real OpenCL drivers: PoCL and Oclgrind.
#include "probes/live/machine.h"

#define POCL "opencl:portable-computing-language:0"
#define OCLGRIND "opencl:oclgrind:0"

static void pocl_is_a_cpu_with_the_hosts_free_memory(void **state) {
  (void)state;
  add_pocl();
  setenv("POCL_MEMORY_LIMIT", "1", 1);
  setenv("POCL_MAX_WORK_GROUP_SIZE", "512", 1);
  probe();
  assert_no_notes();
  assert_devices(1);
  assert_fact(POCL " type CPUDevice");
  assert_fact(POCL " observedAt 2023-11-14T22:13:20Z");
  assert_fact(POCL " maxWorkGroupSize 512");
  assert_fact(POCL " supports FP64");
  assert_fact(POCL " lacks FP8");
  assert_fact(POCL " openclExtension cl_khr_fp64");
  assert_fact(POCL " listsExtensions true");
  assert_contains(facts(), " memoryCapacity 1073741824 "
                           "@clGetDeviceInfo(CL_DEVICE_GLOBAL_MEM_SIZE)");
  assert_in_range(number_of(POCL, "freeMemory"), 1, 1073741824);
  assert_no_fact(POCL " uuid");
  assert_no_fact(POCL " busAddress");
  assert_int_equal(count_facts("KernelLaunch"), 0);
}

static void identical_pocl_devices_stay_apart(void **state) {
  (void)state;
  add_pocl();
  setenv("POCL_DEVICES", "basic basic basic", 1);
  probe();
  assert_devices(3);
}

static void oclgrind_claims_every_type_and_is_a_cpu(void **state) {
  (void)state;
  add_oclgrind();
  probe();
  assert_fact(OCLGRIND " type CPUDevice");
  assert_fact(OCLGRIND " memoryCapacity 134217728");
  assert_in_range(number_of(OCLGRIND, "freeMemory"), 1, 134217728);
}

static void a_size_that_wraps_to_zero_is_unknown(void **state) {
  (void)state;
  add_oclgrind();
  setenv("OCLGRIND_GLOBAL_MEM_SIZE", "85899345920", 1);
  probe();
  assert_devices(1);
  assert_no_fact(OCLGRIND " memoryCapacity");
}

static void check_launch(const char *launch, const char *grid) {
  assert_string_equal(value_of(launch, "verified"), "true");
  assert_true(number_of(launch, "kernelTime") > 0);
  assert_true(number_of(launch, "hostTime") > 0);
  assert_int_equal(number_of(grid, "blockSize") * number_of(grid, "blockCount"),
                   number_of(grid, "globalSize"));
}

static void the_kernel_runs_on_both(void **state) {
  (void)state;
  add_pocl();
  add_oclgrind();
  machine.options.launch = true;
  probe();
  assert_no_notes();
  assert_devices(2);
  check_launch("launch:" POCL "*", "grid:" POCL "*");
  check_launch("launch:" OCLGRIND "*", "grid:" OCLGRIND "*");
}

static void pocl_outlives_a_crashing_neighbour(void **state) {
  (void)state;
  add_pocl();
  add_icd("BAD", "crash=clGetPlatformIDs|");
  probe();
  assert_devices(1);
  assert_fact(POCL " type CPUDevice");
  assert_note("BAD.so crashed in clGetPlatformIDs");
}

static void pocl_without_a_cache_gets_advice(void **state) {
  (void)state;
  add_pocl();
  machine_write("file", "");
  setenv("POCL_CACHE_DIR", machine_path("file/cache"), 1);
  probe();
  assert_devices(0);
  assert_note("set POCL_CACHE_DIR");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      machine_test(pocl_is_a_cpu_with_the_hosts_free_memory),
      machine_test(identical_pocl_devices_stay_apart),
      machine_test(oclgrind_claims_every_type_and_is_a_cpu),
      machine_test(a_size_that_wraps_to_zero_is_unknown),
      machine_test(the_kernel_runs_on_both),
      machine_test(pocl_outlives_a_crashing_neighbour),
      machine_test(pocl_without_a_cache_gets_advice),
  };
  MACHINE_MAIN(argc, argv, tests);
}
