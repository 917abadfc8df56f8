// Runs kernels/scramble.cl, times it, and checks every result on the host.
#include "opencl/driver.h"

#include "base/embedded.h"
#include "common/system.h"

GKG_EMBEDDED(gkg_kernels);

// Small, so that a launch takes nothing that a running job would miss.
enum { ITEMS = 16384, LARGEST_BLOCK = 256 };
enum { WRITE, RUN, READ, COMMANDS };

typedef struct {
  const GkgClDevice *device;
  GkgChannel channel;
  cl_context context;
  cl_command_queue queue;
  cl_program program;
  cl_kernel kernel;
  cl_mem input, output;
  cl_event events[COMMANDS];
  size_t block;
  uint64_t host_ns;
  const char *call; // The latest,
  cl_int result;    // and what it gave.
  cl_uint values[ITEMS];
} Launch;

static void begin(Launch *launch, const char *call) {
  launch->call = call;
  gkg_channel_call(launch->channel, "%s", call);
}

static bool succeeded(const Launch *launch) {
  if (launch->result != CL_SUCCESS) {
    gkg_channel_note(launch->channel, "%s gave %s (%d)", launch->call,
                     gkg_cl_error_name(launch->result), launch->result);
  }
  return launch->result == CL_SUCCESS;
}

// Make an OpenCL call, and evaluate to whether it worked.
#define CALL(launch, function, ...)                                            \
  (begin(launch, #function), (launch)->result = function(__VA_ARGS__),         \
   succeeded(launch))
#define CREATE(launch, member, function, ...)                                  \
  (begin(launch, #function),                                                   \
   (launch)->member = function(__VA_ARGS__, &(launch)->result),                \
   succeeded(launch))

static bool build_kernel(Launch *launch) {
  const cl_device_id *id = &launch->device->id;
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, (cl_context_properties)launch->device->platform, 0};
  const char *source = gkg_kernels[0].text;
  return CREATE(launch, context, clCreateContext, properties, 1, id, NULL,
                NULL) &&
         CREATE(launch, queue, clCreateCommandQueue, launch->context, *id,
                CL_QUEUE_PROFILING_ENABLE) &&
         CREATE(launch, program, clCreateProgramWithSource, launch->context, 1,
                &source, NULL) &&
         CALL(launch, clBuildProgram, launch->program, 1, id, "", NULL, NULL) &&
         CREATE(launch, kernel, clCreateKernel, launch->program,
                GKG_OPENCL_KERNEL);
}

static bool bind_buffer(Launch *launch, cl_uint argument,
                        const cl_mem *buffer) {
  return CALL(launch, clSetKernelArg, launch->kernel, argument, sizeof(cl_mem),
              buffer);
}

static bool create_buffers(Launch *launch) {
  return CREATE(launch, input, clCreateBuffer, launch->context,
                CL_MEM_READ_ONLY, sizeof launch->values, NULL) &&
         CREATE(launch, output, clCreateBuffer, launch->context,
                CL_MEM_WRITE_ONLY, sizeof launch->values, NULL) &&
         bind_buffer(launch, 0, &launch->input) &&
         bind_buffer(launch, 1, &launch->output);
}

// The block is a power of two, so that it divides the grid.
static bool choose_grid(Launch *launch) {
  size_t limit = 0;
  if (!CALL(launch, clGetKernelWorkGroupInfo, launch->kernel,
            launch->device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit,
            NULL)) {
    return false;
  }
  launch->block = LARGEST_BLOCK;
  while (launch->block > 1 && launch->block > limit) {
    launch->block /= 2;
  }
  begin(launch, "clEnqueueNDRangeKernel");
  gkg_channel_integer(launch->channel, "globalSize", ITEMS);
  gkg_channel_integer(launch->channel, "blockSize", launch->block);
  gkg_channel_integer(launch->channel, "blockCount", ITEMS / launch->block);
  return true;
}

static cl_uint input_at(cl_uint place) {
  return place * 40503U + 7;
}

static bool verify(const Launch *launch, cl_uint seed) {
  unsigned wrong = 0;
  for (cl_uint place = 0; place < ITEMS; ++place) {
    const cl_uint value = (input_at(place) ^ seed) * 2654435761U;
    wrong += launch->values[place] != (value ^ (value >> 15)) + place;
  }
  if (wrong) {
    gkg_channel_note(launch->channel, "%u of its %d results were wrong", wrong,
                     ITEMS);
  }
  return wrong == 0;
}

static void release_events(Launch *launch) {
  for (size_t i = 0; i < COMMANDS; ++i) {
    if (launch->events[i]) {
      begin(launch, "clReleaseEvent");
      clReleaseEvent(launch->events[i]);
      launch->events[i] = NULL;
    }
  }
}

static bool run_once(Launch *launch, cl_uint seed) {
  release_events(launch);
  for (cl_uint place = 0; place < ITEMS; ++place) {
    launch->values[place] = input_at(place);
  }
  const size_t items = ITEMS;
  const uint64_t start = gkg_system_clock_ns();
  const bool ran =
      CALL(launch, clSetKernelArg, launch->kernel, 2, sizeof seed, &seed) &&
      CALL(launch, clEnqueueWriteBuffer, launch->queue, launch->input, CL_TRUE,
           0, sizeof launch->values, launch->values, 0, NULL,
           &launch->events[WRITE]) &&
      CALL(launch, clEnqueueNDRangeKernel, launch->queue, launch->kernel, 1,
           NULL, &items, &launch->block, 0, NULL, &launch->events[RUN]) &&
      CALL(launch, clEnqueueReadBuffer, launch->queue, launch->output, CL_TRUE,
           0, sizeof launch->values, launch->values, 0, NULL,
           &launch->events[READ]) &&
      CALL(launch, clWaitForEvents, COMMANDS, launch->events);
  launch->host_ns = gkg_system_clock_ns() - start;
  return ran && verify(launch, seed);
}

static bool event_time(cl_event event, uint64_t *elapsed_ns) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  const bool known =
      clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start,
                              &start, NULL) == CL_SUCCESS &&
      clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end,
                              NULL) == CL_SUCCESS &&
      end != 0 && end >= start;
  *elapsed_ns = end - start;
  return known;
}

