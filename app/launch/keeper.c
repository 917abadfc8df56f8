// The side that starts a keeper.
#include "launch/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int64_t gkg_keeper_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/// Returns 0 or an errno value. The keeper never takes a signal, so that those
/// for the command's group pass it by.
static int spawn(pid_t *pid, const char **arguments, char *const *environment) {
  posix_spawnattr_t process;
  sigset_t all;
  sigfillset(&all);
  int failure = posix_spawnattr_init(&process);
  if (!failure) {
    posix_spawnattr_setsigmask(&process, &all);
    posix_spawnattr_setflags(&process, POSIX_SPAWN_SETSIGMASK);
    failure = posix_spawn(pid, "/proc/self/exe", NULL, &process,
                          (char **)arguments, environment);
    posix_spawnattr_destroy(&process);
  }
  return failure;
}

static int spawn_with(pid_t *pid, int channel, const char *const *command,
                      char *const *environment) {
  enum { LEADING = 3 };
  size_t count = 0;
  while (command[count]) {
    ++count;
  }
  const char **arguments = calloc(LEADING + count + 1, sizeof *arguments);
  if (!arguments) {
    return ENOMEM;
  }
  char number[16];
  snprintf(number, sizeof number, "%d", channel);
  arguments[0] = "keeper";
  arguments[1] = GKG_KEEPER_FLAG;
  arguments[2] = number;
  memcpy(arguments + LEADING, command, count * sizeof *command);
  const int failure = fcntl(channel, F_SETFD, 0) == 0
                          ? spawn(pid, arguments, environment)
                          : errno;
  free(arguments);
  return failure;
}

GkgStatus gkg_keeper_start(GkgKeeper *keeper, const char *const *command,
                           char *const *environment, const GkgOrder *orders,
                           size_t count, GkgError *error) {
  int ends[2];
  int failure =
      socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) ? errno : 0;
  if (!failure) {
    for (size_t i = 0; i < count; ++i) {
      gkg_keeper_order(ends[0], orders[i]);
    }
    failure = spawn_with(&keeper->pid, ends[1], command, environment);
    keeper->channel = ends[0];
    close(ends[1]);
    if (failure) {
      close(ends[0]);
    }
  }
  return failure ? GKG_FAIL(error, GKG_IO_FAILED, "cannot start a process: %s",
                            strerror(failure))
                 : GKG_OK;
}

void gkg_keeper_order(int channel, GkgOrder order) {
  const int before = errno;
  send(channel, &order, sizeof order, MSG_NOSIGNAL | MSG_DONTWAIT);
  errno = before;
}

bool gkg_keeper_is_done(const GkgKeeper *keeper, int milliseconds) {
  struct pollfd watched = {keeper->channel, POLLIN};
  return poll(&watched, 1, milliseconds) > 0;
}

GkgEnding gkg_keeper_finish(GkgKeeper *keeper) {
  GkgEnding ending;
  ssize_t size = 0;
  // An order that came too late to be read shows once, as a reset.
  do {
    size = recv(keeper->channel, &ending, sizeof ending, 0);
  } while (size < 0 && (errno == EINTR || errno == ECONNRESET));
  close(keeper->channel);
  while (waitpid(keeper->pid, NULL, 0) < 0 && errno == EINTR) {
  }
  *keeper = (GkgKeeper){0, -1};
  // A keeper that is killed takes the command with it.
  return size == sizeof ending ? ending : (GkgEnding){W_EXITCODE(0, SIGKILL)};
}
