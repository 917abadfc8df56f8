#include "live/process.h"

#include "base/budget.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHANNEL, OUTPUT, PIPES };
enum { MOST_RECORD_BYTES = 32 << 20, POLL_MS = 50, REAP_MS = 1000 };

static void close_pipe(int *descriptor) {
  if (*descriptor >= 0) {
    close(*descriptor);
    *descriptor = -1;
  }
}

// The writing end is moved clear of the numbers that it takes in the child.
static int open_pipe(int *reader, int *writer) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    return errno;
  }
  *reader = ends[0];
  *writer = fcntl(ends[1], F_DUPFD_CLOEXEC, GKG_CHILD_CHANNEL + 1);
  const int failure =
      *writer < 0 || fcntl(*reader, F_SETFL, O_NONBLOCK) != 0 ? errno : 0;
  close(ends[1]);
  return failure;
}

// A child that cannot be killed must hold none of our files open.
static bool plan_files(posix_spawn_file_actions_t *files, const char *input,
                       const int writers[PIPES]) {
  const int output = writers[OUTPUT];
  return !posix_spawn_file_actions_addopen(
             files, STDIN_FILENO, input ? input : "/dev/null", O_RDONLY, 0) &&
         !posix_spawn_file_actions_adddup2(files, output, STDOUT_FILENO) &&
         !posix_spawn_file_actions_adddup2(files, output, STDERR_FILENO) &&
         !posix_spawn_file_actions_adddup2(files, writers[CHANNEL],
                                           GKG_CHILD_CHANNEL)
#if __GLIBC_PREREQ(2, 34)
         &&
         !posix_spawn_file_actions_addclosefrom_np(files, GKG_CHILD_CHANNEL + 1)
#endif
      ;
}

// In a group of its own, a child is killed together with what it has started.
// systemd and Slurm ask every process to stop, and a child that obeyed would
// pass for a driver's crash. It ends with its parent instead.
static bool plan_process(posix_spawnattr_t *process) {
  sigset_t all;
  sigset_t stops;
  sigfillset(&all);
  sigemptyset(&stops);
  sigaddset(&stops, SIGHUP);
  sigaddset(&stops, SIGINT);
  sigaddset(&stops, SIGTERM);
  return !posix_spawnattr_setsigdefault(process, &all) &&
         !posix_spawnattr_setsigmask(process, &stops) &&
         !posix_spawnattr_setflags(process, POSIX_SPAWN_SETPGROUP |
                                                POSIX_SPAWN_SETSIGDEF |
                                                POSIX_SPAWN_SETSIGMASK);
}

// This and the next return 0 or an errno value.
static int spawn(GkgChild *child, const char *helper, char **environment,
                 const int writers[PIPES]) {
  const char *arguments[] = {helper,
                             GKG_CHILD_FLAG,
                             child->task,
                             child->icd.library,
                             child->icd.origin,
                             child->key,
                             child->order,
                             NULL};
  posix_spawn_file_actions_t files;
  posix_spawnattr_t process;
  int failure = ENOMEM;
  if (posix_spawn_file_actions_init(&files) == 0) {
    if (posix_spawnattr_init(&process) == 0) {
      if (plan_files(&files, child->input, writers) && plan_process(&process)) {
        failure = posix_spawnp(&child->pid, helper, &files, &process,
                               (char **)arguments, environment);
      }
      posix_spawnattr_destroy(&process);
    }
    posix_spawn_file_actions_destroy(&files);
  }
  return failure;
}

static int start(GkgChild *child, const char *helper, char **environment) {
  int writers[PIPES] = {-1, -1};
  int failure = 0;
  for (size_t i = 0; i < PIPES && !failure; ++i) {
    failure = open_pipe(&child->pipes[i], &writers[i]);
  }
  if (!failure) {
    failure = spawn(child, helper, environment, writers);
  }
  close_pipe(&writers[CHANNEL]);
  close_pipe(&writers[OUTPUT]);
  if (failure) {
    child->pid = 0;
  }
  return failure;
}

static char **child_environment(void) {
  size_t count = 0;
  while (environ && environ[count]) {
    ++count;
  }
  char **copy = calloc(count + 2, sizeof *copy);
  if (copy) {
    for (size_t i = 0; i < count; ++i) {
      copy[i + 1] = environ[i];
    }
    copy[0] = GKG_CHILD_VARIABLE "=1";
  }
  return copy;
}

