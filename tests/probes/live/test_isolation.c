// A driver that misbehaves costs only its own devices.
#include "probes/live/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

static void add_locking_icd(const char *faults) {
  char script[256];
  snprintf(script, sizeof script, "lock=%s,%s|", machine_path("lock"), faults);
  add_icd("BAD", script);
}

// The lock comes free once every process of the driver has gone. If one is
// left, the alarm ends the test.
static void check_nothing_is_left(void) {
  const int file = open(machine_path("lock"), O_RDONLY);
  assert_true(file >= 0);
  alarm(120);
  assert_int_equal(flock(file, LOCK_EX), 0);
  alarm(0);
  close(file);
  assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
  assert_int_equal(errno, ECHILD);
}

static void no_driver_is_no_error(void **state) {
  (void)state;
  machine.options.launch = true;
  probe();
  assert_devices(0);
  assert_fact("host type Host");
  assert_note("no OpenCL driver is registered in /tmp/");
  assert_null(strstr(notes(), "NVML"));
}

static void the_host_defaults_to_this_machine(void **state) {
  (void)state;
  char name[256] = {0};
  assert_int_equal(gethostname(name, sizeof name - 1), 0);
  machine.options.host = NULL;
  probe();
  assert_string_equal(value_of("host", "hostName"), name);
}

static void a_crash_costs_only_its_own_devices(void **state) {
  (void)state;
  add_icd("BAD", "platform=Bad||crash=memory|");
  add_icd("QUIT", "exit=clGetDeviceIDs|");
  add_icd("GOOD", "||");
  add_nvml("crash=nvmlInit_v2|");
  probe();
  assert_devices(3);
  assert_fact("opencl:bad:0 memoryCapacity 17179869184");
  assert_note("BAD.so crashed in clGetDeviceInfo(CL_DEVICE_GLOBAL_MEM_SIZE)");
  assert_note("QUIT.so crashed in clGetDeviceIDs (exit status 0)");
  assert_note("NVML crashed in nvmlInit_v2");
  assert_null(strstr(notes(), "GOOD"));
}

// systemd and scancel signal every process of a service or job.
static void a_request_to_stop_is_no_crash_of_a_driver(void **state) {
  (void)state;
  add_icd("ONE", "signals=clGetDeviceIDs|signals=clBuildProgram");
  add_nvml("signals=nvmlInit_v2|");
  machine.options.launch = true;
  probe();
  assert_null(strstr(notes(), "crashed"));
  assert_devices(2);
  assert_int_equal(count_facts(" verified true"), 1);
}

static void hung_drivers_are_killed(void **state) {
  (void)state;
  add_locking_icd("hang=clGetPlatformIDs");
  add_icd("GOOD", "|");
  add_nvml("||hang=nvmlDeviceGetPowerUsage");
  machine.options.seconds = 0;
  setenv("GPUKG_PROBE_TIMEOUT", "3.5", 1);
  probe();
  assert_devices(2);
  assert_note("BAD.so hung in clGetPlatformIDs and was stopped after 3500 ms");
  assert_note("NVML hung in nvmlDeviceGetPowerUsage");
  assert_note("GPUKG_PROBE_TIMEOUT");
  check_nothing_is_left();
}

static void a_process_that_a_driver_leaves_is_killed_too(void **state) {
  (void)state;
  add_locking_icd("fork=clGetDeviceIDs,crash=name");
  probe();
  assert_note("BAD.so crashed");
  check_nothing_is_left();
}

static void what_a_driver_prints_is_not_a_report(void **state) {
  (void)state;
  add_icd("LOUD", "print=clGetDeviceIDs||");
  add_nvml("print=nvmlInit_v2,exit=nvmlDeviceGetCount_v2|");
  probe();
  assert_devices(2);
  assert_null(strstr(notes(), "LOUD"));
  assert_note("after printing \"?[31mfake driver says hello\"");
}

static void a_caller_may_ignore_its_children_and_close_its_input(void **state) {
  (void)state;
  add_icd("ONE", "|");
  add_icd("BAD", "crash=clGetDeviceIDs|");
  const int input = dup(STDIN_FILENO);
  close(STDIN_FILENO);
  signal(SIGCHLD, SIG_IGN);
  const GkgStatus status = try_probe();
  signal(SIGCHLD, SIG_DFL);
  if (input >= 0) {
    dup2(input, STDIN_FILENO);
    close(input);
  }
  assert_ok(status, machine.error);
  assert_devices(1);
  assert_note("BAD.so crashed");
}

static void a_bad_deadline_is_refused(void **state) {
  (void)state;
  static const char *const texts[] = {"soon", "0", "-1", "nan", "5 minutes"};
  machine.options.seconds = 0;
  for (size_t i = 0; i < GKG_COUNT(texts); ++i) {
    setenv("GPUKG_PROBE_TIMEOUT", texts[i], 1);
    assert_int_equal(try_probe(), GKG_BAD_INPUT);
    assert_contains(machine.error.message, "GPUKG_PROBE_TIMEOUT");
  }
  machine.options.seconds = -1;
  assert_int_equal(try_probe(), GKG_BAD_INPUT);
}

static void a_wrong_helper_is_an_error(void **state) {
  (void)state;
  machine.options.helper = machine_path("absent");
  assert_int_equal(try_probe(), GKG_IO_FAILED);
  assert_contains(machine.error.message, "cannot start the probe helper");
  machine.options.helper = "true";
  assert_int_equal(try_probe(), GKG_BAD_INPUT);
  assert_contains(machine.error.message, "without calling gkg_probe_child");
  assert_string_equal(facts(), "\n");
}

static GkgStatus refuse_later(void *context, const GkgStatement *statement,
                              GkgError *error) {
  (void)statement;
  int *left = context;
  return --*left < 0 ? GKG_FAIL(error, GKG_OVER_LIMIT, "full") : GKG_OK;
}

static void a_failing_sink_ends_the_probe(void **state) {
  (void)state;
  add_icd("ONE", "||");
  machine.options.launch = true;
  probe();
  const int total = (int)count_facts(" @");
  for (int room = 0; room < total; room += total / 6) {
    int left = room;
    const GkgSink sink = {refuse_later, .context = &left};
    assert_int_equal(gkg_probe(&machine.options, &sink, &machine.error),
                     GKG_OVER_LIMIT);
    assert_int_equal(left, -1);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      machine_test(no_driver_is_no_error),
      machine_test(the_host_defaults_to_this_machine),
      machine_test(a_crash_costs_only_its_own_devices),
      machine_test(a_request_to_stop_is_no_crash_of_a_driver),
      machine_test(hung_drivers_are_killed),
      machine_test(a_process_that_a_driver_leaves_is_killed_too),
      machine_test(what_a_driver_prints_is_not_a_report),
      machine_test(a_caller_may_ignore_its_children_and_close_its_input),
      machine_test(a_bad_deadline_is_refused),
      machine_test(a_wrong_helper_is_an_error),
      machine_test(a_failing_sink_ends_the_probe),
  };
  MACHINE_MAIN(argc, argv, tests);
}
