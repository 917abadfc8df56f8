// Runs drivers side by side, each in a process of its own, until a deadline.
#ifndef GKG_LIVE_PROCESS_H
#define GKG_LIVE_PROCESS_H

#include "base/buffer.h"
#include "opencl/opencl.h"

#include <sys/types.h>

/// The first argument of a child, and the variable that is set in one.
#define GKG_CHILD_FLAG "--gpukg-probe-child"
#define GKG_CHILD_VARIABLE "GPUKG_PROBE_CHILD"

/// The tasks, which are its second argument.
#define GKG_TASK_NVML "nvml"
#define GKG_TASK_SYSFS "sysfs"
#define GKG_TASK_OPENCL "opencl"
#define GKG_TASK_LAUNCH "launch"
#define GKG_TASK_BENCH "bench"
#define GKG_TASK_BUILD "build"

/// Where it writes its records. Its standard output is the driver's to spoil.
enum { GKG_CHILD_CHANNEL = 3 };

typedef enum {
  GKG_CHILD_RUNNING,
  GKG_CHILD_DONE,
  GKG_CHILD_DIED,    ///< It ended before it was done.
  GKG_CHILD_HUNG,    ///< It was killed at the deadline,
  GKG_CHILD_FLOODED, ///< or for sending without end.
} GkgChildState;

/// Starts as {0} with a task. Release it with gkg_child_free.
typedef struct {
  const char *task;
  GkgIcd icd;        ///< For the OpenCL tasks.
  const char *key;   ///< The device to launch on.
  const char *order; ///< What to do there, for a task that needs telling.
  /// Hears its progress while it runs. May be NULL.
  void (*progress)(void *context, const char *text);
  void *context;
  /// In place of this process's, unless NULL. It must set GKG_CHILD_VARIABLE.
  char **environment;
  const char *input; ///< A file for its standard input. May be NULL.

  GkgChildState state;
  int wait_status;
  GkgBuffer records;
  char output[256]; ///< The start of what it printed.

  pid_t pid;
  int pipes[2];   ///< The channel and the output; -1 once closed.
  size_t scanned; ///< How much of `records` holds no end,
  size_t heard;   ///< and how much has had its progress passed on.
} GkgChild;

/// Runs `helper` for each child, and returns at most a second after the
/// deadline. Fails if it cannot be started or never calls gkg_probe_child.
GKG_NODISCARD GkgStatus gkg_children_run(GkgChild *children, size_t count,
                                         const char *helper, double seconds,
                                         GkgError *error);

/// Moves `*offset` past the child's next record of `kind`, and returns its
/// value; NULL when none is left.
const char *gkg_child_next(const GkgChild *child, GkgRecordKind kind,
                           size_t *offset);

/// The driver call or file that the child was last busy with.
const char *gkg_child_last_call(const GkgChild *child);

/// Appends what became of a child that is not done, such as "crashed in
/// nvmlInit_v2 (signal 11)".
void gkg_child_explain(const GkgChild *child, double seconds, GkgBuffer *text);

void gkg_child_free(GkgChild *child);

#endif
