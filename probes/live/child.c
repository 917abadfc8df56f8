#include "live/child.h"

#include "live/process.h"
#include "nvml/nvml.h"
#include "opencl/bench.h"
#include "opencl/build.h"
#include "sysfs/sysfs.h"

#include <gkg/probe.h>

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/resource.h>

// A fact about the executable, set once and never cleared. The only other way
// to learn it is to start the program and see what its main() does.
static atomic_bool program_serves_children;

GkgStatus gkg_child_choose_helper(const char **helper, GkgError *error) {
  if (getenv(GKG_CHILD_VARIABLE) || (!*helper && !program_serves_children)) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "cannot probe: this program does not call gkg_probe_child, "
                  "so it cannot run drivers in child processes");
    gkg_error_help(error, "call gkg_probe_child first in main(), or name the "
                          "gpukg program as the helper");
    return GKG_BAD_INPUT;
  }
  if (!*helper) {
    *helper = "/proc/self/exe";
  }
  return GKG_OK;
}

static bool run_task(GkgChannel channel, int count, char **task) {
  if (count == 1 && strcmp(task[0], GKG_TASK_NVML) == 0) {
    gkg_nvml_describe(channel);
  } else if (count == 1 && strcmp(task[0], GKG_TASK_SYSFS) == 0) {
    gkg_sysfs_describe(channel);
  } else if (count == 3 && strcmp(task[0], GKG_TASK_OPENCL) == 0) {
    gkg_opencl_describe(channel, (GkgIcd){task[1], task[2]});
  } else if (count == 4 && strcmp(task[0], GKG_TASK_LAUNCH) == 0) {
    gkg_opencl_launch(channel, (GkgIcd){task[1], task[2]}, task[3]);
  } else if (count == 5 && strcmp(task[0], GKG_TASK_BENCH) == 0) {
    gkg_opencl_bench(channel, (GkgIcd){task[1], task[2]}, task[3], task[4]);
  } else if (count == 5 && strcmp(task[0], GKG_TASK_BUILD) == 0) {
    gkg_opencl_build(channel, (GkgIcd){task[1], task[2]}, task[3], task[4]);
  } else {
    return false;
  }
  return true;
}

bool gkg_probe_child(int argc, char **argv, int *exit_code) {
  program_serves_children = true;
  if (argc < 2 || strcmp(argv[1], GKG_CHILD_FLAG) != 0 ||
      !getenv(GKG_CHILD_VARIABLE)) {
    return false;
  }
  // Ctrl-C does not reach this process group, so die with the parent. If that
  // is gone already, the greeting raises SIGPIPE.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A crash is reported; it need not fill the user's directory too.
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  const GkgChannel channel = {GKG_CHILD_CHANNEL};
  fcntl(channel.descriptor, F_SETFD, FD_CLOEXEC);
  gkg_channel_send(channel, GKG_RECORD_HELLO, "", GKG_VERSION);
  *exit_code = 2;
  if (run_task(channel, argc - 2, argv + 2)) {
    gkg_channel_mark(channel, GKG_RECORD_DONE);
    *exit_code = 0;
  }
  return true;
}
