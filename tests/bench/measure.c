// bench_measure REPORT COMMAND...: runs the command, and writes its wall
// seconds, CPU seconds and peak bytes to the file REPORT.
//
// A child's peak memory starts from its parent's, so the parent has to be a
// program as small as this one and not the Python that drives the benchmark.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
  struct timespec time = {0};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv) {
  if (argc < 3) {
    (void)fputs("usage: bench_measure REPORT COMMAND...\n", stderr);
    return 2;
  }
  const double start = now();
  const pid_t child = fork();
  if (child == 0) {
    execvp(argv[2], argv + 2);
    perror(argv[2]);
    _exit(127);
  }
  int status = 0;
  struct rusage usage;
  if (child < 0 || wait4(child, &status, 0, &usage) < 0) {
    perror("bench_measure");
    return 2;
  }
  const double wall = now() - start;
  FILE *report = fopen(argv[1], "w");
  if (!report ||
      fprintf(report, "%.6f %.6f %ld\n", wall,
              seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
              usage.ru_maxrss * 1024) < 0 ||
      fclose(report) != 0) {
    perror(argv[1]);
    return 2;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