// A driver that cannot profile loses these times, and the launch still counts.
static void send_times(Launch *launch) {
  uint64_t run_ns = 0;
  uint64_t write_ns = 0;
  uint64_t read_ns = 0;
  begin(launch, "clGetEventProfilingInfo");
  if (event_time(launch->events[RUN], &run_ns) && run_ns) {
    gkg_channel_integer(launch->channel, "kernelTime", run_ns);
  }
  if (event_time(launch->events[WRITE], &write_ns) &&
      event_time(launch->events[READ], &read_ns) && write_ns + read_ns) {
    gkg_channel_integer(launch->channel, "transferTime", write_ns + read_ns);
  }
  begin(launch, "clock_gettime");
  gkg_channel_integer(launch->channel, "hostTime", launch->host_ns);
}

static void release(Launch *launch) {
  release_events(launch);
  if (launch->input) {
    clReleaseMemObject(launch->input);
  }
  if (launch->output) {
    clReleaseMemObject(launch->output);
  }
  if (launch->kernel) {
    clReleaseKernel(launch->kernel);
  }
  if (launch->program) {
    clReleaseProgram(launch->program);
  }
  if (launch->queue) {
    clReleaseCommandQueue(launch->queue);
  }
  if (launch->context) {
    clReleaseContext(launch->context);
  }
}

static void launch_if_chosen(const GkgClDevice *device, void *context) {
  const unsigned long *chosen = context;
  if (device->index != *chosen) {
    return;
  }
  Launch launch = {.device = device, .channel = device->channel};
  gkg_channel_mark(launch.channel, GKG_RECORD_DEVICE);
  // The first run pays for lazy compilation and allocation, and is not timed.
  // The second has another seed, so what the first left behind cannot pass.
  const bool verified = build_kernel(&launch) && create_buffers(&launch) &&
                        choose_grid(&launch) && run_once(&launch, 0x5eed0001) &&
                        run_once(&launch, 0x0badcafe);
  if (verified) {
    send_times(&launch);
  }
  begin(&launch,
        launch.result == CL_SUCCESS ? "clEnqueueReadBuffer" : launch.call);
  gkg_channel_boolean(launch.channel, "verified", verified);
  gkg_channel_mark(launch.channel, GKG_RECORD_END);
  release(&launch);
}

void gkg_opencl_launch(GkgChannel channel, GkgIcd icd, const char *key) {
  unsigned long chosen = strtoul(key, NULL, 10);
  gkg_cl_visit(channel, icd, launch_if_chosen, &chosen);
}
