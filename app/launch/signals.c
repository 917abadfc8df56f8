#include "launch/signals.h"

#include "launch/keeper.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

// A handler has no other way to its state.
static volatile sig_atomic_t keeper_channel = -1;
static volatile sig_atomic_t cancellation;

static void pass_on(int number, siginfo_t *about, void *unused) {
  (void)unused;
  if (number == SIGHUP || number == SIGINT || number == SIGQUIT ||
      number == SIGTERM) {
    cancellation = number;
  }
  // The terminal signals the whole group, except that a hang-up goes to the
  // session's leader alone. A second Ctrl-C often means "skip the clean-up".
  const bool has_it = about->si_code == SI_KERNEL && number != SIGALRM &&
                      !(number == SIGHUP && getsid(0) == getpid());
  if (keeper_channel >= 0 && !has_it && number != SIGPIPE) {
    gkg_keeper_order(keeper_channel, (GkgOrder){GKG_ORDER_SIGNAL, number});
  }
}

void gkg_signals_catch(void) {
  // SIGPIPE is caught so that a closed standard error ends nothing.
  static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
                                SIGUSR2, SIGALRM, SIGWINCH, SIGPIPE};
  const struct sigaction action = {.sa_sigaction = pass_on,
                                   .sa_flags = SA_SIGINFO | SA_RESTART};
  for (size_t i = 0; i < GKG_COUNT(numbers); ++i) {
    struct sigaction before;
    if (sigaction(numbers[i], NULL, &before) == 0 &&
        before.sa_handler != SIG_IGN) {
      sigaction(numbers[i], &action, NULL);
    }
  }
}

void gkg_signals_direct(int channel) {
  keeper_channel = channel;
  // One that came while the keeper was starting has reached nobody.
  if (channel >= 0 && cancellation) {
    gkg_keeper_order(channel, (GkgOrder){GKG_ORDER_SIGNAL, cancellation});
  }
}

int gkg_signals_cancellation(void) {
  return cancellation;
}

void gkg_signals_die(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  prctl(PR_SET_DUMPABLE, 0);
  signal(number, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  raise(number);
}
