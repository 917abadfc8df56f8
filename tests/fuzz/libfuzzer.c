// libFuzzer's entry points. GPUKG_FUZZ_TARGET names the target, and
// GPUKG_FUZZ_SECONDS may bound the CPU time. Without a target, this lists them.
#include "fuzz/fuzz.h"

#include <signal.h>
#include <time.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room,
                               unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static const Target *chosen;

/// libFuzzer's own bound is on wall time. It ends in good order on SIGUSR1.
static void stop_after(time_t seconds) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL,
                           .sigev_signo = SIGUSR1};
  const struct itimerspec when = {.it_value.tv_sec = seconds};
  timer_t timer;
  REQUIRE(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0);
  REQUIRE(timer_settime(timer, 0, &when, NULL) == 0);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
  (void)count;
  (void)arguments;
  const char *name = getenv("GPUKG_FUZZ_TARGET");
  const char *seconds = getenv("GPUKG_FUZZ_SECONDS");
  chosen = name ? target_find(name) : NULL;
  if (!chosen) {
    for (const Target *target = targets; target->name; ++target) {
      printf("%s\t%s\t%s\n", target->name, target->words,
             target->seeds ? target->seeds : "");
    }
    exit(name ? 2 : 0);
  }
  if (seconds) {
    stop_after(strtol(seconds, NULL, 10));
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  target_run(chosen, data, size);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room,
                               unsigned seed) {
  return size && seed % 2 ? mutate_text((char *)data, size, room, seed)
                          : LLVMFuzzerMutate(data, size, room);
}
