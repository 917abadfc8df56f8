#include "host.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_IDS = 256, LONGEST_SOURCE = 1 << 16, LAUNCHES = 4 };

static void require(bool holds, const char *problem) {
  if (!holds) {
    fprintf(stderr, "error: %s\n", problem);
    exit(EXIT_FAILURE);
  }
}

static void check(cl_int result, const char *call) {
  if (result != CL_SUCCESS) {
    fprintf(stderr, "error: %s gave %d\n", call, result);
    exit(EXIT_FAILURE);
  }
}

#define CALL(function, ...) check(function(__VA_ARGS__), #function)

cl_uint host_count(int argc, char **argv, cl_uint usual) {
  char *end = "";
  const long count = argc > 1 ? strtol(argv[1], &end, 10) : (long)usual;
  require(argc <= 2 && !*end && count > 0 && count <= 1 << 30,
          "the one argument is a count from 1 to 1073741824");
  return (cl_uint)count;
}

void *host_allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  require(memory, "out of memory");
  return memory;
}

static unsigned long granted(const char *variable) {
  const char *list = getenv(variable);
  require(list && *list,
          "no OpenCL device was granted; start this with `gpukg run JOB --`");
  return strtoul(list, NULL, 10);
}

// OpenCL cannot hide a device, so a program has to pick the one that it got.
static cl_device_id granted_device(void) {
  const unsigned long platform = granted("GPUKG_OPENCL_PLATFORM");
  const unsigned long device = granted("GPUKG_OPENCL_DEVICES");
  cl_platform_id platforms[MOST_IDS];
  cl_device_id devices[MOST_IDS];
  cl_uint count = 0;
  CALL(clGetPlatformIDs, MOST_IDS, platforms, &count);
  require(platform < count && platform < MOST_IDS, "the platform is gone");
  CALL(clGetDeviceIDs, platforms[platform], CL_DEVICE_TYPE_ALL, MOST_IDS,
       devices, &count);
  require(device < count && device < MOST_IDS, "the device is gone");
  char name[1024] = "";
  CALL(clGetDeviceInfo, devices[device], CL_DEVICE_NAME, sizeof name, name,
       NULL);
  printf("device: %s\n", name);
  return devices[device];
}

static char *read_source(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  char *source = host_allocate(LONGEST_SOURCE, 1);
  const size_t length = fread(source, 1, LONGEST_SOURCE - 1, file);
  require(length && feof(file), "cannot read the whole kernel");
  fclose(file);
  return source;
}

Host host_open(const char *file, const char *name) {
  cl_device_id device = granted_device();
  Host host = {0};
  cl_int result = CL_SUCCESS;
  host.context = clCreateContext(NULL, 1, &device, NULL, NULL, &result);
  check(result, "clCreateContext");
  host.queue = clCreateCommandQueue(host.context, device,
                                    CL_QUEUE_PROFILING_ENABLE, &result);
  check(result, "clCreateCommandQueue");
  char *source = read_source(file);
  cl_program program = clCreateProgramWithSource(
      host.context, 1, (const char **)&source, NULL, &result);
  free(source);
  check(result, "clCreateProgramWithSource");
  CALL(clBuildProgram, program, 1, &device, "", NULL, NULL);
  host.kernel = clCreateKernel(program, name, &result);
  check(result, "clCreateKernel");
  clReleaseProgram(program);
  return host;
}

void host_add_value(Host *host, const void *value, size_t bytes) {
  CALL(clSetKernelArg, host->kernel, host->arguments++, bytes, value);
}

void host_add_buffer(Host *host, void *content, size_t bytes) {
  require(host->arguments < MOST_BUFFERS, "too many buffers");
  cl_int result = CL_SUCCESS;
  cl_mem *buffer = &host->buffers[host->arguments];
  *buffer = clCreateBuffer(host->context, CL_MEM_COPY_HOST_PTR, bytes, content,
                           &result);
  check(result, "clCreateBuffer");
  host_add_value(host, buffer, sizeof(cl_mem));
}

double host_launch(const Host *host, size_t count, size_t group) {
  const size_t items = (count + group - 1) / group * group;
  cl_ulong least = CL_ULONG_MAX;
  for (int i = 0; i < LAUNCHES; ++i) {
    cl_event event = NULL;
    cl_ulong start = 0;
    cl_ulong end = 0;
    CALL(clEnqueueNDRangeKernel, host->queue, host->kernel, 1, NULL, &items,
         &group, 0, NULL, &event);
    CALL(clWaitForEvents, 1, &event);
    CALL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START,
         sizeof start, &start, NULL);
    CALL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof end,
         &end, NULL);
    clReleaseEvent(event);
    least = end > start && end - start < least ? end - start : least;
  }
  require(least != CL_ULONG_MAX, "the driver timed no launch");
  return (double)least / 1e9;
}

void host_read(const Host *host, cl_uint argument, void *to, size_t bytes) {
  CALL(clEnqueueReadBuffer, host->queue, host->buffers[argument], CL_TRUE, 0,
       bytes, to, 0, NULL, NULL);
}

void host_close(Host *host) {
  for (int i = 0; i < MOST_BUFFERS && host->buffers[i]; ++i) {
    clReleaseMemObject(host->buffers[i]);
  }
  clReleaseKernel(host->kernel);
  clReleaseCommandQueue(host->queue);
  clReleaseContext(host->context);
}

int host_report(size_t wrong, double seconds, double work, const char *unit) {
  if (wrong) {
    fprintf(stderr, "error: %zu results are wrong\n", wrong);
    return EXIT_FAILURE;
  }
  printf("verified; the kernel took %.6f s\n", seconds);
  const char *path = getenv("GPUKG_REPORT");
  FILE *report = path ? fopen(path, "w") : NULL;
  require(report, "cannot write to GPUKG_REPORT");
  fprintf(report, "seconds=%.9f\nthroughput=%.6f %s\n", seconds, work / seconds,
          unit);
  require(fclose(report) == 0, "cannot write to GPUKG_REPORT");
  return EXIT_SUCCESS;
}
