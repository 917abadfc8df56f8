// A context and a profiling queue on one device, and the work done in them.
// A function that returns false has sent a note that says why.
#ifndef GKG_OPENCL_SESSION_H
#define GKG_OPENCL_SESSION_H

#include "opencl/driver.h"

enum { GKG_CL_MOST_OBJECTS = 64 };

/// Starts as {device}. It owns the programs, kernels and buffers made below.
typedef struct {
  const GkgClDevice *device;
  cl_context context;
  cl_command_queue queue;
  const char *call; ///< The latest,
  cl_int result;    ///< and what it gave.
  struct {
    cl_program program;
    cl_kernel kernel;
    cl_mem buffer;
  } objects[GKG_CL_MOST_OBJECTS];
  size_t object_count;
} GkgClSession;

/// How long a command took.
typedef struct {
  uint64_t device_ns; ///< By its event; 0 where the driver cannot tell.
  uint64_t host_ns;   ///< From asking for it until it is known to be done.
} GkgClTimes;

/// Tells the parent which call comes next, in case it never returns.
void gkg_cl_begin(GkgClSession *session, const char *call);

bool gkg_cl_succeeded(const GkgClSession *session);

/// Make any OpenCL call, and evaluate to whether it worked.
#define GKG_CL_CALL(session, function, ...)                                    \
  (gkg_cl_begin(session, #function),                                           \
   (session)->result = function(__VA_ARGS__), gkg_cl_succeeded(session))
#define GKG_CL_CREATE(session, target, function, ...)                          \
  (gkg_cl_begin(session, #function),                                           \
   (target) = function(__VA_ARGS__, &(session)->result),                       \
   gkg_cl_succeeded(session))

/// Close the session whether or not this succeeds.
bool gkg_cl_open(GkgClSession *session);
void gkg_cl_close(GkgClSession *session);

/// Releases the session's programs, kernels and buffers, and keeps it open.
void gkg_cl_clear(GkgClSession *session);

/// The text of a file in kernels/, such as "scramble.cl".
const char *gkg_cl_source(const char *name);

/// If only the compiler objects, `*program` is set and has a build log.
bool gkg_cl_build(GkgClSession *session, const char *source,
                  const char *options, cl_program *program);

bool gkg_cl_kernel(GkgClSession *session, cl_program program, const char *name,
                   cl_kernel *kernel);

bool gkg_cl_buffer(GkgClSession *session, cl_mem_flags flags, size_t bytes,
                   cl_mem *buffer);

/// Sets a kernel's argument to the variable `value`.
#define GKG_CL_ARGUMENT(session, kernel, index, value)                         \
  GKG_CL_CALL(session, clSetKernelArg, kernel, index,                          \
              sizeof(__typeof__(value)), &(value))

/// The largest power of two, up to `wanted`, that the kernel takes as the size
/// of its work-groups.
bool gkg_cl_fit_group(GkgClSession *session, cl_kernel kernel, size_t wanted,
                      size_t *group);

/// How long a finished command ran, or 0 where the driver cannot tell.
uint64_t gkg_cl_event_time(cl_event event);

// These wait until the command is done. `times` may be NULL.

bool gkg_cl_run(GkgClSession *session, cl_kernel kernel, size_t items,
                size_t group, GkgClTimes *times);
bool gkg_cl_write(GkgClSession *session, cl_mem buffer, const void *from,
                  size_t bytes, GkgClTimes *times);
bool gkg_cl_read(GkgClSession *session, cl_mem buffer, void *to, size_t bytes,
                 GkgClTimes *times);

#endif
