// A program that never calls gkg_probe_child. It also runs the drivers' code
// itself, since a child is killed before a leak check could run in it.
#include "probes/live/machine.h"

#include "base/text.h"
#include "nvml/nvml.h"
#include "opencl/opencl.h"
#include "sysfs/sysfs.h"

#include <fcntl.h>
#include <unistd.h>

static void it_is_not_run_again(void **state) {
  (void)state;
  setenv("RUN_LOG", machine_path("runs"), 1);
  assert_int_equal(try_probe(), GKG_BAD_INPUT);
  assert_contains(machine.error.message, "does not call gkg_probe_child");
  assert_int_equal(access(machine_path("runs"), F_OK), -1);
}

static void as_its_own_helper_it_does_not_multiply(void **state) {
  (void)state;
  setenv("RUN_LOG", machine_path("runs"), 1);
  machine.options.helper = "/proc/self/exe";
  assert_int_equal(try_probe(), GKG_BAD_INPUT);
  assert_contains(machine.error.message, "without calling gkg_probe_child");
  assert_ok(gkg_file_read(machine_path("runs"), &machine.notes, &machine.error),
            machine.error);
  assert_string_equal(strstr(notes(), "refused"), "refused\nrefused\n");
}

static size_t count_records(const GkgBuffer *bytes, GkgRecordKind kind) {
  size_t count = 0;
  GkgRecord record;
  for (size_t offset = 0;
       gkg_record_next(bytes->data, bytes->length, &offset, &record);) {
    count += record.kind == kind;
  }
  return count;
}

static void the_drivers_code_releases_what_it_takes(void **state) {
  (void)state;
  const GkgChannel channel = {
      open(machine_path("records"), O_WRONLY | O_CREAT, 0600)};
  const GkgIcd icd = {FAKE_ICD, "the test"};
  add_nvml("|slices=1");
  add_card(0, "0000:c1:00.0", "hwmon/hwmon0/temp1_input=1",
           "ras/umc_err_count=ue: 0", NULL);
  setenv("FAKE_ICD", "||fail=clEnqueueReadBuffer|fail=clCreateKernel", 1);
  gkg_nvml_describe(channel);
  gkg_sysfs_describe(channel);
  gkg_opencl_describe(channel, icd);
  gkg_opencl_launch(channel, icd, "0");
  gkg_opencl_launch(channel, icd, "1");
  gkg_opencl_launch(channel, icd, "2");
  close(channel.descriptor);
  GkgBuffer *bytes = &machine.facts;
  assert_ok(gkg_file_read(machine_path("records"), bytes, &machine.error),
            machine.error);
  assert_int_equal(count_records(bytes, GKG_RECORD_END), 9);
  assert_int_equal(count_records(bytes, GKG_RECORD_NOTE), 2);
  // A record that a crash cuts short is not read.
  --bytes->length;
  assert_int_equal(count_records(bytes, GKG_RECORD_END), 8);
}

// What such a program would do if it were started as a child: probe again.
static int run_again(void) {
  const char *path = getenv("RUN_LOG");
  FILE *log = path ? fopen(path, "a") : NULL;
  if (!log) {
    return 1;
  }
  // Should the guard fail, this helper still starts no further generation.
  machine.options.helper = "/nonexistent";
  fputs(try_probe() == GKG_BAD_INPUT ? "refused\n" : "probed\n", log);
  return fclose(log);
}

int main(int argc, char **argv) {
  (void)argv;
  const struct CMUnitTest tests[] = {
      machine_test(it_is_not_run_again),
      machine_test(as_its_own_helper_it_does_not_multiply),
      machine_test(the_drivers_code_releases_what_it_takes),
  };
  return argc > 1 ? run_again() : cmocka_run_group_tests(tests, NULL, NULL);
}
