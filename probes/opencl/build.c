#include "opencl/build.h"

#include "base/text.h"
#include "opencl/session.h"

enum { AXES = 3, MOST_AXES = 16, MOST_LOG_LINES = 200, LONGEST_LOG = 16 << 20 };

typedef struct {
  unsigned long index;
  const char *source, *options;
  bool found;
} Order;

static void send_axes(GkgChannel channel, const char *stem,
                      const size_t sizes[AXES]) {
  for (int axis = 0; axis < AXES; ++axis) {
    char name[32];
    snprintf(name, sizeof name, "%s%c", stem, 'X' + axis);
    if (sizes[axis]) {
      gkg_channel_integer(channel, name, sizes[axis]);
    }
  }
}

static void send_device_limits(const GkgClDevice *device) {
  cl_uint units = 0;
  cl_ulong local = 0;
  cl_uint axes = 0;
  size_t sizes[MOST_AXES];
  if (gkg_cl_value(device, GKG_CL(CL_DEVICE_MAX_COMPUTE_UNITS), &units,
                   sizeof units) &&
      units) {
    gkg_channel_integer(device->channel, "unitsOffered", units);
  }
  if (gkg_cl_value(device, GKG_CL(CL_DEVICE_LOCAL_MEM_SIZE), &local,
                   sizeof local)) {
    gkg_channel_integer(device->channel, "localMemoryOffered", local);
  }
  if (gkg_cl_value(device, GKG_CL(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), &axes,
                   sizeof axes) &&
      axes >= AXES && axes <= MOST_AXES &&
      gkg_cl_value(device, GKG_CL(CL_DEVICE_MAX_WORK_ITEM_SIZES), sizes,
                   axes * sizeof *sizes)) {
    send_axes(device->channel, "groupLimit", sizes);
  }
}

static void send_log_lines(GkgChannel channel, const char *log) {
  for (int sent = 0; *log && sent < MOST_LOG_LINES;) {
    const size_t length = strcspn(log, "\r\n");
    if (strspn(log, " \t") < length) {
      gkg_channel_hint(channel, GKG_HINT_LOG, "|%.*s", (int)length, log);
      ++sent;
    }
    log += length + strspn(log + length, "\r\n");
  }
  if (*log) {
    gkg_channel_hint(channel, GKG_HINT_LOG, "|(the rest is left out)");
  }
}

static void send_log(const GkgClDevice *device, cl_program program) {
  size_t size = 0;
  gkg_channel_call(device->channel, "clGetProgramBuildInfo");
  if (clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL,
                            &size) != CL_SUCCESS ||
      size > LONGEST_LOG) {
    return;
  }
  char *log = calloc(size + 1, 1);
  if (log && clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG,
                                   size, log, NULL) == CL_SUCCESS) {
    send_log_lines(device->channel, log);
  }
  free(log);
}

#define ASK(session, kernel, query, value)                                     \
  GKG_CL_CALL(session, clGetKernelWorkGroupInfo, kernel,                       \
              (session)->device->id, query, sizeof(value), &(value), NULL)

static bool send_kernel(GkgClSession *session, cl_kernel kernel) {
  const GkgChannel channel = session->device->channel;
  char name[1000] = {0};
  size_t limit = 0;
  size_t multiple = 0;
  size_t required[AXES] = {0};
  cl_ulong local_bytes = 0;
  cl_ulong private_bytes = 0;
  if (!GKG_CL_CALL(session, clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME,
                   sizeof name - 1, name, NULL) ||
      !ASK(session, kernel, CL_KERNEL_WORK_GROUP_SIZE, limit) ||
      !ASK(session, kernel, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required) ||
      !ASK(session, kernel, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
           multiple) ||
      !ASK(session, kernel, CL_KERNEL_LOCAL_MEM_SIZE, local_bytes) ||
      !ASK(session, kernel, CL_KERNEL_PRIVATE_MEM_SIZE, private_bytes)) {
    return false;
  }
  gkg_channel_mark(channel, GKG_RECORD_DEVICE);
  gkg_channel_text(channel, "entryName", "%s", name);
  gkg_channel_integer(channel, "groupLimit", limit);
  send_axes(channel, "fixedGroup", required);
  if (multiple) {
    gkg_channel_integer(channel, "preferredMultiple", multiple);
  }
  gkg_channel_integer(channel, "ownLocalMemory", local_bytes);
  gkg_channel_integer(channel, "ownPrivateMemory", private_bytes);
  gkg_channel_mark(channel, GKG_RECORD_END);
  return true;
}

static void send_kernels(GkgClSession *session, cl_program program) {
  cl_uint count = 0;
  if (!GKG_CL_CALL(session, clCreateKernelsInProgram, program, 0, NULL,
                   &count) ||
      !count) {
    return;
  }
  cl_kernel *kernels = calloc(count, sizeof(cl_kernel));
  if (!kernels) {
    gkg_channel_note(session->device->channel, "memory ran out");
  } else if (GKG_CL_CALL(session, clCreateKernelsInProgram, program, count,
                         kernels, NULL)) {
    bool answering = true;
    for (cl_uint i = 0; i < count; ++i) {
      answering = answering && send_kernel(session, kernels[i]);
      clReleaseKernel(kernels[i]);
    }
  }
  free(kernels);
}

/// Whether the fault lies with the source or its options, and would recur.
static bool is_rejection(cl_int result) {
  return result == CL_BUILD_PROGRAM_FAILURE ||
         result == CL_INVALID_BUILD_OPTIONS ||
         result == CL_COMPILER_NOT_AVAILABLE;
}

static void build(GkgClSession *session, const Order *order) {
  const GkgChannel channel = session->device->channel;
  cl_program program = NULL;
  gkg_channel_mark(channel, GKG_RECORD_DEVICE);
  send_device_limits(session->device);
  const bool built =
      gkg_cl_build(session, order->source, order->options, &program);
  if (built || is_rejection(session->result)) {
    gkg_channel_boolean(channel, "compiles", built);
  }
  if (program) {
    send_log(session->device, program);
  }
  gkg_channel_mark(channel, GKG_RECORD_END);
  if (built) {
    send_kernels(session, program);
  }
}

static void build_if_chosen(const GkgClDevice *device, void *context) {
  Order *order = context;
  if (device->index == order->index) {
    GkgClSession session = {device};
    order->found = true;
    if (gkg_cl_open(&session)) {
      build(&session, order);
    }
    gkg_cl_close(&session);
  }
}

void gkg_opencl_build(GkgChannel channel, GkgIcd icd, const char *key,
                      const char *options) {
  GkgBuffer source = {0};
  GkgError error;
  if (gkg_file_read("-", &source, &error) != GKG_OK) {
    gkg_channel_note(channel, "%s", error.message);
  } else {
    Order order = {strtoul(key, NULL, 10), gkg_buffer_text(&source), options};
    gkg_cl_visit(channel, icd, build_if_chosen, &order);
    if (!order.found) {
      gkg_channel_note(channel, "the driver no longer lists the device");
    }
  }
  gkg_buffer_free(&source);
}
