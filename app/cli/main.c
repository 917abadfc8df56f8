#include "cli/commands.h"
#include "cli/help.h"
#include "cli/remote.h"
#include "cli/sources.h"
#include "launch/keeper.h"

#include <gkg/gpukg.h>

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { OUTPUT_BUFFER_BYTES = 1 << 16 };

static bool is_help(const char *word) {
  return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool asks_for_help(int count, char **words) {
  for (int i = 0; i < count && strcmp(words[i], "--") != 0; ++i) {
    if (is_help(words[i])) {
      return true;
    }
  }
  return false;
}

static GkgStatus flush_results(GkgError *error) {
  // After an earlier failure there may be nothing left to write, and no cause.
  errno = 0;
  if (fflush(stdout) == 0 && !ferror(stdout)) {
    return GKG_OK;
  }
  return GKG_FAIL(error, GKG_IO_FAILED, "cannot write to standard output%s%s",
                  errno ? ": " : "", errno ? strerror(errno) : "");
}

static GkgStatus run_command(GkgCall *call, int count, char **words,
                             GkgError *error) {
  GKG_TRY(gkg_call_parse(call, count, words, error));
  GKG_TRY(gkg_call_find_server(call, error));
  GKG_TRY(call->command->run(call, error));
  GKG_TRY(flush_results(error));
  return gkg_call_report_blocks(call, error);
}

/// `words` are those after the program's name, and there is at least one.
static GkgStatus dispatch(GkgCall *call, int count, char **words,
                          GkgError *error) {
  const bool help_first = is_help(words[0]) || strcmp(words[0], "help") == 0;
  if (strcmp(words[0], "--version") == 0) {
    printf("gpukg %s\n", gkg_version());
  } else if (help_first && (count == 1 || is_help(words[1]))) {
    gkg_help_write_overview(stdout);
  } else {
    GKG_TRY(gkg_command_find(words[help_first], &call->command, error));
    if (!help_first && !asks_for_help(count, words)) {
      return run_command(call, count - 1, words + 1, error);
    }
    gkg_help_write_command(call->command, stdout);
  }
  return flush_results(error);
}

static void do_nothing(int signal_number) {
  (void)signal_number;
}

/// A reader that stops early, such as head, ends the program without a word. A
/// limit on the size of files only fails the write, as a full disk does.
static void prepare_output(void) {
  static char buffer[OUTPUT_BUFFER_BYTES];
  sigset_t pipe_signal;
  sigemptyset(&pipe_signal);
  sigaddset(&pipe_signal, SIGPIPE);
  sigprocmask(SIG_UNBLOCK, &pipe_signal, NULL);
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, do_nothing);
  if (!isatty(STDOUT_FILENO)) {
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
  }
  setvbuf(stderr, NULL, _IOLBF, 0);
}

int main(int argc, char **argv) {
  int child_exit_code = 0;
  if (gkg_probe_child(argc, argv, &child_exit_code) ||
      gkg_keeper_serve(argc, argv)) {
    return child_exit_code;
  }
  prepare_output();
  if (argc < 2) {
    gkg_help_write_overview(stderr);
    return GKG_EXIT_ERROR;
  }
  GkgCall call = {.now = time(NULL)};
  GkgError error = {0};
  if (dispatch(&call, argc - 1, argv + 1, &error) != GKG_OK) {
    fflush(stdout);
    if (error.status == GKG_NO_MEMORY && !error.help[0]) {
      gkg_error_help(
          &error,
          "allow more memory (see `ulimit -v`), or give less input at once");
    }
    gkg_error_write(&error, stderr);
    call.exit_code = GKG_EXIT_ERROR;
  }
  // Exit releases a large graph faster. Only the leak checker needs it freed.
#ifdef GKG_SANITIZED
  gkg_graph_free(call.graph);
#endif
  free(call.arguments.items);
  free(call.operands.items);
  return call.exit_code;
}
