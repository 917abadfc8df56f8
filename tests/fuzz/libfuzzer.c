// libFuzzer's entry points. GPUKG_FUZZ_TARGET names the target, and
// GPUKG_FUZZ_SECONDS may bound the CPU time. Without a target, this lists them.
#include "fuzz/fuzz.h"

#include <sanitizer/lsan_interface.h>
#include <signal.h>
#include <time.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room,
                               unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static const Target *chosen;
static clock_t deadline;

/// libFuzzer's own bound is on wall time. On SIGUSR1 it ends in good order, but
/// skips the last search for leaks.
static void stop_when_due(void) {
  if (deadline && clock() >= deadline) {
    __lsan_do_leak_check();
    raise(SIGUSR1);
  }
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
  deadline = seconds ? strtol(seconds, NULL, 10) * CLOCKS_PER_SEC : 0;
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  target_run(chosen, data, size);
  stop_when_due();
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room,
                               unsigned seed) {
  return size && seed % 2 ? mutate_text((char *)data, size, room, seed)
                          : LLVMFuzzerMutate(data, size, room);
}
