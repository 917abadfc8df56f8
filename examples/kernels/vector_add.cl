// One addition for each 12 bytes moved, so memory sets the pace.
__kernel void vector_add(__global const float *left,
                         __global const float *right, __global float *sum,
                         uint count) {
  const size_t i = get_global_id(0);
  if (i < count) {
    sum[i] = left[i] + right[i];
  }
}
