// Runs a command under a keeper: a small process between this one and the
// command, which outlives a SIGKILL of this one and then ends all that the
// command started. The command stays in this process's group, with its files.
#ifndef GKG_LAUNCH_KEEPER_H
#define GKG_LAUNCH_KEEPER_H

#include "base/status.h"

#include <stdbool.h>
#include <sys/types.h>

/// The first argument of a keeper.
#define GKG_KEEPER_FLAG "--gpukg-keeper"

/// Names the file in which a command may give its own figures. A keeper that
/// is left alone removes it.
#define GKG_REPORT_VARIABLE "GPUKG_REPORT"

/// Times are in milliseconds since 1970.
typedef enum {
  GKG_ORDER_SIGNAL, ///< Send this signal to the command.
  GKG_ORDER_END_BY, ///< Have every process gone by then, asking first.
  GKG_ORDER_VOUCH,  ///< Suspend them all then, unless a later time has come.
} GkgOrderKind;

typedef struct {
  int64_t kind, value;
} GkgOrder;

typedef struct {
  int64_t wait_status;
  int64_t start_errno; ///< Unless 0, why the command could not start.
  int64_t elapsed_ns;
  int64_t resident_bytes; ///< The most that one process held; 0 if unknown.
  int64_t stopped;        ///< Whether the keeper began to end the command.
  int64_t leftovers;      ///< Processes that had to be ended after it.
} GkgEnding;

typedef struct {
  pid_t pid;
  int channel;
} GkgKeeper;

int64_t gkg_keeper_now(void);

/// Starts this program again as the keeper of `command`. `orders` are in force
/// before the command starts.
GKG_NODISCARD GkgStatus gkg_keeper_start(GkgKeeper *keeper,
                                         const char *const *command,
                                         char *const *environment,
                                         const GkgOrder *orders, size_t count,
                                         GkgError *error);

/// Safe in a signal handler.
void gkg_keeper_order(int channel, GkgOrder order);

/// Whether the command and all that it started have ended, after waiting up to
/// `milliseconds`. A signal cuts the wait short.
bool gkg_keeper_is_done(const GkgKeeper *keeper, int milliseconds);

/// Waits for the end, and releases the keeper.
GkgEnding gkg_keeper_finish(GkgKeeper *keeper);

/// Call this first in main(). If the process was started as a keeper, it serves
/// as one and returns true.
bool gkg_keeper_serve(int argc, char **argv);

#endif
