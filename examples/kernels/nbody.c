// gpukg run nbody.yaml -- nbody [BODIES]
#include "host.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { USUAL_COUNT = 8192, GROUP = 64, PAIR_OPERATIONS = 18 };
enum { BODIES, VELOCITIES, NEXT_BODIES, NEXT_VELOCITIES, ARRAYS };

static const float step = 0.125F;
static const float softening = 0.01F;

static float scatter(cl_uint *state) {
  *state = *state * 1664525U + 1013904223U;
  return (float)(*state >> 8) / (1 << 23) - 1;
}

// Repeats one body's step in double precision.
static bool is_right(cl_float4 *const arrays[ARRAYS], cl_uint count,
                     cl_uint i) {
  const float *own = arrays[BODIES][i].s;
  double pull[3] = {0};
  for (cl_uint j = 0; j < count; ++j) {
    const float *other = arrays[BODIES][j].s;
    const double x = other[0] - own[0];
    const double y = other[1] - own[1];
    const double z = other[2] - own[2];
    const double square = x * x + y * y + z * z + softening;
    const double strength = other[3] / (square * sqrt(square));
    pull[0] += x * strength;
    pull[1] += y * strength;
    pull[2] += z * strength;
  }
  bool right = true;
  for (int axis = 0; axis < 3; ++axis) {
    const double speed = arrays[VELOCITIES][i].s[axis] + pull[axis] * step;
    const double place = own[axis] + speed * step;
    right &= fabs(arrays[NEXT_VELOCITIES][i].s[axis] - speed) < 1e-4 &&
             fabs(arrays[NEXT_BODIES][i].s[axis] - place) < 1e-4;
  }
  return right;
}

int main(int argc, char **argv) {
  const cl_uint count = host_count(argc, argv, USUAL_COUNT);
  const size_t bytes = count * sizeof(cl_float4);
  Host host = host_open(KERNEL_FILE, "nbody");
  cl_float4 *arrays[ARRAYS];
  for (int array = 0; array < ARRAYS; ++array) {
    arrays[array] = host_allocate(count, sizeof(cl_float4));
  }
  cl_uint state = 1;
  for (cl_uint i = 0; i < count; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      arrays[BODIES][i].s[axis] = scatter(&state);
      arrays[VELOCITIES][i].s[axis] = scatter(&state);
    }
    arrays[BODIES][i].s[3] = (1 + scatter(&state) / 2) / (float)count;
  }
  for (int array = 0; array < ARRAYS; ++array) {
    host_add_buffer(&host, arrays[array], bytes);
  }
  host_add_value(&host, &count, sizeof count);
  host_add_value(&host, &step, sizeof step);
  host_add_value(&host, &softening, sizeof softening);
  const double seconds = host_launch(&host, count, GROUP);
  host_read(&host, NEXT_BODIES, arrays[NEXT_BODIES], bytes);
  host_read(&host, NEXT_VELOCITIES, arrays[NEXT_VELOCITIES], bytes);
  host_close(&host);

  size_t wrong = 0;
  for (cl_uint i = 0; i < count; ++i) {
    wrong += !is_right(arrays, count, i);
  }
  for (int array = 0; array < ARRAYS; ++array) {
    free(arrays[array]);
  }
  return host_report(wrong, seconds, 1e-9 * PAIR_OPERATIONS * count * count,
                     "GFLOP/s");
}
