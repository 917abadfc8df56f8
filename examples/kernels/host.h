// What the two example programs share. Any failure ends the program.
#ifndef HOST_H
#define HOST_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum { MOST_BUFFERS = 4 };

typedef struct {
  cl_context context;
  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem buffers[MOST_BUFFERS];
  cl_uint arguments; ///< How many are set. Buffers come first.
} Host;

/// The program's one argument, or `usual` without it.
cl_uint host_count(int argc, char **argv, cl_uint usual);

/// Zeroed memory.
void *host_allocate(size_t count, size_t size);

/// Builds a kernel on the first device that `gpukg run` granted.
Host host_open(const char *file, const char *name);

/// Set the kernel's next argument.
void host_add_buffer(Host *host, void *content, size_t bytes);
void host_add_value(Host *host, const void *value, size_t bytes);

/// Launches `count` items, rounded up to whole groups, several times. Gives the
/// seconds of the fastest launch, by the device's clock.
double host_launch(const Host *host, size_t count, size_t group);

void host_read(const Host *host, cl_uint argument, void *to, size_t bytes);
void host_close(Host *host);

/// Gives the exit status. With no result wrong, it tells gpukg the time and
/// the rate of `work`.
int host_report(size_t wrong, double seconds, double work, const char *unit);

#endif
