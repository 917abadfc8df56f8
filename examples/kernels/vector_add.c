// gpukg run vector_add.yaml -- vector_add [ELEMENTS]
#include "host.h"

#include <stdlib.h>

enum { USUAL_COUNT = 1 << 26, GROUP = 256 };

// Whole numbers this small add exactly in a float, and no sum is 0.
static float left(cl_uint i) {
  return (float)(i % 65521 + 1);
}

static float right(cl_uint i) {
  return (float)(i % 4093 * 3);
}

int main(int argc, char **argv) {
  const cl_uint count = host_count(argc, argv, USUAL_COUNT);
  const size_t bytes = count * sizeof(float);
  Host host = host_open(KERNEL_FILE, "vector_add");
  float *values = host_allocate(count, sizeof *values);
  for (int array = 0; array < 3; ++array) {
    for (cl_uint i = 0; i < count; ++i) {
      values[i] = array == 0 ? left(i) : array == 1 ? right(i) : 0;
    }
    host_add_buffer(&host, values, bytes);
  }
  host_add_value(&host, &count, sizeof count);
  const double seconds = host_launch(&host, count, GROUP);
  host_read(&host, 2, values, bytes);
  host_close(&host);

  size_t wrong = 0;
  for (cl_uint i = 0; i < count; ++i) {
    wrong += values[i] != left(i) + right(i);
  }
  free(values);
  return host_report(wrong, seconds, 3e-9 * (double)bytes, "GB/s");
}