// Also for a child that is done: a driver's exit handlers can hang or crash,
// and nothing that they do is needed.
static void stop(GkgChild *child, GkgChildState state) {
  if (child->state == GKG_CHILD_RUNNING) {
    child->state = state;
    if (child->pid > 0 && kill(-child->pid, SIGKILL) != 0) {
      kill(child->pid, SIGKILL);
    }
    close_pipe(&child->pipes[CHANNEL]);
    close_pipe(&child->pipes[OUTPUT]);
  }
}

// Returns how many bytes came, without waiting for any.
static size_t receive(int *descriptor, char *bytes, size_t size) {
  const ssize_t count = *descriptor >= 0 ? read(*descriptor, bytes, size) : 0;
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) {
    close_pipe(descriptor);
  }
  return count > 0 ? (size_t)count : 0;
}

static bool has_exited(const GkgChild *child) {
  siginfo_t found = {0};
  return waitid(P_PID, (id_t)child->pid, &found, WEXITED | WNOHANG | WNOWAIT) !=
             0 ||
         found.si_pid != 0;
}

static void attend(GkgChild *child) {
  // Asked first, so that all it wrote is read. The end of the channel is no
  // sure sign: a process that the driver forked may hold it open.
  const bool exited = has_exited(child);
  char bytes[16384];
  size_t count = 0;
  while (child->records.length < MOST_RECORD_BYTES &&
         (count = receive(&child->pipes[CHANNEL], bytes, sizeof bytes))) {
    gkg_buffer_add(&child->records, bytes, count);
  }
  count = receive(&child->pipes[OUTPUT], bytes, sizeof bytes);
  const size_t kept = strlen(child->output);
  snprintf(child->output + kept, sizeof child->output - kept, "%.*s",
           (int)count, bytes);
  for (const char *text = NULL;
       child->progress &&
       (text = gkg_child_next(child, GKG_RECORD_PROGRESS, &child->heard));) {
    child->progress(child->context, text);
  }
  if (gkg_child_next(child, GKG_RECORD_DONE, &child->scanned)) {
    stop(child, GKG_CHILD_DONE);
  } else if (child->records.length >= MOST_RECORD_BYTES) {
    stop(child, GKG_CHILD_FLOODED);
  } else if (exited) {
    stop(child, GKG_CHILD_DIED);
  }
}

static void wait_for(GkgChild *children, size_t count, struct pollfd *watched,
                     int64_t deadline_ns) {
  for (bool running = true; running;) {
    const bool late = gkg_monotonic_ns() >= deadline_ns;
    running = false;
    for (size_t i = 0; i < count; ++i) {
      GkgChild *child = &children[i];
      if (child->state == GKG_CHILD_RUNNING) {
        attend(child);
      }
      if (late) {
        stop(child, GKG_CHILD_HUNG);
      }
      running |= child->state == GKG_CHILD_RUNNING;
      for (size_t end = 0; end < PIPES; ++end) {
        watched[i * PIPES + end] = (struct pollfd){child->pipes[end], POLLIN};
      }
    }
    if (running) {
      poll(watched, count * PIPES, POLL_MS);
    }
  }
}

// A process that is stuck inside a kernel driver ignores even SIGKILL. It is
// left behind rather than waited for.
static void reap(GkgChild *children, size_t count) {
  const int64_t deadline_ns = gkg_monotonic_ns() + REAP_MS * 1000000LL;
  for (size_t i = 0; i < count; ++i) {
    GkgChild *child = &children[i];
    while (child->pid > 0 &&
           waitpid(child->pid, &child->wait_status, WNOHANG) == 0 &&
           gkg_monotonic_ns() < deadline_ns) {
      poll(NULL, 0, 1);
    }
  }
}

static GkgStatus check_greeting(const GkgChild *child, const char *helper,
                                GkgError *error) {
  GKG_TRY(gkg_buffer_status(&child->records, error));
  size_t offset = 0;
  GkgRecord first;
  const bool greeted =
      gkg_record_next(child->records.data, child->records.length, &offset,
                      &first) &&
      first.kind == GKG_RECORD_HELLO;
  if (greeted && strcmp(first.value, GKG_VERSION) != 0) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "the probe helper %s is version %s, and this is version %s",
                  helper, first.value, GKG_VERSION);
  } else if (!greeted && child->state == GKG_CHILD_DIED &&
             WIFEXITED(child->wait_status)) {
    gkg_error_set(error, GKG_BAD_INPUT,
                  "the probe helper %s exited without calling gkg_probe_child",
                  helper);
  } else {
    return GKG_OK;
  }
  gkg_error_help(error, "name this version's gpukg program as the helper");
  return GKG_BAD_INPUT;
}

GkgStatus gkg_children_run(GkgChild *children, size_t count, const char *helper,
                           double seconds, GkgError *error) {
  char **environment = child_environment();
  struct pollfd *watched = calloc(count * PIPES + 1, sizeof *watched);
  int failure = environment && watched ? 0 : ENOMEM;
  for (size_t i = 0; i < count; ++i) {
    children[i].pipes[CHANNEL] = children[i].pipes[OUTPUT] = -1;
    if (!failure) {
      failure = start(&children[i], helper,
                      children[i].environment ? children[i].environment
                                              : environment);
    }
  }
  if (!failure) {
    wait_for(children, count, watched,
             gkg_monotonic_ns() + (int64_t)(seconds * 1e9));
  }
  for (size_t i = 0; i < count; ++i) {
    stop(&children[i], GKG_CHILD_DIED);
  }
  reap(children, count);
  free(environment);
  free(watched);
  if (failure) {
    return GKG_FAIL(error, failure == ENOMEM ? GKG_NO_MEMORY : GKG_IO_FAILED,
                    "cannot start the probe helper %s: %s", helper,
                    strerror(failure));
  }
  for (size_t i = 0; i < count; ++i) {
    GKG_TRY(check_greeting(&children[i], helper, error));
  }
  return GKG_OK;
}

const char *gkg_child_next(const GkgChild *child, GkgRecordKind kind,
                           size_t *offset) {
  GkgRecord record;
  while (gkg_record_next(child->records.data, child->records.length, offset,
                         &record)) {
    if (record.kind == kind) {
      return record.value;
    }
  }
  return NULL;
}

const char *gkg_child_last_call(const GkgChild *child) {
  const char *last = "start-up";
  size_t offset = 0;
  for (const char *call = NULL;
       (call = gkg_child_next(child, GKG_RECORD_CALL, &offset));) {
    last = call;
  }
  return last;
}

// Adds the first line that is no mere ruler, as printable ASCII.
static void add_output(const char *output, GkgBuffer *text) {
  const char *at = output + strspn(output, "=-* \t\r\n");
  if (*at) {
    gkg_buffer_add_text(text, " after printing \"");
    for (; *at && *at != '\n' && *at != '\r'; ++at) {
      gkg_buffer_printf(text, "%c", *at >= ' ' && *at <= '~' ? *at : '?');
    }
    gkg_buffer_add_char(text, '"');
  }
}

void gkg_child_explain(const GkgChild *child, double seconds, GkgBuffer *text) {
  const char *call = gkg_child_last_call(child);
  const uint64_t milliseconds = (uint64_t)(seconds * 1000 + 0.5);
  if (child->state == GKG_CHILD_HUNG) {
    const bool whole = milliseconds % 1000 == 0;
    gkg_buffer_printf(
        text, "hung in %s and was stopped after %llu %s", call,
        (unsigned long long)(whole ? milliseconds / 1000 : milliseconds),
        whole ? "s" : "ms");
  } else if (child->state == GKG_CHILD_FLOODED) {
    gkg_buffer_printf(text, "answered without end in %s and was stopped", call);
  } else if (WIFSIGNALED(child->wait_status)) {
    gkg_buffer_printf(text, "crashed in %s (signal %d)", call,
                      WTERMSIG(child->wait_status));
  } else {
    gkg_buffer_printf(text, "crashed in %s (exit status %d)", call,
                      WEXITSTATUS(child->wait_status));
  }
  add_output(child->output, text);
}

void gkg_child_free(GkgChild *child) {
  gkg_buffer_free(&child->records);
}
